"""Standard errors that respect how replicates were run.

Replicates that share a hold-out share its noise, which is far larger than their own. So the unit
of evidence is the cluster: the hold-out if there are several, else the single replicate.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from recspread.engine.kernel.jit import entry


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


def interval(values: NDArray[Any], clusters: int) -> dict[str, float]:
    """The ``mean``, its ``se``, a 95% interval (``low``, ``high``) and ``p_value`` against 0."""
    centre, (error, used) = float(mean(values)), _spread(values, clusters).tolist()
    freedom = used - 1
    margin = special.stdtrit(freedom, 0.975) * error
    ratio = abs(centre) / error if error else (np.inf if centre else 0.0)
    p_value = 2.0 * special.stdtr(freedom, -ratio)
    return {
        "mean": centre,
        "se": error,
        "low": centre - margin,
        "high": centre + margin,
        "p_value": p_value,
    }
