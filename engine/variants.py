"""The loop is written once, and compiled once for each set of assumptions that pays for itself."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numba

from recspread.engine.kernel.loop import Orders, advance
from recspread.engine.kernel.state import Cascade
from recspread.engine.kernel.struct import Constants

Loop = Callable[[Cascade, Orders, float], float]

_SIMPLE: Constants = {"items": 1, "sender_clock": False, "edges": {"timed": False}}
_CONTINUOUS = _SIMPLE | {"span": math.inf, "clocks": {"step": 0.0}}
_UNMODIFIED = dict.fromkeys(["counts_friends", "tires", "crosses"], False)

# The first that fits is used.
VARIANTS: dict[str, Constants] = {
    "plain": _CONTINUOUS | {"thinning": _UNMODIFIED | {"active": False, "has_thresholds": False}},
    "rounds": {
        **_SIMPLE,
        "span": 1.0,
        "clocks": dict.fromkeys(["step", "step_numerator", "step_denominator"], 1.0),
        "states": {"timed": False},
        "thinning": _UNMODIFIED,
    },
    "general": {},
}


def loop_for(cascade: Cascade) -> Loop:
    return _compiled(next(name for name, assumed in VARIANTS.items() if cascade.has(assumed)))


@cache
def _compiled(variant: str) -> Loop:
    """The entry point itself, which unlike Numba's dispatcher does not inspect its arguments."""
    dispatcher: Any = advance
    signature = Cascade.compiled_as(VARIANTS[variant]), Orders.compiled_as({}), numba.float64
    loop: Loop = dispatcher.compile(signature)
    return loop
