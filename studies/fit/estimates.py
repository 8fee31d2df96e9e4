"""Estimates the rates in one window of a log, by their likelihood."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from recspread.engine.network import Network
from recspread.scenarios.schema import Scenario
from recspread.studies.fit.affinities import Affinities
from recspread.studies.fit.settings import first_shape, held_rates, settings_of
from recspread.studies.fit.statistics.contacts import contacts_of
from recspread.studies.fit.statistics.exact_times import fit_with_drawn_times
from recspread.studies.fit.statistics.fading import Rates, Shape
from recspread.studies.fit.statistics.intervals import (
    Interval,
    inflations,
    intervals,
    plausible_rates,
)
from recspread.studies.fit.statistics.maximum_likelihood import Peak, maximise
from recspread.studies.fit.statistics.risks import Risks, risks_of
from recspread.studies.fit.statistics.tables import (
    POOLED,
    estimate_rows,
    estimate_table,
    shape_table,
)
from recspread.studies.fit.window import Window


@dataclass(frozen=True)
class Estimate:
    """An estimate is of one set of rates, which is for all items or for one."""

    risks: Risks
    shape: Shape
    held: Rates
    peak: Peak
    inflation: Rates

    @cached_property
    def intervals(self) -> dict[str, Interval | None]:
        return intervals(self.risks, self.shape, self.held, self.peak, self.inflation)

    def draws(self, count: int, seed: int) -> list[Rates]:
        largest_inflation = max(self.inflation.values())
        return plausible_rates(
            self.risks, self.shape, self.held, self.peak.rates, largest_inflation, count, seed
        )


class Estimator:
    def __init__(
        self, scenario: Scenario, network: Network, window: Window, affinities: Affinities
    ) -> None:
        self.scenario = scenario
        self.settings = settings_of(scenario)
        self.held = held_rates(scenario)
        self.network, self.window, self.affinities = network, window, affinities
        self._contacts = contacts_of(window.history, network, affinities.groups(window.items))
        self._own: dict[int, Estimate] = {}
        self._fit(first_shape(scenario))
        if self.settings.shape == "best":
            best = shape_table(self.peaks, self.held)["shape"][0]
            if best != self.pooled.shape:
                del self.peaks  # They were computed on the first shape's risks.
                self._fit(best)

    def _fit(self, shape: Shape) -> None:
        history = self.window.history
        draws: list[Rates] = []
        if history.resolution:
            self.risks, draws = fit_with_drawn_times(
                history, self._contacts, shape, self.held, self.scenario.seed
            )
        else:
            self.risks = risks_of(history, self._contacts, self.settings.outside)
        merged = self.risks.merged()
        peak = maximise(merged, shape, self.held)
        inflation = inflations(self.risks, peak.rates, self.held, draws)
        self.pooled = Estimate(merged, shape, self.held, peak, inflation)

    @cached_property
    def peaks(self) -> dict[Shape, Peak]:
        """Give each compared shape's best rates, with their likelihood on the unmerged log."""
        rates = {self.pooled.shape: self.pooled.peak.rates}
        for shape in (first_shape(self.scenario), *self.settings.compare):
            if shape not in rates:
                rates[shape] = maximise(self.pooled.risks, shape, self.held).rates
        return {
            shape: Peak(best, float(self.risks.log_likelihoods(best).sum()))
            for shape, best in rates.items()
        }

    def own(self, item: int) -> Estimate:
        """Fit one item alone. As in the engine, only ``beta0`` and ``decay`` may be its own."""
        if item not in self._own:
            shape, rates = self.pooled.shape, self.pooled.peak.rates
            free = [name for name in rates if name in ("beta0", "decay")]
            held = {name: value for name, value in rates.items() if name not in free}
            risks = self.risks.of_item(item).merged()
            peak = maximise(risks, shape, held)
            self._own[item] = Estimate(risks, shape, held, peak, inflation=dict.fromkeys(free, 1.0))
        return self._own[item]

    def best_for(self, item: int) -> Estimate:
        """Give the item's own estimate if it is wanted and identified, or else the pooled one."""
        if self.settings.per_item and all(self.own(item).intervals.values()):
            return self.own(item)
        return self.pooled

    def table(self) -> pd.DataFrame:
        estimates = [(POOLED, self.pooled)]
        if self.settings.per_item:
            estimates += [(item, self.own(at)) for at, item in enumerate(self.window.items)]
        return estimate_table(
            row
            for item, estimate in estimates
            for row in estimate_rows(item, estimate.peak.rates, estimate.intervals)
        )
