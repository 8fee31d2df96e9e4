"""How finely a log's times were recorded."""

import math
from dataclasses import dataclass

import numpy as np

from recspread.analysis.fitting.shapes import Numbers
from recspread.engine.fields import DAYS
from recspread.scenarios.fitting.settings import settings_of
from recspread.scenarios.schema import Scenario

FINEST = 1e-4
"""Rounding to less than this share of the log's length makes no difference."""
_SLACK = 1e-6


@dataclass(frozen=True)
class Recording:
    """Recorded times are ``anchor`` plus whole numbers of ``resolution``, unless that is 0."""

    resolution: float
    anchor: float
    lead: float
    """How long after a recorded time the interval that it stands for ends."""

    def recorded(self, times: Numbers) -> Numbers:
        if not self.resolution:
            return times
        return self.anchor + np.rint((times - self.anchor) / self.resolution) * self.resolution

    def middle(self, times: Numbers) -> Numbers:
        """Of the interval that each recorded time stands for."""
        return self.recorded(times) + self.lead - self.resolution / 2

    def boundary(self, time: float) -> float:
        """The latest end of an interval that is not after ``time``."""
        if not self.resolution:
            return time
        intervals = math.floor((time - self.anchor - self.lead) / self.resolution + _SLACK)
        return self.anchor + self.lead + intervals * self.resolution


def recording_of(scenario: Scenario, times: Numbers) -> Recording:
    settings = settings_of(scenario)
    resolution = _detected(scenario, times) if settings.resolution is None else settings.resolution
    lead = {"down": 1.0, "nearest": 0.5, "up": 0.0}[settings.rounding] * resolution
    return Recording(resolution, float(times.min()), lead)


def _detected(scenario: Scenario, times: Numbers) -> float:
    """The longest usual unit of which every time is a whole number, counted from the first."""
    assert scenario.log is not None
    unit, elapsed = scenario.time.unit, np.unique(times) - times.min()
    own = float(DAYS[scenario.log.time_unit or unit] / DAYS[unit])
    usual = [float(days / DAYS[unit]) for days in DAYS.values()]
    # A few whole numbers can be multiples of a longer unit by chance.
    lengths = [own, own / 10, own / 100, *(u for u in usual if u < own or len(elapsed) > 3)]
    for length in sorted(lengths, reverse=True):
        counts = elapsed / length
        if 1 - _SLACK < counts[-1] < 1 / FINEST and np.abs(counts - np.rint(counts)).max() < _SLACK:
            return length
    return 0.0
