"""Finds the rates under which a log is most likely.

Given the shapes, the likelihood is concave in ``beta0`` and ``outside``, and one root finds both.
So only the shapes' parameters are searched for.
"""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy import optimize

from recspread.common.arrays import Numbers
from recspread.studies.fit.statistics.fading import (
    FADING,
    TREND,
    Rates,
    is_about_outside,
    levels_at,
    log_slope,
    shapes_at,
)
from recspread.studies.fit.statistics.hazards import TINY
from recspread.studies.fit.statistics.risks import Risks

STEEPEST_EXPONENT = 20.0
_FASTEST_FADE = 3.0
"""Within the shortest span that the log can resolve, a decay goes through this many lifetimes."""


class Peak(NamedTuple):
    rates: Rates
    log_likelihood: float


class SearchRange(NamedTuple):
    """A parameter is sought in this range, on a log scale beyond ``unit``."""

    low: float
    high: float
    unit: float


def ranges(risks: Risks) -> dict[str, SearchRange]:
    """Give the ranges beyond which the log's ages cannot tell one value from another."""
    oldest = float(risks.bins.edges[-1])
    friends, outside = (span / _FASTEST_FADE for span in risks.shortest_spans)
    return {
        "decay": SearchRange(0.0, 1.0 / friends, 1.0 / oldest),
        "exponent": SearchRange(0.0, STEEPEST_EXPONENT, 1.0),
        "timescale": SearchRange(friends, oldest * 100, friends),
        "outside_exponent": SearchRange(-STEEPEST_EXPONENT / 2, STEEPEST_EXPONENT, 0.5),
        "outside_timescale": SearchRange(outside, oldest * 10, outside),
    }


def maximise(
    risks: Risks, names: Sequence[str], held: Rates, near: Rates | None = None, scouts: bool = True
) -> Peak:
    """Fit those of the named parameters that are not ``held``.

    The search starts from the rates ``near``. If it ``scouts``, it first tries a grid of shapes.
    """
    limits = ranges(risks)
    free = [name for name in names if name in limits and name not in held]
    if not free:
        return _given_shapes(risks, names, held)[0]
    low, high, unit = np.array([limits[name] for name in free]).T
    bounds = np.arcsinh([low / unit, high / unit]).T

    def peak_at(point: Numbers) -> tuple[Peak, Numbers]:
        values = (unit * np.sinh(point)).tolist()
        return _given_shapes(risks, names, held | dict(zip(free, values, strict=True)))

    def loss(point: Numbers) -> tuple[float, Numbers]:
        peak, hazard = peak_at(point)
        slopes = _slopes(risks, peak.rates, hazard, free)
        return -peak.log_likelihood, -slopes * unit * np.cosh(point)

    guess = [(near or {}).get(name, 0.0) for name in free]
    start = np.arcsinh(np.clip(guess, low, high) / unit)
    for group in (FADING, TREND) if scouts else ():
        axes = (
            [value, *np.linspace(low, high, 7)] if name in group else [value]
            for name, value, (low, high) in zip(free, start, bounds, strict=True)
        )
        grid = map(np.array, product(*axes))
        start = max(grid, key=lambda point: peak_at(point)[0].log_likelihood)
    options = {"ftol": 1e-4 / max(abs(peak_at(start)[0].log_likelihood), 1e3), "gtol": 1e-3}
    found = optimize.minimize(
        loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options
    )
    return peak_at(found.x)[0]


def _slopes(risks: Risks, rates: Rates, hazard: Numbers, names: list[str]) -> Numbers:
    """Give the log-likelihood's derivative in each of these parameters."""
    ages, surprise = risks.bins.middles, risks.weight / hazard
    levels = levels_at(rates, ages)
    friends = (surprise @ risks.friends - risks.exposure.friends) * levels.friends
    outside = (surprise @ risks.outside - risks.exposure.outside) * levels.outside
    return np.array(
        [
            (outside if is_about_outside(name) else friends) @ log_slope(rates, name, ages)
            for name in names
        ]
    )


def _given_shapes(risks: Risks, names: Sequence[str], held: Rates) -> tuple[Peak, Numbers]:
    """Fit ``beta0`` and ``outside``, where ``held`` has all other parameters.

    Also give each row's hazard.
    """
    shapes, weight = shapes_at(held, risks.bins.middles), risks.weight
    push, interest = risks.friends @ shapes.friends, risks.outside @ shapes.outside
    exposure = float(risks.exposure.friends @ shapes.friends)
    waiting, count = float(risks.exposure.outside @ shapes.outside), float(weight.sum())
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
    base = beta0 * push + outside * interest + TINY
    change = (last_beta0 - beta0) * push + (last_outside - outside) * interest
    cost = (last_beta0 - beta0) * exposure + (last_outside - outside) * waiting
    share = _summit(lambda share: float(weight @ (change / (base + share * change))) - cost)
    beta0, outside = rates_at(share)
    hazard = beta0 * push + outside * interest + TINY
    value = float(weight @ np.log(hazard)) - beta0 * exposure - outside * waiting
    rates = held | {"beta0": beta0, "outside": outside}
    return Peak({name: rates[name] for name in names}, value), hazard


def _summit(slope: Callable[[float], float]) -> float:
    """Find where a concave function is highest between 0 and 1. Either end is given exactly."""
    margin = 1e-10
    if slope(1.0 - margin) >= 0:
        return 1.0
    if slope(margin) <= 0:
        return 0.0
    return float(optimize.brentq(slope, margin, 1.0 - margin, xtol=1e-13))
