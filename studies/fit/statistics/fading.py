"""Says how word of mouth fades with an item's age. The keys of the rates tell the shape."""

from typing import Literal

import numpy as np
from scipy.special import exprel

from recspread.common.arrays import Numbers

Rates = dict[str, float]
"""``beta0``, the parameters of a shape, and ``outside``."""

Shape = Literal["exponential", "power_law", "constant"]
SHAPES: dict[Shape, tuple[str, ...]] = {
    "exponential": ("decay",),
    "power_law": ("exponent", "timescale"),
    "constant": (),
}


def parameters(shape: Shape) -> list[str]:
    return ["beta0", *SHAPES[shape], "outside"]


def fading_factor(rates: Rates, age: Numbers) -> Numbers:
    """Give the factor on ``beta0`` at each age."""
    if "exponent" in rates:
        return np.exp(-rates["exponent"] * np.log1p(age / rates["timescale"]))
    return np.exp(-rates.get("decay", 0.0) * age)


def fading_integral(rates: Rates, age: Numbers, span: Numbers) -> Numbers:
    """Integrate the factor over a span from each age, accurately however far it has fallen."""
    stretch, decay = np.ones(1), rates.get("decay", 0.0)
    if "exponent" in rates:  # A power law is an exponential decay in the logarithm of age.
        stretch, decay = rates["timescale"] + age, rates["exponent"] - 1.0
        span = np.log1p(span / stretch)
    return np.asarray(fading_factor(rates, age) * stretch * span * exprel(-decay * span))


def aged(rates: Rates, age: float) -> Rates:
    """Give the rates of a new item that spreads as this one does from ``age`` on."""
    later = rates | {"beta0": rates["beta0"] * float(fading_factor(rates, np.array(age)))}
    if "timescale" in rates:
        later["timescale"] += age
    return later
