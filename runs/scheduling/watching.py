"""Takes part in those of a job's replicates that run on SimPy's clock."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Numbers, Users
from recspread.engine import chance
from recspread.engine.exposures import exposures
from recspread.engine.replicates import SINGLE_EVENTS, Watcher
from recspread.engine.simulation import Simulation
from recspread.runs.campaigns.replicate import Replicate
from recspread.runs.scheduling.chunks import EVENT, EXPOSURE, records
from recspread.runs.scheduling.jobs import Job
from recspread.runs.scheduling.shown_counts import ShownCounts


class JobWatcher(Watcher):
    """Starts the job's processes, and collects the kept events and the probe's measures."""

    def __init__(
        self, job: Job, keys: chance.Words, shown: Sequence[ShownCounts], beat: Callable[[], None]
    ) -> None:
        super().__init__(beat)
        self._job, self._keys, self._shown = job, keys, shown
        self._kept = job.kept
        self.steers = bool(job.processes or job.probe)
        self.watched = len(keys) if self.steers or job.dispatch == "each" else self._kept
        self.spot_checks = job.spot_checks
        self.events = [[np.empty(0, EVENT)] for _ in shown]
        self.exposures = [[np.empty(0, EXPOSURE)] for _ in shown]
        self.measured: list[Numbers] = []
        self._running: Replicate | None = None

    def single_events(self, replicate: int) -> float:
        if self._job.dispatch == "each":
            return math.inf
        return SINGLE_EVENTS if replicate < self._kept else 0

    def before(self, simulation: Simulation, point: int, replicate: int) -> None:
        job, shown, is_kept = self._job, self._shown[point], replicate < self._kept

        def record(items: Any, users: Users, times: Any, accepted: NDArray[np.bool_]) -> None:
            shown.count(replicate, 0, items, users, times)
            if is_kept:
                shown.keep(job.replicates[replicate], items, users, times, accepted)

        if is_kept:
            shown.keep_launches(replicate, job.replicates[replicate])
        key, launches = self._keys[replicate], job.launches[point]
        self._running = Replicate(
            simulation, key, launches, job.always_accept, record, self.heartbeat
        )
        for process in job.processes:
            process.start(self._running)

    def after(self, simulation: Simulation, point: int, replicate: int) -> None:
        if replicate < self._kept:
            self._keep(simulation, point, replicate)
        if self._job.probe and self._running:
            shown = self._shown[point].over_time[replicate]
            self.measured.append(self._job.probe.measure(*self._running.adoptions(), shown))
        self._running = None  # It would keep the kernel's buffers alive.

    def _keep(self, simulation: Simulation, point: int, row: int) -> None:
        job, contagion = self._job, simulation.contagion
        replicate = job.replicates[row]
        for items, log in simulation.logs():
            columns = np.array([contagion.columns[item.id] for item in items])
            item, user = np.divmod(log.node, log.stride)
            event = log.time, user, log.source, log.state
            self.events[point].append(records(EVENT, columns[item], replicate, *event))
            if job.keep_exposures:
                launch = next(own for own in job.launches[point] if own.item.id == items[0].id)
                rows = exposures(contagion, launch.item, launch.affinity, self._keys[row], log)
                values = (column.to_numpy() for _, column in rows.items())
                self.exposures[point].append(records(EXPOSURE, columns[0], replicate, *values))
