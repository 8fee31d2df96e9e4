"""Multiplies some rows of a sparse table by another table, and gives a dense one.

SciPy would first copy the rows and widen single precision, and takes two to five times as long.
"""

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from recspread.common.arrays import Positions
from recspread.common.jit import vectorised

Floats = NDArray[np.floating]

MOST_CELLS = 1 << 24
"""The largest dense table that a recommender keeps for speed alone."""


def times_dense(
    left: sparse.csr_array, rows: Positions, right: Floats, onto: Floats | None = None
) -> Floats:
    """Return ``left[rows] @ right`` in the precision of ``right``, added to any ``onto``."""
    table = np.zeros((len(rows), right.shape[1]), right.dtype) if onto is None else onto
    _add_dense(*_rows_of(left, rows), np.ascontiguousarray(right), table)
    return table


def times_sparse(
    left: sparse.csr_array,
    rows: Positions,
    right: sparse.csr_array,
    columns: Positions | None = None,
    dtype: DTypeLike = np.float32,
) -> Floats:
    """Return ``left[rows] @ right[:, columns]`` as a dense table."""
    every_column = np.arange(right.shape[1])
    columns = every_column if columns is None else every_column[columns]
    table = np.empty((len(rows), len(columns)), dtype)
    stored = right.indptr, right.indices, right.data
    _fill_sparse(*_rows_of(left, rows), *stored, np.zeros(right.shape[1]), columns, table)
    return table


def _rows_of(
    matrix: sparse.csr_array, rows: Positions
) -> tuple[Positions, Positions, Positions, Floats]:
    return matrix.indptr[:-1][rows], matrix.indptr[1:][rows], matrix.indices, matrix.data


@vectorised
def _add_dense(
    starts: Positions,
    ends: Positions,
    left_columns: Positions,
    weights: Floats,
    right: Floats,
    table: Floats,
) -> None:
    number = table.dtype.type
    for row in range(len(table)):
        rest = ends[row] - (ends[row] - starts[row]) % 4
        for at in range(starts[row], rest, 4):  # Four at once, to read and write the sums less.
            a, b, c, d = (
                left_columns[at],
                left_columns[at + 1],
                left_columns[at + 2],
                left_columns[at + 3],
            )
            p, q = number(weights[at]), number(weights[at + 1])
            r, s = number(weights[at + 2]), number(weights[at + 3])
            for n in range(table.shape[1]):
                table[row, n] += (
                    p * right[a, n] + q * right[b, n] + r * right[c, n] + s * right[d, n]
                )
        for at in range(rest, ends[row]):
            a, p = left_columns[at], number(weights[at])
            for n in range(table.shape[1]):
                table[row, n] += p * right[a, n]


@vectorised
def _fill_sparse(
    starts: Positions,
    ends: Positions,
    left_columns: Positions,
    weights: Floats,
    right_starts: Positions,
    right_columns: Positions,
    right_values: Floats,
    sums: Floats,
    columns: Positions,
    table: Floats,
) -> None:
    for row in range(len(table)):
        for at in range(starts[row], ends[row]):
            weight, first, last = (
                weights[at],
                right_starts[left_columns[at]],
                right_starts[left_columns[at] + 1],
            )
            for n in range(np.uint64(first), np.uint64(last)):
                sums[np.uint32(right_columns[n])] += weight * right_values[n]
        for n, column in enumerate(columns):
            table[row, n] = sums[column]
        for column in columns:  # The sums of other columns are never read.
            sums[column] = 0.0
