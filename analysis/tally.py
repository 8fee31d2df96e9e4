"""Counting events into bins where they ran, so that logs need not be kept."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from recspread.analysis.counter import ADOPTED, FIRST_STATE, Counter
from recspread.analysis.counting import Regrouping, count, regroup
from recspread.analysis.grid import Grid
from recspread.common.arrays import Numbers
from recspread.common.errors import InputError
from recspread.engine.clocks import Clock
from recspread.engine.contagion import Contagion
from recspread.engine.kernel.state import Log
from recspread.engine.log import COLUMNS, EventLog

__all__ = ["ADOPTED", "FIRST_STATE", "Counted", "Tally", "new_counts", "states_to_count", "widened"]

MOST_COUNTS = 250_000_000
_GUIDE_STEPS_PER_MARK, _FEWEST_GUIDE_STEPS = 4, 1024


def states_to_count(contagion: Contagion) -> int:
    """Give 0 if users only ever go from one state to the other, as adoptions then say it all."""
    states = len(contagion.scheme.states)
    return states if states > 2 or contagion.transitions else 0


def new_counts(*shape: int) -> NDArray[np.int64]:
    if math.prod(shape) > MOST_COUNTS:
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


@dataclass(frozen=True)
class Counted:
    """What one point reads from a tally. The first two axes are replicates × items."""

    grid: Grid
    last_event: float
    """This is only followed where the grid has no horizon."""
    counts: NDArray[np.int64]
    """The further axes are cells × measures × times."""
    placed: NDArray[np.int64]
    """This has the first adoptions that were put there, at each time."""
    seeds: NDArray[np.int64]
    halfway: Numbers
    by_user: NDArray[np.int64]
    """This has each user's adoptions in all, if users are grouped."""

    def runs(self) -> dict[str, NDArray[Any]]:
        """Summarise each replicate of each item. Times count from 0, not from the launch."""
        edges = self.grid.edges(self.grid.finest, self.last_event)
        adopted = self.counts[:, :, 0, ADOPTED]
        won = (adopted - self.placed)[..., 1:]
        if len(self.grid.widths) > 1:  # Some of the times lie within the finest bins.
            ends = self.grid.times(self.last_event).searchsorted(edges)
            won = np.add.reduceat(won[..., : ends[-1]], ends[:-1], axis=-1)
        fastest = won.argmax(axis=-1)
        # A last bin that the horizon cuts short counts as whole, or it would win on noise.
        peak = np.take_along_axis(won, fastest[..., None], axis=-1)[..., 0] / edges[1]
        return {
            "seeds": self.seeds,
            "reach": adopted.sum(axis=-1),
            "half_time": self.halfway,
            "peak_speed": peak,
            "peak_time": np.where(peak > 0, edges[1:][fastest], np.nan),
        }

    def final_states(self, users: int) -> NDArray[np.int64]:
        """Count the users in each state at the end, with the states as the last axis."""
        totals = self.counts[:, :, 0].sum(axis=-1)
        has_states = totals.shape[-1] > FIRST_STATE
        final: NDArray[np.int64] = totals[..., FIRST_STATE:] if has_states else totals * [-1, 1]
        final[..., 0] += users
        return final


class _Stretch(NamedTuple):
    """Holds the counts of all replicates, or if the marks may change, of those in one log."""

    first: int
    marks: Numbers
    counts: NDArray[np.int64]
    placed: NDArray[np.int64]


class Tally:
    """Counts some replicates of the items that share a queue, for every point that reads their log.

    Each point has a grid, and a clock that puts the grid's times among the log's. Together those
    are the marks, so an event is counted once however many points there are.

    ``cells`` has a row for each way of grouping users, which gives each user's cell; cell 0 is
    everyone. ``prior_adopters`` are each item's users who start as adopters but are not counted as
    seeds.
    """

    def __init__(
        self,
        grids: Sequence[Grid],
        clocks: Sequence[Clock],
        replicates: int,
        prior_adopters: Sequence[NDArray[np.int32]],
        cells: NDArray[np.int32],
        states: int,
    ) -> None:
        self._grids, self._clocks, self._replicates = grids, clocks, replicates
        self._added, self._stretches = 0, list[_Stretch]()
        self._ends, self._end_of = np.unique([clock.end for clock in clocks], return_inverse=True)
        self._endless = [at for at, grid in enumerate(grids) if grid.horizon == math.inf]
        self._last_events = [0.0] * len(grids)
        self._times = [grid.times() for grid in grids]
        self._marks = [self._marks_of(point) for point in range(len(grids))]
        items, (groupings, users) = len(prior_adopters), cells.shape
        is_prior = np.zeros((items, users), np.int8)
        for row, prior in zip(is_prior, prior_adopters, strict=True):
            row[prior] = 1
        self._counter = Counter(
            log=Log(),
            items=items,
            groupings=groupings,
            groups=int(cells.max(initial=0)) + 1,
            measures=FIRST_STATE + states,
            users=users,
            cells=cells,
            is_prior=is_prior,
            ends=len(self._ends),
            seeds=np.zeros((replicates, items), np.int64),
            halfway=np.zeros((replicates, items, len(self._ends))),
            by_user=np.zeros((len(self._ends) + 1, users if groupings else 0), np.int64),
            adopted_at=[],
            priors=np.zeros(items),
            filled=np.zeros(items),
            rank=np.zeros(len(self._ends)),
        )

    def _marks_of(self, point: int) -> Numbers:
        clock = self._clocks[point]
        return clock.to_log(self._times[point]).clip(max=clock.end)

    def add(self, log: EventLog) -> None:
        """Count the next replicates."""
        counter = self._counter
        if self._follow_last_events(log) or not self._stretches:
            self._set_marks()
        if self._endless or not self._stretches:
            self._start_stretch(log.replicates if self._endless else self._replicates)
        for name in COLUMNS:
            setattr(counter.log, name, getattr(log, name))
        if len(counter.adopted_at) <= len(log.time):
            for name in "adopted_at", "by_item":
                counter.allocate(name, 2 * len(log.time) + 1)
        counter.stride, counter.first_event = log.stride, log.first_event
        counter.replicates, counter.added = log.replicates, self._added
        count(counter)
        self._added += log.replicates

    def _follow_last_events(self, log: EventLog) -> bool:
        """Lengthen the grids that have no horizon to hold this log. Say whether any grew."""
        if not self._endless or not len(log.time):
            return False
        latest, has_grown = np.full(len(self._ends), log.last_time), False
        if latest[0] > self._ends[0]:
            times = np.sort(log.time)
            latest = times[(times.searchsorted(self._ends, "right") - 1).clip(min=0)]
        for point in self._endless:
            last_event = self._clocks[point].from_log(latest[self._end_of[point]]).item()
            self._last_events[point] = max(self._last_events[point], last_event)
            if last_event > self._times[point][-1]:
                self._times[point], has_grown = self._grids[point].times(last_event), True
                self._marks[point] = self._marks_of(point)
        return has_grown

    def _set_marks(self) -> None:
        counter = self._counter
        marks = np.unique(np.concatenate([*self._marks, self._ends, [math.inf]]))
        steps = max(_GUIDE_STEPS_PER_MARK * len(marks), _FEWEST_GUIDE_STEPS)
        step = max(max(own[-1] for own in self._marks), 1e-200) / steps
        counter.mark, counter.marks = marks, len(marks)
        counter.allocate("pending", len(marks))
        counter.guide = marks.searchsorted(np.arange(steps + 1) * step * (1.0 - 1e-12))
        counter.steps_per_time, counter.last_step = 1.0 / step, steps
        counter.end, counter.first_end = (
            marks.searchsorted(self._ends),
            self._ends.searchsorted(marks),
        )

    def _start_stretch(self, rows: int) -> None:
        counter, marks = self._counter, self._counter.mark
        counter.first_row, shape = self._added, (rows, counter.items)
        counter.counts = new_counts(*shape, counter.groups, counter.measures, len(marks))
        counter.placed = new_counts(*shape, len(marks))
        self._stretches.append(_Stretch(self._added, marks, counter.counts, counter.placed))

    def counted(self) -> list[Counted]:
        """Give each point's counts of the replicates so far."""
        counter, done = self._counter, self._added
        by_user = counter.by_user.cumsum(axis=0)
        return [
            Counted(
                self._grids[point],
                self._last_events[point],
                *self._read(point),
                counter.seeds[:done],
                self._clocks[point].from_log(counter.halfway[:done, :, end]),
                by_user[end],
            )
            for point, end in enumerate(self._end_of)
        ]

    def _read(self, point: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Give the changes in the running counts from each of a point's marks to the next."""
        own = np.append(self._marks[point][:-1], self._clocks[point].end)
        counts, placed = (
            new_counts(self._added, *running.shape[1:-1], len(own))
            for running in (self._stretches[0].counts, self._stretches[0].placed)
        )
        for stretch in self._stretches:
            task = Regrouping(width=len(stretch.marks), places=len(own))
            task.place = stretch.marks.searchsorted(own, "right") - 1
            for totals, changes in (stretch.counts, counts), (stretch.placed, placed):
                task.totals, task.changes = totals, changes[stretch.first :]
                task.rows = task.changes[: len(totals)].size // len(own)
                regroup(task)
        return counts, placed
