"""Scores and predicts by user-based collaborative filtering."""

from typing import Literal

import numpy as np
from pydantic import PositiveInt, validate_call
from scipy import sparse

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.backlog import Backlog
from recspread.recommenders.cells import with_rows
from recspread.recommenders.interactions import Interactions, reciprocal, scaled_rows, with_values
from recspread.recommenders.neighbours import nearest
from recspread.recommenders.options import Positive
from recspread.recommenders.preparation import liking, means_and_spreads, without_outliers
from recspread.recommenders.products import Floats, times_dense, times_sparse
from recspread.recommenders.protocol import Scorer
from recspread.recommenders.similar_users import neighbour_sums, similarities

Similarity = Literal["cosine", "pearson", "adjusted_cosine"]
Normalisation = Literal["mean", "z_score"]

MOST_OVERLAPS = 1e11
"""The items' squared numbers of adopters may add up to this, at about ten minutes a fit."""
_CROWD_WEIGHT = 0.1
"""The average user counts as one more neighbour of this weight, so cold users get a ranking."""
_SEARCHED = 5_000
"""An update's search for neighbours reads this many adoptions for each new pair."""
_SMALL_UPDATE = 2_000_000
"""Every update may read this many more."""


class UserKnn(Scorer):
    """Predicts the user's mean plus the weighted deviation of the item's most similar raters.

    That ranks badly, since it favours items with one keen rater. So scores are the weighted
    liking of the users whose adoptions overlap most, with 0 from those who have not met the item.
    A fit grows with the square of the users, and is refused beyond 10¹¹ pairs who share an item.
    """

    @validate_call
    def __init__(
        self,
        *,
        neighbours: PositiveInt = 50,
        similarity: Similarity = "adjusted_cosine",
        normalise: Normalisation = "z_score",
        outliers: Positive | None = None,
    ) -> None:
        self.neighbours, self.similarity = neighbours, similarity
        self.normalise, self.outliers = normalise, outliers

    def fit(self, data: Interactions) -> None:
        if (overlaps := np.square(data.popularity.astype(float)).sum()) > MOST_OVERLAPS:
            raise ValueError(
                f"It compares all users who share an item, which here is {overlaps:.2g} pairs, and "
                f"the limit is {MOST_OVERLAPS:.0e}. Use ease, als or mf, or a sample of the users."
            )
        self._set_data(data)
        self._backlog = Backlog(len(data.users))
        self._weights: sparse.csr_array | None = None  # Predictions do not need them.

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        self._set_data(data)
        if self._weights is not None:
            costs = self.data.matrix @ self.data.popularity.astype(float)
            due = self._backlog.due(users, costs, _SEARCHED * len(users) + _SMALL_UPDATE)
            self._weights = with_rows(self._weights, due, self._weights_of(due))

    def _set_data(self, data: Interactions) -> None:
        self.data = without_outliers(data, self.outliers)
        self._liking, everyone = liking(self.data), len(data.users)
        self._crowd = (np.ones(everyone) @ self._liking / max(1, everyone)).astype(np.float32)
        self._shares: tuple[sparse.csr_array, Floats] | None = None

    def _weights_of(self, users: Positions) -> sparse.csr_array:
        near = nearest(self.data.matrix, self.data.by_item, users, self.neighbours)
        if self.data.has_ratings:
            near.data *= (1 + similarities(*self._compared(), users, near)) / 2
        return near

    def _compared(self) -> tuple[sparse.csr_array, bool]:
        """Return the values that users are compared by, and whether to correlate them."""
        ratings = self.data.ratings
        if self.similarity == "adjusted_cosine":
            means, _ = means_and_spreads(ratings)
            centred = ratings.data - means.repeat(np.diff(ratings.indptr))
            return with_values(ratings, centred), False
        return ratings, self.similarity == "pearson"

    def scores(self, users: Positions, items: Positions) -> Floats:
        everyone = np.arange(len(self.data.users))
        if self._weights is None:
            self._weights = self._weights_of(everyone)
        if self._shares is None:
            inverse = 1 / (self._weights @ np.ones(len(everyone)) + _CROWD_WEIGHT)
            self._shares = (
                scaled_rows(self._weights, inverse),
                (_CROWD_WEIGHT * inverse).astype(np.float32),
            )
        shares, crowd_shares = self._shares
        table: Floats = np.multiply.outer(crowd_shares[users], self._crowd[items])
        if len(users) < len(everyone) / 8:
            return table + times_sparse(shares, users, self._liking, items)
        asked = self._liking[:, items]
        asked = with_values(asked, asked.data.astype(np.float32)).toarray()  # astype would sort it.
        return times_dense(shares, users, asked, onto=table)

    def predict(self, users: Positions, items: Positions) -> Numbers:
        ratings, counts = self.data.ratings, np.diff(self.data.ratings.indptr)
        means, spreads = means_and_spreads(ratings)
        if self.normalise == "mean":
            spreads = np.ones(len(means))
        deviations = (ratings.data - means.repeat(counts)) / spreads.repeat(counts)
        total, support = neighbour_sums(
            *self._compared(), deviations, users, items, self.neighbours
        )
        predicted = means[users] + spreads[users] * total * reciprocal(support)
        return np.asarray(predicted.clip(*self.data.scale))
