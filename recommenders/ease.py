"""EASE (Steck 2019): each item's adoptions, regressed on those of the others."""

import numpy as np
from scipy.linalg import lapack

from recspread.common.arrays import Positions
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import positive, whole
from recspread.recommenders.products import MOST_CELLS, Table, times_dense, times_sparse
from recspread.recommenders.protocol import Scorer

_MOST_PREDICTORS = 10_000
_GROWTH_BEFORE_REFIT = 1.2
_USERS_AT_ONCE = 64


class Ease(Scorer):
    """Only the ``predictors`` most popular items predict, since their square table is inverted.

    Every item is scored. Histories count at once, and the weights are fitted again whenever the
    adoptions have grown by a fifth.
    """

    def __init__(self, *, penalty: float = 100.0, predictors: int = 3000) -> None:
        positive(penalty=penalty)
        whole(1, predictors=predictors)
        if predictors > _MOST_PREDICTORS:
            raise ValueError(
                f"predictors may be at most {_MOST_PREDICTORS:,}: memory grows as its square."
            )
        self.penalty, self.predictors = penalty, predictors

    def fit(self, data: Interactions) -> None:
        self.data = self._learnt = data
        top = np.argsort(-data.popularity, kind="stable")[: self.predictors]
        self._top = top = np.sort(top[data.popularity[top] > 0])
        gram = times_sparse(data.by_item, top, data.matrix, top, np.float64)
        gram[np.diag_indices(len(top))] += self.penalty
        self._inverse = _inverted(gram).astype(np.float32, order="C")
        self._places = np.full(len(data.items), -1)
        self._places[top] = np.arange(len(top))
        self._asked = top[:0], self._inverse[:, :0]
        self._histories = self._predicting = data.matrix[:, top]

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        if data.matrix.nnz > _GROWTH_BEFORE_REFIT * self._learnt.matrix.nnz:
            self.fit(data)
        else:
            self.data, self._histories = data, data.matrix[:, self._top]

    def scores(self, users: Positions, items: Positions) -> Table:
        if len(items) * len(self._top) > MOST_CELLS:
            return self._without_weights(users, items)
        if not np.array_equal(self._asked[0], items):
            self._asked = np.array(items), self._weights(items)
        return times_dense(self._histories, users, self._asked[1])

    def _weights(self, items: Positions) -> Table:
        """With P the inverse, those of a predictor are I − P/diag(P), and of another item P Xᵀy."""
        is_predictor = self._places[items] >= 0
        own, data = self._places[items[is_predictor]], self._learnt
        weights = np.empty((len(items), len(self._top)), np.float32)
        weights[is_predictor] = self._inverse[own] / -self._inverse[own, own, None]
        weights[np.flatnonzero(is_predictor), own] = 0.0
        shared = times_sparse(data.by_item, items[~is_predictor], data.matrix, self._top)
        weights[~is_predictor] = shared @ self._inverse
        return weights.T.copy()

    def _without_weights(self, users: Positions, items: Positions) -> Table:
        """The same products, taken from the users' end, where the weights would not fit."""
        is_predictor = self._places[items] >= 0
        own, data = self._places[items[is_predictor]], self._learnt
        table = np.empty((len(users), len(items)), np.float32)
        for start in range(0, len(users), _USERS_AT_ONCE):
            some, rows = (
                users[start : start + _USERS_AT_ONCE],
                table[start : start + _USERS_AT_ONCE],
            )
            mixed = times_dense(self._histories, some, self._inverse)
            likeness = times_dense(self._predicting, np.arange(len(data.users)), mixed.T)
            rows[:] = times_dense(data.by_item, items, likeness).T
            rows[:, is_predictor] = (
                self._histories[some].toarray()[:, own] - mixed[:, own] / self._inverse[own, own]
            )
        return table


def _inverted(gram: Table) -> Table:
    """By Cholesky's method, in place, which takes half the time of a general inverse."""
    if len(gram) == 0:
        return gram
    factor, failed = lapack.dpotrf(gram.T, overwrite_a=True)
    if failed:
        raise ValueError("penalty is too small to tell the items apart. Raise it.")
    upper = lapack.dpotri(factor, overwrite_c=True)[0]
    upper += np.triu(upper, 1).T
    return np.asarray(upper.T)
