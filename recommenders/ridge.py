"""Solves a ridge regression for each row of a sparse table, as every factorisation must."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from recspread.common.arrays import Numbers
from recspread.common.jit import vectorised
from recspread.recommenders.threads import in_parts

_GATHERED = 128
"""This many items' factors are multiplied at once, which keeps them in the nearest cache."""


def solve_rows(
    targets: sparse.csr_array,
    factors: NDArray[np.floating],
    penalty: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    prior: ArrayLike | None = None,
    background: float = 0.0,
) -> Numbers:
    """For each row u of ``targets``, with q the rows of ``factors``, find the p that minimises

        Σ stored w_ui (t_ui − p·q_i)² + background Σ unstored (p·q_i)² + penalty_u |p − prior_u|²

    ``weights`` are in the order of ``targets.data``, and 1 by default. ``penalty`` is a number or
    one for each row. ``prior`` is 0 by default, and is the answer where nothing else decides it.
    """
    if targets.shape[1] != len(factors):
        raise ValueError(f"There are {targets.shape[1]} columns, but factors for {len(factors)}.")
    factors = np.ascontiguousarray(factors, np.float64)
    rows, size = targets.shape[0], factors.shape[1]
    solutions = _filled(0.0 if prior is None else prior, rows, size)
    starts, penalties = targets.indptr.astype(np.int64), _filled(penalty, rows)
    columns, values = targets.indices.astype(np.uint32), np.require(targets.data, float, ["C", "W"])
    cell_weights = _filled(1.0 if weights is None else weights, targets.nnz)
    background_gram = background * (factors.T @ factors) if background else np.zeros((size, size))

    def solve(part: slice) -> None:
        _solve(
            starts[part.start :],
            columns,
            values,
            cell_weights,
            factors,
            penalties[part],
            float(background),
            background_gram,
            solutions[part],
        )

    in_parts(solve, rows)
    return solutions


def _filled(values: ArrayLike, *shape: int) -> Numbers:
    return np.array(np.broadcast_to(values, shape), np.float64, order="C")


@vectorised
def _solve(
    starts: NDArray[np.int64],
    columns: NDArray[np.uint32],
    targets: Numbers,
    weights: Numbers,
    factors: Numbers,
    penalties: Numbers,
    background: float,
    background_gram: Numbers,
    solutions: Numbers,
) -> None:
    """``solutions`` comes holding the priors, and each row is moved by the best step from there."""
    size = factors.shape[1]
    plain, weighted = np.empty((_GATHERED, size)), np.empty((_GATHERED, size))
    normal, part, step = np.empty((size, size)), np.empty((size, size)), np.empty(size)
    for row in range(len(solutions)):
        for a in range(size):
            step[a] = 0.0
            for b in range(size):
                normal[a, b] = background_gram[a, b]
        for first in range(starts[row], starts[row + 1], _GATHERED):
            count = min(_GATHERED, starts[row + 1] - first)
            for n in range(count):
                column, weight = columns[first + n], weights[first + n]
                pull = weight * targets[first + n]
                for a in range(size):
                    value = factors[column, a]
                    plain[n, a], weighted[n, a] = value, (weight - background) * value
                    step[a] += pull * value
            np.dot(plain[:count].T, weighted[:count], part)
            for a in range(size):
                for b in range(size):
                    normal[a, b] += part[a, b]
        for a in range(size):
            explained = 0.0
            for b in range(size):
                explained += normal[a, b] * solutions[row, b]
            step[a] -= explained
            normal[a, a] += penalties[row]
        _cholesky_solve(normal, step)
        for a in range(size):
            solutions[row, a] += step[a]


@vectorised
def _cholesky_solve(matrix: Numbers, vector: Numbers) -> None:
    """Solve in place. A direction that the matrix leaves open gets 0, where LAPACK would fail."""
    size = len(vector)
    for a in range(size):
        pivot, rest = matrix[a, a], vector[a]
        for k in range(a):
            pivot -= matrix[a, k] * matrix[a, k]
            rest -= matrix[a, k] * vector[k]
        inverse = 1.0 / np.sqrt(pivot) if pivot > 1e-12 * matrix[a, a] else 0.0
        matrix[a, a], vector[a] = inverse, rest * inverse
        for b in range(np.uint64(a + 1), np.uint64(size)):
            value = matrix[b, a]
            for k in range(a):
                value -= matrix[b, k] * matrix[a, k]
            matrix[b, a] = value * inverse
    for a in range(size - 1, -1, -1):
        vector[a] = solved = vector[a] * matrix[a, a]
        for k in range(a):
            vector[k] -= solved * matrix[a, k]
