"""Fits factors whose products rank every pair, rated or not."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.common.arrays import Positions
from recspread.recommenders.backlog import Backlog
from recspread.recommenders.cells import column_counts
from recspread.recommenders.ridge import solve_rows

_REVISITED = 25
"""For each new pair, an update reads about this many old ones again, for users and for items."""
_SMALL_UPDATE = 20_000


def noise_level(table: sparse.csr_array) -> float:
    """Estimate the largest singular value that unit noise in the stored cells would have.

    A penalty removes the singular values below it, so this one suits data of any size.
    """
    stored = max(1, table.nnz)
    row_size = np.sum(np.diff(table.indptr) ** 2.0) / stored
    column_size = np.sum(column_counts(table) ** 2.0) / stored
    return float(np.sqrt(row_size) + np.sqrt(column_size)) or 1.0


class Factors:
    """Stored targets have weight ``confidence``, and all other pairs are 0 with weight 1."""

    def __init__(
        self,
        targets: sparse.csr_array,
        users: NDArray[np.floating],
        items: NDArray[np.floating],
        confidence: float,
        penalty: float,
    ) -> None:
        self.users, self.items = np.array(users, np.float64), np.array(items, np.float64)
        self._confidence, self._penalty, self._first_size = confidence, penalty, targets.nnz
        self._user_backlog, self._item_backlog = Backlog(len(users)), Backlog(len(items))
        self._prepare_scoring(targets)

    def is_outgrown_by(self, targets: sparse.csr_array) -> bool:
        """Say whether a new fit is due, since solving single rows cannot find new tastes."""
        return bool(targets.nnz > 2 * self._first_size)

    def alternate(self, targets: sparse.csr_array, iterations: int) -> None:
        by_item = targets.T.tocsr()
        for _ in range(iterations):
            self.users = self._solve(targets, self.items)
            self.items = self._solve(by_item, self.users)
        self._prepare_scoring(targets)

    def update(
        self,
        targets: sparse.csr_array,
        users: Positions,
        items: Positions,
        by_item: sparse.csr_array | None = None,
    ) -> None:
        """Solve the changed rows again. ``by_item`` is ``targets`` transposed, if at hand."""
        budget = _REVISITED * len(users) + _SMALL_UPDATE
        due = self._user_backlog.due(users, np.diff(targets.indptr), budget)
        self.users[due] = self._solve(targets[due], self.items)
        sizes = column_counts(targets) if by_item is None else np.diff(by_item.indptr)
        due = self._item_backlog.due(items, sizes, budget)
        columns = targets[:, due].T.tocsr() if by_item is None else by_item[due]
        self.items[due] = self._solve(columns, self.users)
        self._prepare_scoring(targets)

    def _solve(self, targets: sparse.csr_array, others: NDArray[np.float64]) -> NDArray[np.float64]:
        return solve_rows(targets, others, self._penalty, weights=self._confidence, background=1.0)

    def _prepare_scoring(self, targets: sparse.csr_array) -> None:
        self._scoring_users = self.users.astype(np.float32)
        self._scoring_items = self.items.astype(np.float32)
        # A cold user is given an average user's taste, with the strength of one pair.
        is_cold = np.diff(targets.indptr) == 0
        self._scoring_users[is_cold] = self.users.sum(axis=0) / max(1, targets.nnz)

    def scores(self, users: Positions, items: Positions) -> NDArray[np.float32]:
        return np.asarray(
            self._scoring_users.take(users, axis=0) @ self._scoring_items.take(items, axis=0).T
        )
