"""Running the engine on from a log's adopters, within a limit on the work."""

from collections.abc import Callable

import numpy as np

from recspread.common.arrays import Numbers, Positions
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Seeds
from recspread.engine.ids import hashes
from recspread.engine.model import Item, Model
from recspread.engine.replicates import SeededItem, run_replicates
from recspread.studies.fit.estimates import Estimator
from recspread.studies.fit.settings import model_keys
from recspread.studies.fit.statistics.shapes import Rates, aged

BATCH = 20
"""Replicates come in batches of as many as a band from 5% to 95% needs."""
MOST_BATCHES = 5
_START_UP, _BINNING = 5000, 200  # The cost of a set of rates and of a replicate, in events.


def affordable_replicates(work: int, events_each: int) -> int:
    """As many whole batches as ``work`` events pay for, and at least one."""
    return BATCH * int(np.clip(work // (BATCH * events_each), 1, MOST_BATCHES))


class Simulator:
    def __init__(self, estimator: Estimator, users: int) -> None:
        self.estimator, self.users = estimator, users
        self.work_left = estimator.settings.work
        replicates = affordable_replicates(self.work_left, self.users * len(estimator.window.items))
        # Keys of their own, or a simulated log would be forecast with the luck that made it.
        self.keys = chance.keys(estimator.scenario.seed, hashes("fit"), np.arange(replicates))

    def sample(self, simulate: Callable[[int], Numbers]) -> tuple[list[int], Numbers]:
        """Take items in a random order while work is left. Gives replicates × items × times."""
        lots = chance.draws(self.keys[0], hashes(self.estimator.window.items))
        found = {}
        for item in np.argsort(lots).tolist():
            found[item] = simulate(item)
            if self.work_left <= 0:
                break
        return list(found), np.stack([*found.values()], axis=1)

    def run_on(
        self, item: int, adopters: Positions, age: float, spans: Numbers, draws: list[Rates]
    ) -> Numbers:
        """Replicates × spans: the further adoptions within each span of time after ``age``.

        The replicates are shared out among the draws of the rates.
        """
        if spans[-1] <= 0:
            return np.zeros((len(self.keys), len(spans)))
        name, counts = self.estimator.window.items[item], []
        items, affinity = [Item(id=name)], self.estimator.affinities.of(name)
        for rates, keys in zip(draws, np.array_split(self.keys, len(draws)), strict=True):
            model = Model.checked(model_keys(aged(rates, age)))
            contagion = Contagion(self.estimator.network, model, items, horizon=spans[-1])
            first, nodes = len(adopters) * np.arange(len(keys) + 1), np.tile(adopters, len(keys))
            seeds = Seeds(first, nodes.astype(np.int32), np.zeros(len(nodes)))
            for ((_, log),) in run_replicates(
                contagion, [SeededItem(items[0], affinity, seeds)], keys
            ):
                for times in np.split(log.time, log.first_event[1:-1]):
                    counts.append(np.sort(times).searchsorted(spans, "right") - len(adopters))
                self.work_left -= len(log.time)
            offers = self.users // 10  # Outside exposure draws for everyone in each replicate.
            self.work_left -= (
                _START_UP + offers + len(keys) * (_BINNING + offers * bool(model.outside))
            )
        return np.array(counts, np.float64)
