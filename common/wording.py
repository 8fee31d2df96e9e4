"""Counts and lists, as messages and reports write them."""

from collections.abc import Iterable

import pandas as pd


def count(number: int, noun: str) -> str:
    """``1 row``, ``1,892 rows``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Iterable[str]) -> str:
    """As in a sentence: ``a, b and c``."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def amount(value: float) -> str:
    """A count or a time, to about three figures."""
    if pd.isna(value):
        return "–"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def span(length: float, unit: str, digits: int = 6) -> str:
    """``1 day``, ``0.25 days``."""
    return f"{length:,.{digits}g} {unit}{'s' * bool(length != 1)}"
