"""Counting events into bins where they ran, so that logs need not be kept."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.analysis.grid import Grid
from recspread.common.errors import InputError
from recspread.common.jit import entry, hot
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
    everyone. ``prior_adopters`` are each item's users who start as adopters but are not counted as
    seeds. ``counts`` is replicates × items × cells × measures × times.
    """

    def __init__(
        self,
        grid: Grid,
        replicates: int,
        items: Sequence[Item],
        prior_adopters: Sequence[NDArray[np.int32]],
        cells: NDArray[np.int32],
        states: int,
    ) -> None:
        self.grid, self.items, self.cells = grid, items, cells
        self.last_event, self.times, self._added = 0.0, grid.times(), 0
        shape, groups = (replicates, len(items)), int(cells.max(initial=0)) + 1
        self._counts = new_counts(*shape, groups, FIRST_STATE + states, len(self.times))
        self._placed = new_counts(*shape, len(self.times))  # first adoptions that were put there
        self._seeds, self._halfway = np.zeros(shape, np.int64), np.full(shape, np.nan)
        self._is_prior = np.zeros((len(items), cells.shape[1]), np.bool_)
        self.by_user = np.zeros(cells.shape[1] if len(cells) else 0, np.int64)
        """Each user's adoptions in all, if users are grouped."""
        for row, users in zip(self._is_prior, prior_adopters, strict=True):
            row[users] = True

    @property
    def counts(self) -> NDArray[np.int64]:
        return self._counts[..., : len(self.times)]

    def add(self, log: EventLog) -> None:
        """Count the next replicates."""
        self.last_event = max(self.last_event, log.last_time)
        if self.last_event > self.times[-1]:
            self.times = self.grid.times(self.last_event)
        if len(self.times) > self._placed.shape[-1]:  # Leave room, as widening copies everything.
            room = len(self.times) * 3 // 2
            self._counts, self._placed = widened(self._counts, room), widened(self._placed, room)
        rows = slice(self._added, self._added + log.replicates)
        self._added = rows.stop
        events = tuple(getattr(log, name) for name in ("first_event", *COLUMNS))
        totals = self._counts[rows], self._placed[rows], self._seeds[rows], self._halfway[rows]
        _count(events, log.stride, self.cells, self._is_prior, self.times, totals, self.by_user)

    def runs(self, item: int) -> dict[str, NDArray[Any]]:
        """The summary of each replicate of one item."""
        edges = self.grid.edges(self.grid.finest, self.last_event)
        adopted = self.counts[:, item, 0, ADOPTED]
        spread = (adopted - self._placed[:, item, : len(self.times)]).cumsum(axis=-1)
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


@hot
def _point_of(times: NDArray[np.float64], density: float, time: float) -> int:
    """The first point at or after ``time``. Points are about evenly spaced, so guess first."""
    point = min(int(time * density) + 1, len(times) - 1)
    while times[np.uint64(point)] < time:
        point += 1
    while point and times[np.uint64(point - 1)] >= time:
        point -= 1
    return point


@hot
def _add(counts: NDArray[np.int64], cell: int, points: int, event: tuple[int, int, int]) -> None:
    """``cell`` is a flat index. Unsigned ones spare Numba's check for negative indices."""
    is_first, state, previous = event
    counts[np.uint64(cell + ADOPTED * points)] += is_first
    counts[np.uint64(cell + (FIRST_STATE + state) * points)] += 1
    counts[np.uint64(cell + (FIRST_STATE + previous) * points)] -= 1


@entry
def _count(
    events: tuple[NDArray[Any], ...],
    stride: int,
    cells: NDArray[np.int32],
    is_prior: NDArray[np.bool_],
    times: NDArray[np.float64],
    totals: tuple[NDArray[Any], ...],
    by_user: NDArray[np.int64],
) -> None:
    first_event, time, node, source, state, previous, is_first = events
    counts, placed, seeds, halfway = totals
    replicates, items, groups, measures, points = counts.shape
    flat, cell_size, wanted = counts.ravel(), measures * points, np.empty(items, np.int64)
    density = (points - 2) / times[-2] if points > 2 else 0.0  # The last bin may be cut short.
    for replicate in range(replicates):
        start, end = np.uint64(first_event[replicate]), np.uint64(first_event[replicate + 1])
        wanted[:] = 0
        for at in range(start, end):
            point = _point_of(times, density, time[at])
            item = 0 if items == 1 else node[at] // stride
            user, event = node[at] - item * stride, (is_first[at], state[at], previous[at])
            everyone = (replicate * items + item) * groups * cell_size + point
            _add(flat, everyone, points, event)
            if len(cells):
                by_user[user] += is_first[at]
            for grouping in range(len(cells)):
                _add(flat, everyone + cells[grouping, user] * cell_size, points, event)
            if source[at] == FROM_SEED and is_first[at]:
                placed[replicate, item, point] += 1
                seeds[replicate, item] += not is_prior[item, user]
                wanted[item] -= is_prior[item, user]
        unfinished = 0  # The half time is of new adopters, so veterans are not waited for.
        for item in range(items):
            for point in range(points):
                wanted[item] += counts[replicate, item, 0, ADOPTED, point]
            unfinished += wanted[item] > 0
        for at in range(start, end):
            item = 0 if items == 1 else node[at] // stride
            if source[at] == FROM_SEED and is_prior[item, node[at] - item * stride]:
                continue
            left, wanted[item] = wanted[item], wanted[item] - 2 * is_first[at]
            if wanted[item] <= 0 < left:
                halfway[replicate, item], unfinished = time[at], unfinished - 1
            if not unfinished:
                break
