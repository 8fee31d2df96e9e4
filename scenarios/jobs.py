"""One piece of work: some replicates of one strategy's launches, from seeds to counts."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from time import thread_time

import numpy as np
import pandas as pd
import simpy
from numpy.typing import NDArray

from recspread.analysis.tally import Tally
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Driver, Seeds
from recspread.engine.log import EventLog
from recspread.engine.model import Item
from recspread.engine.simulation import Simulation
from recspread.scenarios.audiences import Audience, Showing, Users, show
from recspread.scenarios.campaign import Campaign
from recspread.scenarios.launches import Launch


@dataclass
class Job:
    """``beat`` is told of finished cascades, also of none, and may raise to stop the job."""

    campaign: Campaign
    contagion: Contagion
    strategy: str
    launches: list[Launch]
    replicates: NDArray[np.int64]
    beat: Callable[[int], None]

    tallies: dict[str, tuple[Tally, int]] = field(default_factory=dict)
    """For each item, the tally of its queue and its index there."""
    shown: dict[str, NDArray[np.int64]] = field(default_factory=dict)
    """For each item: replicates × user cells."""
    events: list[pd.DataFrame] = field(default_factory=list)
    seeds: list[pd.DataFrame] = field(default_factory=list)
    seconds: float = 0.0

    def run(self) -> "Job":
        started = thread_time()
        scenario, contagion = self.campaign.scenario, self.contagion
        cells, states = self.campaign.groups.user_cells, len(contagion.scheme.states)
        self._launch_of = {launch.item.id: launch for launch in self.launches}
        for items in contagion.queues(self._launch_of):
            veterans = [self._launch_of[item.id].veterans(self.campaign) for item in items]
            tally = Tally(scenario.time.grid, len(self.replicates), items, veterans, cells, states)
            for index, item in enumerate(items):
                self.tallies[item.id] = tally, index
                self.shown[item.id] = np.zeros(
                    (len(self.replicates), tally.counts.shape[2]), np.int64
                )

        keys = chance.keys(scenario.seed, self.replicates)
        listens = scenario.dispatch == "each" or self.campaign.actions or len(self.launches) > 1
        through_simpy = (
            len(keys) if listens else int(np.sum(self.replicates < scenario.keep_events))
        )
        for row in range(through_simpy):
            self._simulate(row, keys[row])
        if through_simpy < len(keys):
            self._run_unwatched(slice(through_simpy, len(keys)), keys[through_simpy:])
        self.seconds = thread_time() - started
        return self

    def _run_unwatched(self, rows: slice, keys: chance.Words) -> None:
        """Nothing listens, so the kernel can go from one replicate straight to the next."""
        (launch,) = self.launches
        showing, times = self._show(launch, launch.audience, keys, rows, launch.item.launch)
        first = np.append(0, showing.accepted.cumsum())[showing.first]
        users, times = showing.user[showing.accepted], times[showing.accepted]
        if len(veterans := launch.veterans(self.campaign)):
            at = np.repeat(first[:-1], len(veterans))
            users = np.insert(users, at, np.tile(veterans, len(keys)))
            times = np.insert(times, at, launch.item.launch)
            first += len(veterans) * np.arange(len(first))
        driver = Driver(self.contagion, [launch.item], [launch.affinity], lambda: self.beat(0))
        for log in driver.run(keys, Seeds(first, users, times)):
            self.tallies[launch.item.id][0].add(log)
            self.beat(log.replicates)

    def _simulate(self, row: int, key: np.uint64) -> None:
        affinities = {launch.item.id: launch.affinity for launch in self.launches}
        dispatch = self.campaign.scenario.dispatch
        simulation = Simulation.of(self.contagion, affinities, key, dispatch, lambda: self.beat(0))

        def offer(item: Item, users: Users) -> None:
            launch = self._launch_of[item.id]
            audience = Audience(np.setdiff1d(users, launch.history))
            accepted = self._offer(launch, audience, key, row, simulation.env.now)[0]
            simulation.seed_positions(accepted, item.id)

        for launch in self.launches:
            simulation.env.process(self._launching(simulation, launch, key, row))
        for action in self.campaign.actions:
            for item in (launch.item for launch in self.launches):
                if action.intervention.item in (None, item.id):
                    simulation.env.process(action.process(simulation, item, key, offer))
        for items, log in simulation.run().logs():
            self.tallies[items[0].id][0].add(log)
            if self._is_kept(row):
                self._keep(row, log, [item.id for item in items])
        self.beat(len(self.launches))

    def _launching(
        self, simulation: Simulation, launch: Launch, key: np.uint64, row: int
    ) -> Generator[simpy.Event, None, None]:
        users, times = self._offer(launch, launch.audience, key, row, launch.item.launch)
        veterans = launch.veterans(self.campaign)
        users = np.append(users, veterans)
        times = np.append(times, np.full(len(veterans), launch.item.launch))
        order = np.argsort(times, kind="stable")
        moments, starts = np.unique(times[order], return_index=True)
        for moment, group in zip(
            moments.tolist(), np.split(users[order], starts[1:]), strict=False
        ):
            yield simulation.at(moment)
            simulation.seed_positions(group, launch.item.id)

    def _offer(
        self, launch: Launch, audience: Audience, key: np.uint64, row: int, time: float
    ) -> tuple[Users, NDArray[np.float64]]:
        """Who accepts in one replicate, and when."""
        showing, times = self._show(launch, audience, np.array([key]), slice(row, row + 1), time)
        if self._is_kept(row):
            table = {"user": self.contagion.network.users[showing.user], "time": times}
            table = {**self._labels(launch.item.id, row), **table, "accepted": showing.accepted}
            self.seeds.append(pd.DataFrame(table).iloc[np.lexsort((showing.user, times))])
        return showing.user[showing.accepted], times[showing.accepted]

    def _show(
        self, launch: Launch, audience: Audience, keys: chance.Words, rows: slice, time: float
    ) -> tuple[Showing, NDArray[np.float64]]:
        always = self.campaign.seeding.accept == "always"
        showing = show(
            audience,
            self.contagion,
            launch.item.id,
            keys,
            picks=launch.picks,
            affinity=launch.affinity,
            always=always,
        )
        shown, sizes = self.shown[launch.item.id][rows], np.diff(showing.first)
        shown[:, 0] += sizes
        for cells in self.campaign.groups.user_cells:
            np.add.at(shown, (np.repeat(np.arange(len(keys)), sizes), cells[showing.user]), 1)
        if audience.times is None:
            return showing, np.full(len(showing.user), time)
        return showing, np.tile(audience.times, len(keys))

    def _is_kept(self, row: int) -> bool:
        return bool(self.replicates[row] < self.campaign.scenario.keep_events)

    def _labels(self, item: object, row: int) -> dict[str, object]:
        return {"strategy": self.strategy, "item": item, "replicate": self.replicates[row]}

    def _keep(self, row: int, log: EventLog, items: list[str]) -> None:
        table = log.table(self.contagion.network.users, items, self.contagion.scheme.states)
        self.events.append(pd.DataFrame(self._labels(table.pop("item"), row)).join(table))
