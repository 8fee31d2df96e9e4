"""Runs one job, from seeds to counts."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from itertools import chain
from time import monotonic, thread_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.analysis.comparison import state_field
from recspread.analysis.tally import Counted, Tally, states_to_count, widened
from recspread.common.units import time_unit
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.pacer import ONE_AT_A_TIME
from recspread.engine.points import Point, Reading
from recspread.engine.replicates import run_replicates
from recspread.runs.scheduling.anyway import ADOPTERS, SEEDS, adopting_anyway
from recspread.runs.scheduling.chunks import Chunk, records
from recspread.runs.scheduling.jobs import Job
from recspread.runs.scheduling.shown_counts import ShownCounts
from recspread.runs.scheduling.watching import JobWatcher

SECONDS_PER_CHUNK = 3.0

Heartbeat = Callable[[int], None]
"""This is told how many more cascades have finished, if any, and may raise to stop the job."""


def run_job(
    job: Job, contagions: Sequence[Contagion], heartbeat: Heartbeat = lambda cascades: None
) -> list[Chunk]:
    """Run as many of the replicates as fit in a few seconds, and give a chunk for each point."""
    needs_python = any(process.runs_users_code for process in job.processes)
    with ONE_AT_A_TIME if needs_python else nullcontext(), time_unit(job.unit):
        return _Work(job, contagions, heartbeat).run()


class _Work:
    """Runs a job, and counts the events of its replicates as they finish."""

    def __init__(self, job: Job, contagions: Sequence[Contagion], heartbeat: Heartbeat) -> None:
        self.job, self.contagions, self.heartbeat = job, contagions, heartbeat
        self.started = thread_time()
        self.keys = chance.keys(job.seed, job.replicates)
        self.shown = self._show()
        self.watcher = JobWatcher(job, self.keys, self.shown, lambda: heartbeat(0))
        self.done = 0
        self.anyway: NDArray[np.int64] | None = None

    def _show(self) -> list[ShownCounts]:
        """Draw each point's showings. Points with the very same audience share theirs."""
        job, drawn = self.job, dict[int, ShownCounts]()
        settings = job.always_accept, job.user_cells, job.probe.times if job.probe else None
        for contagion, launches in zip(self.contagions, job.launches, strict=True):
            if (audience := id(launches[0].audience)) not in drawn:
                drawn[audience] = ShownCounts(contagion, launches, self.keys, *settings)
        return [drawn[id(launches[0].audience)] for launches in job.launches]

    def _point(self, at: int) -> Point:
        pairs = zip(self.shown[at].seeded, self.job.launches[at], strict=True)
        return Point(self.contagions[at], [replace(seeded, item=own.item) for seeded, own in pairs])

    def _tally(self, reading: Reading) -> Tally:
        job, states = self.job, states_to_count(self.contagions[0])
        priors = {launch.item.id: launch.prior_adopters for launch in job.launches[0]}
        return Tally(
            [job.grids[point] for point in reading.clocks],
            list(reading.clocks.values()),
            len(self.keys),
            [priors[item.id] for item in reading.items],
            job.user_cells,
            states,
        )

    def run(self) -> list[Chunk]:
        deadline = monotonic() + SECONDS_PER_CHUNK
        points = [self._point(at) for at in range(len(self.contagions))]
        tallies: list[tuple[list[int], Tally]] = []
        for readings in run_replicates(points, self.keys, self.watcher):
            tallies = tallies or [(list(found.clocks), self._tally(found)) for found in readings]
            for (_, tally), reading in zip(tallies, readings, strict=True):
                tally.add(reading.log)
            self.done += readings[0].log.replicates
            self.heartbeat(readings[0].log.replicates * len(points) * len(points[0].items))
            if monotonic() >= deadline:
                break
        del readings, reading  # The logs are large, and the chunks need the memory.
        by_point: list[list[Counted]] = [[] for _ in points]
        while tallies:
            readers, tally = tallies.pop(0)
            for point, counted in zip(readers, tally.counted(), strict=True):
                by_point[point].append(counted)
        self._count_anyway(points)
        return [self._chunk(point, queues) for point, queues in enumerate(by_point)]

    def _count_anyway(self, points: list[Point]) -> None:
        launches = self.job.launches
        if self.job.counts_anyway and any(own.audience.most for own in chain(*launches)):
            keys = self.keys[: self.done]
            self.anyway = adopting_anyway(points, launches[0], keys, self.watcher.heartbeat)

    def _parts(self, point: int, reach: Any, seeds: Any) -> dict[str, Any]:
        """Give the reach without the campaign, and the seeds who would not have adopted then."""
        if self.anyway is None:  # Either nobody is shown anything, or nobody adopts unless shown.
            return {"anyway": reach if self.job.counts_anyway else 0, "direct": seeds}
        anyway = self.anyway[point]
        started = [np.diff(own.seeds.first[: self.done + 1]) for own in self.shown[point].seeded]
        direct = np.minimum(np.transpose(started) - anyway[..., SEEDS], seeds)
        return {"anyway": anyway[..., ADOPTERS], "direct": direct}

    def _runs(self, point: int, queues: list[Counted]) -> NDArray[Any]:
        """Give a record for each finished replicate and item."""
        contagion, launches = self.contagions[point], self.job.launches[point]
        users, shown = contagion.edges.users, self.shown[point]
        found = [counted.runs() for counted in queues]
        columns: dict[str, Any] = {name: np.hstack([f[name] for f in found]) for name in found[0]}
        columns["half_time"] -= [launch.item.launch for launch in launches]
        final_states = np.hstack([counted.final_states(users) for counted in queues])
        for state in range(final_states.shape[-1]):
            columns[state_field(state)] = final_states[..., state]
        columns |= self._parts(point, columns["reach"], columns["seeds"])
        columns |= {
            "shown": shown.shown[: self.done, :, 0],
            "eligible": [users - len(launch.history) for launch in launches],
            "prior_adopters": [len(launch.prior_adopters) for launch in launches],
            "within_reach": shown.within_reach,
            "clipped_share": [contagion.clipped_share(own.item, own.affinity) for own in launches],
            "guarantee": [launch.guarantee for launch in launches],
        }
        return records(np.dtype([(name, "f8") for name in columns]), *columns.values())

    def _chunk(self, point: int, queues: list[Counted]) -> Chunk:
        shown, watcher = self.shown[point], self.watcher
        times = max(counted.counts.shape[-1] for counted in queues)
        counts = [widened(counted.counts, times) for counted in queues]
        return Chunk(
            items=shown.columns,
            replicates=self.job.replicates[: self.done],
            counts=np.hstack(counts) if len(counts) > 1 else counts[0],
            shown=shown.shown[: self.done],
            by_user=np.sum([counted.by_user for counted in queues], axis=0),
            runs=self._runs(point, queues),
            events=np.concatenate(watcher.events[point]),
            seeds=np.concatenate(shown.seeds),
            exposures=np.concatenate(watcher.exposures[point]),
            measured=np.array(watcher.measured),
            last_event=np.array(max(counted.last_event for counted in queues)),
            seconds=np.array((thread_time() - self.started) / len(self.contagions)),
            checked=np.array(0 if point else watcher.checked),
        )
