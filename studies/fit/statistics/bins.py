"""Divides ages into fine bins, within each of which a hazard is taken as constant.

Sums over millions of edges then become sums over a few hundred bins. A place is an age counted in
bins, so that 2.5 is the middle of the third.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from recspread.common.arrays import Numbers
from recspread.common.jit import entry, hot

BINS_PER_DOUBLING = 32
_DOUBLINGS = 14
# A float's bits rise evenly between powers of two, so they are a logarithm that costs nothing.
BITS_PER_BIN = 2**52 // BINS_PER_DOUBLING


class Bins:
    """Bins reach up to ``oldest``. Each is at most 3% of its age wide, but for the very first."""

    def __init__(self, oldest: float) -> None:
        self.offset = 2.0 ** (math.floor(math.log2(oldest)) - _DOUBLINGS)
        self._first_bits = np.float64(self.offset).view(np.int64)
        self.count = int(self.places(np.array([oldest]))[0]) + 2
        bits = self._first_bits + BITS_PER_BIN * np.arange(self.count + 1)
        self.edges: Numbers = bits.view(np.float64) - self.offset
        self.widths = np.diff(self.edges)
        self.middles = self.edges[:-1] + self.widths / 2

    def places(self, ages: Numbers) -> Numbers:
        return np.asarray(((ages + self.offset).view(np.int64) - self._first_bits) / BITS_PER_BIN)

    def totals(self, levels: Numbers) -> Numbers:
        """Integrate a level for each bin, from age 0 up to each edge."""
        return np.append(0.0, np.cumsum(levels * self.widths))


@dataclass(frozen=True)
class Spells:
    """Spells are stretches of age, from one place to another."""

    bins: Bins
    start: Numbers
    stop: Numbers

    def among(self, rows: slice) -> Self:
        return type(self)(self.bins, self.start[rows], self.stop[rows])

    def integrals(self, levels: Numbers) -> Numbers:
        """Integrate a level for each bin over each spell."""
        return _integrals(self.start, self.stop, self.bins.totals(levels))

    def exposure(self, weights: Numbers) -> Numbers:
        """Add up the time that the spells spend in each bin, each times its weight."""
        changes = _changes(self.start, self.stop, weights, self.bins.count)
        return np.asarray(changes.cumsum()[:-1] * self.bins.widths)


@hot
def total_at(totals: Numbers, place: float) -> float:
    below = int(place)
    return float(totals[below] + (place - below) * (totals[below + 1] - totals[below]))


@entry
def _integrals(start: Numbers, stop: Numbers, totals: Numbers) -> Numbers:
    integrals = np.empty(len(start))
    for at in range(len(start)):
        integrals[at] = total_at(totals, stop[at]) - total_at(totals, start[at])
    return integrals


@entry
def _changes(start: Numbers, stop: Numbers, weights: Numbers, count: int) -> Numbers:
    """Give by how much the weight that covers each bin exceeds the last bin's."""
    changes = np.zeros(count + 1)
    for at in range(len(start)):
        for place, change in (start[at], weights[at]), (stop[at], -weights[at]):
            below = int(place)
            changes[below] += change * (below + 1 - place)
            changes[below + 1] += change * (place - below)
    return changes
