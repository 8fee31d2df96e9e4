"""Some rows of a sparse table times another table, as a dense one.

SciPy would first copy the rows and widen single precision, which costs more than the product.
"""

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from recspread.common.arrays import Positions
from recspread.common.jit import vectorised

Table = NDArray[np.floating]

MOST_CELLS = 1 << 24
"""The largest dense table that a recommender keeps for speed alone."""


def times_dense(
    left: sparse.csr_array, rows: Positions, right: Table, onto: Table | None = None
) -> Table:
    """``left[rows] @ right`` in the precision of ``right``, added to ``onto`` if that is given."""
    table = np.zeros((len(rows), right.shape[1]), right.dtype) if onto is None else onto
    _add_dense(*_rows_of(left, rows), np.ascontiguousarray(right), table)
    return table


def times_sparse(
    left: sparse.csr_array,
    rows: Positions,
    right: sparse.csr_array,
    columns: Positions | None = None,
    dtype: DTypeLike = np.float32,
) -> Table:
    """``left[rows] @ right[:, columns]``."""
    columns = np.arange(right.shape[1])[slice(None) if columns is None else columns]
    table = np.empty((len(rows), len(columns)), dtype)
    stored = right.indptr, right.indices, right.data
    _fill_sparse(*_rows_of(left, rows), *stored, np.zeros(right.shape[1]), columns, table)
    return table


def _rows_of(
    matrix: sparse.csr_array, rows: Positions
) -> tuple[Positions, Positions, Positions, Table]:
    return matrix.indptr[:-1][rows], matrix.indptr[1:][rows], matrix.indices, matrix.data


@vectorised
def _add_dense(
    starts: Positions, ends: Positions, via: Positions, weights: Table, right: Table, table: Table
) -> None:
    number = table.dtype.type
    for row in range(len(table)):
        rest = ends[row] - (ends[row] - starts[row]) % 4
        for at in range(starts[row], rest, 4):  # Four at once, to read and write the sums less.
            a, b, c, d = via[at], via[at + 1], via[at + 2], via[at + 3]
            p, q = number(weights[at]), number(weights[at + 1])
            r, s = number(weights[at + 2]), number(weights[at + 3])
            for n in range(table.shape[1]):
                table[row, n] += (
                    p * right[a, n] + q * right[b, n] + r * right[c, n] + s * right[d, n]
                )
        for at in range(rest, ends[row]):
            a, p = via[at], number(weights[at])
            for n in range(table.shape[1]):
                table[row, n] += p * right[a, n]


@vectorised
def _fill_sparse(
    starts: Positions,
    ends: Positions,
    via: Positions,
    weights: Table,
    right_starts: Positions,
    right_columns: Positions,
    right_values: Table,
    sums: Table,
    columns: Positions,
    table: Table,
) -> None:
    for row in range(len(table)):
        for at in range(starts[row], ends[row]):
            weight, first, last = weights[at], right_starts[via[at]], right_starts[via[at] + 1]
            for n in range(np.uint64(first), np.uint64(last)):
                sums[np.uint32(right_columns[n])] += weight * right_values[n]
        for n, column in enumerate(columns):
            table[row, n] = sums[column]
        for column in columns:  # The sums of other columns are never read.
            sums[column] = 0.0
