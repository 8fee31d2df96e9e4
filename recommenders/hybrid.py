"""Blends neighbours and factors, by the evidence for each pair.

Choices in the hybrid family
----------------------------

``user_knn``, ``mf``, ``hybrid`` and ``cluster`` follow the paper "Dynamic hybrid recommendation
model construction and user discovery research". It leaves these rules open, and names no public
data, so its figures cannot be compared with ours.

- What an outlier is: A rating far from the sum of the mean and its user's and item's biases.
  Removal lowers MAE and raises RMSE, so it is off by default.
- Normalisation: Z-scores for each user, with one more rating of the usual variance in each spread.
- The neighbours for a prediction: The K most similar users who rated the item, of those with a
  similarity above 0. With none, the prediction is the user's mean.
- The neighbours for a ranking: The K users with the highest cosine of adoptions, weighted by that
  cosine × (1 + similarity)/2. The average user is one more, of weight 0.1.
- The adaptive weight: ``weight`` × u/(u + ``evidence``) × i/(i + ``evidence``), where u and i count
  the ratings of the user and of the item.
- The time decay (0.85, with no unit): A half-life in days. 0.85 a day is a ``half_life`` of 4.3.
- What is clustered: Decayed histories, reduced to 16 dimensions and scaled to length 1. The best of
  three k-means++ starts is kept.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, PositiveInt, validate_call

from recspread.common.arrays import Positions
from recspread.recommenders.cells import column_counts
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.mf import Factorisation
from recspread.recommenders.options import (
    AtLeastOne,
    Positive,
)
from recspread.recommenders.preparation import without_outliers
from recspread.recommenders.products import Floats
from recspread.recommenders.protocol import Scorer
from recspread.recommenders.user_knn import Normalisation, Similarity, UserKnn


class Hybrid(Scorer):
    """Scores by ``w × user_knn + (1 − w) × mf``.

    The share w is ``weight × u/(u + evidence) × i/(i + evidence)``.

    u and i count the ratings of the user and of the item. Neighbours need many of both, while
    factors fall back on what is usual. The other options are those of the two parts.
    """

    @validate_call
    def __init__(
        self,
        *,
        weight: Annotated[float, Field(ge=0, le=1)] = 0.3,
        evidence: Positive = 2.0,
        neighbours: PositiveInt = 50,
        similarity: Similarity = "adjusted_cosine",
        normalise: Normalisation = "z_score",
        factors: PositiveInt = 16,
        penalty: Positive | None = None,
        confidence: AtLeastOne = 4.0,
        rating_penalty: Positive | None = None,
        iterations: PositiveInt = 10,
        outliers: Positive | None = None,
        seed: NonNegativeInt = 0,
    ) -> None:
        self.weight, self.evidence, self.outliers = weight, evidence, outliers
        self.user_knn = UserKnn(neighbours=neighbours, similarity=similarity, normalise=normalise)
        self.mf = Factorisation(
            factors=factors,
            penalty=penalty,
            confidence=confidence,
            rating_penalty=rating_penalty,
            iterations=iterations,
            seed=seed,
        )

    def fit(self, data: Interactions) -> None:
        self._set_data(data)
        self.user_knn.fit(self.data)
        self.mf.fit(self.data)

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        self._set_data(data)
        self.user_knn.update(self.data, users, items)
        self.mf.update(self.data, users, items)

    def _set_data(self, data: Interactions) -> None:
        self.data = without_outliers(data, self.outliers)
        of_user, of_item = np.diff(self.data.ratings.indptr), column_counts(self.data.ratings)
        self._user_weights = (self.weight * of_user / (of_user + self.evidence)).astype(np.float32)
        self._item_weights = (of_item / (of_item + self.evidence)).astype(np.float32)

    def scores(self, users: Positions, items: Positions) -> Floats:
        table, shift = self.mf.scores(users, items), self.user_knn.scores(users, items)
        shift -= table
        shift *= self._user_weights[users, None]
        shift *= self._item_weights[items]
        table += shift
        return table

    def predict(self, users: Positions, items: Positions) -> NDArray[np.float64]:
        factored, near = self.mf.predict(users, items), self.user_knn.predict(users, items)
        blend = factored + self._user_weights[users] * self._item_weights[items] * (near - factored)
        return np.asarray(blend.clip(*self.data.scale))
