"""Runs replicates: on SimPy's clock where something watches them, and otherwise without it."""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import simpy

from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Affinity, Driver, Seeds
from recspread.engine.log import EventLog
from recspread.engine.model import Item
from recspread.engine.pacer import Dispatch
from recspread.engine.simulation import Simulation

Logs = list[tuple[Sequence[Item], EventLog]]
"""The events of one or more replicates, for each group of items that share a queue."""


@dataclass(frozen=True)
class SeededItem:
    """An item with each user's affinity for it, and its seeds in every replicate."""

    item: Item
    affinity: Affinity
    seeds: Seeds


def run_replicates(
    contagion: Contagion,
    items: Sequence[SeededItem],
    keys: chance.Words,
    *,
    watched: int = 0,
    prepare: Callable[[Simulation, int], None] = lambda simulation, replicate: None,
    dispatch: Dispatch = "batch",
    heartbeat: Callable[[], None] = lambda: None,
) -> Iterator[Logs]:
    """Run a replicate for each key, and give their logs in order. Each is valid until the next.

    The first ``watched`` replicates are each a `Simulation`, whose log is in time order, and to
    which ``prepare`` may add processes. So are all of them with several items or with
    ``dispatch="each"``. For the others, the kernel goes from one replicate straight to the next.
    ``heartbeat`` is called between stretches of work, and may raise to stop it.
    """
    if len(items) > 1 or dispatch == "each":
        watched = len(keys)
    affinities = {seeded.item.id: seeded.affinity for seeded in items}
    for replicate, key in enumerate(keys[:watched]):
        simulation = Simulation.of(contagion, affinities, key, dispatch, heartbeat)
        for position, seeded in enumerate(items):
            simulation.env.process(_seeding(simulation, position, seeded.seeds, replicate))
        prepare(simulation, replicate)
        yield simulation.run().logs()
        del simulation  # Two kernels at once would double a large network's memory.
    if watched < len(keys):
        (seeded,) = items
        driver = Driver(contagion, [seeded.item], [seeded.affinity], heartbeat)
        rest = Seeds(seeded.seeds.first[watched:], seeded.seeds.node, seeded.seeds.time)
        for log in driver.run(keys[watched:], rest):
            yield [([seeded.item], log)]


def _seeding(
    simulation: Simulation, item: int, seeds: Seeds, replicate: int
) -> Generator[simpy.Event, None, None]:
    own = slice(seeds.first[replicate], seeds.first[replicate + 1])
    order = np.argsort(seeds.time[own], kind="stable")
    moments, starts = np.unique(seeds.time[own][order], return_index=True)
    groups = np.split(seeds.node[own][order], starts)[1:]
    for moment, users in zip(moments.tolist(), groups, strict=True):
        yield simulation.at(moment)
        simulation.seed_positions(users, item)
