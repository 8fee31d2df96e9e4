"""Counter-based draws: each is a hash of what it is for, never the next of a sequence.

A key is built by folding in the seed, the replicate, the item and a purpose. The draw for an edge
or a user then mixes that key with the hash of their ids.
"""

import math
from enum import IntEnum
from typing import Any

import numpy as np

from recspread.common.jit import hot, part
from recspread.engine.kernel.machine import float_of
from recspread.engine.kernel.maths import log

STRIDE = np.uint64(0x9E3779B97F4A7C15)
"""Between the keys of a series: 2^64 over the golden ratio, as in SplitMix."""
_ONE = int(np.float64(1.0).view(np.int64))


class Purpose(IntEnum):
    """Each source of chance has a stream of its own. Changing a value changes every result."""

    ATTEMPT = 1
    ACCEPT = 2
    TIE = 3
    TIMER = 4
    THRESHOLD = 5
    NEVER = 6
    PICK = 7
    TAKE_UP = 8
    HOLD_OUT = 9
    SCORE = 10
    REVERSE = 11
    VISIT = 12
    PANEL = 13
    START = 14


STREAMS = Purpose.THRESHOLD.value + 1
"""The purposes below this are the loop's, and it keeps a key for each."""


@hot
def _mix_top(word: np.uint64) -> np.uint64:
    """Enough of `mix` to settle its top 31 bits."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    return (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)


@hot
def mix(word: np.uint64) -> np.uint64:
    """Scramble 64 bits one to one, with the constants of Stafford's Mix13."""
    word = _mix_top(word)
    return word ^ (word >> np.uint64(31))


@hot
def fold(key: np.uint64, word: Any) -> np.uint64:
    """A new key that depends on ``key`` and then on ``word``, so order matters."""
    return mix(key + (np.uint64(word) + np.uint64(1)) * STRIDE)


@hot
def stream(key: np.uint64, purpose: Purpose) -> np.uint64:
    return fold(key, purpose.value)


@hot
def uniform(key: np.uint64, subject: np.uint64) -> float:
    """A draw strictly between 0 and 1 for a hashed user or edge. ``1 - draw`` is exact."""
    # With 52 random bits as its fraction, a float lies from 1 to just under 2.
    return float_of(_ONE | np.int64(mix(key ^ subject) >> np.uint64(12))) - (1.0 - 2.0**-53)


@hot
def at_least(key: np.uint64, subject: np.uint64, factor: float) -> float:
    """Just under ``uniform(key, subject) * factor``, in fewer instructions."""
    return float(np.int64(_mix_top(key ^ subject) >> np.uint64(33)) * (factor * 2.0**-31))


@hot
def exponential(draw: float) -> float:
    """A uniform draw as an exponential one. It is never smaller."""
    return -log(1.0 - draw)


@hot
def never_adopts(replicate_key: np.uint64, user_hash: np.uint64, chance: float) -> bool:
    return uniform(stream(replicate_key, Purpose.NEVER), user_hash) < chance


@part
def normal(key: np.uint64, subject: np.uint64) -> float:
    radius = math.sqrt(-2.0 * math.log(uniform(key, subject)))
    return radius * math.cos(2.0 * math.pi * uniform(fold(key, 0), subject))


@part
def gamma(key: np.uint64, subject: np.uint64, shape: float) -> float:
    """A unit-scale gamma draw, by Marsaglia and Tsang's rejection method."""
    boost = 1.0
    if shape < 1.0:
        boost = uniform(key, subject) ** (1.0 / shape)
        shape += 1.0
    mode = shape - 1.0 / 3.0
    while True:
        key = fold(key, 1)
        spread = normal(key, subject)
        cube = (1.0 + spread / math.sqrt(9.0 * mode)) ** 3
        if cube > 0.0:
            draw, square = uniform(fold(key, 2), subject), spread * spread
            if draw < 1.0 - 0.0331 * square * square:  # Their bound spares most draws two logs.
                return boost * mode * cube
            if math.log(draw) < 0.5 * square + mode * (1.0 - cube + math.log(cube)):
                return boost * mode * cube
