"""Solves each replicate once for all the points that can share it."""

from collections.abc import Callable, Iterator, Sequence

from recspread.engine import chance, solver
from recspread.engine.clocks import Clock, HazardClock, SameClock
from recspread.engine.contagion import Contagion
from recspread.engine.model import Item, Model
from recspread.engine.points import Point, Reading
from recspread.engine.solvable import serves_all_rates

_MOST_BATCHES_AT_ONCE = 4  # Each point costs a little for each log, so many points get longer logs.


class Solution:
    """Solves points of one item that differ only in their seeds, or where one solution
    `serves_all_rates`, also in their rates, time shape and horizon.

    Points that have the very same `Seeds` share a log. Each larger set of seeds is a further stage.
    """

    def __init__(self, points: Sequence[Point], heartbeat: Callable[[], None]) -> None:
        contagion, (seeded,) = points[0].contagion, points[0].items
        self._item = item = seeded.item
        clocks: list[Clock] = [SameClock()] * len(points)
        if serves_all_rates(contagion):
            clocks = [HazardClock(point.contagion, point.items[0].item) for point in points]
            contagion, item = _in_hazard(contagion, item, max(clock.end for clock in clocks))
        self._solver = solver.Solver(contagion, item, seeded.affinity, heartbeat)
        self._batch = solver.EVENTS_PER_BATCH * min(len(points), _MOST_BATCHES_AT_ONCE)
        seeds = [point.items[0].seeds for point in points]
        self._stages = sorted(dict.fromkeys(seeds), key=lambda stage: len(stage.node))
        self._clocks = [
            {at: clock for at, clock in enumerate(clocks) if seeds[at] is stage}
            for stage in self._stages
        ]

    def run(self, keys: chance.Words, start: int, stop: int) -> Iterator[list[Reading]]:
        """Solve the replicates from ``start`` up to ``stop``, and give them some at a time."""
        stages = [seeds.between(start, stop) for seeds in self._stages]
        for logs in self._solver.run(keys[start:stop], stages, self._batch):
            yield [
                Reading([self._item], log, clocks)
                for log, clocks in zip(logs, self._clocks, strict=True)
            ]


def _in_hazard(contagion: Contagion, item: Item, end: float) -> tuple[Contagion, Item]:
    """Give the same spread at a steady rate of 1, whose time is therefore cumulative hazard."""
    steady = Item(id=item.id)
    horizon = max(end, 1e-300)
    model = Model(beta0=1.0)
    network, never = contagion.network, contagion.never
    return Contagion(network, model, [steady], horizon=horizon, never=never), steady
