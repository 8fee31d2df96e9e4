"""Standard errors that respect how replicates were run.

Replicates that share a hold-out share its noise, which is far larger than their own. So the unit
of evidence is the cluster: the hold-out if there are several, else the single replicate.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from recspread.common.arrays import Numbers
from recspread.common.jit import entry


def standard_error(values: NDArray[Any], clusters: int) -> NDArray[np.float64]:
    """Of the mean over the first axis, where replicate ``r`` is in cluster ``r % clusters``.

    NaN with a single cluster. Missing values are left out.
    """
    return np.asarray(_spread(values, clusters)[0])


def _spread(values: NDArray[Any], clusters: int) -> NDArray[np.float64]:
    """The standard error, and how many clusters have a value."""
    series = np.require(np.moveaxis(values, 0, -1), np.float64, ["C", "W"])
    found = np.empty((2, *series.shape[:-1]))
    _cluster_errors(series.reshape(found[0].size, len(values)), clusters, found.reshape(2, -1))
    return found


@entry
def _cluster_errors(series: NDArray[np.float64], clusters: int, found: NDArray[np.float64]) -> None:
    for row, values in enumerate(series):
        first, total, count, squares, used = 0.0, 0.0, 0, 0.0, 0
        for value in values:
            if math.isfinite(value):  # Measured from the first, equal values give exactly 0.
                first = first if count else value
                total, count = total + (value - first), count + 1
        centre = first + total / count
        for cluster in range(clusters):
            residual, is_used, at = 0.0, False, cluster
            while at < len(values):
                if math.isfinite(values[at]):
                    residual, is_used = residual + (values[at] - centre), True
                at += clusters
            squares, used = squares + residual**2, used + is_used
        found[0, row] = math.sqrt(squares * used / (used - 1)) / count if used > 1 else math.nan
        found[1, row] = used


def mean(values: NDArray[Any], axis: int = 0) -> NDArray[np.float64]:
    """Of the values that are present, without NumPy's warning where there are none."""
    present = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(present, values, 0.0).sum(axis) / present.sum(axis))


def intervals(series: NDArray[Any], clusters: int, least: Any, most: Any) -> dict[str, Numbers]:
    """Give each row's ``mean``, its ``se``, a 95% interval (``low``, ``high``), and ``p_value``
    against 0.

    An interval is cut to what is possible, from ``least`` to ``most``, which costs no coverage.
    """
    centre, (error, used) = mean(series, 1), _spread(series.T, clusters)
    margin = special.stdtrit(used - 1, 0.975) * error
    low, high = np.clip([centre - margin, centre + margin], least, most)
    chance = p_value(centre, error, used)
    return {"mean": centre, "se": error, "low": low, "high": high, "p_value": chance}


def interval(
    values: NDArray[Any], clusters: int, possible: tuple[float, float] = (-math.inf, math.inf)
) -> dict[str, float]:
    """Give the `intervals` of one series."""
    found = intervals(np.asarray(values)[None], clusters, *possible)
    return {name: value.item() for name, value in found.items()}


def p_value(difference: Any, error: Any, clusters: Any) -> Any:
    """Of a two-sided t test against 0, for numbers or arrays."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where((difference == 0) & (error == 0), 0.0, np.abs(difference) / error)
    return 2.0 * special.stdtr(clusters - 1, -ratio)


def share_interval(flags: NDArray[np.bool_], clusters: int) -> tuple[float, float, float]:
    """The share that is true, and Wilson's 95% interval for as many trials as the flags are worth.

    Flags that are all alike count as one trial each.
    """
    share, error = float(flags.mean()), float(standard_error(flags, clusters))
    variance = share * (1.0 - share)
    trials = min(len(flags), variance / error**2) if error else len(flags)
    weight = special.stdtrit(clusters - 1, 0.975) ** 2 / trials
    centre = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * variance + weight**2 / 4) / (1 + weight)
    return share, max(centre - margin, 0.0), min(centre + margin, 1.0)


def pseudo_values(whole: NDArray[Any], resampled: NDArray[Any], groups: int) -> Numbers:
    """Add the noise of a single sample of users to each replicate, by Tukey's jackknife.

    Replicate ``r`` of ``resampled`` had the same draws as in ``whole``, but not the users of group
    ``r % groups``. The mean stays, and those groups become the clusters. Replicates come first.
    """
    lost = np.nan_to_num(whole - resampled.astype(float))
    return np.asarray(whole + groups * (lost - lost.mean(axis=0)))


def ratio_interval(
    above: dict[str, Any], below: dict[str, Any], gap_error: float, clusters: int
) -> tuple[float, float] | None:
    """Give Fieller's 95% interval for the ratio of two rows' ``mean``, or None if it has no end.

    It leaves out 1 just when their paired difference, with this standard error, is significant.
    """
    square = special.stdtrit(clusters - 1, 0.975) ** 2
    covariance = (above["se"] ** 2 + below["se"] ** 2 - gap_error**2) / 2
    lead = below["mean"] ** 2 - square * below["se"] ** 2
    if not lead > 0:
        return None
    middle = (above["mean"] * below["mean"] - square * covariance) / lead
    margin = math.sqrt(max(middle**2 - (above["mean"] ** 2 - square * above["se"] ** 2) / lead, 0))
    return middle - margin, middle + margin
