"""The `powerlaw` package's truncated power law, with a faster normalising constant."""

import math

import numpy as np
import powerlaw
from scipy import integrate

_TERMS = 10_000


class TruncatedPowerLaw(powerlaw.Truncated_Power_Law):  # type: ignore[misc]
    """The package sums the series in arbitrary precision, which takes seconds for each fit."""

    @property
    def _pdf_discrete_normalizer(self) -> float:
        return float(1 / series(self.alpha, self.Lambda, self.xmin))


def series(exponent: float, cutoff: float, start: float) -> np.float64:
    """The sum of n ** -exponent * exp(-cutoff * n) from ``start`` up. Its far end is integrated."""
    sizes = start + np.arange(_TERMS, dtype=np.float64)
    edge = sizes[-1] + 0.5
    far, _ = integrate.quad(
        lambda u: math.exp((1 - exponent) * u - cutoff * math.exp(u)),
        math.log(edge),
        math.log(edge + 50 / max(cutoff, 1e-200)),
        epsabs=0,
    )
    return np.float64(np.sum(sizes**-exponent * np.exp(-cutoff * sizes)) + far)
