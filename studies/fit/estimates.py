"""Fits the model to one window of a log, and chooses its clock, its shape and its effects."""

from dataclasses import dataclass, replace
from functools import cached_property

from recspread.common.errors import KeyedError
from recspread.engine.network import Network
from recspread.scenarios.schema import Scenario
from recspread.studies.fit.affinities import Affinities
from recspread.studies.fit.covariates import Covariates
from recspread.studies.fit.settings import first_shape, held_rates, settings_of
from recspread.studies.fit.statistics.contacts import contacts_of
from recspread.studies.fit.statistics.effects import Wanted, no_effects
from recspread.studies.fit.statistics.exact_times import AgeChain
from recspread.studies.fit.statistics.fading import Clock, Rates, Shape
from recspread.studies.fit.statistics.intervals import Interval, intervals, plausible_rates
from recspread.studies.fit.statistics.joint_fit import Form, JointFit, fit_jointly
from recspread.studies.fit.statistics.maximum_likelihood import maximise
from recspread.studies.fit.statistics.risks import Risks, risks_of
from recspread.studies.fit.statistics.tables import likelihood_table
from recspread.studies.fit.statistics.timeline import Timeline
from recspread.studies.fit.statistics.variances import inflations
from recspread.studies.fit.window import Window

FEWEST_ITEMS_FOR_ACTIVITY = 5
"""With fewer, a user's activity would only explain each adoption by itself."""
_CLEAR_CLOCK = 2.0
"""The other clock must add this much log-likelihood to replace the scenario's."""
_SETTLING, _DRAWS = 3, 4


@dataclass(frozen=True)
class Estimate:
    """An estimate is of one set of rates, which is for all items or for one."""

    risks: Risks
    held: Rates
    rates: Rates
    inflation: Rates

    @cached_property
    def intervals(self) -> dict[str, Interval | None]:
        return intervals(self.risks, self.held, self.rates, self.inflation)

    def draws(self, count: int, seed: int) -> list[Rates]:
        levels = (self.inflation.get(name, 1.0) for name in ("beta0", "outside"))
        return plausible_rates(self.risks, self.held, self.rates, max(levels), count, seed)


class Estimator:
    def __init__(
        self,
        scenario: Scenario,
        network: Network,
        window: Window,
        affinities: Affinities,
        covariates: Covariates | None,
    ) -> None:
        self.scenario, self.settings = scenario, settings_of(scenario)
        self.network, self.window = network, window
        self.affinities, self.covariates = affinities, covariates
        self.layers = _layers_of(network) if self.settings.per_layer else []
        self.contacts = contacts_of(window.history, network, *affinities.grouped(window.items))
        self._chain = AgeChain(window.history, scenario.seed) if window.history.resolution else None
        self._own: dict[int, Estimate] = {}

        self.clocks = self._fit_each_clock()
        """These fits have the first shape and the same ages, so that they can be compared."""
        first, *others = self.clocks.values()
        fit = first
        if others and others[0].log_likelihood > first.log_likelihood + _CLEAR_CLOCK:
            fit = self._settled(others[0])
        fit = fit.without_an_unclear_trend()
        if self.settings.shape == "best":
            shapes = self._in_each_shape(fit)
            best = shapes[likelihood_table("shape", shapes)["shape"][0]]
            fit = fit_jointly(fit.hazards.timeline, best.form, best.effects, best.rates)
            fit = fit.without_an_unclear_trend()  # It may only have made up for the first shape.
        self.fit, self._draws = self._chain.refitted(fit, _DRAWS) if self._chain else (fit, [])

    def _fit_each_clock(self) -> dict[Clock, JointFit]:
        settings, model, items = self.settings, self.scenario.model, len(self.window.items)
        wanted = Wanted(
            appeal="appeal" in settings.effects and items > 1,
            activity="activity" in settings.effects and items >= FEWEST_ITEMS_FOR_ACTIVITY,
            layers=settings.per_layer,
            covariates=self.covariates.columns if self.covariates else None,
        )
        has_trend = settings.outside and "trend" in settings.effects
        form = Form(first_shape(self.scenario), has_trend, held_rates(self.scenario), wanted)
        effects = no_effects(items, len(self.network.users), max(len(self.layers), 1))
        clock = settings.clock or (model.clock if model else "launch")
        history = self._chain.uniform() if self._chain else self.window.history
        timeline = Timeline(history, self.contacts, clock, settings.outside)
        first = self._settled(fit_jointly(timeline, form, effects))
        if settings.clock or form.shape == "constant":
            return {clock: first}
        other: Clock = "launch" if clock == "adoption" else "adoption"
        timeline = Timeline(first.hazards.history, self.contacts, other, settings.outside)
        return {clock: first, other: fit_jointly(timeline, form, first.effects, first.rates)}

    def _settled(self, fit: JointFit) -> JointFit:
        """Let the drawn times of a rounded log come to follow this model."""
        if self._chain is None:
            return fit
        fit, _ = self._chain.refitted(fit, _SETTLING)
        return fit_jointly(fit.hazards.timeline, fit.form, fit.effects, fit.rates)

    def _in_each_shape(self, fit: JointFit) -> dict[Shape, JointFit]:
        names = dict.fromkeys([first_shape(self.scenario), *self.settings.compare])
        others = (name for name in names if name != fit.form.shape)
        return {fit.form.shape: fit} | {
            name: fit.with_form(replace(fit.form, shape=name)) for name in others
        }

    @cached_property
    def shapes(self) -> dict[Shape, JointFit]:
        return self._in_each_shape(self.fit)

    @property
    def clock(self) -> Clock:
        return self.fit.hazards.timeline.clock

    @cached_property
    def pooled(self) -> Estimate:
        fit = self.fit
        return Estimate(fit.risks, fit.form.held, fit.rates, inflations(fit, self._draws))

    def without_friends(self) -> JointFit:
        """Fit the same model, but for word of mouth."""
        fit = self.fit
        timeline = fit.hazards.timeline
        if not timeline.has_outside:
            timeline = Timeline(timeline.history, self.contacts, "launch", has_outside=True)
        wanted = replace(fit.form.wanted, layers=False)
        form = Form("constant", "trend" in self.settings.effects, {"beta0": 0.0}, wanted)
        return fit_jointly(timeline, form, fit.effects).without_an_unclear_trend()

    def own(self, item: int) -> Estimate:
        """Fit one item alone. As in the engine, only ``beta0`` and ``decay`` may be its own."""
        if item not in self._own:
            rates = self.fit.rates
            free = [name for name in rates if name in ("beta0", "decay")]
            held = {name: value for name, value in rates.items() if name not in free}
            risks = risks_of(self.fit.hazards, rates, item)
            for _ in range(3 if risks.is_merged else 1):
                rates = maximise(risks, list(rates), held, rates).rates
                risks = risks_of(self.fit.hazards, rates, item) if risks.is_merged else risks
            self._own[item] = Estimate(risks, held, rates, inflation=dict.fromkeys(free, 1.0))
        return self._own[item]

    @cached_property
    def own_estimates(self) -> dict[int, Estimate]:
        """Give the items' own estimates, where they are wanted and identified."""
        items = range(len(self.window.items)) if self.settings.per_item else ()
        return {item: self.own(item) for item in items if all(self.own(item).intervals.values())}


def _layers_of(network: Network) -> list[str]:
    if "layer" not in network.edges:
        raise KeyedError("fit.per_layer", "The network has no layers.")
    return list(network.arcs["layer"].cat.categories)
