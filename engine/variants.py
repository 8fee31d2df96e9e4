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

# The first that fits is used.
VARIANTS: dict[str, Constants] = {
    "plain": {
        "items": 1,
        "span": math.inf,
        "sender_clock": False,
        "edges": {"timed": False},
        "clocks": {"step": 0.0},
        "thinning": dict.fromkeys(
            ["active", "counts_friends", "tires", "crosses", "has_thresholds"], False
        ),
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
