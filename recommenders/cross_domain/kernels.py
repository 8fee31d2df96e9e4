"""Builds graphs of similar users or items, and diffuses values over them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import factorial
from sklearn.cluster import MiniBatchKMeans
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

from recspread.common.arrays import Numbers
from recspread.recommenders.cross_domain.embedding import unit_length
from recspread.recommenders.interactions import reciprocal

MOST_EXACT = 30_000
_CELL_SIZE, _CANDIDATES = 500, 8_000


def similarity_graph(vectors: Numbers, among: NDArray[np.bool_], count: int) -> sparse.csr_array:
    """Return a Gaussian kernel between each row's ``count`` nearest, as ``D^-½ W D^-½``.

    Its width is their median distance. Length mostly tells activity, so only directions count.
    """
    rows, size = np.flatnonzero(among), len(vectors)
    if len(rows) < 2:
        return sparse.csr_array((size, size))
    near = _distances_to_nearest(unit_length(vectors[rows]), min(count, len(rows) - 1))
    weights = np.exp(-np.square(near.data / max(np.median(near.data), 1e-6)))
    graph = sparse.csr_array((weights, (rows[near.row], rows[near.col])), (size, size))
    graph = graph.maximum(graph.T)
    balance = sparse.diags_array(np.sqrt(reciprocal(graph.sum(axis=1))))
    return sparse.csr_array(balance @ graph @ balance)


def _distances_to_nearest(points: Numbers, count: int) -> sparse.coo_array:
    """Beyond `MOST_EXACT` points, look only in each point's own cell and the cells nearest to that.

    Comparing all pairs would take time in proportion to the square of their number.
    """
    if len(points) <= MOST_EXACT:
        return sparse.coo_array(kneighbors_graph(points, count, mode="distance"))
    cells = MiniBatchKMeans(len(points) // _CELL_SIZE, n_init=1, random_state=0).fit(points)
    members = pd.Series(cells.labels_).groupby(cells.labels_).indices
    sizes = np.bincount(cells.labels_, minlength=cells.n_clusters)
    parts = []
    for cell, own in members.items():
        centres = cells.cluster_centers_
        order = np.linalg.norm(centres - centres[cell], axis=1).argsort(kind="stable")
        enough = sizes[order].cumsum().searchsorted(max(_CANDIDATES, 2 * count)) + 1
        others = [members[other] for other in order[:enough] if other != cell and sizes[other]]
        candidates = np.concatenate([own, *others])
        search = NearestNeighbors(n_neighbors=count + 1, algorithm="brute").fit(points[candidates])
        distances, found = search.kneighbors(points[own])
        parts.append([distances.ravel(), np.repeat(own, count + 1), candidates[found].ravel()])
    distances, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    is_other = rows != columns
    return sparse.coo_array((distances[is_other], (rows[is_other], columns[is_other])))


def diffused(graph: sparse.csr_array, values: Numbers, time: float) -> Numbers:
    """Return ``exp(−time (I − graph)) @ values``, as a Poisson mixture of walks.

    SciPy's ``expm_multiply`` would draw from NumPy's global generator.
    """
    lengths = np.arange(int(time + 3.0 * time**0.5) + 4)
    chances = np.exp(-time) * time**lengths / factorial(lengths)
    total = chances[0] * values
    for chance in chances[1:]:
        values = graph @ values
        total += chance * values
    return np.asarray(total)
