"""Regresses each item's adoptions on those of the others, as in EASE (Steck 2019)."""

import numpy as np
from pydantic import PositiveInt, validate_call
from scipy.linalg import lapack

from recspread.common.arrays import Positions
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import (
    Positive,
)
from recspread.recommenders.products import MOST_CELLS, Floats, times_dense, times_sparse
from recspread.recommenders.protocol import Scorer

_MOST_PREDICTORS = 10_000
_GROWTH_BEFORE_REFIT = 1.2
_USERS_AT_ONCE = 64


class Ease(Scorer):
    """Only the ``predictors`` most popular items predict, since their square table is inverted.

    Every item is scored. Histories count at once, and the weights are fitted again whenever the
    adoptions have grown by a fifth.
    """

    @validate_call
    def __init__(self, *, penalty: Positive = 100.0, predictors: PositiveInt = 3000) -> None:
        if predictors > _MOST_PREDICTORS:
            raise ValueError(
                f"predictors may be at most {_MOST_PREDICTORS:,}: memory grows as its square."
            )
        self.penalty, self.predictors = penalty, predictors

    def fit(self, data: Interactions) -> None:
        self.data = self._fitted_data = data
        popular = np.argsort(-data.popularity, kind="stable")[: self.predictors]
        popular = np.sort(popular[data.popularity[popular] > 0])
        self._predictor_items = popular
        gram = times_sparse(data.by_item, popular, data.matrix, popular, np.float64)
        gram[np.diag_indices(len(popular))] += self.penalty
        self._inverse = _inverted(gram).astype(np.float32, order="C")
        self._places = np.full(len(data.items), -1)
        self._places[popular] = np.arange(len(popular))
        self._last_items, self._last_weights = popular[:0], self._inverse[:, :0]
        self._histories = self._fitted_histories = data.matrix[:, popular]

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        if data.matrix.nnz > _GROWTH_BEFORE_REFIT * self._fitted_data.matrix.nnz:
            self.fit(data)
        else:
            self.data, self._histories = data, data.matrix[:, self._predictor_items]

    def scores(self, users: Positions, items: Positions) -> Floats:
        if len(items) * len(self._predictor_items) > MOST_CELLS:
            return self._without_weights(users, items)
        if not np.array_equal(self._last_items, items):
            self._last_items, self._last_weights = np.array(items), self._weights(items)
        return times_dense(self._histories, users, self._last_weights)

    def _weights(self, items: Positions) -> Floats:
        """Return a table of weights, as predictors by these items.

        With P the inverse, those of a predictor are I − P/diag(P), and of another item P Xᵀy.
        """
        is_predictor = self._places[items] >= 0
        own, data = self._places[items[is_predictor]], self._fitted_data
        weights = np.empty((len(items), len(self._predictor_items)), np.float32)
        weights[is_predictor] = self._inverse[own] / -self._inverse[own, own, None]
        weights[np.flatnonzero(is_predictor), own] = 0.0
        shared = times_sparse(
            data.by_item, items[~is_predictor], data.matrix, self._predictor_items
        )
        weights[~is_predictor] = shared @ self._inverse
        return weights.T.copy()

    def _without_weights(self, users: Positions, items: Positions) -> Floats:
        """Take the same products from the users' end, where the weights would not fit in memory."""
        is_predictor = self._places[items] >= 0
        own, data = self._places[items[is_predictor]], self._fitted_data
        table = np.empty((len(users), len(items)), np.float32)
        for start in range(0, len(users), _USERS_AT_ONCE):
            block = slice(start, start + _USERS_AT_ONCE)
            some, rows = users[block], table[block]
            mixed = times_dense(self._histories, some, self._inverse)
            likeness = times_dense(self._fitted_histories, np.arange(len(data.users)), mixed.T)
            rows[:] = times_dense(data.by_item, items, likeness).T
            rows[:, is_predictor] = (
                self._histories[some].toarray()[:, own] - mixed[:, own] / self._inverse[own, own]
            )
        return table


def _inverted(gram: Floats) -> Floats:
    """Invert in place by Cholesky's method, which takes half the time of a general inverse."""
    if len(gram) == 0:
        return gram
    factor, failed = lapack.dpotrf(gram.T, overwrite_a=True)
    if failed:
        raise ValueError("penalty is too small to tell the items apart. Raise it.")
    upper = lapack.dpotri(factor, overwrite_c=True)[0]
    upper += np.triu(upper, 1).T
    return np.asarray(upper.T)
