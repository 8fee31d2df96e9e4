"""Finds the rates under which a log is most likely.

Given the shape, the likelihood is concave in ``beta0`` and ``outside``, and one root finds both.
So only the shape's parameters are searched for.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import optimize

from recspread.common.arrays import Numbers
from recspread.studies.fit.statistics.fading import (
    SHAPES,
    Rates,
    Shape,
    fading_factor,
    fading_integral,
    parameters,
)
from recspread.studies.fit.statistics.risks import TINY, Risks

STEEPEST_EXPONENT = 20.0


class Peak(NamedTuple):
    rates: Rates
    log_likelihood: float


class SearchRange(NamedTuple):
    """A parameter is sought in this range, on a log scale above ``unit``."""

    low: float
    high: float
    unit: float


def ranges(risks: Risks) -> dict[str, SearchRange]:
    """Give the ranges beyond which the log's ages cannot tell one value from another."""
    ends = risks.spells.age + risks.spells.span
    latest = float(max(ends.max(initial=0.0), risks.events.age.max(initial=0.0))) or 1.0
    earliest = float(risks.events.age.min(initial=latest))
    return {
        "decay": SearchRange(0.0, 50.0 / earliest, 1.0 / latest),
        "exponent": SearchRange(0.0, STEEPEST_EXPONENT, 1.0),
        "timescale": SearchRange(earliest / 100, latest * 100, earliest / 100),
    }


def maximise(risks: Risks, shape: Shape, held: Rates, near: Rates | None = None) -> Peak:
    """Fit the parameters that are not ``held``, from a guess or else from the best of a grid."""
    free = [name for name in SHAPES[shape] if name not in held]
    if not free:
        return _given_shape(risks, shape, held)
    limits = ranges(risks)
    low, high, unit = np.array([limits[name] for name in free]).T

    def peak_at(point: Numbers) -> Peak:
        values = (unit * np.expm1(point)).tolist()
        return _given_shape(risks, shape, held | dict(zip(free, values, strict=True)))

    def loss(point: Numbers) -> float:
        return -peak_at(point).log_likelihood

    bounds = np.log1p([low / unit, high / unit]).T
    if near is None:
        grid = np.linspace(bounds[:, 0], bounds[:, 1], 8, axis=1)
        start = min(map(np.array, product(*grid)), key=loss)
    else:
        start = np.log1p(np.clip([near[name] for name in free], low, high) / unit)
    options = {"eps": 1e-6, "ftol": 1e-11, "gtol": 1e-3}
    found = optimize.minimize(loss, start, method="L-BFGS-B", bounds=bounds, options=options)
    return peak_at(found.x)


def _given_shape(risks: Risks, shape: Shape, held: Rates) -> Peak:
    """Fit ``beta0`` and ``outside``, where ``held`` has all of the shape's parameters."""
    events, spells = risks.events, risks.spells
    push, weight = fading_factor(held, events.age) * events.friends, events.weight
    exposure = float((spells.pull * fading_integral(held, spells.age, spells.span)).sum())
    waiting, count = float(risks.waiting.sum()), float(weight.sum())
    # Each rate is at most what would explain every adoption alone.
    most_beta0, most_outside = (
        count / time if time > TINY else 0.0 for time in (exposure, waiting)
    )

    def rates_at(share: float) -> tuple[float, float]:
        """Give the rates at which this share of the adoptions comes from outside.

        With both free, the peak expects as many adoptions as there were, so one share fixes both.
        """
        beta0, outside = (1 - share) * most_beta0, share * most_outside
        return held.get("beta0", beta0), held.get("outside", outside)

    beta0, outside = rates_at(0.0)
    last_beta0, last_outside = rates_at(1.0)
    base = beta0 * push + (outside + TINY)
    change = (last_beta0 - beta0) * push + (last_outside - outside)
    cost = (last_beta0 - beta0) * exposure + (last_outside - outside) * waiting
    share = _summit(lambda share: float((weight * change / (base + share * change)).sum()) - cost)
    beta0, outside = rates_at(share)
    value = (weight * np.log(beta0 * push + outside + TINY)).sum()
    rates = held | {"beta0": beta0, "outside": outside}
    return Peak(
        {name: rates[name] for name in parameters(shape)},
        float(value - beta0 * exposure - outside * waiting),
    )


def _summit(slope: Callable[[float], float]) -> float:
    """Find where a concave function is highest between 0 and 1. Either end is given exactly."""
    margin = 1e-10
    if slope(1.0 - margin) >= 0:
        return 1.0
    if slope(margin) <= 0:
        return 0.0
    return float(optimize.brentq(slope, margin, 1.0 - margin, xtol=1e-13))
