"""The loop is written once, and compiled once for each set of assumptions that pays for itself."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numba

from recspread.common.compile_cache import is_cached
from recspread.engine.kernel.state import KernelState
from recspread.engine.kernel.struct import Constants

_ALIKE = {"has_delay": False, "differ": False}
_BY_EDGE: Constants = {"pressure": {"active": False}, "start": {"active": False}, "states": _ALIKE}
_SIMPLE = _BY_EDGE | {"items": 1, "sender_clock": False, "edges": {"timed": False}}
_CONTINUOUS = _SIMPLE | {"span": math.inf, "clocks": {"step": 0.0}}
_UNMODIFIED = dict.fromkeys(["counts_friends", "tires", "crosses"], False)
_UNTHINNED = _CONTINUOUS | {"thinning": _UNMODIFIED | {"active": False, "has_thresholds": False}}

# The first that fits is used.
VARIANTS: dict[str, Constants] = {
    "si": _UNTHINNED | {"states": _ALIKE | {"timed": False}},
    "timed": _UNTHINNED | {"states": _ALIKE | {"timed": True}},
    "stepped": {
        **_SIMPLE,
        "span": 1.0,
        "clocks": dict.fromkeys(["step", "step_numerator", "step_denominator"], 1.0),
        "states": _ALIKE | {"timed": False},
        "thinning": _UNMODIFIED,
    },
    "general": _BY_EDGE,
    "extended": {},
}


def variant_of(kernel: KernelState) -> str:
    return next(name for name, assumed in VARIANTS.items() if kernel.has(assumed))


def specialised(
    entry: Any, kernel: KernelState, orders: Any, fixed: Constants | None = None
) -> Callable[..., Any]:
    """Return ``entry(kernel, orders, float)``, compiled for the variant that fits the kernel.

    ``fixed`` has any values of the orders that are to be compiled in too.
    """
    return compiled(entry, variant_of(kernel), orders.compiled_as(fixed or {}))


@cache
def compiled(entry: Any, variant: str, orders_type: Any) -> Callable[..., Any]:
    """Return the compiled code itself, which unlike Numba's dispatcher inspects no argument."""
    code: Callable[..., Any] = entry.compile(_signature(variant, orders_type))
    return code


def is_compiled(entry: Any, variant: str, orders: Any) -> bool:
    """Say whether this variant is in memory or on disk."""
    return is_cached(entry, _signature(variant, orders.compiled_as({})))


def _signature(variant: str, orders_type: Any) -> tuple[Any, ...]:
    return KernelState.compiled_as(VARIANTS[variant]), orders_type, numba.float64
