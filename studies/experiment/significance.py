"""Compares two arms as a team would, who see one experiment and do not know the truth."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recspread.analysis.uncertainty import p_value
from recspread.common.arrays import Numbers


class Comparison(NamedTuple):
    difference: float
    """This is the treated users' mean minus that of the others."""
    error: float
    p_value: float


class _Arm(NamedTuple):
    mean: float
    variance: float
    degrees_of_freedom: float


def compare_arms(totals: Numbers, sizes: Numbers, is_treated: NDArray[np.bool_]) -> Comparison:
    """Test the difference in the mean per user, given each unit's total, size and arm.

    This is Welch's two-sided t test if each unit is one user. For clusters, the variance is the
    cluster-robust one with Bell and McCaffrey's corrections (CR2). Without them, a few large
    clusters make false alarms common.
    """
    treated, control = (
        _arm(totals.compress(rows), sizes.compress(rows)) for rows in (is_treated, ~is_treated)
    )
    difference, variance = treated.mean - control.mean, treated.variance + control.variance
    if variance == 0.0:
        return Comparison(difference, 0.0, float(difference == 0.0))
    unsteadiness = sum(arm.variance**2 / arm.degrees_of_freedom for arm in (treated, control))
    error, degrees_of_freedom = variance**0.5, variance**2 / unsteadiness
    return Comparison(difference, error, float(p_value(difference, error, degrees_of_freedom + 1)))


def _arm(totals: Numbers, sizes: Numbers) -> _Arm:
    users = sizes.sum()
    mean, weights = totals.sum() / users, sizes / users
    # A unit pulls the mean towards itself by its weight, which shrinks its own residual.
    variance = np.sum((totals - mean * sizes) ** 2 / (1.0 - weights)) / users**2
    pulls = weights**2 / (1.0 - weights)
    degrees_of_freedom = 1.0 / (np.sum(weights**2) + pulls.sum() ** 2 - np.sum(pulls**2))
    return _Arm(mean, variance, degrees_of_freedom)
