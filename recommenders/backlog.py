"""Keeps the cost of an update in proportion to what is new."""

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Positions


class Backlog:
    """Counts, for each user or item, the pairs that the model has not yet learnt from."""

    def __init__(self, size: int) -> None:
        self._waiting = np.zeros(size, np.int64)

    def due(self, changed: Positions, costs: NDArray[np.number], budget: float) -> Positions:
        """Note the changed rows, and return those to learn now, which is at least one.

        Those with the most new pairs for their cost go first, until the budget is spent.
        """
        np.add.at(self._waiting, changed, 1)
        rows = np.flatnonzero(self._waiting)
        rows = rows[np.argsort(costs[rows] / self._waiting[rows], kind="stable")]
        affordable = np.searchsorted(costs[rows].cumsum(), budget)
        rows = np.sort(rows[: affordable + 1])
        self._waiting[rows] = 0
        return rows
