"""Standard errors that respect how replicates were run.

Replicates that share a hold-out share its noise, which is far larger than their own. So the unit
of evidence is the cluster: the hold-out if there are several, else the single replicate.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special


def standard_error(values: NDArray[Any], clusters: int) -> NDArray[np.float64]:
    """Of the mean over the first axis, where replicate ``r`` is in cluster ``r % clusters``.

    NaN with a single cluster. Missing values are left out.
    """
    present = np.isfinite(values)
    with np.errstate(invalid="ignore", divide="ignore"):
        residuals = np.where(present, values - mean(values), 0.0)
        sums, used = (_cluster_sums(part, clusters) for part in (residuals, present))
        count = np.count_nonzero(used, axis=0)
        variance = np.where(count > 1, (sums**2).sum(axis=0) * count / (count - 1), np.nan)
        return np.asarray(np.sqrt(variance) / present.sum(axis=0))


def mean(values: NDArray[Any], axis: int = 0) -> NDArray[np.float64]:
    """Of the values that are present, without NumPy's warning where there are none."""
    present = np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(present, values, 0.0).sum(axis) / present.sum(axis))


def _cluster_sums(values: NDArray[Any], clusters: int) -> NDArray[np.float64]:
    padding = [(0, -len(values) % clusters)] + [(0, 0)] * (values.ndim - 1)
    return np.asarray(np.pad(values, padding).reshape(-1, clusters, *values.shape[1:]).sum(axis=0))


def interval(values: NDArray[Any], clusters: int) -> dict[str, float]:
    """The ``mean``, its ``se``, a 95% interval (``low``, ``high``) and ``p_value`` against 0."""
    centre, error = float(mean(values)), float(standard_error(values, clusters))
    freedom = np.count_nonzero(_cluster_sums(np.isfinite(values), clusters)) - 1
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
