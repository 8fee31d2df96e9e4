"""Fits the rates and the effects of items and users, each in turn until neither moves."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from recspread.studies.fit.statistics.effects import Effects, Wanted, improved
from recspread.studies.fit.statistics.fading import Rates, Shape, parameters
from recspread.studies.fit.statistics.hazards import Hazards
from recspread.studies.fit.statistics.maximum_likelihood import maximise
from recspread.studies.fit.statistics.risks import Risks, risks_of
from recspread.studies.fit.statistics.timeline import Timeline

MOST_ROUNDS = 25
CLEAR_TREND = 4.6
"""A trend must add this much log-likelihood, which chance does at most once in a hundred times."""


@dataclass(frozen=True)
class Form:
    """A form says what is fitted."""

    shape: Shape
    has_trend: bool
    held: Rates
    wanted: Wanted

    @property
    def names(self) -> list[str]:
        return parameters(self.shape, self.has_trend)


@dataclass(frozen=True)
class JointFit:
    form: Form
    hazards: Hazards
    effects: Effects
    rates: Rates

    @cached_property
    def risks(self) -> Risks:
        return risks_of(self.hazards, self.rates)

    @cached_property
    def log_likelihood(self) -> float:
        """Give the log-likelihood, with the effects of items and users integrated out."""
        return self.hazards.log_likelihood(self.rates) + self.effects.penalty

    def with_form(self, form: Form) -> "JointFit":
        """Fit other shapes, with the effects as they are."""
        fit = self
        for _ in range(3 if self.risks.is_merged else 1):
            rates = maximise(fit.risks, form.names, form.held, fit.rates).rates
            fit = replace(self, form=form, rates=rates)
        return fit

    def without_an_unclear_trend(self) -> "JointFit":
        """A trend that the log does not call for would only blur the rates."""
        if not self.form.has_trend:
            return self
        steady = self.with_form(replace(self.form, has_trend=False))
        if self.log_likelihood - steady.log_likelihood > CLEAR_TREND:
            return self
        return fit_jointly(self.hazards.timeline, steady.form, self.effects, steady.rates)


def fit_jointly(
    timeline: Timeline,
    form: Form,
    effects: Effects,
    near: Rates | None = None,
    most_rounds: int = MOST_ROUNDS,
) -> JointFit:
    """Start from these effects, and from the rates ``near`` if there are any."""
    hazards, events = Hazards(timeline, effects.factors), int(timeline.is_event.sum())
    for round_ in range(most_rounds):
        risks = risks_of(hazards, near)
        peak = maximise(risks, form.names, form.held, near, scouts=round_ < 3)
        # Hazards are relative to those under `near`, so the likelihood there is minus their sum.
        gain = peak.log_likelihood + risks.expected(near) if near and risks.is_merged else 0.0
        is_settled = gain < 1.0 and (near is not None or not risks.is_merged)
        near, better = peak.rates, improved(effects, hazards, peak.rates, form.wanted)
        is_settled &= _movement(hazards, better) < 0.1 + 1e-5 * events
        if is_settled or round_ + 1 == most_rounds:
            return JointFit(form, hazards, replace(better, factors=effects.factors), near)
        if _movement(hazards, better):
            hazards = Hazards(timeline, better.factors)
        effects = better
    raise ValueError("A fit needs at least one round.")


def _movement(hazards: Hazards, effects: Effects) -> float:
    """Measure how far the effects have moved, in about the units of the log-likelihood."""
    history, before, after = hazards.history, hazards.factors, effects.factors
    appeal = np.log(after.appeal / before.appeal)[history.item]
    activity = np.log(after.activity / before.activity)[history.user]
    layers = np.square(after.layers - before.layers).mean() * len(appeal)
    return float(appeal @ appeal + activity @ activity + layers)
