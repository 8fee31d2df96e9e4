"""Builds graphs of similar users or items, and diffuses values over them."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import factorial
from sklearn.neighbors import kneighbors_graph

from recspread.common.arrays import Numbers
from recspread.recommenders.cross_domain.embedding import unit_length
from recspread.recommenders.interactions import reciprocal


def similarity_graph(vectors: Numbers, among: NDArray[np.bool_], count: int) -> sparse.csr_array:
    """Return a Gaussian kernel between each row's ``count`` nearest, as ``D^-½ W D^-½``.

    Its width is their median distance. Length mostly tells activity, so only directions count.
    """
    rows, size = np.flatnonzero(among), len(vectors)
    if len(rows) < 2:
        return sparse.csr_array((size, size))
    near = kneighbors_graph(unit_length(vectors[rows]), min(count, len(rows) - 1), mode="distance")
    near = near.tocoo()
    weights = np.exp(-np.square(near.data / max(np.median(near.data), 1e-6)))
    graph = sparse.csr_array((weights, (rows[near.row], rows[near.col])), (size, size))
    graph = graph.maximum(graph.T)
    balance = sparse.diags_array(np.sqrt(reciprocal(graph.sum(axis=1))))
    return sparse.csr_array(balance @ graph @ balance)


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
