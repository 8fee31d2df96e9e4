"""Keeps some items' nearest neighbours up to date as adoptions come in."""

from functools import cached_property

import numpy as np
from scipy import sparse

from recspread.common.arrays import Positions
from recspread.recommenders.cells import last_of_each
from recspread.recommenders.interactions import Interactions, with_values
from recspread.recommenders.neighbours import nearest
from recspread.recommenders.products import MOST_CELLS, Floats, times_dense, times_sparse

_STALE_SHARE = 0.01


class SimilarItems:
    """The neighbours are exact while a table of ``items`` by all items fits in ``MOST_CELLS``.

    Beyond that, neighbours are found again whenever 1% of the adoptions are new.
    """

    def __init__(self, data: Interactions, items: Positions, count: int) -> None:
        self.items, self._data, self._count = np.array(items), data, count
        self._unseen, self._overlaps = 0, None
        if len(items) * len(data.items) <= MOST_CELLS:
            self._overlaps = times_sparse(data.by_item, items, data.matrix)

    @cached_property
    def _weights(self) -> Floats | sparse.csr_array:
        """Return the similarities, as all items by these."""
        data, known = self._data, self._overlaps
        near = nearest(
            data.by_item, data.matrix, self.items, self._count, keep_ties=True, overlaps=known
        )
        near = with_values(near, near.data.astype(np.float32)).T
        return near.tocsr() if known is None else near.toarray(order="C")

    def summed(self, histories: sparse.csr_array, rows: Positions) -> Floats:
        """Return the summed similarity of each of these histories to each of the items."""
        if self._overlaps is None:
            return times_sparse(histories, rows, self._weights)
        return times_dense(histories, rows, self._weights)

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        before, self._data = self._data.matrix, data
        self._unseen += len(users)
        if self._overlaps is not None and len(users):
            once = last_of_each(users, items)
            users, items = users[once], items[once]
            signs = data.matrix[users, items] - before[users, items]
            change = sparse.csr_array((signs, (items, users)), data.by_item.shape)
            changed = np.unique(items)
            # With the new table N = O + D, NᵀN − OᵀO = DᵀN + (DᵀO)ᵀ.
            self._overlaps += times_sparse(change, self.items, data.matrix)
            self._overlaps[:, changed] += times_sparse(change, changed, before, self.items).T
        if self._overlaps is not None or self._unseen > _STALE_SHARE * data.matrix.nnz:
            self._unseen = 0
            vars(self).pop("_weights", None)  # The cached property finds them again.
