"""Checks of a recommender's options."""

from collections.abc import Collection
from math import inf
from numbers import Integral
from typing import Annotated

Days = Annotated[float, "days"]
"""The type of an option that a scenario may also write as a duration, such as ``4 weeks``."""


def at_least(least: float, **options: float) -> None:
    for name, value in options.items():
        if not least <= value < inf:
            raise ValueError(f"{name} must be a finite number of {least:g} or more, not {value}.")


def whole(least: int, **options: int) -> None:
    for name, value in options.items():
        if not isinstance(value, Integral) or value < least:
            raise ValueError(f"{name} must be a whole number of {least} or more, not {value}.")


def positive(**options: float | None) -> None:
    """None is for an option that is switched off."""
    for name, value in options.items():
        if value is not None and not 0 < value < inf:
            raise ValueError(f"{name} must be a finite number above 0, not {value}.")


def one_of(choices: Collection[str], **options: str) -> None:
    for name, value in options.items():
        if value not in choices:
            raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
