"""Finding and changing a few cells of a large sparse table, at the cost of one copy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.common.arrays import Positions
from recspread.common.jit import vectorised

Marks = NDArray[np.bool_]

_FILTER_BITS = 19


def pair_keys(rows: Positions, columns: Positions) -> NDArray[np.int64]:
    """Numbers that sort as the pairs do."""
    return np.asarray(np.asarray(rows, np.int64) << 32 | np.asarray(columns, np.int64))


def last_of_each(rows: Positions, columns: Positions) -> NDArray[np.intp]:
    """Where each distinct pair last occurs, in the order of the pairs."""
    return len(rows) - 1 - np.unique(pair_keys(rows, columns)[::-1], return_index=True)[1]


def with_cells(
    matrix: sparse.csr_array,
    rows: Positions,
    columns: Positions,
    values: NDArray[np.floating],
    is_stored: Marks,
) -> sparse.csr_array:
    """A copy with these distinct cells set, or removed where ``is_stored`` is false."""
    matrix = matrix if matrix.has_canonical_format else matrix.sorted_indices()
    order = np.argsort(pair_keys(rows, columns))
    rows, columns, values, is_stored = rows[order], columns[order], values[order], is_stored[order]
    places, was_stored = _locate(matrix.indptr, matrix.indices, rows, columns)
    growth = np.bincount(rows + 1, 1 * is_stored - was_stored, len(matrix.indptr)).cumsum()
    starts = matrix.indptr + growth.astype(matrix.indptr.dtype)
    data, indices = (np.empty(starts[-1], old.dtype) for old in (matrix.data, matrix.indices))
    for new, old, given in (data, matrix.data, values), (indices, matrix.indices, columns):
        _splice(new, old, given.astype(old.dtype), places, was_stored, is_stored)
    changed = sparse.csr_array((data, indices, starts), matrix.shape)
    changed.has_canonical_format = True
    return changed


def with_rows(matrix: sparse.csr_array, rows: Positions, new: sparse.csr_array) -> sparse.csr_array:
    """A copy with ``new`` in place of these distinct rows."""
    order = np.arange(matrix.shape[0])
    order[rows] = len(order) + np.arange(len(rows))
    return sparse.vstack([matrix, new], format="csr")[order]


def column_counts(matrix: sparse.csr_array) -> Positions:
    """How many cells each column stores."""
    counts = np.zeros(matrix.shape[1], np.int64)
    _count(matrix.indices, counts)
    return counts


@vectorised
def _count(columns: Positions, counts: Positions) -> None:
    for column in columns:  # np.bincount would first copy them all to 64 bits.
        counts[column] += 1


@vectorised
def _locate(
    starts: Positions, stored: Positions, rows: Positions, columns: Positions
) -> tuple[NDArray[np.int64], Marks]:
    places, is_there = np.empty(len(rows), np.int64), np.empty(len(rows), np.bool_)
    for n, row in enumerate(rows):
        places[n] = starts[row] + np.searchsorted(stored[starts[row] : starts[row + 1]], columns[n])
        is_there[n] = places[n] < starts[row + 1] and stored[places[n]] == columns[n]
    return places, is_there


@vectorised
def _splice(
    new: NDArray[Any],
    old: NDArray[Any],
    given: NDArray[Any],
    places: NDArray[np.int64],
    was_stored: Marks,
    is_stored: Marks,
) -> None:
    read = written = 0
    for n in range(len(places) + 1):
        source, target = old[read : places[n] if n < len(places) else len(old)], new[written:]
        for at in range(len(source)):  # Numba's slice assignment is several times slower.
            target[at] = source[at]
        written += len(source)
        if n < len(places):
            read = places[n] + was_stored[n]
            if is_stored[n]:
                new[written] = given[n]
                written += 1


@vectorised
def places_among(rows: Positions, columns: Positions, wanted: NDArray[np.int64]) -> Positions:
    """Where each of a few sorted ``pair_keys`` is in a long unsorted list of pairs, or -1."""
    # A small table of hashes rules out nearly every pair before any search.
    places, may_be_wanted = np.full(len(wanted), -1), np.zeros(1 << _FILTER_BITS, np.bool_)
    for key in wanted:
        may_be_wanted[_hash(key)] = True
    for at in range(len(rows)):
        key = np.int64(rows[at]) << 32 | columns[at]
        if may_be_wanted[_hash(key)]:
            n = np.searchsorted(wanted, key)
            if n < len(wanted) and wanted[n] == key:
                places[n] = at
    return places


@vectorised
def _hash(key: np.int64) -> np.uint64:
    return np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(64 - _FILTER_BITS)
