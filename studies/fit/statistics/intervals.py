"""Gives 95% intervals from the profile likelihood, widened where items disagree.

An interval holds the values at which the likelihood, with the other parameters fitted again, falls
by less than some drop. So rates stay positive, an estimate of 0 still has an upper limit, and a
parameter that the log cannot pin down has none.

fit: intervals
--------------

An interval holds the values at which the profile likelihood is within a drop of its peak. It is
never negative, and an estimate of 0 gets an upper limit.

With one item the drop is the usual 1.92, and the interval is about that item alone. With several,
the drop grows by the ratio of the leave-one-item-out variance to the likelihood's own, with
Student's t for the number of items. It never shrinks. Two or three items say little about how items
differ, so their pooled intervals are wide.

The ``low`` of ``beta0`` is no higher than the controlled estimate. A parameter with no upper limit
is not identified, and gets no estimate. Nor does a level at age 0, if it may have faded before the
log could show it: that is common for ``outside`` under a trend. A power law's ``timescale`` gets
none if its ``exponent`` may be 0 or has no upper limit.
"""

import math
from dataclasses import replace
from functools import cache

import numpy as np
from scipy import optimize, special

from recspread.common.arrays import Numbers
from recspread.studies.fit.statistics.fading import FADING, TREND, Rates
from recspread.studies.fit.statistics.maximum_likelihood import Peak, maximise, ranges
from recspread.studies.fit.statistics.risks import Risks

NORMAL_QUANTILE = float(special.ndtri(0.975))
Interval = tuple[float, float]
_FARTHEST = 1e4


def intervals(
    risks: Risks, held: Rates, rates: Rates, inflation: Rates
) -> dict[str, Interval | None]:
    """Give an interval for each parameter in ``inflation``, or None if it is not identified."""
    peak = maximise(risks, list(rates), held, rates, scouts=False)
    thresholds = {name: NORMAL_QUANTILE * math.sqrt(factor) for name, factor in inflation.items()}
    found = {name: _interval(risks, held, peak, name, drop) for name, drop in thresholds.items()}
    # A level at age 0 could be anything, if it may have faded before the log can show it.
    for level, prefix in ("beta0", ""), ("outside", "outside_"):
        if (name := f"{prefix}timescale") in found and peak.rates[f"{prefix}exponent"]:
            drop = _drop(risks, held, peak, name, ranges(risks)[name].low)
            found |= dict.fromkeys([level, name]) if drop < thresholds[name] else {}
    if "decay" in found and found["decay"] is None:
        found["beta0"] = None
    return without_unfounded(found)


def without_unfounded(found: dict[str, Interval | None]) -> dict[str, Interval | None]:
    """Drop the intervals that rest on a parameter which may be 0, or has no limit."""

    def is_vague(name: str) -> bool:
        ends = found[name]
        return ends is None or ends[0] <= 0 <= ends[1]

    fading = [name for name in found if name in FADING]
    ends = found["beta0"]
    if fading and ends and ends[0] == 0:  # It may also have been strong, and over at once.
        found = found | dict.fromkeys(["beta0", *fading])
    for exponent, timescale in ("exponent", "timescale"), TREND:
        if timescale in found and is_vague(exponent):
            found = found | {timescale: None}
    return found


def is_beta0_needed(risks: Risks, held: Rates, rates: Rates) -> bool:
    """Say whether the log is clearly less likely without word of mouth."""
    names = list(rates)
    peak = maximise(risks, names, held, rates, scouts=False)
    without = maximise(risks, names, held | {"beta0": 0.0}, rates)
    return 2 * (peak.log_likelihood - without.log_likelihood) > NORMAL_QUANTILE**2


def highest_beta0(risks: Risks, held: Rates, rates: Rates, inflation: float) -> float:
    """Give the upper limit on ``beta0`` if it fades as in these rates. It may be infinite."""
    held = held | {name: rates[name] for name in FADING if name in rates}
    peak = maximise(risks, list(rates), held, rates, scouts=False)
    ends = _interval(risks, held, peak, "beta0", NORMAL_QUANTILE * math.sqrt(inflation))
    return math.inf if ends is None else ends[1]


def _drop(risks: Risks, held: Rates, peak: Peak, name: str, value: float) -> float:
    """Give the root of twice what the likelihood loses if this parameter has this value."""
    best = maximise(risks, list(peak.rates), held | {name: value}, peak.rates, scouts=False)
    return math.sqrt(2 * max(peak.log_likelihood - best.log_likelihood, 0.0))


def _interval(
    risks: Risks, held: Rates, peak: Peak, name: str, threshold: float
) -> Interval | None:
    """Find where the root of twice the profile likelihood's drop passes ``threshold``."""

    @cache
    def excess(value: float) -> float:
        return _drop(risks, held, peak, name, value) - threshold

    def limit(values: Numbers) -> float | None:
        inside = estimate
        for value in values.tolist():
            if excess(value) > 0:
                tolerance = 1e-3 * min(abs(value - inside), abs(value or inside))
                return float(optimize.brentq(excess, inside, value, xtol=tolerance))
            inside = value
        return None

    estimate, count = peak.rates[name], float(risks.weight.sum())
    time = float((risks.exposure.outside if name == "outside" else risks.exposure.friends).sum())
    if not time and name not in TREND:
        return None
    lowest, highest, unit = ranges(risks).get(name) or (0.0, math.inf, 1.0 / time)
    scale = max(abs(estimate), unit)
    gaps = scale * np.geomspace(threshold / math.sqrt(count + 1), _FARTHEST, 12)
    high = limit((estimate + gaps).clip(max=highest))
    if lowest < 0:
        low = limit((estimate - gaps).clip(min=lowest))
    else:
        low = limit(np.append(estimate * scale / (scale + gaps), 0.0).clip(min=lowest)) or 0.0
    return None if low is None or high is None else (low, high)


def plausible_rates(
    risks: Risks, held: Rates, rates: Rates, inflation: float, count: int, seed: int
) -> list[Rates]:
    """Draw rates from the estimates' uncertainty, by fits with a random weight on each adoption."""
    random = np.random.default_rng(seed)
    weights = (random.gamma(risks.weight / inflation, inflation) for _ in range(count))
    shaken = (replace(risks, weight=weight) for weight in weights)
    return [maximise(sample, list(rates), held, rates, scouts=False).rates for sample in shaken]
