"""Writes counts and lists as messages and reports need them."""

from collections.abc import Iterable

import pandas as pd


def count(number: int, noun: str) -> str:
    """Write a number with its noun, as in ``1 row`` or ``1,892 rows``."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Iterable[str]) -> str:
    """Join words as a sentence does: ``a, b and c``."""
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def amount(value: float) -> str:
    """Write a count or a time to about three figures."""
    if pd.isna(value):
        return "–"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def percentage(share: float) -> str:
    """Write a share that the user gave, with all its figures."""
    return f"{100 * share:g}%"


def span(length: float, unit: str, digits: int = 6) -> str:
    """Write a length of time with its unit, as in ``1 day`` or ``0.25 days``."""
    noun = unit if length == 1 else f"{unit}s"
    return f"{length:,.{digits}g} {noun}"
