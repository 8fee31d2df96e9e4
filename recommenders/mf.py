"""Factorises the ratings, and also learns from what each user chose to rate."""

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt, PositiveInt, validate_call

from recspread.common.arrays import Positions
from recspread.recommenders.factors import Factors, noise_level
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import (
    AtLeastOne,
    Positive,
)
from recspread.recommenders.preparation import liking, without_outliers
from recspread.recommenders.protocol import Scorer
from recspread.recommenders.rating_factors import RatingFactors
from recspread.recommenders.threads import one_blas_thread

_NOISE_SHARE = 0.75


class Factorisation(Scorer):
    """Keeps two factorisations, since the best predictor of ratings ranks badly.

    Scores fit each rating as a share of the highest, and 0 to every unrated pair. Predictions fit
    the ratings alone, with biases, and with factors drawn towards a linear map of the first ones.
    """

    @validate_call
    def __init__(
        self,
        *,
        factors: PositiveInt = 16,
        penalty: Positive | None = None,
        confidence: AtLeastOne = 4.0,
        rating_penalty: Positive | None = None,
        iterations: PositiveInt = 10,
        outliers: Positive | None = None,
        seed: NonNegativeInt = 0,
    ) -> None:
        self.factors, self.penalty, self.confidence = factors, penalty, confidence
        self.rating_penalty, self.iterations = rating_penalty, iterations
        self.outliers, self.seed = outliers, seed

    def fit(self, data: Interactions) -> None:
        self.data = without_outliers(data, self.outliers)
        targets, rng = liking(self.data), np.random.default_rng(self.seed)
        users, items = (rng.normal(size=(size, self.factors)) for size in targets.shape)
        penalty = self.penalty or _NOISE_SHARE * noise_level(targets)
        self._tastes = Factors(targets, users, items, self.confidence, penalty)
        with one_blas_thread():
            self._tastes.alternate(targets, self.iterations)
        self._ratings: RatingFactors | None = None

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        self.data = without_outliers(data, self.outliers)
        if self._tastes.is_outgrown_by(self.data.ratings):
            self.fit(data)
            return
        self._tastes.update(liking(self.data), users, items)
        if self._ratings:
            self._ratings.update(
                self.data.ratings, self._tastes, np.unique(users), np.unique(items)
            )

    def scores(self, users: Positions, items: Positions) -> NDArray[np.float32]:
        return self._tastes.scores(users, items)

    def predict(self, users: Positions, items: Positions) -> NDArray[np.float64]:
        if self._ratings is None:  # Most runs only rank, so this waits until it is needed.
            penalty = self.rating_penalty or _NOISE_SHARE * noise_level(self.data.ratings)
            with one_blas_thread():
                self._ratings = RatingFactors(self.data.ratings, self._tastes, penalty)
        return np.asarray(self._ratings.predict(users, items).clip(*self.data.scale))
