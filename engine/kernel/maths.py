"""Arithmetic without branches or tables, so that a loop over it can take four lanes at once."""

import math

import numpy as np

from recspread.common.jit import hot
from recspread.engine.kernel.machine import bits_of, float_of

_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


@hot
def log(value: float) -> float:
    """The natural logarithm of a positive, normal float, to within a few units in the last place.

    With ``value = m * 2^k`` and ``m`` near 1, it is ``k log 2 + 2 atanh((m - 1) / (m + 1))``.
    """
    power = (bits_of(value) - _ROOT_HALF) >> 52
    mantissa = float_of(bits_of(value) - (power << 52))
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    x = ratio * ratio
    x2 = x * x
    x4 = x2 * x2
    series = (2 / 3 + x * (2 / 5)) + x2 * (2 / 7 + x * (2 / 9))
    series += x4 * ((2 / 11 + x * (2 / 13)) + x2 * (2 / 15 + x * (2 / 17)) + x4 * (2 / 19))
    return float(np.int32(power)) * math.log(2.0) + ratio * (2.0 + x * series)


@hot
def later(time: float, start: float) -> float:
    """``time``, or the float after ``start``: an effect follows its cause, even by a hair."""
    return max(time, float_of(bits_of(start) + 1))
