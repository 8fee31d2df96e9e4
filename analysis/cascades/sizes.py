"""The distribution of cascade sizes, and whether its tail is a power law."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from recspread.analysis.cascades.history import Whole

FEWEST_CASCADES, FEWEST_SIZES = 50, 5  # in a tail that is fitted
ALTERNATIVES = ("exponential", "lognormal", "truncated_power_law")
_MOST_STARTS = 40
_STEEPEST = 12.0  # The library's own limit of 3 would cut steeper tails off without a word.
_TAIL = {"smallest": "int64", "cascades": "int64", "exponent": "float64", "se": "float64"}
_TEST = {"distance": "float64", "alternative": "str", "log_ratio": "float64", "p_value": "float64"}


def tail_table(sizes: Whole) -> pd.DataFrame:
    """The power law, against each alternative in turn. No rows if there is too little to fit."""
    rows = []
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        fits = [fit for start in _starts(sizes) if _is_sound(fit := _fitted(sizes, start))]
        if fits:
            fit = min(fits, key=lambda fit: fit.power_law.D)
            law = fit.power_law
            tail = fit.xmin, fit.n, law.alpha, _error(law.alpha, fit.xmin, fit.n), law.D
            rows = [
                (*tail, name, *fit.distribution_compare("power_law", name)) for name in ALTERNATIVES
            ]
    return pd.DataFrame(rows, columns=[*_TAIL, *_TEST]).astype(_TAIL | _TEST)


def size_table(sizes: Whole, tail: pd.DataFrame) -> pd.DataFrame:
    size, count = np.unique(sizes, return_counts=True)
    at_least, fitted = count[::-1].cumsum()[::-1] / len(sizes), np.full(len(size), np.nan)
    if len(tail):
        exponent, smallest, cascades = tail[["exponent", "smallest", "cascades"]].iloc[0]
        beyond = special.zeta(exponent, size) / special.zeta(exponent, smallest)
        fitted = np.where(size >= smallest, beyond * cascades / len(sizes), np.nan)
    return pd.DataFrame({"size": size, "cascades": count, "at_least": at_least, "fitted": fitted})


def _starts(sizes: Whole) -> Whole:
    """The sizes from which a tail is long enough, thinned evenly in rank's logarithm."""
    size, count = np.unique(sizes, return_counts=True)
    cascades_left, sizes_left = count[::-1].cumsum()[::-1], np.arange(len(size), 0, -1)
    starts = size[(cascades_left >= FEWEST_CASCADES) & (sizes_left >= FEWEST_SIZES)]
    if len(starts) > _MOST_STARTS:
        starts = starts[np.unique(np.geomspace(1, len(starts), _MOST_STARTS).astype(int)) - 1]
    return starts


def _fitted(sizes: Whole, start: int) -> Any:
    import powerlaw

    from recspread.analysis.cascades.cutoff import TruncatedPowerLaw

    fit = powerlaw.Fit(
        np.sort(sizes[sizes >= start]),
        xmin=start,
        discrete=True,
        estimate_discrete=False,
        parameter_ranges={"alpha": [0, _STEEPEST]},
        verbose=0,
    )
    fit.supported_distributions = fit.supported_distributions | {
        "truncated_power_law": TruncatedPowerLaw
    }
    return fit


def _is_sound(fit: Any) -> bool:
    """The library works with 1 − ζ, which loses a steep tail to rounding."""
    return not fit.power_law.noise_flag and special.zeta(fit.power_law.alpha, fit.xmin) > 1e-9


def _error(exponent: float, start: float, cascades: float) -> float:
    """From the likelihood's curvature. The library's is for continuous data, and too small."""
    step = 1e-3
    logs = np.log(special.zeta(exponent + step * np.array([-1, 0, 1]), start))
    return float(step / np.sqrt(cascades * np.diff(logs, 2)[0]))
