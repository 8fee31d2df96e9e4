"""Runs one job: some replicates of one strategy's launches, from seeds to counts."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from threading import Lock
from time import monotonic, thread_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.analysis.comparison import state_field
from recspread.analysis.grid import Grid
from recspread.analysis.tally import Tally, widened
from recspread.common.arrays import Numbers, Users
from recspread.common.units import time_unit
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.exposures import exposures
from recspread.engine.log import EventLog
from recspread.engine.model import Item
from recspread.engine.pacer import Dispatch
from recspread.engine.replicates import Logs, run_replicates
from recspread.engine.simulation import Simulation
from recspread.runs.campaigns.launches import Launch
from recspread.runs.campaigns.replicate import Probe, Process, Replicate
from recspread.runs.scheduling.chunks import EVENT, EXPOSURE, Chunk, records
from recspread.runs.scheduling.shown_counts import ShownCounts

SECONDS_PER_CHUNK = 3.0
_DISPATCHING = Lock()  # Threads that traded the GIL at every event would be slower than one.

Heartbeat = Callable[[int], None]
"""This is told how many more cascades have finished, if any, and may raise to stop the job."""


@dataclass(frozen=True)
class Job:
    """Holds all that the work needs but the contagion, so that it travels without the network."""

    launches: list[Launch]
    replicates: NDArray[np.int64]
    seed: int
    unit: str
    dispatch: Dispatch
    keep_events: int
    keep_exposures: bool
    always_accept: bool
    grid: Grid
    user_cells: NDArray[np.int32]
    processes: Sequence[Process] = ()
    probe: Probe | None = None

    def run(self, contagion: Contagion, heartbeat: Heartbeat = lambda cascades: None) -> Chunk:
        """Run as many of the replicates as fit in a few seconds, and at least one."""
        needs_python = self.dispatch == "each" or any(
            process.runs_users_code for process in self.processes
        )
        with _DISPATCHING if needs_python else nullcontext(), time_unit(self.unit):
            return _Work(self, contagion, heartbeat).run()


class _Work:
    """Runs a job, and counts each replicate's events as it finishes."""

    def __init__(self, job: Job, contagion: Contagion, heartbeat: Heartbeat) -> None:
        self.job, self.contagion, self.heartbeat = job, contagion, heartbeat
        self.started = thread_time()
        self.position = {launch.item.id: at for at, launch in enumerate(job.launches)}
        self.columns = np.array([contagion.columns[item] for item in self.position])
        self.keys = chance.keys(job.seed, job.replicates)
        self.kept = int(np.count_nonzero(job.replicates < job.keep_events))
        self.done = 0
        self.tallies = [self._tally(items) for items in contagion.queues(self.position)]
        times = job.probe.times if job.probe else None
        self.shown_counts = ShownCounts(len(self.keys), self.columns, job.user_cells, times)
        self.showings = [
            launch.show(contagion, self.keys, job.always_accept) for launch in job.launches
        ]
        self.events, self.exposures = [np.empty(0, EVENT)], [np.empty(0, EXPOSURE)]
        self.measured: list[Numbers] = []
        self.running: Replicate | None = None

    def _tally(self, items: list[Item]) -> Tally:
        job, states = self.job, len(self.contagion.scheme.states)
        prior_adopters = [job.launches[self.position[item.id]].prior_adopters for item in items]
        return Tally(job.grid, len(self.keys), items, prior_adopters, job.user_cells, states)

    def run(self) -> Chunk:
        job, deadline = self.job, monotonic() + SECONDS_PER_CHUNK
        seeded = []
        for position, (launch, showing) in enumerate(zip(job.launches, self.showings, strict=True)):
            self.shown_counts.count(0, showing.replicate, position, showing.user, showing.time)
            seeded.append(launch.seeded_by(showing))
        for logs in run_replicates(
            self.contagion,
            seeded,
            self.keys,
            watched=len(self.keys) if job.processes or job.probe else self.kept,
            prepare=self._prepare,
            dispatch=job.dispatch,
            heartbeat=lambda: self.heartbeat(0),
        ):
            self.heartbeat(self._count(logs) * len(job.launches))
            if monotonic() >= deadline:
                break
        return self._chunk()

    def _prepare(self, simulation: Simulation, row: int) -> None:
        job = self.job

        def keep(items: Any, users: Users, times: Any, accepted: NDArray[np.bool_]) -> None:
            if row < self.kept:
                self.shown_counts.keep(job.replicates[row], items, users, times, accepted)

        def record(items: Any, users: Users, times: Any, accepted: NDArray[np.bool_]) -> None:
            self.shown_counts.count(row, 0, items, users, times)
            keep(items, users, times, accepted)

        for position, showing in enumerate(self.showings):
            own = slice(showing.first[row], showing.first[row + 1])
            keep(position, showing.user[own], showing.time[own], showing.accepted[own])
        self.running = Replicate(
            simulation,
            self.keys[row],
            job.launches,
            job.always_accept,
            record,
            lambda: self.heartbeat(0),
        )
        for process in job.processes:
            process.start(self.running)

    def _count(self, logs: Logs) -> int:
        """Take in the next replicates, and say how many they were."""
        for tally, (items, log) in zip(self.tallies, logs, strict=True):
            tally.add(log)
            if self.done < self.kept:
                self._keep(items, log)
        if self.job.probe and self.running:
            shown = self.shown_counts.over_time[self.done]
            self.measured.append(self.job.probe.measure(*self.running.adoptions(), shown))
        self.running = None  # It refers back to this job, and would keep its buffers alive.
        self.done += log.replicates
        return log.replicates

    def _keep(self, items: Sequence[Item], log: EventLog) -> None:
        columns = np.array([self.contagion.columns[item.id] for item in items])
        replicate = self.job.replicates[self.done]
        item, user = np.divmod(log.node, log.stride)
        event = log.time, user, log.source, log.state
        self.events.append(records(EVENT, columns[item], replicate, *event))
        if self.job.keep_exposures:
            launch, key = self.job.launches[self.position[items[0].id]], self.keys[self.done]
            rows = exposures(self.contagion, launch.item, launch.affinity, key, log)
            values = (column.to_numpy() for _, column in rows.items())
            self.exposures.append(records(EXPOSURE, columns[0], replicate, *values))

    def _runs(self, tally: Tally, index: int) -> NDArray[Any]:
        """Give a record for each finished replicate of one of a tally's items."""
        contagion, users = self.contagion, self.contagion.edges.users
        position = self.position[tally.items[index].id]
        launch, final_states = self.job.launches[position], tally.final_states(index, users).T
        columns: dict[str, Any] = {
            **tally.runs(index),
            "shown": self.shown_counts.shown[:, position, 0],
            **{state_field(state): counts for state, counts in enumerate(final_states)},
            "eligible": users - len(launch.history),
            "prior_adopters": len(launch.prior_adopters),
            "within_reach": launch.most_reach(contagion, self.job.always_accept),
            "clipped_share": contagion.clipped_share(launch.item, launch.affinity),
            "guarantee": launch.guarantee,
        }
        fields = np.dtype([(name, "f8") for name in columns])
        return records(fields, *columns.values())[: self.done]

    def _chunk(self) -> Chunk:
        done, points = self.done, max(len(tally.times) for tally in self.tallies)
        runs = [self._runs(tally, at) for tally in self.tallies for at in range(len(tally.items))]
        counts = [widened(tally.counts[:done], points) for tally in self.tallies]
        return Chunk(
            items=self.columns,
            replicates=self.job.replicates[:done],
            counts=np.concatenate(counts, axis=1),
            shown=self.shown_counts.shown[:done],
            by_user=np.sum([tally.by_user for tally in self.tallies], axis=0),
            runs=np.stack(runs, axis=1),
            events=np.concatenate(self.events),
            seeds=np.concatenate(self.shown_counts.seeds),
            exposures=np.concatenate(self.exposures),
            measured=np.array(self.measured),
            last_event=np.array(max(tally.last_event for tally in self.tallies)),
            seconds=np.array(thread_time() - self.started),
        )
