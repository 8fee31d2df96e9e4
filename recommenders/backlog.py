"""Keeping the cost of an update in proportion to what is new."""

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Positions


class Backlog:
    """The users, or the items, that have pairs which the model has not yet learnt from."""

    def __init__(self, size: int) -> None:
        self._waiting = np.zeros(size, np.int64)

    def due(self, changed: Positions, costs: NDArray[np.number], budget: float) -> Positions:
        """Those with the most new pairs for their cost, until the budget is spent. At least one."""
        np.add.at(self._waiting, changed, 1)
        rows = np.flatnonzero(self._waiting)
        rows = rows[np.argsort(costs[rows] / self._waiting[rows], kind="stable")]
        rows = np.sort(rows[: 1 + np.searchsorted(costs[rows].cumsum(), budget)])
        self._waiting[rows] = 0
        return rows
