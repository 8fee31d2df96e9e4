"""Groups users with like tastes, by k-means++ on their recent adoptions."""

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt, PositiveInt, validate_call
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.interactions import (
    Interactions,
    indicator,
    reciprocal,
    scaled_rows,
    with_values,
)
from recspread.recommenders.options import (
    Days,
)
from recspread.recommenders.products import times_sparse
from recspread.recommenders.protocol import Scorer

_DIMENSIONS = 16
_MOST_HALVINGS = 300
"""Older adoptions fade no further, so that their squares stay above 0."""


def user_clusters(
    data: Interactions, *, count: int = 8, half_life: Days | None = None, seed: int = 0
) -> NDArray[np.intp]:
    """Return each user's cluster, from 0 for the largest, or -1 for a user with no adoption.

    An adoption's weight halves every ``half_life`` days. Few distinct users give fewer clusters.
    """
    clusters = Cluster(count=count, half_life=half_life, seed=seed)
    clusters.fit(data)
    return clusters.labels


class Cluster(Scorer):
    """Scores an item by its decayed adoptions per member of the user's cluster.

    A user with no cluster gets the mean of all. An update moves users between the clusters, which
    are found again whenever the adoptions have doubled.
    """

    @validate_call
    def __init__(
        self, *, count: PositiveInt = 8, half_life: Days | None = None, seed: NonNegativeInt = 0
    ) -> None:
        self.count, self.half_life, self.seed = count, half_life, seed

    def fit(self, data: Interactions) -> None:
        self.data, self._first_size = data, data.matrix.nnz
        self.labels = np.full(len(data.users), -1, np.intp)
        self._basis, self._centres = np.zeros((len(data.items), 1)), np.zeros((1, 1))
        weights, users = self._decayed(data), np.flatnonzero(data.activity)
        if len(users):
            histories = weights[users]
            lengths = np.sqrt(with_values(histories, histories.data**2).sum(axis=1))
            histories = scaled_rows(histories, reciprocal(lengths))
            rng = np.random.RandomState(np.random.MT19937(self.seed))
            _, _, directions = randomized_svd(histories, _DIMENSIONS, n_iter=4, random_state=rng)
            self._basis = directions.T.copy()
            self._centres = _centres(self._points(histories), self.count, rng)
        self._assign(weights, users)

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        if data.matrix.nnz > 2 * self._first_size:
            self.fit(data)
        else:
            self.data = data
            self._assign(self._decayed(data), np.unique(users))

    def _decayed(self, data: Interactions) -> sparse.csr_array:
        if self.half_life is None:
            return data.matrix
        if data.pairs is None or "time" not in data.pairs:
            raise ValueError("half_life needs times, and the data has none. Leave it out.")
        pairs = data.pairs[data.pairs["adopted"]]
        ages = pairs["time"].max() - pairs["time"]
        halvings = ages.fillna(ages.max()).fillna(0.0).to_numpy() / self.half_life
        weights = 0.5 ** halvings.clip(max=_MOST_HALVINGS)
        return sparse.csr_array((weights, (pairs["user"], pairs["item"])), data.matrix.shape)

    def _points(self, histories: sparse.csr_array) -> Numbers:
        """Place histories on the unit sphere, so that distance follows the cosine."""
        points = histories @ self._basis
        return np.asarray(points * reciprocal(np.linalg.norm(points, axis=1))[:, None])

    def _assign(self, weights: sparse.csr_array, users: Positions) -> None:
        """Move these users to their nearest clusters, and score the items for each cluster."""
        nearness = (
            self._points(weights[users]) @ self._centres.T - (self._centres**2).sum(axis=1) / 2
        )
        self.labels[users] = np.where(self.data.activity[users] > 0, nearness.argmax(axis=1), -1)
        members = np.flatnonzero(self.labels >= 0)
        shape = len(self._centres), len(self.labels)
        membership = indicator(self.labels[members], members, shape)
        sums = times_sparse(membership, np.arange(shape[0]), weights, dtype=np.float64)
        # One more row holds everyone, and the label -1 picks it.
        sums = np.vstack([sums, sums.sum(axis=0)])
        sizes = np.append(np.diff(membership.indptr), len(members))
        self._liking = (sums * reciprocal(sizes)[:, None]).astype(np.float32)

    def scores(self, users: Positions, items: Positions) -> NDArray[np.float32]:
        return np.asarray(self._liking.take(items, axis=1).take(self.labels[users], axis=0))


def _centres(points: Numbers, count: int, rng: np.random.RandomState) -> Numbers:
    """Return the centres of up to ``count`` clusters, that of the largest first."""
    count = min(count, len(np.unique(points.round(6), axis=0)))
    with threadpool_limits(1, "openmp"):  # Threads would add up in an order that varies.
        found = KMeans(count, n_init=3, random_state=rng).fit(points)
    largest_first = np.argsort(-np.bincount(found.labels_), kind="stable")
    return np.asarray(found.cluster_centers_[largest_first])
