"""Gives 95% intervals from the profile likelihood, widened where items disagree.

An interval holds the values at which the likelihood, with the other parameters fitted again, falls
by less than some drop. So rates stay positive, an estimate of 0 still has an upper limit, and a
parameter that the log cannot pin down has none.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from scipy import optimize, special

from recspread.common.arrays import Numbers
from recspread.studies.fit.statistics.fading import Rates, Shape
from recspread.studies.fit.statistics.maximum_likelihood import Peak, maximise, ranges
from recspread.studies.fit.statistics.risks import Risks

NORMAL_QUANTILE = float(special.ndtri(0.975))
Interval = tuple[float, float]
_STEP = 1e-3
_FARTHEST = 1e4


def inflations(risks: Risks, rates: Rates, held: Rates, draws: list[Rates]) -> Rates:
    """Give the factor, at least 1, by which each variance exceeds the likelihood's own.

    It comes from leaving out one item at a time, with Student's t for the number of items, and
    from the spread of the estimates over ``draws`` of rounded times.
    """
    free = [name for name in rates if name not in held]
    positive = [name for name in free if rates[name] > 0]
    factors = np.ones(len(positive))
    if positive:
        scores, information = _derivatives(risks, rates, positive)
        total_information = information.sum(axis=0)
        items = np.count_nonzero(scores.any(axis=1))
        variances = np.abs(np.diag(np.linalg.pinv(total_information))) + 1e-300
        if items > 1:
            shifts = np.linalg.pinv(total_information - information, rtol=1e-8) @ scores[..., None]
            jackknife = (items - 1) / items * (shifts[..., 0] ** 2).sum(axis=0)
            student = (special.stdtrit(items - 1, 0.975) / NORMAL_QUANTILE) ** 2
            factors = (student * jackknife / variances).clip(min=1.0)
        if len(draws) > 1:  # Once for what the rounding hid, and once for using a single draw.
            ratios = [[draw[name] / rates[name] for name in positive] for draw in draws]
            factors += 2 * np.var(ratios, axis=0, ddof=1) / variances
    # An estimate of 0 has no curvature to go by, so it takes the largest of the others.
    found = dict(zip(positive, factors.tolist(), strict=True))
    return {name: found.get(name, float(factors.max(initial=1.0))) for name in free}


def _derivatives(risks: Risks, rates: Rates, names: list[str]) -> tuple[Numbers, Numbers]:
    """Give each item's score and information, in the logarithms of these parameters.

    The information is summed over adoptions from first derivatives. An item's second derivatives
    can be negative, and leaving it out would then throw the estimates far along a ridge.
    """

    def slopes(function: Callable[[Rates], Numbers]) -> Numbers:
        def moved(name: str, step: float) -> Numbers:
            return function(rates | {name: rates[name] * math.exp(step)})

        return np.array([moved(name, _STEP) - moved(name, -_STEP) for name in names]) / (2 * _STEP)

    item, weight = risks.events.item, risks.events.weight
    hazard_slopes = slopes(risks.log_hazards)
    information = [
        [np.bincount(item, weight * one * other, len(risks.waiting)) for one in hazard_slopes]
        for other in hazard_slopes
    ]
    return slopes(risks.log_likelihoods).T, np.array(information, np.float64).T


def intervals(
    risks: Risks, shape: Shape, held: Rates, peak: Peak, inflation: Rates
) -> dict[str, Interval | None]:
    """Give an interval for each parameter in ``inflation``, or None if it is not identified."""
    found = {
        name: _interval(risks, shape, held, peak, name, NORMAL_QUANTILE * math.sqrt(factor))
        for name, factor in inflation.items()
    }
    return without_unfounded(found)


def without_unfounded(found: dict[str, Interval | None]) -> dict[str, Interval | None]:
    """Drop the intervals that rest on a parameter which may be 0, or has no limit."""

    def is_vague(name: str) -> bool:
        ends = found[name]
        return ends is None or ends[0] == 0

    fading = [name for name in found if name not in ("beta0", "outside")]
    if fading and is_vague("beta0"):  # It may also have been strong, and over at once.
        return found | dict.fromkeys(["beta0", *fading])
    if "timescale" in found and is_vague("exponent"):
        return found | {"timescale": None}
    return found


def _interval(
    risks: Risks, shape: Shape, held: Rates, peak: Peak, name: str, threshold: float
) -> Interval | None:
    """Find where the root of twice the profile likelihood's drop passes ``threshold``."""

    @cache
    def excess(value: float) -> float:
        best = maximise(risks, shape, held | {name: value}, peak.rates).log_likelihood
        return math.sqrt(2 * max(peak.log_likelihood - best, 0.0)) - threshold

    def limit(values: Numbers) -> float | None:
        inside = estimate
        for value in values.tolist():
            if excess(value) > 0:
                tolerance = 1e-3 * min(abs(value - inside), value or inside)
                return float(optimize.brentq(excess, inside, value, xtol=tolerance))
            inside = value
        return None

    estimate, count = peak.rates[name], float(risks.events.weight.sum())
    exposure = float((risks.spells.pull * risks.spells.span).sum())
    time = float(risks.waiting.sum()) if name == "outside" else exposure
    if not time:
        return None
    lowest, highest, unit = ranges(risks).get(name, (0.0, math.inf, 1.0 / time))
    scale = max(estimate, unit)
    gaps = scale * np.geomspace(threshold / math.sqrt(count + 1), _FARTHEST, 12)
    high = limit((estimate + gaps).clip(max=highest))
    low = limit(np.append(estimate * scale / (scale + gaps), 0.0).clip(min=lowest))
    return None if high is None else (low or 0.0, high)


def plausible_rates(
    risks: Risks, shape: Shape, held: Rates, rates: Rates, inflation: float, count: int, seed: int
) -> list[Rates]:
    """Draw rates from the estimates' uncertainty, by fits with a random weight on each adoption."""
    random, events = np.random.default_rng(seed), risks.events
    weights = (random.gamma(events.weight / inflation, inflation) for _ in range(count))
    shaken = (replace(risks, events=events._replace(weight=weight)) for weight in weights)
    return [maximise(sample, shape, held, rates).rates for sample in shaken]
