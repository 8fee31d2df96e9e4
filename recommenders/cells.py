"""Finds and changes a few cells of a large sparse table, at the cost of one copy.

Every post and every round comes through here. For a few hundred cells among a million, SciPy's
sum with a table of changes takes twice as long and drops stored ratings of 0, and its assignment
takes twenty times as long. Finding the pairs with pandas takes ten times as long.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.common.arrays import Positions
from recspread.common.jit import vectorised

Marks = NDArray[np.bool_]

_FILTER_BITS = 19


def pair_keys(rows: Positions, columns: Positions) -> NDArray[np.int64]:
    """Return one number for each pair. The numbers sort as the pairs do."""
    return np.asarray(np.asarray(rows, np.int64) << 32 | np.asarray(columns, np.int64))


def last_of_each(rows: Positions, columns: Positions) -> NDArray[np.intp]:
    """Return where each distinct pair last occurs, in the order of the pairs."""
    _, from_the_end = np.unique(pair_keys(rows, columns)[::-1], return_index=True)
    return len(rows) - 1 - from_the_end


def with_cells(
    matrix: sparse.csr_array,
    rows: Positions,
    columns: Positions,
    values: NDArray[np.floating],
    is_stored: Marks,
) -> sparse.csr_array:
    """Return a copy with these distinct cells set, or removed where ``is_stored`` is false."""
    matrix = matrix if matrix.has_canonical_format else matrix.sorted_indices()
    order = np.argsort(pair_keys(rows, columns))
    rows, columns, values, is_stored = rows[order], columns[order], values[order], is_stored[order]
    places, was_stored = _locate(matrix.indptr, matrix.indices, rows, columns)
    growth = is_stored.astype(np.int64) - was_stored
    shifts = np.bincount(rows + 1, growth, len(matrix.indptr)).cumsum()
    starts = matrix.indptr + shifts.astype(matrix.indptr.dtype)
    data = np.empty(starts[-1], matrix.data.dtype)
    indices = np.empty(starts[-1], matrix.indices.dtype)
    _splice(data, matrix.data, values.astype(data.dtype), places, was_stored, is_stored)
    _splice(indices, matrix.indices, columns.astype(indices.dtype), places, was_stored, is_stored)
    changed = sparse.csr_array((data, indices, starts), matrix.shape)
    changed.has_canonical_format = True
    return changed


def with_rows(matrix: sparse.csr_array, rows: Positions, new: sparse.csr_array) -> sparse.csr_array:
    """Return a copy with ``new`` in place of these distinct rows."""
    order = np.arange(matrix.shape[0])
    order[rows] = len(order) + np.arange(len(rows))
    return sparse.vstack([matrix, new], format="csr")[order]


def column_counts(matrix: sparse.csr_array) -> Positions:
    """Count the cells that each column stores."""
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
    """Return each cell's place among the stored ones, and whether it is stored there."""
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
    """Copy ``old`` to ``new``, and insert, replace or drop one value at each of the places."""
    read = written = 0
    for n in range(len(places) + 1):
        end = places[n] if n < len(places) else len(old)
        source, target = old[read:end], new[written:]
        for at in range(len(source)):  # Numba's slice assignment is several times slower.
            target[at] = source[at]
        written += len(source)
        if n < len(places):
            read = end + 1 if was_stored[n] else end
            if is_stored[n]:
                new[written] = given[n]
                written += 1


@vectorised
def places_among(rows: Positions, columns: Positions, wanted: NDArray[np.int64]) -> Positions:
    """Return where each of a few sorted ``pair_keys`` is in a long list of pairs, or -1."""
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
