"""Runs the engine on from a log's adopters, within a limit on the work."""

from collections.abc import Callable

import numpy as np

from recspread.common.arrays import Numbers, Positions
from recspread.engine import chance
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Seeds
from recspread.engine.ids import hashes
from recspread.engine.model import Item, Model
from recspread.engine.points import Point, SeededItem
from recspread.engine.replicates import Watcher, run_replicates
from recspread.studies.fit.estimates import Estimator
from recspread.studies.fit.settings import model_keys
from recspread.studies.fit.statistics.fading import Rates, aged

BATCH = 20
"""Replicates come in batches of as many as a band from 5% to 95% needs."""
MOST_BATCHES = 5
# Work is counted in events, and these overheads take as long as so many of them.
_COST_OF_RATES = 5000
_COST_OF_A_REPLICATE = 200


def affordable_replicates(work: int, events_each: int) -> int:
    """Give as many whole batches as ``work`` events pay for, and at least one."""
    return BATCH * int(np.clip(work // (BATCH * events_each), 1, MOST_BATCHES))


class Simulator:
    def __init__(self, estimator: Estimator, users: int) -> None:
        self.estimator, self.users = estimator, users
        self.work_left = estimator.settings.work
        replicates = affordable_replicates(self.work_left, self.users * len(estimator.window.items))
        # Keys of their own, or a simulated log would be forecast with the luck that made it.
        self.keys = chance.keys(estimator.scenario.seed, hashes("fit"), np.arange(replicates))
        self._watcher = Watcher()
        self._watcher.spot_checks = True

    def sample(self, simulate: Callable[[int], Numbers]) -> tuple[list[int], Numbers]:
        """Simulate items in a random order while work is left.

        Give those items, and their results as replicates × items × times.
        """
        lots = chance.draws(self.keys[0], hashes(self.estimator.window.items))
        by_item = {}
        for item in np.argsort(lots).tolist():
            by_item[item] = simulate(item)
            if self.work_left <= 0:
                break
        return list(by_item), np.stack([*by_item.values()], axis=1)

    def run_on(
        self, item: int, adopters: Positions, age: float, spans: Numbers, draws: list[Rates]
    ) -> Numbers:
        """Count the further adoptions within each span of time after ``age``, as replicates ×
        spans.

        The replicates are shared out among the draws of the rates.
        """
        if spans[-1] <= 0:
            return np.zeros((len(self.keys), len(spans)))
        name = self.estimator.window.items[item]
        counts = []
        items = [Item(id=name)]
        affinity = self.estimator.affinities.of(name)
        for rates, keys in zip(draws, np.array_split(self.keys, len(draws)), strict=True):
            model = Model.checked(model_keys(aged(rates, age)))
            contagion = Contagion(self.estimator.network, model, items, horizon=spans[-1])
            first_seed = len(adopters) * np.arange(len(keys) + 1)
            nodes = np.tile(adopters, len(keys))
            seeds = Seeds(first_seed, nodes.astype(np.int32), np.zeros(len(nodes)))
            point = Point(contagion, [SeededItem(items[0], affinity, seeds)])
            for (reading,) in run_replicates([point], keys, self._watcher):
                log, ends = reading.log, reading.clocks[0].to_log(spans)
                for times in np.split(log.time, log.first_event[1:-1]):
                    counts.append(np.sort(times).searchsorted(ends, "right") - len(adopters))
                self.work_left -= len(log.time)
            self._watcher.spot_checks = not self._watcher.checked
            self.work_left -= self._overhead(model, len(keys))
        return np.array(counts, np.float64)

    def _overhead(self, model: Model, replicates: int) -> int:
        """Give the work of running one set of rates, apart from its events."""
        pass_over_users = self.users // 10
        each_replicate = _COST_OF_A_REPLICATE
        if model.outside:  # Outside exposure draws for everyone in each replicate.
            each_replicate += pass_over_users
        return _COST_OF_RATES + pass_over_users + replicates * each_replicate
