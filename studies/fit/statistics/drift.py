"""Says what may become of each item's appeal after the log's end.

Real interest drifts, so recent adoptions say more than old ones, and the future holds surprises.
"""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from recspread.common.arrays import Numbers
from recspread.studies.fit.statistics.fading import Levels
from recspread.studies.fit.statistics.hazards import TINY, Hazards
from recspread.studies.fit.statistics.joint_fit import JointFit
from recspread.studies.fit.statistics.timeline import Timeline

USUAL_SHOCK = 0.7
"""This variance of the shock gives bands that hold on public logs."""
_SHOCK_PER_DRIFT = 15.0
_SLIGHT_DRIFT = 0.02
"""Public logs mostly drift by more than this."""
_FEWEST_ITEMS = 5
_RECENT = 0.1
"""This last share of the log's time shows whether interest is in a slump."""


class Drift:
    """``length`` is the time from the log's first launch to its end."""

    def __init__(self, fit: JointFit, length: float) -> None:
        hazards, history = fit.hazards, fit.hazards.history
        levels, ages = hazards.levels(fit.rates), hazards.timeline.bins.middles
        # Adoptions and exposure both count by the item's age then, over its age now.
        counts = hazards.timeline.per_item(hazards.shares(fit.rates).outside * history.age)
        exposure = hazards.expected_from_outside(Levels(levels.friends, levels.outside * ages))
        self._counts = counts / (history.end + TINY)
        self._exposure = exposure.clip(min=0.0) / (history.end + TINY)
        self._shape = fit.effects.appeal.shape
        self.shock_variance = min(_SHOCK_PER_DRIFT * drift_of(fit), USUAL_SHOCK)
        """It is 0 if the items clearly keep to the model, which is then taken at its word."""
        self.slump = self._recent_pace(fit, _RECENT * length) ** 2 if self.shock_variance else 1.0
        """This multiplies all future rates. A slump tends to deepen, and a boom not to last."""

    def _recent_pace(self, fit: JointFit, span: float) -> float:
        """Give the latest adoptions over those that were expected, if they are clearly fewer."""
        timeline, history, factors = fit.hazards.timeline, fit.hazards.history, fit.effects.factors
        if self._shape < math.inf:
            appeal = (self._shape + self._counts) / (self._shape + self._exposure)
            factors = replace(factors, appeal=appeal)
        end = (history.end - span).clip(min=history.start)
        if not end.any():
            return 1.0
        before = replace(history, age=np.minimum(history.age, end[history.item]), end=end)
        earlier = Timeline(before, timeline.contacts, timeline.clock, timeline.has_outside)
        whole, early = (
            hazards.expected_by_item(hazards.levels(fit.rates)).sum()
            for hazards in (Hazards(timeline, factors), Hazards(earlier, factors))
        )
        seen = np.count_nonzero(timeline.is_event & (history.age > before.age))
        return float(min((seen + 1 + math.sqrt(seen + 1)) / max(whole - early, TINY), 1.0))

    def appeals(self, random: np.random.Generator, replicates: int) -> Numbers:
        """Draw each item's present appeal, as replicates × items."""
        size = replicates, len(self._counts)
        if self._shape == math.inf:
            return np.ones(size)
        return random.gamma(self._shape + self._counts, 1 / (self._shape + self._exposure), size)

    def shocks(self, count: int) -> Numbers:
        """Give evenly spaced quantiles of a gamma law, with a mean of 1."""
        if not self.shock_variance:
            return np.ones(count)
        quantiles = special.gammaincinv(1 / self.shock_variance, (np.arange(count) + 0.5) / count)
        return np.asarray(quantiles / quantiles.mean())


def drift_of(fit: JointFit) -> float:
    """Give the variance with which items' hazards may have strayed from the model's.

    An item that strays has its adoptions earlier or later, on average, than the model expects.
    The answer is an upper limit, or 0 if that limit is slight and chance explains it. Interest that
    rises is never taken at its word, as no log shows how long a rise will go on.
    """
    hazards, timeline, history = fit.hazards, fit.hazards.timeline, fit.hazards.history
    counts = timeline.per_item(timeline.is_event.astype(float))
    items = np.count_nonzero(counts > 1)
    if items < _FEWEST_ITEMS:
        return math.inf
    levels = hazards.levels(fit.rates)
    ages = hazards.expected_by_item(Levels(*(level * timeline.bins.middles for level in levels)))
    if timeline.clock == "adoption":
        ages += timeline.per_item(hazards.expected_by_sender(levels) * history.age)
    lateness = history.age - (ages / (hazards.expected_by_item(levels) + TINY))[history.item]
    lateness *= timeline.is_event
    squares = timeline.per_item(lateness) ** 2 / (timeline.per_item(lateness**2) + TINY)
    excess, by_chance = max(float((squares[counts > 1] - 1).sum()), 0.0), 2 * math.sqrt(2 * items)
    limit = (excess + by_chance) / float((counts[counts > 1] - 1).sum())
    is_slight = excess < by_chance and limit < _SLIGHT_DRIFT
    return 0.0 if is_slight and fit.rates.get("outside_exponent", 0.0) >= 0 else limit
