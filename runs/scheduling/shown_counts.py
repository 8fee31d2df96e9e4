"""Draws a job's showings, and keeps its record of who was shown what."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Users
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.runs.campaigns.launches import Launch
from recspread.runs.scheduling.chunks import SEED, records


class ShownCounts:
    """Shows some launches in each replicate, and counts the showings by group and over time.

    Items are positions among the launches. ``cells`` is as in `Tally`, and ``times`` are those of
    the job's probe, if it has one.
    """

    def __init__(
        self,
        contagion: Contagion,
        launches: Sequence[Launch],
        keys: chance.Words,
        always_accept: bool,
        cells: NDArray[np.int32],
        times: NDArray[np.float64] | None,
    ) -> None:
        self.columns = np.array([contagion.columns[launch.item.id] for launch in launches])
        self.cells, self.times = cells, times
        shape = len(keys), len(launches)
        self.shown = np.zeros((*shape, cells.max(initial=0) + 1), np.int64)
        self.over_time = np.zeros((*shape, 0 if times is None else len(times)), np.int64)
        self.seeds = [np.empty(0, SEED)]
        self.within_reach = [launch.most_reach(contagion, always_accept) for launch in launches]
        self._showings = [launch.show(contagion, keys, always_accept) for launch in launches]
        self.seeded, self._kept_rows = [], 0
        for position, (launch, showing) in enumerate(zip(launches, self._showings, strict=True)):
            self.seeded.append(launch.seeded_by(showing))
            if len(cells) or times is not None:
                self.count(0, showing.replicate, position, showing.user, showing.time)
            else:
                self.shown[:, position, 0] = np.diff(showing.first)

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

    def keep_launches(self, row: int, replicate: int) -> None:
        """Keep the launches' showings in one of the job's rows, unless another point just did."""
        if row < self._kept_rows:
            return
        self._kept_rows = row + 1
        for position, showing in enumerate(self._showings):
            own = slice(showing.first[row], showing.first[row + 1])
            self.keep(
                replicate, position, showing.user[own], showing.time[own], showing.accepted[own]
            )


def _add(totals: NDArray[Any], pairs: NDArray[np.int64], places: Any) -> None:
    counts = np.bincount(pairs * totals.shape[-1] + places)
    totals.reshape(-1)[: len(counts)] += counts
