"""Keeps a job's record of who was shown what."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Users
from recspread.runs.scheduling.chunks import SEED, records


class ShownCounts:
    """Counts showings by replicate, item and group of users, and over time.

    Items are positions among the job's launches, and ``columns`` has theirs in the campaign.

    ``cells`` is as in `Tally`, and ``times`` are those of the job's probe, if it has one.
    """

    def __init__(
        self,
        replicates: int,
        columns: NDArray[np.int64],
        cells: NDArray[np.int32],
        times: NDArray[np.float64] | None,
    ) -> None:
        self.columns, self.cells, self.times = columns, cells, times
        self.shown = np.zeros((replicates, len(columns), cells.max(initial=0) + 1), np.int64)
        points = 0 if times is None else len(times)
        self.over_time = np.zeros((replicates, len(columns), points), np.int64)
        self.seeds = [np.empty(0, SEED)]

    def count(self, first: int, rows: Any, items: Any, users: Users, times: Any) -> None:
        """Count some showings. ``rows`` are their replicates, counted from the job's ``first``."""
        pairs = np.broadcast_to(rows * len(self.columns) + items, len(users))
        _add(self.shown[first:], pairs, 0)
        for cells in self.cells:
            _add(self.shown[first:], pairs, cells[users])
        if self.times is not None:
            points = self.times.searchsorted(np.broadcast_to(times, len(users)))
            is_in_time = points < len(self.times)
            _add(self.over_time[first:], pairs[is_in_time], points[is_in_time])

    def keep(
        self, replicate: int, items: Any, users: Users, times: Any, accepted: NDArray[np.bool_]
    ) -> None:
        rows = records(SEED, self.columns[items], replicate, users, times, accepted)
        self.seeds.append(rows[np.lexsort((rows["user"], rows["time"]))])


def _add(totals: NDArray[Any], pairs: NDArray[np.int64], places: Any) -> None:
    counts = np.bincount(pairs * totals.shape[-1] + places)
    totals.reshape(-1)[: len(counts)] += counts
