"""Says how the two causes of adoption change with age. The keys of the rates tell the shapes."""

from typing import Literal, NamedTuple

import numpy as np

from recspread.common.arrays import Numbers

Rates = dict[str, float]
"""``beta0`` with the parameters of its shape, and ``outside`` with those of any trend."""

Clock = Literal["launch", "adoption"]
Shape = Literal["exponential", "power_law", "constant"]
SHAPES: dict[Shape, tuple[str, ...]] = {
    "exponential": ("decay",),
    "power_law": ("exponent", "timescale"),
    "constant": (),
}
FADING = ("decay", "exponent", "timescale")
TREND = ("outside_exponent", "outside_timescale")


class Levels(NamedTuple):
    """These are the hazards along an edge of weight 1, and from outside, at some ages."""

    friends: Numbers
    outside: Numbers


def parameters(shape: Shape, has_trend: bool = False) -> list[str]:
    return ["beta0", *SHAPES[shape], "outside", *(TREND if has_trend else ())]


def shapes_at(rates: Rates, age: Numbers) -> Levels:
    """Give the factors on ``beta0`` and on ``outside`` at each age."""
    fading = -rates.get("decay", 0.0) * age + _log_of_law(rates, "", age)
    return Levels(np.exp(fading), np.exp(_log_of_law(rates, "outside_", age)))


def levels_at(rates: Rates, age: Numbers) -> Levels:
    friends, outside = shapes_at(rates, age)
    return Levels(rates["beta0"] * friends, rates["outside"] * outside)


def _log_of_law(rates: Rates, prefix: str, age: Numbers) -> Numbers:
    if f"{prefix}exponent" not in rates:
        return np.zeros(len(age))
    return -rates[f"{prefix}exponent"] * np.log1p(age / rates[f"{prefix}timescale"])


def log_slope(rates: Rates, name: str, age: Numbers) -> Numbers:
    """Give the derivative, in one parameter, of the logarithm of the level that it belongs to."""
    if name in ("beta0", "outside"):
        return np.full(len(age), 1.0 / rates[name])
    if name == "decay":
        return -age
    prefix = "outside_" if name in TREND else ""
    exponent, timescale = rates[f"{prefix}exponent"], rates[f"{prefix}timescale"]
    if name.endswith("exponent"):
        return -np.log1p(age / timescale)
    return np.asarray(exponent * age / (timescale * (timescale + age)))


def is_about_outside(name: str) -> bool:
    return name.startswith("outside")
