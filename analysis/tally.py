"""Counting events into bins where they ran, so that logs need not be kept."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.analysis.grid import Grid
from recspread.engine.errors import InputError
from recspread.engine.kernel.jit import entry
from recspread.engine.log import COLUMNS, FROM_SEED, EventLog
from recspread.engine.model import Item

ADOPTED, FIRST_STATE = 0, 1
"""The measures: first adoptions, then the change in each state."""

MOST_COUNTS = 250_000_000


def new_counts(*shape: int) -> NDArray[np.int64]:
    if np.prod(shape, dtype=float) > MOST_COUNTS:
        raise InputError(
            f"The curves need more than the limit of {MOST_COUNTS:,} counts (replicates × groups "
            "× states × bins). Use fewer replicates or groups, or a wider time.bin."
        )
    return np.zeros(shape, np.int64)


def widened(counts: NDArray[np.int64], points: int) -> NDArray[np.int64]:
    """With at least this many time points."""
    if counts.shape[-1] >= points:
        return counts
    wider = new_counts(*counts.shape[:-1], points)
    wider[..., : counts.shape[-1]] = counts
    return wider


class Tally:
    """The counts of some replicates of the items that share a queue.

    ``cells`` has a row for each way of grouping users, which gives each user's cell; cell 0 is
    everyone. ``veterans`` are each item's users who start as adopters but are not counted as seeds.
    ``counts`` is replicates × items × cells × measures × times.
    """

    def __init__(
        self,
        grid: Grid,
        replicates: int,
        items: Sequence[Item],
        veterans: Sequence[NDArray[np.int32]],
        cells: NDArray[np.int32],
        states: int,
    ) -> None:
        self.grid, self.items, self.cells = grid, items, cells
        self.last_event, self.times, self._added = 0.0, grid.times(), 0
        shape, groups = (replicates, len(items)), int(cells.max(initial=0)) + 1
        self.counts = new_counts(*shape, groups, FIRST_STATE + states, len(self.times))
        self._placed = new_counts(*shape, len(self.times))  # first adoptions that were put there
        self._seeds, self._halfway = np.zeros(shape, np.int64), np.full(shape, np.nan)
        self._is_veteran = np.zeros((len(items), cells.shape[1]), np.bool_)
        for row, users in zip(self._is_veteran, veterans, strict=True):
            row[users] = True

    def add(self, log: EventLog) -> None:
        """Count the next replicates."""
        self.last_event = max(self.last_event, log.last_time)
        if self.last_event > self.times[-1]:
            self.times = self.grid.times(self.last_event)
            self.counts = widened(self.counts, len(self.times))
            self._placed = widened(self._placed, len(self.times))
        rows = slice(self._added, self._added + log.replicates)
        self._added = rows.stop
        events = tuple(getattr(log, name) for name in ("first_event", *COLUMNS))
        totals = self.counts[rows], self._placed[rows], self._seeds[rows], self._halfway[rows]
        _count(events, log.stride, self.cells, self._is_veteran, self.times, totals)

    def runs(self, item: int) -> dict[str, NDArray[Any]]:
        """The summary of each replicate of one item."""
        edges = self.grid.edges(self.grid.finest, self.last_event)
        adopted = self.counts[:, item, 0, ADOPTED]
        spread = (adopted - self._placed[:, item]).cumsum(axis=-1)
        # A last bin that the horizon cuts short counts as whole, or it would win on noise.
        speeds = np.diff(spread[:, self.times.searchsorted(edges)], axis=-1) / edges[1]
        peak = speeds.max(axis=-1)
        return {
            "seeds": self._seeds[:, item],
            "reach": adopted.sum(axis=-1),
            "half_time": self._halfway[:, item] - self.items[item].launch,
            "peak_speed": peak,
            "peak_time": np.where(peak > 0, edges[1:][speeds.argmax(axis=-1)], np.nan),
        }

    def final_states(self, item: int, users: int) -> NDArray[np.int64]:
        """Replicates × states."""
        final: NDArray[np.int64] = self.counts[:, item, 0, FIRST_STATE:].sum(axis=-1)
        final[:, 0] += users
        return final


@entry
def _count(
    events: tuple[NDArray[Any], ...],
    stride: int,
    cells: NDArray[np.int32],
    is_veteran: NDArray[np.bool_],
    times: NDArray[np.float64],
    totals: tuple[NDArray[Any], ...],
) -> None:
    first_event, time, node, source, state, previous, is_first = events
    counts, placed, seeds, halfway = totals
    items = counts.shape[1]
    for replicate in range(len(counts)):
        point = 0
        for at in range(first_event[replicate], first_event[replicate + 1]):
            while times[point] < time[at]:
                point += 1
            item = 0 if items == 1 else node[at] // stride
            user = node[at] - item * stride
            if source[at] == FROM_SEED:
                placed[replicate, item, point] += is_first[at]
                seeds[replicate, item] += not is_veteran[item, user]
            for grouping in range(-1, len(cells)):
                cell = 0 if grouping < 0 else cells[grouping, user]
                counts[replicate, item, cell, ADOPTED, point] += is_first[at]
                counts[replicate, item, cell, FIRST_STATE + state[at], point] += 1
                counts[replicate, item, cell, FIRST_STATE + previous[at], point] -= 1
        for item in range(items):
            wanted = 0
            for point in range(len(times)):
                wanted += counts[replicate, item, 0, ADOPTED, point]
            at = first_event[replicate]
            while wanted > 0:
                wanted -= 2 * is_first[at] * (items == 1 or node[at] // stride == item)
                halfway[replicate, item] = time[at]
                at += 1
