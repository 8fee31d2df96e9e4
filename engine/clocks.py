"""Converts between a run's times and those of the log that it is read from."""

import math
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from recspread.common.arrays import Numbers
from recspread.common.jit import entry
from recspread.engine.contagion import Contagion
from recspread.engine.kernel.clock import Clocks, amount_until, piece_at, wait
from recspread.engine.kernel.maths import later
from recspread.engine.kernel.state import WORD_OF_MOUTH
from recspread.engine.model import Item
from recspread.engine.rates import RateClocks


class Clock(Protocol):
    @property
    def end(self) -> float:
        """Return the log's time after which its events are no part of this run."""

    def to_log(self, times: ArrayLike) -> Numbers:
        """Give the log's time at each of the run's."""

    def from_log(self, times: ArrayLike) -> Numbers:
        """Give the run's time at each of the log's."""


class SameClock:
    """Reads a log that is in the run's own time."""

    end = math.inf

    def to_log(self, times: ArrayLike) -> Numbers:
        return np.array(times, np.float64)

    from_log = to_log


class HazardClock:
    """Reads a log whose times are the hazard accumulated since the launch, on an edge of weight 1.

    Before the launch that is negative, so that seeds are not counted early.
    """

    def __init__(self, contagion: Contagion, item: Item) -> None:
        self._clocks = RateClocks(contagion, [item]).clocks()
        self._launch, self._rate = item.launch, contagion.rate(item)
        self.end: float = self.to_log([min(contagion.horizon, 1e300)]).item()

    def to_log(self, times: ArrayLike) -> Numbers:
        return self._converted(times, to_hazard=True)

    def from_log(self, times: ArrayLike) -> Numbers:
        return self._converted(times, to_hazard=False)

    def _converted(self, values: ArrayLike, to_hazard: bool) -> Numbers:
        converted = np.array(values, np.float64, order="C")
        _convert(self._clocks, self._launch, self._rate, converted.reshape(-1), to_hazard)
        return converted


@entry
def _convert(clocks: Clocks, launch: float, rate: float, values: Numbers, to_hazard: bool) -> None:
    """Convert in place. What is not a number stays so."""
    piece = piece_at(clocks, WORD_OF_MOUTH, 0.0, launch)
    # Rising times go on from the last one's piece, so that a long table is read only once.
    start, end, amount_before = launch, piece.end, 0.0
    for at in range(len(values)):
        value = values[at]
        if to_hazard:
            if value < launch:
                values[at] = -1.0
            elif rate == 0.0:
                values[at] = 0.0
            else:
                if value < start:
                    start, end, amount_before = launch, piece.end, 0.0
                while end < value:
                    amount_before += amount_until(clocks, WORD_OF_MOUTH, start, end)
                    start, end = end, piece_at(clocks, WORD_OF_MOUTH, 0.0, end).end
                amount = amount_before + amount_until(clocks, WORD_OF_MOUTH, start, value)
                values[at] = rate * amount
        elif value == 0.0:
            values[at] = launch
        elif value > 0.0:
            time = wait(clocks, WORD_OF_MOUTH, 0.0, launch, piece, value / rate)
            values[at] = later(time, launch)
