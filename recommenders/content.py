"""Matches an item's features to those of what a user already has."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.common.arrays import Positions
from recspread.recommenders.interactions import Interactions, reciprocal, with_values
from recspread.recommenders.products import MOST_CELLS, Floats, times_dense, times_sparse

_USERS_AT_ONCE = 4096


class Content:
    """Scores by the cosine between an item's TF-IDF vector and the sum of the user's items'."""

    def fit(self, data: Interactions) -> None:
        if data.features.nnz == 0:
            raise ValueError(
                "The data has no item features to match. Add an item table as data.items."
            )
        items_with = np.bincount(data.features.indices, minlength=data.features.shape[1])
        rarity = 1.0 + np.log((1.0 + len(data.items)) / (1.0 + items_with))
        vectors = data.features.log1p() @ sparse.diags_array(rarity)
        self._vectors = sparse.diags_array(reciprocal(_row_lengths(vectors))) @ vectors
        self._inverse_lengths = np.zeros(len(data.users))
        self._last_items = np.empty(0, np.intp)
        self._last_weights = np.empty((len(data.items), 0), np.float32)
        self.update(data, np.arange(len(data.users)), np.empty(0, np.intp))

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        self._matrix, users = data.matrix, np.unique(users)
        # All profiles at once could be as large as a dense table of users by features.
        for some in np.array_split(users, 1 + len(users) // _USERS_AT_ONCE):
            self._inverse_lengths[some] = reciprocal(_row_lengths(self._profiles(some)))

    def _profiles(self, users: Positions) -> sparse.csr_array:
        return self._matrix[users] @ self._vectors

    def score(self, item: int) -> NDArray[np.float64]:
        similarity = self._vectors @ self._vectors[[item]].toarray().ravel()
        return np.asarray((self._matrix @ similarity) * self._inverse_lengths)

    def scores(self, users: Positions, items: Positions) -> Floats:
        is_small = len(items) * self._vectors.shape[0] <= MOST_CELLS
        if not np.array_equal(self._last_items, items):
            weights = self._vectors[items].T.tocsr()
            if is_small:
                weights = times_sparse(self._vectors, np.arange(self._vectors.shape[0]), weights)
            self._last_items, self._last_weights = np.array(items), weights
        if is_small:
            table = times_dense(self._matrix, users, self._last_weights)
        else:
            table = times_sparse(self._profiles(users), np.arange(len(users)), self._last_weights)
        table *= self._inverse_lengths[users, None].astype(table.dtype)
        return table


def _row_lengths(product: sparse.csr_array) -> NDArray[np.float64]:
    """Measure each row. SciPy's norm would sort it first, which takes longer than the product."""
    return np.asarray(np.sqrt(with_values(product, product.data**2) @ np.ones(product.shape[1])))
