"""Chooses the steps of time in which a chart can be read: the scenario's bins, and wider ones.

A curve holds running totals, so its mean and band at a recorded time are exact for any wider step.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from recspread.common.arrays import Numbers
from recspread.common.units import DAYS
from recspread.common.wording import span
from recspread.studies.shared.page.line_charts import moments

_CALENDAR = ("hour", "day", "week", "month", "year")
_FEWEST_BINS_IF_UNEVEN = 20
"""A year is no whole number of days. With this many bins in a step, the nearest one will do."""


@dataclass(frozen=True)
class TimeStep:
    name: str
    times: Numbers
    """These are recorded times, in the scenario's unit."""
    unit: str
    """The axis counts in this."""
    labels: list[str]


def unit_length(name: str, unit: str) -> float:
    """Give the length of the unit ``name`` in the unit ``unit``."""
    return float(DAYS[name] / DAYS[unit])


def time_steps(recorded: Mapping[str, Numbers], unit: str, most: int) -> list[TimeStep]:
    """List the steps that divide the run into at most ``most`` parts, the narrowest first.

    ``recorded`` has each bin's edges, by its name.
    """
    finest = max(recorded.values(), key=len)
    steps = [
        _step(bin_in_words(name, unit), edges, edges, unit) for name, edges in recorded.items()
    ]
    steps += _calendar_steps(finest, unit)
    steps = [step for step in steps if len(step.times) <= most + 1]
    if (stride := math.ceil((len(finest) - 1) / most)) > 1:
        edges = np.append(finest[:-1:stride], finest[-1])
        if all(2 * len(step.times) < len(edges) for step in steps):  # No named step comes close.
            steps.append(_step(span(edges[1], unit), edges, edges, unit))
    kept: dict[bytes, TimeStep] = {}
    for step in steps:
        if all(step.name != other.name for other in kept.values()):
            kept.setdefault(step.times.tobytes(), step)
    return sorted(kept.values(), key=lambda step: step.times[1])


def bin_in_words(name: str, unit: str) -> str:
    """Put a bin in words. It may be ``week``, ``2 days`` or, in the scenario's unit, ``10``."""
    if not name[-1].isdigit():
        return name
    return unit if name == "1" else f"{name} {unit}s"


def _calendar_steps(finest: Numbers, unit: str) -> Iterator[TimeStep]:
    for name in _CALENDAR:
        width, end = unit_length(name, unit), finest[-1]
        bins = round(width / finest[1], 9)
        if width <= end and bins >= 1 and (bins % 1 == 0 or bins >= _FEWEST_BINS_IF_UNEVEN):
            wanted = np.append(np.arange(math.ceil(round(end / width, 9))) * width, end)
            nearest = np.interp(wanted, finest, np.arange(len(finest))).round().astype(int)
            places, first = np.unique(nearest, return_index=True)
            yield _step(name, finest[places], wanted[first], unit)


def _step(name: str, times: Numbers, wanted: Numbers, unit: str) -> TimeStep:
    """Label each time as ``Day 14`` or, if the step has its own unit, ``Week 2 (day 14)``."""
    own = name if name in DAYS else unit
    labels = moments(times, unit)
    if own != unit:
        counts = (wanted / unit_length(own, unit)).round(2)
        labels = [f"{own} {n:,.6g} ({label})" for n, label in zip(counts, labels, strict=True)]
    return TimeStep(name, times, own, [label.capitalize() for label in labels])
