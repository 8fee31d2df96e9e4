"""Implements coordinate system transfer (Pan, Xiang, Liu and Yang, 2010)."""

import numpy as np
from pydantic import PositiveInt
from pydantic.dataclasses import dataclass
from sklearn.utils.extmath import randomized_svd

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.cross_domain.embedding import Space, source_of, typical
from recspread.recommenders.cross_domain.factorising import Factorising
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import (
    Positive,
)

_CONSTANT_LENGTH = 3.0


@dataclass(kw_only=True, eq=False)
class Cst(Factorising):
    """Fits the target as ``U B Vᵀ``, with orthonormal ``U`` drawn to the source's singular vectors.

    The draw is ``pull`` times the penalty. No second source gives the items' coordinates, so
    ``V Bᵀ`` can be any matrix, and one ridge regression finds both: it is ``space.items``.
    """

    factors: PositiveInt = 16
    pull: Positive = 3.0

    def _learn(self, rng: np.random.Generator) -> Space:
        loss = self._loss(self.data)
        # The core absorbs the columns' lengths, so they only set how hard the ridge bites: as in a
        # plain factorisation, and less on the constant coordinate, which carries popularity.
        lengths = np.sqrt(loss.penalty) * np.append(_CONSTANT_LENGTH, np.ones(self.factors))
        self.origin = lengths * coordinates(source_of(self.data), self.factors, rng)
        # The noise gives the target a start in any direction that the source lacks.
        users = self.origin + rng.normal(scale=1e-3, size=self.origin.shape)
        for _ in range(self.iterations):
            items = loss.best_items(users)
            moved = loss.best_users(items, self.origin, self.pull * loss.penalty) / lengths
            # The polar factor is the nearest matrix with orthonormal columns.
            self._turn = _inverse_root(moved.T @ moved) * lengths / lengths[:, None]
            users = (moved * lengths) @ self._turn
        self._last_items = items
        return Space(users, loss.best_items(users))

    def _place(self, users: Positions) -> Numbers:
        loss = self._loss(self.data).among(users)
        moved = loss.best_users(self._last_items, self.origin[users], self.pull * loss.penalty)
        return np.asarray(moved @ self._turn)


def coordinates(source: Interactions, count: int, rng: np.random.Generator) -> Numbers:
    """Return a constant and the centred left singular vectors. Those beyond the rank are 0."""
    vectors, known = np.zeros((len(source.users), count)), source.activity > 0
    if known.any():
        left, values, _ = randomized_svd(source.matrix, count, random_state=rng.integers(2**32))
        vectors[:, : len(values)] = left * (values > 1e-8 * values[0])
    vectors[known] -= typical(vectors, known)
    return np.column_stack([np.ones(len(vectors)) / np.sqrt(len(vectors)), vectors])


def _inverse_root(gram: Numbers) -> Numbers:
    values, vectors = np.linalg.eigh(gram)
    kept = values > 1e-12 * values[-1]
    return np.asarray(vectors[:, kept] / np.sqrt(values[kept]) @ vectors[:, kept].T)
