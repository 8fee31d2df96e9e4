"""Reads durations, rates and shares as people write them, such as ``36 hours`` or ``7/week``.

They are converted as exact fractions, so that ``7/week`` is the very same number as ``1/day``.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Literal

from recspread.common.errors import InputError, suggest

Unit = Literal["second", "minute", "hour", "day", "week", "month", "year"]

DAYS: dict[str, Fraction] = {
    "second": Fraction(1, 86400),
    "minute": Fraction(1, 1440),
    "hour": Fraction(1, 24),
    "day": Fraction(1),
    "week": Fraction(7),
    "month": Fraction(1461, 48),
    "year": Fraction(1461, 4),
}
_SHORT = {"s": "second", "min": "minute", "h": "hour", "d": "day", "w": "week", "y": "year"}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?"
_DURATION = re.compile(rf"({_NUMBER})?\s*([a-z]+)?")
_RATE = re.compile(rf"({_NUMBER})\s*(?:(?:/|per)\s*(.+))?")

current_unit: ContextVar[str] = ContextVar("unit")


@contextmanager
def time_unit(unit: str) -> Iterator[None]:
    """Read durations and rates into ``unit``, rather than days, within the block."""
    token = current_unit.set(unit)
    try:
        yield
    finally:
        current_unit.reset(token)


def unit_named(word: str) -> str:
    word = word.strip().lower()
    unit = _SHORT.get(word, word.removesuffix("s"))
    if unit not in DAYS:
        raise InputError(f"{word!r} is not a unit of time. {suggest(word, DAYS)}")
    return unit


def as_fraction(number: float) -> Fraction:
    """Return the simple fraction, such as 1/24, that a float stands for."""
    simple = Fraction(number).limit_denominator(10**9)
    return simple if float(simple) == number else Fraction(number)


def duration(text: str) -> Fraction:
    """Read ``36 hours``, ``week`` or a bare number, and return it in the current unit."""
    match = _DURATION.fullmatch(text.strip().lower())
    if not match or not any(match.groups()):
        raise InputError(f"{text!r} is not a duration. Write a number, or one like '36 hours'.")
    digits, word = match.groups()
    count = Fraction(digits or 1)
    if not word:
        return count
    return count * DAYS[unit_named(word)] / DAYS[current_unit.get("day")]


def rate(text: str) -> Fraction:
    match = _RATE.fullmatch(text.strip().lower())
    if not match or not (period := duration(match[2] or "1")):
        raise InputError(f"{text!r} is not a rate. Write a number, or one like '0.7/week'.")
    return Fraction(match[1]) / period


def share(text: str) -> Fraction:
    match = re.fullmatch(rf"({_NUMBER})\s*(%?)", text.strip().lower())
    if not match:
        raise InputError(f"{text!r} is not a number. Write one like 0.25 or 25%.")
    return Fraction(match[1]) / (100 if match[2] else 1)
