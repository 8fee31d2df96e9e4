"""These tests say whether a law fits a tail, and whether another law fits it better."""

import math
from collections.abc import Mapping

import numpy as np
from scipy import special

from recspread.analysis.comparison import LEVEL
from recspread.common.arrays import Numbers
from recspread.studies.cascades.statistics.size_laws import Law, SizePowerLaw, Tail

ALTERNATIVES = ("exponential", "lognormal", "truncated_power_law")
LEVEL_OF_EACH = LEVEL / len(ALTERNATIVES)
MISFIT_LEVEL = 0.01
_FEWEST_EXPECTED = 5


def against_power_law(power_law: SizePowerLaw, name: str, other: Law) -> tuple[float, float]:
    """Give the log likelihood ratio, positive in favour of the power law, and its p-value."""
    tail, gains = power_law.tail, power_law.log_chances - other.log_chances
    ratio = float(tail.counts @ gains)
    if name == "exponential":
        return ratio, _vuong_p_value(tail, gains)
    if ratio >= 0:  # The other law contains the power law, and can be worse only by rounding.
        return 0.0, 1.0
    # The power law lies on the other's boundary, so about half of its samples gain nothing.
    return ratio, float(special.chdtrc(1, -2 * ratio) / 2)


def best_rivals(
    power_law: SizePowerLaw, alternatives: Mapping[str, Law], level: float = LEVEL_OF_EACH
) -> list[str]:
    """Name the alternatives that clearly beat the power law, and that no other such one beats."""
    tail, rivals = power_law.tail, {}
    for name, other in alternatives.items():
        ratio, p_value = against_power_law(power_law, name, other)
        if ratio < 0 and p_value < level:
            rivals[name] = other.log_chances

    def beats(winner: str, loser: str) -> bool:
        gains = rivals[winner] - rivals[loser]
        if (ratio := tail.counts @ gains) <= 0:
            return False
        if (winner, loser) == ("truncated_power_law", "exponential"):  # It contains the other.
            return bool(special.chdtrc(1, 2 * ratio) < LEVEL_OF_EACH)
        return _vuong_p_value(tail, gains) < LEVEL_OF_EACH

    return [name for name in rivals if not any(beats(other, name) for other in rivals)]


def is_misfit(law: Law) -> bool:
    """Test the law itself, by Pearson's chi-square on bins of size that grow by a factor of √2.

    This finds what no alternative can, such as a hump of cascades that reached everyone. The last
    bin is open, and each expects five cascades. The law was fitted without the bins, so a
    parameter costs less than a degree of freedom. None is taken off, which errs on the safe side.
    """
    tail = law.tail
    candidates = np.unique(np.ceil(tail.start * np.sqrt(2) ** np.arange(60)).astype(np.int64))
    expected_from = tail.cascades * law.at_least(candidates)
    kept = [0]
    for at in range(1, len(candidates)):
        if min(expected_from[at], expected_from[kept[-1]] - expected_from[at]) >= _FEWEST_EXPECTED:
            kept.append(at)
    if len(kept) == 1:
        return False
    expected = -np.diff(expected_from[kept], append=0)
    bins = candidates[kept].searchsorted(tail.sizes, side="right") - 1
    observed = np.bincount(bins, tail.counts, minlength=len(kept))
    chi_square = np.sum((observed - expected) ** 2 / expected)
    return bool(special.chdtrc(len(kept) - 1, chi_square) < MISFIT_LEVEL)


def _vuong_p_value(tail: Tail, gains: Numbers) -> float:
    """Give the two-sided p-value that two laws, neither within the other, fit equally well."""
    mean = tail.mean(gains)
    error = math.sqrt(tail.mean((gains - mean) ** 2) / tail.cascades)
    return float(2 * special.ndtr(-abs(mean) / error)) if error else 1.0
