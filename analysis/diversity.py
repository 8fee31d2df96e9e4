"""Measures how varied recommended lists are: within each one, and over the catalogue.

``lists`` is users by ranks, and holds item positions, with -1 where a list ran out of items.
``counts`` says how often each item of the catalogue was shown, including those that never were.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.analysis.equity import gini

Lists = NDArray[np.integer]

_LISTS_AT_ONCE = 1024


def exposure(lists: Lists, items: int) -> NDArray[np.intp]:
    """Count how often each item of the catalogue is in these lists."""
    return np.bincount(lists[lists >= 0], minlength=items)


def coverage(counts: NDArray[np.integer]) -> float:
    """Return the share of items that were ever shown."""
    return np.count_nonzero(counts) / len(counts)


def exposure_gini(counts: NDArray[np.integer]) -> float:
    """Return 0 if all ``n`` items are shown equally often, up to ``(n - 1) / n`` if only one is."""
    values, weights = np.unique(counts[counts > 0], return_counts=True)
    return gini(np.append(0.0, values), np.append(len(counts) - weights.sum(), weights))


def intra_list_diversity(lists: Lists, features: sparse.csr_array) -> NDArray[np.float64]:
    """Return for each list the mean of 1 - cosine over its pairs of items.

    Items with no features are left out. A list with fewer than two others gives NaN.
    """
    lengths = np.sqrt(_squared_lengths(features))
    is_described = (lists >= 0) & (lengths[lists] > 0)
    items, sizes = lists[is_described], is_described.sum(axis=1)
    weights = sparse.csr_array(
        (1.0 / lengths[items], items, np.append(0, sizes.cumsum())), (len(lists), len(lengths))
    )
    # The squared length of a sum of unit vectors is their number plus every ordered pair's cosine.
    squares = np.empty(len(lists))
    for start in range(0, len(lists), _LISTS_AT_ONCE):
        block = slice(start, start + _LISTS_AT_ONCE)
        squares[block] = _squared_lengths(weights[block] @ features)
    cosines = (squares - sizes) / np.where(sizes > 1, sizes * (sizes - 1), np.nan)
    return np.asarray(np.maximum(1.0 - cosines, 0.0))


def _squared_lengths(rows: sparse.csr_array) -> NDArray[np.float64]:
    squares = sparse.csr_array((rows.data**2, rows.indices, rows.indptr), rows.shape)
    return np.asarray(squares @ np.ones(rows.shape[1]))
