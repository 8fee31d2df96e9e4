"""Learns how items differ in appeal, users in activity and layers in strength, given the rates.

Appeal and activity are drawn from gamma laws of mean 1. Each law's shape is the most likely one
over all items or users, so that one with few adoptions stays near the mean.
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from recspread.common.arrays import Numbers
from recspread.studies.fit.statistics.fading import Rates
from recspread.studies.fit.statistics.hazards import TINY, Factors, Hazards

CLEAR_GAIN = 2.7
"""A gamma law must add this much log-likelihood, which chance does once in a hundred times."""
_SHAPES = math.log(0.02), math.log(1000.0)
_LAYER_STEPS = 30
_COEFFICIENT_PRIOR = 3.0
"""This standard deviation keeps a coefficient finite when nobody in its group adopts."""


class Spread(NamedTuple):
    """A spread is a gamma law of mean 1, with each member's mean given the log."""

    shape: float
    """It is infinite if the log shows no differences."""
    means: Numbers
    penalty: float
    """What takes the log-likelihood at these means to the marginal one."""


@dataclass(frozen=True)
class Wanted:
    """Says which differences are to be learnt."""

    appeal: bool = False
    activity: bool = False
    layers: bool = False
    covariates: Numbers | None = None
    """Users by attributes."""


@dataclass(frozen=True)
class Effects:
    appeal: Spread
    activity: Spread
    """Only the part that the covariates leave."""
    factors: Factors
    coefficients: Numbers = field(default_factory=lambda: np.empty(0))
    coefficient_errors: Numbers = field(default_factory=lambda: np.empty(0))

    @property
    def penalty(self) -> float:
        return self.appeal.penalty + self.activity.penalty


def no_effects(items: int, users: int, layers: int) -> Effects:
    factors = Factors(np.ones(items), np.ones(users), np.ones(layers))
    return Effects(_alike(items), _alike(users), factors)


def _alike(count: int) -> Spread:
    return Spread(math.inf, np.ones(count), 0.0)


def improved(effects: Effects, hazards: Hazards, rates: Rates, wanted: Wanted) -> Effects:
    """Take one step toward the most likely effects. ``hazards`` has the present ones."""
    timeline, factors = hazards.timeline, effects.factors
    if wanted.appeal:
        appeal = _appeal(hazards, rates)
        factors = replace(factors, appeal=appeal.means)
        effects = replace(effects, appeal=appeal)
    if wanted.layers and rates["beta0"]:
        factors = replace(factors, layers=_layer_factors(Hazards(timeline, factors), rates))
    if wanted.activity or wanted.covariates is not None:
        effects, activity = _activity(effects, Hazards(timeline, factors), rates, wanted)
        factors = replace(factors, activity=activity)
    return replace(effects, factors=_with_means_of_one(factors, hazards))


def _with_means_of_one(factors: Factors, hazards: Hazards) -> Factors:
    """Leave the overall level to the rates. Users count by their affinity."""
    weights = hazards.contacts.affinity.mean(axis=0) + TINY
    activity = factors.activity / np.average(factors.activity, weights=weights)
    return replace(factors, appeal=factors.appeal / factors.appeal.mean(), activity=activity)


def _appeal(hazards: Hazards, rates: Rates) -> Spread:
    """An adoption that a friend may have caused says less about appeal than a whole count would.

    So each item gets the count and the exposure that give its likelihood's slope and curvature.
    """
    timeline, appeal = hazards.timeline, hazards.factors.appeal
    shares = hazards.shares(rates).outside
    credited, count = timeline.per_item(shares), timeline.per_item(shares**2)
    exposure = hazards.expected_from_outside(hazards.levels(rates)) - (credited - count) / appeal
    return gamma_spread(count, exposure.clip(min=count / appeal / 4 * (credited > 1.01 * count)))


def gamma_spread(count: Numbers, exposure: Numbers) -> Spread:
    """Fit the negative binomial law to counts that would have these means if all were alike."""
    some = count[count > 0]

    def gain(log_shape: float) -> float:
        shape = math.exp(log_shape)
        ways = special.gammaln(shape + some) - special.gammaln(shape) - some * log_shape
        return float(ways.sum() - (shape + count) @ np.log1p(exposure / shape) + exposure.sum())

    best = optimize.minimize_scalar(lambda x: -gain(x), bounds=_SHAPES, options={"xatol": 0.01})
    if -best.fun < CLEAR_GAIN:
        return _alike(len(count))
    shape = math.exp(best.x)
    means = (shape + count) / (shape + exposure)
    return Spread(shape, means, float(-best.fun - count @ np.log(means) + exposure @ (means - 1)))


def _activity(
    effects: Effects, hazards: Hazards, rates: Rates, wanted: Wanted
) -> tuple[Effects, Numbers]:
    exposure = hazards.expected_by_user(hazards.levels(rates)).clip(min=0.0)
    count = np.bincount(hazards.history.user, hazards.timeline.is_event, len(exposure)).astype(
        float
    )
    explained = np.ones(len(exposure))
    if wanted.covariates is not None:
        explained, coefficients, errors = _regression(
            count, exposure, wanted.covariates, effects.activity.shape
        )
        effects = replace(effects, coefficients=coefficients, coefficient_errors=errors)
    if wanted.activity:
        effects = replace(effects, activity=gamma_spread(count, exposure * explained))
    return effects, explained * effects.activity.means


def _regression(
    count: Numbers, exposure: Numbers, covariates: Numbers, shape: float
) -> tuple[Numbers, Numbers, Numbers]:
    """Regress negative binomial counts on the covariates, with a logarithmic link.

    Give each user's fitted factor, the coefficients, and their standard errors.
    """
    design = np.column_stack([np.ones(len(count)), covariates])
    prior = np.eye(design.shape[1]) / _COEFFICIENT_PRIOR**2
    coefficients = np.zeros(design.shape[1])
    for _ in range(50):
        mean = exposure * np.exp(design @ coefficients)
        damping = 1.0 / (1.0 + mean / shape)
        variances = np.linalg.inv((design.T * (mean * damping)) @ design + prior)
        step = variances @ (design.T @ ((count - mean) * damping) - prior @ coefficients)
        change = float(np.abs(design @ step).max())
        coefficients += step / max(change, 1.0)
        if change < 1e-4:
            break
    return np.exp(design @ coefficients), coefficients[1:], np.sqrt(np.diag(variances))[1:]


def layer_hazards(hazards: Hazards) -> list[Hazards]:
    """Give the hazards along each layer alone, at a factor of 1."""
    alone = np.eye(len(hazards.factors.layers))
    return [Hazards(hazards.timeline, replace(hazards.factors, layers=row)) for row in alone]


def _layer_factors(hazards: Hazards, rates: Rates) -> Numbers:
    """Credit each adoption to the layers, and set each to its credit over its exposure, in turn."""
    levels, is_event = hazards.levels(rates), hazards.timeline.is_event
    layers = layer_hazards(hazards)
    pushes = np.array([layer.at_adoptions(levels).friends[is_event] for layer in layers])
    exposure = np.array([layer.expected_by_sender(levels).sum() for layer in layers]) + TINY
    outside = hazards.at_adoptions(levels).outside[is_event] + TINY
    factors = hazards.factors.layers.clip(min=1e-3)
    for _ in range(_LAYER_STEPS):
        factors = factors * (pushes @ (1.0 / (factors @ pushes + outside))) / exposure
    return np.asarray(factors / (np.average(factors, weights=exposure) or 1.0))
