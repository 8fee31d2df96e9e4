"""Finds the users, or the items, that are nearest by the cosine of their adoptions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.common.arrays import Numbers, Positions
from recspread.common.jit import part, vectorised
from recspread.common.shortlists import least_of_best
from recspread.recommenders.interactions import Interactions, reciprocal
from recspread.recommenders.threads import in_parts

_ROUNDING = 1e-13
_JUST_ABOVE_ZERO = 1e-300


def nearest_users(data: Interactions, count: int, of: Positions | None = None) -> NDArray[np.intp]:
    """Pair each user with their ``count`` nearest by cosine, among those who share an item."""
    users = np.arange(len(data.users)) if of is None else of
    near = nearest(data.matrix, data.by_item, users, count).tocoo()
    return np.column_stack([users[near.row], near.col]).astype(np.intp)


def nearest(
    matrix: sparse.csr_array,
    transposed: sparse.csr_array,
    rows: Positions,
    count: int,
    *,
    keep_ties: bool = False,
    overlaps: NDArray[np.float32] | None = None,
) -> sparse.csr_array:
    """Return the cosines of each of ``rows`` with the ``count`` nearest other rows.

    Of equally near rows, either all are kept, or they are taken from the next row on, so that none
    becomes a hub. ``overlaps`` is ``matrix[rows] @ transposed``, if that is already known.
    """
    total = matrix.shape[0]
    rows, inverse_norms = np.arange(total)[rows], np.sqrt(reciprocal(np.diff(matrix.indptr)))

    def search(some: slice) -> sparse.csr_array:
        cosines, columns, starts = _nearest(
            (matrix.indptr, matrix.indices),
            (transposed.indptr, transposed.indices),
            np.empty((0, 0), np.float32) if overlaps is None else overlaps[some],
            inverse_norms,
            rows[some],
            max(1, min(count, total)),
            keep_ties,
        )
        starts = starts.astype(np.int32 if starts[-1] < 2**31 else np.int64)
        return sparse.csr_array((cosines, columns, starts), (len(starts) - 1, total))

    first, *others = in_parts(search, len(rows))
    return sparse.vstack([first, *others], format="csr") if others else first


@vectorised
def _nearest(
    matrix: tuple[Positions, Positions],
    transposed: tuple[Positions, Positions],
    overlaps: NDArray[np.float32],
    inverse_norms: Numbers,
    rows: Positions,
    count: int,
    keep_ties: bool,
) -> tuple[Numbers, Positions, Positions]:
    """Return the neighbours of ``rows`` as the data, indices and row starts of a CSR matrix."""
    total = len(inverse_norms)
    shared = np.zeros(total, np.int32)
    others = np.empty(total + 1, np.uint32)
    values, turns = np.empty(total), np.empty(total)
    cosines, columns, starts = np.empty(0), np.empty(0, np.int32), np.zeros(len(rows) + 1, np.int64)
    for n, row in enumerate(rows):
        found = np.int64(0)
        if len(overlaps):
            for other in range(total):
                shared[other], others[found] = overlaps[n, other], other
                found += shared[other] > 0  # Counting without a branch is faster.
        else:
            found = _count_shared(matrix, transposed, row, shared, others)
        shared[row] = 0
        for at in range(found):
            values[at] = shared[others[at]] * (inverse_norms[others[at]] * inverse_norms[row])
            shared[others[at]] = 0
        least = least_of_best(values[:found], count)
        if not keep_ties:
            least -= _ROUNDING
        least = max(least, _JUST_ABOVE_ZERO)
        near = 0
        for at in range(found):
            values[near], others[near] = values[at], others[at]
            near += values[at] >= least
        if near > count and not keep_ties:
            near = _take_turns(values[:near], others, turns, row, least + 2 * _ROUNDING, count)
        first = starts[n]
        starts[n + 1] = last = first + near
        if last > len(cosines):
            cosines, columns = _resized(cosines, 2 * last), _resized(columns, 2 * last)
        for at in range(near):
            cosines[first + at], columns[first + at] = values[at], others[at]
    return _resized(cosines, starts[-1]), _resized(columns, starts[-1]), starts


@part
def _take_turns(
    values: Numbers, others: Positions, turns: Numbers, row: int, clear: float, count: int
) -> int:
    """Keep ``count``: those who are clearly nearer, and then the tied from the next row on."""
    total, kept = len(turns), 0
    for at in range(len(values)):
        turns[at] = total - (np.int64(others[at]) - row) % total * (values[at] < clear)
    last_turn = least_of_best(turns[: len(values)], count)
    for at in range(len(values)):
        values[kept], others[kept] = values[at], others[at]
        kept += turns[at] >= last_turn
    return kept


@part
def _resized(array: NDArray[Any], size: int) -> NDArray[Any]:
    """Copy into an array of this size. NumPy's own functions take seconds to compile."""
    copy = np.empty(size, array.dtype)
    for at in range(min(size, len(array))):
        copy[at] = array[at]
    return copy


@vectorised
def _count_shared(
    matrix: tuple[Positions, Positions],
    transposed: tuple[Positions, Positions],
    row: int,
    shared: Positions,
    others: Positions,
) -> np.int64:
    """List in ``others`` the rows that share a column with this one, and return how many."""
    found = np.uint64(0)
    row_starts, columns = matrix
    column_starts, rows = transposed
    for column in columns[row_starts[row] : row_starts[row + 1]]:
        for at in range(np.uint64(column_starts[column]), np.uint64(column_starts[column + 1])):
            other = np.uint32(rows[at])
            others[found] = other
            found += np.uint64(shared[other] == 0)
            shared[other] += 1
    return np.int64(found)
