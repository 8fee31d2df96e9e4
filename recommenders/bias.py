"""Predicts ratings from biases alone, which is the floor that other models must beat."""

import numpy as np
from numpy.typing import NDArray
from pydantic import validate_call

from recspread.common.arrays import Positions
from recspread.recommenders.interactions import Interactions, reciprocal, with_values
from recspread.recommenders.options import (
    NonNegative,
)
from recspread.recommenders.protocol import Scorer

_SWEEPS = 10


class Bias(Scorer):
    """Fits ``mean + item_bias + user_bias`` by least squares.

    Each bias is drawn towards 0 as if it had ``damping`` more ratings, all as expected. Without
    ratings, scores fit the whole table of adoptions, with 0 for every other pair.
    """

    @validate_call
    def __init__(self, *, damping: NonNegative = 5.0) -> None:
        self.damping = damping

    def fit(self, data: Interactions) -> None:
        self.user_bias = np.zeros(len(data.users))
        self._learn(data, _SWEEPS)

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        self._learn(data, sweeps=1)

    def _learn(self, data: Interactions, sweeps: int) -> None:
        self.data, ratings = data, data.ratings
        self.scale = data.scale
        if not data.has_ratings:
            self.mean = ratings.nnz / max(1, len(data.users) * len(data.items))
            self.user_bias = data.activity / max(1, len(data.items)) - self.mean
            self.item_bias = data.popularity / max(1, len(data.users)) - self.mean
            return
        self.mean = float(ratings.data.mean()) if ratings.nnz else 0.0
        rated = with_values(ratings, np.ones(ratings.nnz))
        everyone, everything = (np.ones(size) for size in ratings.shape)
        user_sums, user_counts = ratings @ everything, np.diff(ratings.indptr)
        item_sums, item_counts = everyone @ ratings, everyone @ rated
        for _ in range(sweeps):
            unexplained = item_sums - (self.mean + self.user_bias) @ rated
            self.item_bias = unexplained * reciprocal(item_counts + self.damping)
            unexplained = user_sums - rated @ (self.mean + self.item_bias)
            self.user_bias = unexplained * reciprocal(user_counts + self.damping)

    def scores(self, users: Positions, items: Positions) -> NDArray[np.float64]:
        return np.asarray(self.mean + self.user_bias[users, None] + self.item_bias[items])

    def expected(self, users: Positions, items: Positions) -> NDArray[np.float64]:
        """Return each pair's rating, before it is clipped to the ``scale`` of the ratings."""
        return np.asarray(self.mean + self.user_bias[users] + self.item_bias[items])

    def predict(self, users: Positions, items: Positions) -> NDArray[np.float64]:
        return np.asarray(self.expected(users, items).clip(*self.scale))
