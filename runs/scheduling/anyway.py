"""Runs a job's replicates again without the campaign, to see who would have adopted anyway."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Positions, Users
from recspread.common.jit import entry
from recspread.engine import chance
from recspread.engine.points import Point
from recspread.engine.replicates import Watcher, run_replicates
from recspread.runs.campaigns.launches import Launch
from recspread.runs.seeding.audiences import Audience

ADOPTERS, SEEDS = 0, 1


def adopting_anyway(
    points: Sequence[Point],
    launches: Sequence[Launch],
    keys: chance.Words,
    heartbeat: Callable[[], None],
) -> NDArray[np.int64]:
    """Count the `ADOPTERS` without a campaign, and each point's `SEEDS` among them.

    The axes are points × replicates × items × those two. Both include any prior adopters.
    """
    contagion, nobody = points[0].contagion, Audience(np.empty(0, np.int32))
    unshown = [replace(launch, audience=nobody) for launch in launches]
    seeded = [launch.seeded_by(launch.show(contagion, keys, True)) for launch in unshown]
    bare = [
        replace(
            point, items=[replace(a, item=b.item) for a, b in zip(seeded, point.items, strict=True)]
        )
        for point in points
    ]
    counts, done = np.zeros((len(points), len(keys), len(launches), 2), np.int64), 0
    is_seed = np.zeros(contagion.edges.users, np.bool_)
    positions = {launch.item.id: at for at, launch in enumerate(launches)}
    for readings in run_replicates(bare, keys, Watcher(heartbeat)):
        for reading in readings:
            log = reading.log
            for at, clock in reading.clocks.items():
                counts_now = log.is_first.view(np.bool_) & (log.time <= clock.end)
                for place, item in enumerate(reading.items):
                    seeds = points[at].items[positions[item.id]].seeds
                    events = log.first_event, log.node - np.int32(place * log.stride), counts_now
                    own = counts[at, done:, positions[item.id]]
                    _count(*events, seeds.first[done:], seeds.node, is_seed, own)
        done += readings[0].log.replicates
    return counts


@entry
def _count(
    first_event: Positions,
    user: Users,
    is_adoption: NDArray[np.bool_],
    first_seed: Positions,
    seed: Users,
    is_seed: NDArray[np.bool_],
    counts: Positions,
) -> None:
    """Count one item's adoptions. Those of other items have users out of range."""
    for replicate in range(len(first_event) - 1):
        for at in range(first_seed[replicate], first_seed[replicate + 1]):
            is_seed[seed[at]] = True
        for event in range(first_event[replicate], first_event[replicate + 1]):
            if is_adoption[event] and 0 <= user[event] < len(is_seed):
                counts[replicate, ADOPTERS] += 1
                counts[replicate, SEEDS] += is_seed[user[event]]
        for at in range(first_seed[replicate], first_seed[replicate + 1]):
            is_seed[seed[at]] = False
