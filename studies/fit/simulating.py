"""Runs the engine on from a log's adopters.

Items of a log are many and mostly small, so they run as replicates of one item. Those whom outside
exposure reaches are drawn first, as a Poisson process, and the engine takes them as later seeds.
That is exact, and costs what they are in number, not a pass over all users for each item.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Numbers, Positions, Users
from recspread.common.jit import entry
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Seeds
from recspread.engine.ids import hashes
from recspread.engine.model import Item, Model
from recspread.engine.network import Network
from recspread.engine.points import Point, SeededItem
from recspread.engine.replicates import Watcher, run_replicates
from recspread.studies.fit.settings import model_keys
from recspread.studies.fit.statistics.arrivals import draw_seeds
from recspread.studies.fit.statistics.bins import Bins
from recspread.studies.fit.statistics.fading import Rates, levels_at, shapes_at
from recspread.studies.fit.statistics.joint_fit import JointFit

BATCH = 20
"""Replicates come in batches of as many as a band from 5% to 95% needs."""
MOST_BATCHES = 5
_SEEDS_AT_ONCE = 500_000


def affordable_replicates(work: int, events_each: int) -> int:
    """Give as many whole batches as ``work`` events pay for, and at least one."""
    return BATCH * int(np.clip(work // (BATCH * events_each), 1, MOST_BATCHES))


def weighted_by_layer(network: Network, fit: JointFit) -> Network:
    """Give the network with each layer's weights times its fitted factor."""
    edges, factors = network.edges, fit.effects.factors.layers
    if len(factors) == 1:
        return network
    weight = edges.get("weight", 1.0) * factors[edges["layer"].cat.codes]
    return replace(network, edges=edges.assign(weight=weight))


@dataclass(frozen=True)
class Cascades:
    """Says what to simulate. Each array has an entry for each cascade."""

    item: Positions
    replicate: Positions
    appeal: Numbers

    def among(self, rows: NDArray[np.bool_] | slice) -> "Cascades":
        return Cascades(self.item[rows], self.replicate[rows], self.appeal[rows])


@dataclass(frozen=True)
class Simulator:
    """Each item goes on from its age in ``since``, with the adopters that it had by then.

    Further adoptions are counted within each of ``spans``, but not beyond its age in ``until``.
    """

    network: Network
    items: list[str]
    fit: JointFit
    since: Numbers
    until: Numbers
    spans: Numbers
    seed: int
    stops_rising: bool = False
    """Outside interest that rises stays at the level that it has at the start."""

    def run(self, cascades: Cascades, rates: Rates) -> NDArray[np.int32]:
        """Give the further adoptions, as cascades × spans."""
        counts = np.zeros((len(cascades.item), len(self.spans)), np.int32)
        group = self.fit.hazards.contacts.group[cascades.item]
        is_watched = (self.until > self.since)[cascades.item]
        for own in np.unique(group[is_watched]).tolist():
            rows = (group == own) & is_watched
            counts[rows] = np.vstack([*self._run_group(cascades.among(rows), own, rates)])
        return counts

    @cached_property
    def given(self) -> Positions:
        """Count each item's adopters by the start. They are its first rows."""
        history = self.fit.hazards.history
        is_given = history.age <= self.since[history.item]
        return np.bincount(history.item[is_given], minlength=len(self.since))

    @cached_property
    def _adoptions(self) -> tuple[Users, Numbers]:
        history = self.fit.hazards.history
        return np.array(history.user, np.int32), np.array(history.age)

    @cached_property
    def _bins(self) -> Bins:
        return Bins(float(self.until.max()))

    @cached_property
    def _item_hashes(self) -> NDArray[np.uint64]:
        return hashes(self.items)

    @cached_property
    def _weighted_network(self) -> Network:
        return weighted_by_layer(self.network, self.fit)

    def _run_group(
        self, cascades: Cascades, group: int, rates: Rates
    ) -> Iterator[NDArray[np.int32]]:
        """Run cascades whose items share their affinities, a limited number of seeds at a time."""
        readiness = self.fit.hazards.contacts.affinity[group] * self.fit.effects.factors.activity
        if self.stops_rising and rates.get("outside_exponent", 0.0) < 0:
            level = shapes_at(rates, self.since[cascades.item]).outside
            cascades = replace(cascades, appeal=cascades.appeal * level)
            rates = rates | {"outside_exponent": 0.0}
        history, ready = self.fit.hazards.history, np.append(0.0, readiness.cumsum())
        interest = self._bins.totals(levels_at(rates, self._bins.middles).outside), self._bins.edges
        before, by_the_end = (np.interp(age, *interest[::-1]) for age in (self.since, self.until))
        arrivals = cascades.appeal * ready[-1] * (by_the_end - before)[cascades.item]
        sizes = arrivals.clip(max=len(readiness)) + self.given[cascades.item]
        starts = np.flatnonzero(np.diff(sizes.cumsum() // _SEEDS_AT_ONCE, prepend=-1, append=-1))
        for part in map(cascades.among, map(slice, starts, starts[1:])):
            item = part.item
            # Keys of their own, or a simulated log would be forecast with the luck that made it.
            keys = chance.keys(self.seed, hashes("fit"), self._item_hashes[item], part.replicate)
            own = history.first[item], self.given[item], part.appeal, before[item], by_the_end[item]
            seeds = Seeds(*draw_seeds(keys, own, self._adoptions, ready, interest))
            yield self._spread(item, keys, seeds, rates, readiness) - self.given[item][:, None]

    def _spread(
        self, item: Positions, keys: chance.Words, seeds: Seeds, rates: Rates, readiness: Numbers
    ) -> NDArray[np.int32]:
        """Count the adopters within each span, given the seeds with their ages."""
        since, watched = self.since[item], (self.until - self.since)[item]
        if not rates["beta0"]:
            return _tally(seeds.first, seeds.time, since, watched, self.spans)
        model = model_keys(rates | {"outside": 0.0}, self.fit.hazards.timeline.clock)
        if "clock" in model:
            # Adopters so far start when they really did, but send nothing until the opening. Only
            # their own age matters, so each cascade is shifted to open at the same time.
            opening = np.full(len(since), since.max())
            time = seeds.time + (opening - since).repeat(np.diff(seeds.first))
            if opening[0]:
                repeat = 2 * float(opening[0] + watched.max())
                model |= {"table": {0.0: 0.0, float(opening[0]): 1.0}, "repeat": repeat}
        else:
            opening, time = since, np.maximum(seeds.time, since.repeat(np.diff(seeds.first)))
        horizon, one = float((opening + watched).max()), Item()
        contagion = Contagion(self._weighted_network, Model.checked(model), [one], horizon=horizon)
        affinity = None if (readiness == 1).all() else readiness
        seeded = SeededItem(one, affinity, replace(seeds, time=time), has_later_seeds=time.any())
        watcher, counts, rows = Watcher(), [], slice(0, 0)
        watcher.spot_checks = True
        for (reading,) in run_replicates([Point(contagion, [seeded])], keys, watcher):
            log, rows = reading.log, slice(rows.stop, rows.stop + reading.log.replicates)
            times = reading.clocks[0].from_log(log.time)
            counts.append(_tally(log.first_event, times, opening[rows], watched[rows], self.spans))
        return np.vstack(counts)


@entry
def _tally(
    first: Positions, time: Numbers, opening: Numbers, watched: Numbers, spans: Numbers
) -> NDArray[np.int32]:
    """Count each cascade's events up to each span after its opening, while it is watched."""
    counts = np.zeros((len(opening), len(spans)), np.int32)
    for at in range(len(opening)):
        for event in range(first[at], first[at + 1]):
            elapsed = time[event] - opening[at]
            for span in range(len(spans) if elapsed <= watched[at] else 0):
                counts[at, span] += elapsed <= spans[span] + 1e-12 * opening[at]
    return counts
