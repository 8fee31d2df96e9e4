"""Finds the rates whose simulated curves are nearest to an observed one.

Every simulation uses the same draws, so the distance changes smoothly with the rates. It is taken
between the roots of the new adoptions in each interval, whose noise is about the same throughout.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import optimize, special

from recspread.common.arrays import Numbers
from recspread.studies.fit.statistics.fading import Rates
from recspread.studies.fit.statistics.intervals import Interval, without_unfounded

MOST_STEPS = 10
DRAWS = 20
_WIDEST_MARGIN = 30.0


@dataclass(frozen=True)
class Match:
    rates: Rates
    intervals: dict[str, Interval | None]
    draws: list[Rates]
    """These are drawn from the estimates' uncertainty."""
    misfit: float
    """The observed curve's squared distance from the model, over that of the model's own."""


def match(simulate: Callable[[Rates], Numbers], counts: Numbers, scales: Rates) -> Match:
    """Find the rates at which ``simulate`` comes nearest to the counts.

    ``simulate`` gives replicates × times of cumulative counts. ``scales`` has a typical value for
    each parameter to fit, ``beta0`` first.
    """
    units, observed = np.array([*scales.values()]), _roots_of_gains(counts)
    floors = np.array([1e-3 if name in ("exponent", "timescale") else 0.0 for name in scales])

    def rates_at(point: Numbers) -> Rates:
        return dict(zip(scales, (point * units).tolist(), strict=True))

    @cache
    def replicates(*point: float) -> Numbers:
        return _roots_of_gains(simulate(rates_at(np.array(point))))

    def misses(point: Numbers) -> Numbers:
        return np.asarray(replicates(*point).mean(axis=0) - observed)

    def slopes(point: Numbers) -> Numbers:
        # Over short steps, the jumps of single adoptions would pass for information.
        steps = np.append(0.15 * max(point[0], 0.01), 0.25 * point[1:].clip(min=1.0))
        pairs = ((point + step, (point - step).clip(min=floors)) for step in np.diag(steps))
        return np.array([(misses(up) - misses(down)) / (up - down).max() for up, down in pairs]).T

    def nearest(start: Numbers, weights: Numbers) -> Numbers:
        options = {"x_scale": "jac", "ftol": 1e-2, "xtol": 1e-2, "max_nfev": MOST_STEPS}
        return optimize.least_squares(  # type: ignore[no-any-return]
            lambda point: weights @ misses(point),
            start,
            lambda point: weights @ slopes(point),
            (floors, np.inf),
            "dogbox",
            **options,
        ).x

    ladder = (np.append(factor, np.ones(len(units) - 1)) for factor in np.geomspace(0.03, 30, 9))
    start = min(ladder, key=lambda point: float((misses(point) ** 2).sum()))
    rough = nearest(start, np.eye(len(observed)))
    point = nearest(rough, _whitening(replicates(*rough)))

    jacobian = slopes(point)
    shifts, misfit = _shifts(replicates(*point), jacobian, misses(point))
    runs = len(shifts)
    margins = shifts.std(axis=0, ddof=1) * special.stdtrit(runs - 1, 0.975)
    has_effect = jacobian.any(axis=0)
    is_identified = has_effect & (np.linalg.matrix_rank(jacobian) == has_effect.sum())
    intervals = {
        name: _interval(point[at], margins[at], units[at]) if is_identified[at] else None
        for at, name in enumerate(scales)
    }
    draws = [rates_at((point + shift).clip(min=floors)) for shift in shifts[-DRAWS:]]
    return Match(rates_at(point), without_unfounded(intervals), draws, misfit)


def _roots_of_gains(counts: Numbers) -> Numbers:
    """Give the root of each interval's new adoptions. Anscombe's 3/8 evens out their noise."""
    return np.asarray(np.sqrt(np.diff(counts, prepend=0.0).clip(min=0.0) + 3 / 8))


def _whitening(replicates: Numbers) -> Numbers:
    """Give weights that discount what luck does to a whole curve, such as an early start.

    Few replicates say little about that, so they are mixed with the noise of Poisson counts.
    """
    runs, points = replicates.shape
    covariance = (runs * np.cov(replicates.T) + points * np.eye(points) / 4) / (runs + points)
    return np.asarray(np.linalg.inv(np.linalg.cholesky(covariance)))


def _shifts(replicates: Numbers, jacobian: Numbers, misses: Numbers) -> tuple[Numbers, float]:
    """Give how far each replicate would move the estimates as the log, and the log's misfit."""
    shifts, distances = [], []
    for at, replicate in enumerate(replicates):
        others = np.delete(replicates, at, axis=0)
        weights = _whitening(others)
        noise = weights @ (replicate - others.mean(axis=0))
        shifts.append(np.linalg.pinv(weights @ jacobian) @ noise)
        distances.append(noise @ noise)
    misfit = float(((_whitening(replicates) @ misses) ** 2).sum() / max(np.mean(distances), 1.0))
    return np.array(shifts) * np.sqrt(max(misfit, 1.0)), misfit


def _interval(value: float, margin: float, unit: float) -> Interval | None:
    if not 0 < margin < _WIDEST_MARGIN * max(value, 1.0):
        return None
    return float(unit * max(value - margin, 0.0)), float(unit * (value + margin))
