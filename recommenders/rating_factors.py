"""Fits factors and biases that predict the ratings which users do give."""

import numpy as np
from scipy import sparse

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.factors import Factors
from recspread.recommenders.interactions import reciprocal, with_values
from recspread.recommenders.products import Floats
from recspread.recommenders.ridge import solve_rows

_USERS, _ITEMS = 0, 1
_SWEEPS = 10
_MAP_PENALTY = 10.0
_BIAS_SCALE = 2.0
"""Biases are stored at half their size, so they bear a quarter of the penalty."""


class RatingFactors:
    """Each user's and item's factors and bias are drawn towards a linear map of their traits.

    Traits are the direction of their ``tastes`` and their number of ratings. Ratings are
    standardised, so that one penalty suits any scale. A side is the users or the items.
    """

    def __init__(self, ratings: sparse.csr_array, tastes: Factors, penalty: float) -> None:
        values = ratings.data if ratings.nnz else np.zeros(1)
        self._mean, self._spread, self._penalty = values.mean(), values.std() or 1.0, penalty
        tables, starts = (ratings, ratings.T.tocsr()), (tastes.users, tastes.items)
        self._usual = [np.log1p(np.diff(table.indptr)).mean() for table in tables]
        traits = [self._traits(side, starts[side], tables[side]) for side in (_USERS, _ITEMS)]
        self._rows = [np.pad(start, ((0, 0), (0, 1))) for start in starts]  # the bias comes last
        self._maps: list[Floats] = [np.zeros((traits[0].shape[1], self._rows[0].shape[1]))] * 2
        for _ in range(_SWEEPS):
            for side in _USERS, _ITEMS:
                own = traits[side]
                self._rows[side] = self._solve(side, tables[side], own)
                normal = own.T @ own + _MAP_PENALTY * np.eye(own.shape[1])
                self._maps[side] = np.linalg.solve(normal, own.T @ self._rows[side])

    def update(
        self, ratings: sparse.csr_array, tastes: Factors, users: Positions, items: Positions
    ) -> None:
        for side, rows, table, directions in (
            (_USERS, users, ratings[users], tastes.users[users]),
            (_ITEMS, items, ratings[:, items].T.tocsr(), tastes.items[items]),
        ):
            self._rows[side][rows] = self._solve(side, table, self._traits(side, directions, table))

    def _traits(self, side: int, tastes: Numbers, ratings: sparse.csr_array) -> Numbers:
        directions = tastes * reciprocal(np.linalg.norm(tastes, axis=1))[:, None]
        sizes = (np.log1p(np.diff(ratings.indptr)) - self._usual[side]) / 2
        return np.column_stack([directions, sizes, np.ones(len(tastes))])

    def _solve(self, side: int, ratings: sparse.csr_array, traits: Numbers) -> Numbers:
        others = self._rows[_ITEMS if side == _USERS else _USERS].copy()
        standardised = (ratings.data - self._mean) / self._spread
        unexplained = standardised - _BIAS_SCALE * others[ratings.indices, -1]
        others[:, -1] = _BIAS_SCALE
        prior = traits @ self._maps[side]
        return solve_rows(with_values(ratings, unexplained), others, self._penalty, prior=prior)

    def predict(self, users: Positions, items: Positions) -> Numbers:
        user, item = self._rows[_USERS][users], self._rows[_ITEMS][items]
        match = np.einsum("pk,pk->p", user[:, :-1], item[:, :-1])
        return np.asarray(
            self._mean + self._spread * (match + _BIAS_SCALE * (user[:, -1] + item[:, -1]))
        )
