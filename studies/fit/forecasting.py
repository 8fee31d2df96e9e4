"""Simulates a fitted model many times: as it was fitted, or with all that may yet change.

fit: forecasts and the backtest
-------------------------------

The engine runs each item on from its adopters at the log's end, for half as long again or
``fit.ahead``. Each of 20 to 100 replicates draws the rates and the item's appeal from their
uncertainty. Items that launch later are not forecast.

Real interest drifts. Unless five or more items clearly keep to the model, and their interest does
not rise, a forecast allows for that:

- Recent adoptions say more of an item's appeal than old ones.
- Outside interest gets a gamma shock with a variance of up to 0.7, and word of mouth its root.
- A slump in the last tenth of the log is taken to deepen, and rising interest to stop rising.

For the backtest, the early part, up to ``fit.cut`` or a third of the time, is fitted alone, and
every item in it is forecast to the log's end. Items and users that first appear after the cut are
unknown to it. The network, ``data`` and the resolution are taken as known beforehand.

- ``model`` forecasts the median of the runs, with a band from 5% to 95%.
- ``no_friends`` forecasts the same from a fit without word of mouth; the verdict compares the two.
- ``log_linear`` forecasts that all items grow by one factor (Szabo and Huberman, 2010).
- ``bass`` forecasts a Bass curve, fitted to each item's early counts by least squares.
- ``no_more`` forecasts no more adoptions.

An aggregate curve has only ``model``, ``bass`` and ``no_more``. Its forecast adds the simulated
gains after the cut to the last count.
"""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Numbers
from recspread.runs.scheduling.execution import Execution
from recspread.runs.scheduling.workers import thread_count
from recspread.studies.fit.estimates import Estimate, Estimator
from recspread.studies.fit.simulating import BATCH, Cascades, Simulator, affordable_replicates
from recspread.studies.fit.statistics.drift import Drift
from recspread.studies.fit.statistics.fading import Rates
from recspread.studies.fit.statistics.joint_fit import JointFit
from recspread.studies.fit.statistics.variances import inflations

_COST_OF_A_CASCADE = 10
"""Starting and counting a cascade takes about as long as this many events."""
_ALL_ITEMS = -1


@dataclass(frozen=True)
class Forecaster:
    """Each method gives further adoptions as replicates × items × spans, in `BATCH` steps."""

    estimator: Estimator
    execution: Execution

    def from_the_seeds(self, spans: Numbers, is_wanted: NDArray[np.bool_]) -> NDArray[np.int32]:
        """Run the estimates themselves, for as long as each of some items was watched."""
        fit, history = self.estimator.fit, self.estimator.window.history
        simulator = self._simulator(
            fit, np.full(len(history.end), history.start), history.end * is_wanted, spans
        )
        rates = {item: [own.rates] * BATCH for item, own in self._estimates().items()}
        appeal = fit.effects.factors.appeal
        return self._run(simulator, rates, lambda step, random, count: np.tile(appeal, (count, 1)))[
            :, is_wanted
        ]

    def ahead(self, spans: Numbers) -> NDArray[np.int32]:
        """Run on from the window's end."""
        return self._ahead(self.estimator.fit, self._estimates(), spans)

    def ahead_without_friends(self, spans: Numbers) -> NDArray[np.int32]:
        fit = self.estimator.without_friends()
        pooled = Estimate(fit.risks, fit.form.held, fit.rates, inflations(fit, []))
        return self._ahead(fit, {_ALL_ITEMS: pooled}, spans)

    def _estimates(self) -> dict[int, Estimate]:
        return {_ALL_ITEMS: self.estimator.pooled} | self.estimator.own_estimates

    def _simulator(
        self, fit: JointFit, since: Numbers, until: Numbers, spans: Numbers
    ) -> Simulator:
        network, items = self.estimator.network, self.estimator.window.items.tolist()
        return Simulator(network, items, fit, since, until, spans, self.estimator.scenario.seed)

    def _ahead(
        self, fit: JointFit, estimates: Mapping[int, Estimate], spans: Numbers
    ) -> NDArray[np.int32]:
        """Each step has its own draw of the rates, and its own size of shock to future interest.

        Word of mouth is steadier, so it gets the root of that shock.
        """
        window, seed = self.estimator.window, self.estimator.scenario.seed
        drift = Drift(fit, window.end - window.opening)
        since = np.maximum(window.end - window.launch, window.history.end)
        roots = np.sqrt(drift.shocks(BATCH))
        rates = {
            item: [
                draw | {"beta0": draw["beta0"] * float(root) * drift.slump}
                for draw, root in zip(
                    estimate.draws(BATCH, seed), roots / roots.mean(), strict=True
                )
            ]
            for item, estimate in estimates.items()
        }

        def appeals(step: int, random: np.random.Generator, count: int) -> Numbers:
            shocks = drift.shocks(BATCH * count).reshape(BATCH, count, 1)[step]
            return np.asarray(drift.appeals(random, count) * shocks * drift.slump)

        simulator = self._simulator(fit, since, since + spans[-1], spans)
        return self._run(replace(simulator, stops_rising=drift.shock_variance > 0), rates, appeals)

    def _run(
        self,
        simulator: Simulator,
        rates: Mapping[int, list[Rates]],
        appeals: Callable[[int, np.random.Generator, int], Numbers],
    ) -> NDArray[np.int32]:
        items, adoptions = len(simulator.items), len(simulator.fit.hazards.history.age)
        events = 2 * adoptions + _COST_OF_A_CASCADE * items
        count = affordable_replicates(self.estimator.settings.work, events) // BATCH
        item, offset = np.tile(np.arange(items), count), np.arange(count).repeat(items)
        rates_of = np.where(np.isin(item, list(rates)), item, _ALL_ITEMS)
        counts = np.zeros((BATCH, count * items, len(simulator.spans)), np.int32)

        def run_step(step: int) -> None:
            random = np.random.default_rng([simulator.seed, step])
            cascades = Cascades(item, step * count + offset, appeals(step, random, count).ravel())
            for own, draws in rates.items():
                rows = rates_of == own
                counts[step, rows] = simulator.run(cascades.among(rows), draws[step])
            self.execution.progress.advance(1)

        pool = ThreadPoolExecutor(thread_count(self.execution.threads))
        try:
            list(pool.map(run_step, range(BATCH)))
        finally:
            pool.shutdown(cancel_futures=True)
        return counts.reshape(BATCH * count, items, -1)
