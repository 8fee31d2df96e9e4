"""Fits four laws to the tail of cascade sizes, by maximum likelihood.

Every law is made discrete in the same way: its density at the whole numbers from the tail's start,
divided by their sum. A law that was rounded in another way could win through that alone.

The chance of size n is then proportional to exp(-exponent × ln n - bend × s(n)). The power law has
no bend. The lognormal bends by s(n) = (ln n)², and the truncated power law by s(n) = n, so both
contain the power law. The exponential is the truncated law with an exponent of 0.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from scipy import optimize, special

from recspread.common.arrays import Numbers
from recspread.studies.cascades.statistics.history import Integers

STEEPEST = 12.0  # A tail that falls faster than this has an edge, and no exponent worth giving.
_SUMMED_SIZES = 2000
_LEAST_LOG_BEND = -32.0


@dataclass(frozen=True)
class Tail:
    """The different sizes in a tail, in rising order, and how many cascades have each."""

    sizes: Integers
    counts: Integers

    @property
    def start(self) -> int:
        return int(self.sizes[0])

    @property
    def cascades(self) -> int:
        return int(self.counts.sum())

    def mean(self, values: Numbers) -> float:
        """Average one value for each size over the cascades."""
        return float(self.counts @ values / self.cascades)


@dataclass(frozen=True)
class SizePowerLaw:
    """The chance of size n in the tail is n ** -exponent / ζ(exponent, start)."""

    tail: Tail
    exponent: float

    def at_least(self, sizes: Integers) -> Numbers:
        """Give the chance of each of these sizes or a larger one."""
        return np.asarray(special.zeta(self.exponent, sizes) / self._total)

    @property
    def log_chances(self) -> Numbers:
        return np.asarray(-self.exponent * np.log(self.tail.sizes) - math.log(self._total))

    @property
    def distance(self) -> float:
        """The Kolmogorov–Smirnov distance is largest just before or just after some size."""
        sizes, counts, cascades = self.tail.sizes, self.tail.counts, self.tail.cascades
        larger = cascades - counts.cumsum()
        before = (larger + counts) / cascades - self.at_least(sizes)
        after = larger / cascades - self.at_least(sizes + 1)
        return float(np.abs([before, after]).max())

    @property
    def standard_error(self) -> float:
        """The exponent's error follows from the likelihood's curvature."""
        step = 1e-3
        logs = np.log(special.zeta(self.exponent + step * np.array([-1, 0, 1]), self.tail.start))
        return float(step / np.sqrt(self.tail.cascades * np.diff(logs, 2)[0]))

    @property
    def _total(self) -> float:
        return float(special.zeta(self.exponent, self.tail.start))


@dataclass(frozen=True)
class Alternative:
    """A law is given by the logarithm of its density, up to a constant."""

    tail: Tail
    log_density: Callable[[Numbers], Numbers]

    def at_least(self, sizes: Integers) -> Numbers:
        """Give the chance of each of these sizes or a larger one."""
        return np.array([math.exp(self._log_sum(size) - self._log_total) for size in sizes])

    @property
    def log_chances(self) -> Numbers:
        return self.log_density(self.tail.sizes.astype(np.float64)) - self._log_total

    @cached_property
    def _log_total(self) -> float:
        return self._log_sum(self.tail.start)

    def _log_sum(self, start: int) -> float:
        points, log_weights = _summation_points(start)
        return float(special.logsumexp(log_weights + self.log_density(points)))


Law = SizePowerLaw | Alternative


def fit_power_law(tail: Tail) -> SizePowerLaw | None:
    """Find the most likely power law, unless it is steeper than `STEEPEST`."""
    mean_log = tail.mean(np.log(tail.sizes))
    best = optimize.minimize_scalar(
        lambda exponent: exponent * mean_log + math.log(special.zeta(exponent, tail.start)),
        bounds=(1, STEEPEST + 1),
        method="bounded",
        options={"xatol": 1e-8},
    )
    return SizePowerLaw(tail, float(best.x)) if best.x < STEEPEST else None


def fit_alternatives(power_law: SizePowerLaw) -> dict[str, Law]:
    """Find the most likely law of each other kind, which may be the power law itself."""
    tail, start = power_law.tail, power_law.tail.start
    rate = math.log1p(1 / tail.mean(tail.sizes.astype(np.float64) - start))
    return {
        "exponential": Alternative(tail, lambda sizes: -rate * (sizes - start)),
        "lognormal": _fit_bent(power_law, lambda sizes: np.log(sizes / start) ** 2),
        "truncated_power_law": _fit_bent(power_law, lambda sizes: sizes - start),
    }


def _fit_bent(power_law: SizePowerLaw, statistic: Callable[[Numbers], Numbers]) -> Law:
    """Fit the exponent, and a bend of at least 0.

    The likelihood is concave, and highest where the law has the tail's means of ln n and of the
    statistic. Each mean falls as its parameter rises, so two nested searches for a root cannot go
    astray. The bend is sought by its logarithm, since a tiny one can matter in a heavy tail.
    """
    tail = power_law.tail
    sizes = tail.sizes.astype(np.float64)
    points, log_weights = _summation_points(tail.start)
    mean_log, mean_statistic = tail.mean(np.log(sizes / tail.start)), tail.mean(statistic(sizes))
    # In these units, both of the tail's means are 1.
    logs, bends = np.log(points / tail.start) / mean_log, statistic(points) / mean_statistic

    def chances(slope: float, bend: float) -> Numbers:
        return np.asarray(special.softmax(log_weights - slope * logs - bend * bends))

    @cache
    def best_slope(bend: float) -> float:
        return _falling_root(lambda slope: float(chances(slope, bend) @ logs) - 1)

    def surplus(log_bend: float) -> float:
        bend = math.exp(log_bend)
        return math.log(chances(best_slope(bend), bend) @ bends)

    if surplus(_LEAST_LOG_BEND) <= 0:  # Any bend makes the fit worse.
        return power_law
    bend = math.exp(_falling_root(surplus))
    exponent, curvature = best_slope(bend) / mean_log, bend / mean_statistic
    return Alternative(
        tail, lambda size: -exponent * np.log(size / tail.start) - curvature * statistic(size)
    )


def _falling_root(function: Callable[[float], float]) -> float:
    low, high = -1.0, 1.0
    while function(low) < 0:
        low, high = 2 * low, low
    while function(high) > 0:
        low, high = high, 2 * high
    return float(optimize.brentq(function, low, high, xtol=1e-9))


@lru_cache(maxsize=64)
def _summation_points(start: int) -> tuple[Numbers, Numbers]:
    """Give points, and the logarithms of their weights, that sum a law from ``start`` up.

    The first sizes are added one by one. Beyond them a law is smooth, and is integrated over ln n
    by Gauss–Legendre rules on panels that grow, far enough for an exponent of 1.05.
    """
    near = start + np.arange(_SUMMED_SIZES, dtype=np.float64)
    edges = np.append(0, np.geomspace(1e-5, 400, 100))
    nodes, weights = special.roots_legendre(8)
    half_widths = np.diff(edges)[:, None] / 2
    far = (near[-1] + 0.5) * np.exp(edges[:-1, None] + half_widths * (nodes + 1))
    far_weights = far * half_widths * weights
    return np.append(near, far), np.append(np.zeros(len(near)), np.log(far_weights))
