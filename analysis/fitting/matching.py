"""The rates whose simulated curves are nearest to an observed one.

Every simulation uses the same draws, so the distance changes smoothly with the rates. It is taken
between the roots of the new adoptions in each interval, whose noise is about the same throughout.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import optimize, special

from recspread.analysis.fitting.intervals import Interval
from recspread.analysis.fitting.shapes import Numbers, Rates

MOST_STEPS, DRAWS = 20, 20
_NUDGE = 0.08  # Wide enough to step over the jumps of single adoptions.
_VAGUE = 30.0


@dataclass(frozen=True)
class Match:
    rates: Rates
    intervals: dict[str, Interval | None]
    draws: list[Rates]
    """Of the estimates' uncertainty."""
    misfit: float
    """The observed curve's squared distance from the model, over that of the model's own."""


def match(simulate: Callable[[Rates], Numbers], counts: Numbers, scales: Rates) -> Match:
    """``simulate`` gives replicates × times of cumulative counts. ``scales`` has a typical value
    for each parameter to fit, ``beta0`` first."""
    units, observed = np.array([*scales.values()]), _roots(counts)

    def rates_at(point: Numbers) -> Rates:
        return dict(zip(scales, (point * units).tolist(), strict=True))

    @cache
    def replicates(*point: float) -> Numbers:
        return _roots(simulate(rates_at(np.array(point))))

    def misses(point: Numbers) -> Numbers:
        return np.asarray(replicates(*point).mean(axis=0) - observed)

    def slopes(point: Numbers) -> Numbers:
        nudges = np.diag(_NUDGE * point.clip(min=0.25))
        return np.array([(misses(point + row) - misses(point)) / row.max() for row in nudges]).T

    ladder = (np.append(factor, np.ones(len(units) - 1)) for factor in np.geomspace(0.03, 30, 9))
    start = min(ladder, key=lambda point: float((misses(point) ** 2).sum()))
    floors = [1e-3 * (name in ("exponent", "timescale")) for name in scales]
    options = {"x_scale": "jac", "ftol": 1e-3, "xtol": 1e-3, "max_nfev": MOST_STEPS}
    point = optimize.least_squares(misses, start, slopes, (floors, np.inf), "dogbox", **options).x

    # The log is one run of the process, so it is as far from the truth as a replicate would be.
    noise, jacobian = replicates(*point) - replicates(*point).mean(axis=0), slopes(point)
    misfit = float((misses(point) ** 2).sum() / max((noise**2).sum(axis=1).mean(), 0.25))
    shifts = noise @ np.linalg.pinv(jacobian).T * np.sqrt(max(misfit, 1.0))
    errors = shifts.std(axis=0, ddof=1)
    margins = errors * special.stdtrit(len(noise) - 1, 0.975) * np.sqrt(1 + 1 / len(noise))
    is_seen = jacobian.any(axis=0) & (np.linalg.matrix_rank(jacobian) == jacobian.any(axis=0).sum())
    intervals = {
        name: _interval(value, margin, unit) if seen else None
        for name, value, margin, unit, seen in zip(
            scales, point, margins, units, is_seen, strict=True
        )
    }
    fading = [name for name in scales if name not in ("beta0", "outside")]
    if fading and (intervals["beta0"] is None or intervals["beta0"][0] == 0):
        intervals |= dict.fromkeys(["beta0", *fading])
    draws = [rates_at((point + shift).clip(min=floors)) for shift in shifts[-DRAWS:]]
    return Match(rates_at(point), intervals, draws, misfit)


def _roots(counts: Numbers) -> Numbers:
    return np.asarray(np.sqrt(np.diff(counts, prepend=0.0).clip(min=0.0) + 3 / 8))


def _interval(value: float, margin: float, unit: float) -> Interval | None:
    """On a log scale, unless 0 is within the margin."""
    if not 0 < margin < _VAGUE * max(value, 1.0):
        return None
    if margin >= value:
        return 0.0, float(unit * (value + margin))
    low, high = unit * value * np.exp([-margin / value, margin / value])
    return float(low), float(high)
