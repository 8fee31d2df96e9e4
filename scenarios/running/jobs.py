"""One piece of work: some replicates of one strategy's launches, from seeds to counts."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from threading import Lock
from time import monotonic, thread_time
from typing import Any

import numpy as np
import simpy
from numpy.typing import NDArray

from recspread.analysis.cocoon import Panel
from recspread.analysis.comparison import state_field
from recspread.analysis.grid import Grid
from recspread.analysis.tally import Tally, widened
from recspread.engine import chance
from recspread.engine.arrays import Users
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Driver, Seeds
from recspread.engine.exposures import exposures
from recspread.engine.fields import time_unit
from recspread.engine.log import EventLog
from recspread.engine.model import Item
from recspread.engine.pacer import Dispatch
from recspread.engine.simulation import Simulation
from recspread.scenarios.campaigns.interventions import Action
from recspread.scenarios.campaigns.launches import Launch
from recspread.scenarios.campaigns.rounds import Platform, Rounds
from recspread.scenarios.running.chunks import EVENT, EXPOSURE, Chunk, records
from recspread.scenarios.running.ledger import Ledger
from recspread.scenarios.seeding.audiences import Audience, Showing, show

SECONDS_PER_CHUNK = 3.0
_DISPATCHING = Lock()  # Threads that traded the GIL at every event would be slower than one.

Beat = Callable[[int], None]
"""Is told of finished cascades, also of none, and may raise to stop the job."""


@dataclass(frozen=True)
class Job:
    """All that the work needs but the contagion, so that it can travel without the network."""

    launches: list[Launch]
    replicates: NDArray[np.int64]
    seed: int
    unit: str
    dispatch: Dispatch
    keep_events: int
    keep_exposures: bool
    always_accept: bool
    actions: list[Action]
    grid: Grid
    user_cells: NDArray[np.int32]
    rounds: Rounds | None = None
    panel: Panel | None = None

    def run(self, contagion: Contagion, beat: Beat = lambda cascades: None) -> Chunk:
        """Run as many of the replicates as fit in a few seconds, and at least one."""
        return _Work(self, contagion, beat).run()


class _Work:
    def __init__(self, job: Job, contagion: Contagion, beat: Beat) -> None:
        self.job, self.contagion, self.beat = job, contagion, beat
        self.started, self.deadline = thread_time(), monotonic() + SECONDS_PER_CHUNK
        self.index = {launch.item.id: index for index, launch in enumerate(job.launches)}
        self.keys, self.done = chance.keys(job.seed, job.replicates), 0
        self.tallies = [self._tally(items) for items in contagion.queues(self.index)]
        self.columns = np.array([contagion.columns[item] for item in self.index])
        times = job.panel.times if job.panel else None
        self.ledger = Ledger(len(self.keys), self.columns, job.user_cells, times)
        self.events, self.exposures = [np.empty(0, EVENT)], [np.empty(0, EXPOSURE)]
        self.cocoon: list[NDArray[np.float64]] = []

    def _tally(self, items: list[Item]) -> Tally:
        job, states = self.job, len(self.contagion.scheme.states)
        veterans = [job.launches[self.index[item.id]].veterans for item in items]
        return Tally(job.grid, len(self.keys), items, veterans, job.user_cells, states)

    def run(self) -> Chunk:
        job = self.job
        is_watched = job.actions or job.rounds or job.panel or len(job.launches) > 1
        has_process = any(action.intervention.process is not None for action in job.actions)
        while self.done < len(self.keys) and (not self.done or monotonic() < self.deadline):
            if job.dispatch == "each" or has_process:
                with _DISPATCHING, time_unit(job.unit):
                    self._simulate()
            elif is_watched or self._is_kept:
                self._simulate()
            else:
                self._run_unwatched()
        return self._chunk()

    def _run_unwatched(self) -> None:
        """Nothing listens, so the kernel can go from one replicate straight to the next."""
        (launch,), keys = self.job.launches, self.keys[self.done :]
        showing, times = self._show(launch, launch.audience, keys, launch.item.launch)
        first = np.append(0, showing.accepted.cumsum())[showing.first]
        users, times = showing.user[showing.accepted], times[showing.accepted]
        if len(launch.veterans):
            at = np.repeat(first[:-1], len(launch.veterans))
            users = np.insert(users, at, np.tile(launch.veterans, len(keys)))
            times = np.insert(times, at, launch.item.launch)
            first += len(launch.veterans) * np.arange(len(first))
        driver = Driver(self.contagion, [launch.item], [launch.affinity], lambda: self.beat(0))
        for log in driver.run(keys, Seeds(first, users, times)):
            self.tallies[0].add(log)
            self.done += log.replicates
            self.beat(log.replicates)
            if monotonic() >= self.deadline:
                return

    def _simulate(self) -> None:
        """Run the next replicate on a SimPy clock, with its launches and interventions."""
        job, key = self.job, self.keys[self.done]
        affinities = {launch.item.id: launch.affinity for launch in job.launches}
        simulation = Simulation.of(
            self.contagion, affinities, key, job.dispatch, lambda: self.beat(0)
        )

        def offer(item: Item, users: Users) -> None:
            launch = job.launches[self.index[item.id]]
            audience = Audience(np.setdiff1d(users, launch.history))
            accepted, _ = self._offer(launch, audience, simulation.env.now)
            simulation.seed_positions(accepted, self.index[item.id])

        for launch in job.launches:
            simulation.env.process(self._launching(simulation, launch))
        if job.rounds:
            simulation.env.process(self._recommending(simulation, job.rounds, key))
        for action in job.actions:
            action.start(simulation, [launch.item for launch in job.launches], key, offer)
        for tally, (items, log) in zip(self.tallies, simulation.run().logs(), strict=True):
            tally.add(log)
            if self._is_kept:
                self._keep(log, [self.contagion.columns[item.id] for item in items])
        if job.panel:
            shown = self.ledger.over_time[self.done]
            self.cocoon.append(job.panel.measure(*self._news(simulation, {}), shown))
        self.done += 1
        self.beat(len(job.launches))

    def _launching(
        self, simulation: Simulation, launch: Launch
    ) -> Generator[simpy.Event, None, None]:
        users, times = self._offer(launch, launch.audience, launch.item.launch)
        users = np.append(users, launch.veterans)
        times = np.append(times, np.full(len(launch.veterans), launch.item.launch))
        order = np.argsort(times, kind="stable")
        moments, starts = np.unique(times[order], return_index=True)
        for moment, group in zip(moments.tolist(), np.split(users[order], starts)[1:], strict=True):
            yield simulation.at(moment)
            simulation.seed_positions(group, self.index[launch.item.id])

    def _recommending(
        self, simulation: Simulation, rounds: Rounds, key: np.uint64
    ) -> Generator[simpy.Event, None, None]:
        platform, read = Platform(rounds, self.job.launches, self.contagion, key), dict[str, int]()
        for number, time in enumerate(rounds.times.tolist()):
            yield simulation.at(time)
            self.beat(0)
            platform.observe(*self._news(simulation, read))
            items, users, accepted = platform.show(number)
            self.ledger.count(self.done, 0, items, users, time)
            if self._is_kept:
                self.ledger.keep(self.job.replicates[self.done], items, users, time, accepted)
            simulation.seed_positions(users[accepted], items[accepted])

    def _news(
        self, simulation: Simulation, read: dict[str, int]
    ) -> tuple[Users, Users, NDArray[np.float64]]:
        """The item, user and time of first adoptions. ``read`` keeps each log's place."""
        parts = []
        for queued, log in simulation.logs():
            first = queued[0].id
            start, read[first] = read.get(first, 0), len(log.time)
            at = start + np.flatnonzero(log.is_first[start:])
            parts.append((log.node[at] + self.index[first] * log.stride, log.time[at]))
        nodes, times = map(np.concatenate, zip(*parts, strict=True))
        items, users = np.divmod(nodes, self.contagion.edges.stride)
        return items, users, times

    def _offer(
        self, launch: Launch, audience: Audience, time: float
    ) -> tuple[Users, NDArray[np.float64]]:
        """Who accepts in the present replicate, and when."""
        showing, times = self._show(launch, audience, self.keys[self.done :][:1], time)
        if self._is_kept:
            labels = self.job.replicates[self.done], self.index[launch.item.id]
            self.ledger.keep(*labels, showing.user, times, showing.accepted)
        return showing.user[showing.accepted], times[showing.accepted]

    def _show(
        self, launch: Launch, audience: Audience, keys: chance.Words, time: float
    ) -> tuple[Showing, NDArray[np.float64]]:
        options = launch.picks, launch.affinity, self.job.always_accept
        showing = show(audience, self.contagion, launch.item.id, keys, *options)
        times = np.full(len(showing.user), time)
        if audience.times is not None:
            times = np.tile(audience.times, len(keys))
        rows = np.repeat(np.arange(len(keys)), np.diff(showing.first))
        self.ledger.count(self.done, rows, self.index[launch.item.id], showing.user, times)
        return showing, times

    @property
    def _is_kept(self) -> bool:
        return bool(self.job.replicates[self.done] < self.job.keep_events)

    def _keep(self, log: EventLog, columns: list[int]) -> None:
        item, user = np.divmod(log.node, log.stride)
        labels = np.array(columns)[item], self.job.replicates[self.done]
        self.events.append(records(EVENT, *labels, log.time, user, log.source, log.state))
        if self.job.keep_exposures:
            launch = self.job.launches[self.index[self.contagion.items[columns[0]].id]]
            rows = exposures(
                self.contagion, launch.item, launch.affinity, self.keys[self.done], log
            )
            values = (column.to_numpy() for _, column in rows.items())
            self.exposures.append(records(EXPOSURE, columns[0], labels[1], *values))

    def _chunk(self) -> Chunk:
        contagion, users, done = self.contagion, self.contagion.edges.users, self.done
        points, runs = max(len(tally.times) for tally in self.tallies), []
        for tally in self.tallies:
            for index, item in enumerate(tally.items):
                launch = self.job.launches[self.index[item.id]]
                values = tally.runs(index) | {"shown": self.ledger.shown[:, self.index[item.id], 0]}
                values |= {
                    state_field(at): c for at, c in enumerate(tally.final_states(index, users).T)
                }
                setting = {"eligible": users - len(launch.history)}
                setting["prior_adopters"] = len(launch.veterans)
                facts = {"within_reach": launch.most_reach(contagion, self.job.always_accept)}
                facts["clipped_share"] = contagion.clipped_share(item, launch.affinity)
                facts["guarantee"] = launch.guarantee
                row: dict[str, Any] = values | setting | facts
                runs.append(records(np.dtype([(name, "f8") for name in row]), *row.values())[:done])
        return Chunk(
            items=self.columns,
            replicates=self.job.replicates[:done],
            counts=np.concatenate([widened(t.counts[:done], points) for t in self.tallies], axis=1),
            shown=self.ledger.shown[:done],
            runs=np.stack(runs, axis=1),
            events=np.concatenate(self.events),
            seeds=np.concatenate(self.ledger.seeds),
            exposures=np.concatenate(self.exposures),
            cocoon=np.array(self.cocoon),
            last_event=np.array(max(tally.last_event for tally in self.tallies)),
            seconds=np.array(thread_time() - self.started),
        )
