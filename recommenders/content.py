"""Matching an item's features to those of what a user already has."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.recommenders.interactions import Interactions, reciprocal

_USERS_AT_ONCE = 4096


class Content:
    """The cosine between an item's TF-IDF vector and the sum of those of the user's items."""

    def fit(self, data: Interactions) -> None:
        if data.features.nnz == 0:
            raise ValueError(
                "The data has no item features to match. Add an item table as data.items."
            )
        items_with = np.bincount(data.features.indices, minlength=data.features.shape[1])
        rarity = 1.0 + np.log((1.0 + len(data.items)) / (1.0 + items_with))
        vectors = data.features.log1p() @ sparse.diags_array(rarity)
        self._vectors = sparse.diags_array(reciprocal(_row_lengths(vectors))) @ vectors
        self._matrix = data.matrix
        # All profiles at once could be as large as a dense table of users by features.
        lengths = [
            _row_lengths(data.matrix[start : start + _USERS_AT_ONCE] @ self._vectors)
            for start in range(0, len(data.users), _USERS_AT_ONCE)
        ]
        self._inverse_lengths = reciprocal(np.concatenate([np.empty(0), *lengths]))

    def score(self, item: int) -> NDArray[np.float64]:
        similarity = self._vectors @ self._vectors[[item]].toarray().ravel()
        return np.asarray((self._matrix @ similarity) * self._inverse_lengths)


def _row_lengths(product: sparse.csr_array) -> NDArray[np.float64]:
    """SciPy's own norm first sorts each row, which takes longer than the product did."""
    squares = sparse.csr_array((product.data**2, product.indices, product.indptr), product.shape)
    return np.asarray(np.sqrt(squares @ np.ones(product.shape[1])))
