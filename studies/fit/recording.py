"""Finds how finely a log's times were recorded."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recspread.common.arrays import Numbers
from recspread.common.units import DAYS
from recspread.scenarios.schema import Scenario
from recspread.studies.fit.settings import settings_of

FINEST = 1e-4
"""Rounding to less than this share of the log's length makes no difference."""
_TOLERANCE = 1e-6
_DRIFT = 0.12
"""Summer time and calendar months move recorded times by less than this share of an interval."""
_STRAY_GAPS = 0.1
_FEWEST_IN_A_CROWD = 5


@dataclass(frozen=True)
class Recording:
    """Recorded times are ``anchor`` plus whole numbers of ``resolution``, unless that is 0."""

    resolution: float
    anchor: float
    lead: float
    """How long after a recorded time the interval that it stands for ends."""

    def recorded(self, times: Numbers) -> Numbers:
        """Move each time onto the grid of recorded times."""
        if not self.resolution:
            return times
        shift = np.clip(1.0 - self.lead / self.resolution, _DRIFT, 1.0 - _DRIFT)
        intervals = np.floor((times - self.anchor) / self.resolution + shift)
        return np.asarray(self.anchor + intervals * self.resolution)

    def middle(self, times: Numbers) -> Numbers:
        """Give the middle of the interval that each recorded time stands for."""
        return self.recorded(times) + self.lead - self.resolution / 2

    def boundary(self, time: float) -> float:
        """Give the latest end of an interval that is not after ``time``."""
        if not self.resolution:
            return time
        intervals = math.floor((time - self.anchor - self.lead) / self.resolution + _TOLERANCE)
        return self.anchor + self.lead + intervals * self.resolution


def recording_of(scenario: Scenario, adoptions: pd.DataFrame) -> Recording:
    """Take the resolution that the scenario states, or else find it from the times."""
    settings, times = settings_of(scenario), adoptions["time"].to_numpy()
    resolution, anchor = settings.resolution, float(times.min())
    if resolution is None:
        resolution = _common_unit(scenario, times)
        # Seeds share a time however exact the log is.
        later = times[times > adoptions.groupby("item")["time"].transform("min")]
        spacing, crowded = _crowded_spacing(scenario, later)
        if spacing > 1.5 * max(resolution, FINEST * np.ptp(times)):
            resolution, anchor = spacing, crowded
    lead = {"down": 1.0, "nearest": 0.5, "up": 0.0}[settings.rounding] * resolution
    return Recording(resolution, anchor, lead)


def _usual_lengths(scenario: Scenario) -> list[float]:
    return [float(days / DAYS[scenario.time.unit]) for days in DAYS.values()]


def _crowded_spacing(scenario: Scenario, times: Numbers) -> tuple[float, float]:
    """Give the spacing of the times that most rows share, and the first of them; 0 if uneven.

    This sees through a few rows with a time of day, and finds bins such as three days.
    """
    distinct, counts = np.unique(times, return_counts=True)
    crowded = distinct[counts >= _FEWEST_IN_A_CROWD]
    if len(crowded) < 4 or 2 * counts[counts >= _FEWEST_IN_A_CROWD].sum() < len(times):
        return 0.0, 0.0
    gaps = np.diff(crowded)
    shortest = np.quantile(gaps, _STRAY_GAPS, method="lower")  # A log's last days may be exact.
    steps = gaps[(shortest <= gaps) & (gaps < (1 + _DRIFT) * shortest)]
    if 2 * len(steps) < len(gaps):
        return 0.0, 0.0
    step = float(np.median(steps))
    usual = (length for length in _usual_lengths(scenario) if abs(step / length - 1) < 0.05)
    return next(usual, step), float(crowded[0])


def _common_unit(scenario: Scenario, times: Numbers) -> float:
    """Find the longest usual unit of which every time is a whole number, counted from the first."""
    assert scenario.log is not None
    unit, elapsed = scenario.time.unit, np.unique(times) - times.min()
    own = float(DAYS[scenario.log.time_unit or unit] / DAYS[unit])
    usual = _usual_lengths(scenario)
    # A few whole numbers can be multiples of a longer unit by chance.
    lengths = [
        own,
        own / 10,
        own / 100,
        *(length for length in usual if length < own or len(elapsed) > 3),
    ]
    for length in sorted(lengths, reverse=True):
        counts = elapsed / length
        if (
            1 - _TOLERANCE < counts[-1] < 1 / FINEST
            and np.abs(counts - np.rint(counts)).max() < _TOLERANCE
        ):
            return length
    return 0.0
