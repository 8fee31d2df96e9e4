"""Finds how much less certain the rates are than their own likelihood says.

That likelihood takes the effects of items and users as known, the items as alike in all else, and
drawn times as exact.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from recspread.common.arrays import Numbers
from recspread.studies.fit.statistics.effects import layer_hazards
from recspread.studies.fit.statistics.fading import Levels, Rates, is_about_outside, log_slope
from recspread.studies.fit.statistics.hazards import TINY, Hazards
from recspread.studies.fit.statistics.intervals import NORMAL_QUANTILE
from recspread.studies.fit.statistics.joint_fit import JointFit
from recspread.studies.fit.statistics.maximum_likelihood import ranges


class _Direction(NamedTuple):
    """A direction is the derivative of the levels in one parameter."""

    hazards: Hazards
    levels: Levels


def inflations(fit: JointFit, draws: list[Rates]) -> Rates:
    """Give the factor, at least 1, by which each variance exceeds the likelihood's own.

    ``draws`` has the estimates from several draws of rounded times.
    """
    free, moving = [name for name in fit.rates if name not in fit.form.held], _moving(fit)
    factors = np.ones(len(moving))
    if moving:
        own, fair = _variances(fit, [_direction(fit, name) for name in moving])
        factors = (fair / own).clip(min=1.0)
        if len(draws) > 1:  # Once for what the rounding hid, and once for using a single draw.
            estimates = [[draw[name] for name in moving] for draw in draws]
            factors += 2 * np.var(estimates, axis=0, ddof=1) / own
    # An estimate of 0 has no curvature to go by, so it takes the largest of the others.
    found = dict(zip(moving, factors.tolist(), strict=True))
    return {name: found.get(name, float(factors.max(initial=1.0))) for name in free}


def layer_errors(fit: JointFit) -> Numbers:
    """Give the standard error of each layer's rate at age 0."""
    unit = fit.hazards.levels(fit.rates | {"beta0": 1.0, "outside": 0.0})
    layers = [_Direction(layer, unit) for layer in layer_hazards(fit.hazards)]
    others = [_direction(fit, name) for name in _moving(fit) if name != "beta0"]
    return np.sqrt(np.maximum(*_variances(fit, layers + others))[: len(layers)])


def _moving(fit: JointFit) -> list[str]:
    """List the parameters that are not at a limit, and that shape something which is not 0."""
    limits = ranges(fit.risks)

    def moves(name: str, value: float) -> bool:
        if not (value and fit.rates["outside" if is_about_outside(name) else "beta0"]):
            return False
        if name.endswith("timescale") and not fit.rates[name.replace("timescale", "exponent")]:
            return False
        return name not in limits or not np.isclose(value, limits[name][:2], atol=0).any()

    return [name for name, value in fit.rates.items() if moves(name, value)]


def _direction(fit: JointFit, name: str) -> _Direction:
    friends, outside = fit.hazards.levels(fit.rates)
    slope, is_outside = log_slope(fit.rates, name, fit.risks.bins.middles), is_about_outside(name)
    return _Direction(
        fit.hazards, Levels(friends * slope * (not is_outside), outside * slope * is_outside)
    )


def _variances(fit: JointFit, directions: list[_Direction]) -> tuple[Numbers, Numbers]:
    """Give the likelihood's own variances, and those that allow for the effects and the items.

    The information is summed over adoptions from first derivatives. An item's second derivatives
    can be negative, and leaving it out would then throw the estimates far along a ridge.
    """
    hazards, timeline = fit.hazards, fit.hazards.timeline
    per_hazard = timeline.is_event / (
        np.add(*hazards.at_adoptions(hazards.levels(fit.rates))) + TINY
    )
    slopes = np.array(
        [np.add(*own.at_adoptions(levels)) * per_hazard for own, levels in directions]
    )
    scales = np.sqrt(np.square(slopes).sum(axis=1)) + TINY  # So that no parameter's unit matters.
    slopes /= scales[:, None]
    expected = np.array([own.expected_by_item(levels) for own, levels in directions])
    scores = (np.array([*map(timeline.per_item, slopes)]) - expected / scales[:, None]).T
    by_item = np.array([[timeline.per_item(one * other) for one in slopes] for other in slopes]).T
    own = _diagonal_of_inverse(by_item.sum(axis=0))
    with_activity = _diagonal_of_inverse(by_item.sum(axis=0) - _taken_by_activity(fit, slopes))

    by_item = by_item - _taken_by_appeal(fit, slopes)
    total = by_item.sum(axis=0)
    fair = _diagonal_of_inverse(total)
    if (items := np.count_nonzero(scores.any(axis=1))) > 1:
        shifts = np.linalg.pinv(total - by_item, rtol=1e-8) @ scores[..., None]
        jackknife = (items - 1) / items * (shifts[..., 0] ** 2).sum(axis=0)
        student = (special.stdtrit(items - 1, 0.975) / NORMAL_QUANTILE) ** 2
        fair = np.maximum(fair, student * jackknife)
    return own / scales**2, (fair + with_activity - own) / scales**2


def _diagonal_of_inverse(information: Numbers) -> Numbers:
    return np.asarray(np.abs(np.diag(np.linalg.pinv(information, rtol=1e-8))) + TINY)


def _taken_by_appeal(fit: JointFit, slopes: Numbers) -> Numbers:
    """Give the information of each item that goes into finding its appeal."""
    per_item, shares = fit.hazards.timeline.per_item, fit.hazards.shares(fit.rates).outside
    shared = np.array([per_item(slope * shares) for slope in slopes]).T
    own = per_item(shares**2) + fit.effects.appeal.shape * fit.effects.factors.appeal
    return np.asarray(shared[:, :, None] * shared[:, None, :] / own[:, None, None])


def _taken_by_activity(fit: JointFit, slopes: Numbers) -> Numbers:
    """Give the information that goes into finding all users' activity."""
    if fit.effects.activity.shape == math.inf:
        return np.zeros((len(slopes), len(slopes)))
    user, is_event = fit.hazards.history.user, fit.hazards.timeline.is_event
    shared = np.array([np.bincount(user, slope) for slope in slopes])
    own = np.bincount(user, is_event) + fit.effects.activity.shape
    return np.asarray((shared / own) @ shared.T)
