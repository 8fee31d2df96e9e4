"""Scores forecasts against what happened, beside the baselines that they have to beat."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from recspread.analysis.curves import BAND
from recspread.common.arrays import Numbers
from recspread.common.tables import Tables

MODEL, NO_FRIENDS, OBSERVED = "model", "no_friends", "observed"
BASS, LOG_LINEAR, NO_MORE = "bass", "log_linear", "no_more"


def band(replicates: NDArray[Any]) -> Numbers:
    """Give the low and high quantiles over the first axis.

    These ranks hold a new draw 9 times in 10, even with few replicates.
    """
    return np.asarray(np.quantile(replicates, BAND, axis=0, method="weibull"))


def curve_rows(method: str, times: Numbers, replicates: Numbers) -> pd.DataFrame:
    """Tabulate the mean and band of replicates × times. A single replicate has no band."""
    low, high = band(replicates) if len(replicates) > 1 else (np.nan, np.nan)
    columns = {"time": times, "mean": replicates.mean(axis=0), "low": low, "high": high}
    return pd.DataFrame({"method": method, **columns}).astype({"method": "str"})


def _coverage(replicates: Numbers, actual: Numbers) -> float:
    """Give the share of outcomes within the band.

    Small counts often equal the band's ends. Such an outcome counts by the share of its possible
    ranks among the replicates that lie within the band, so that 0.9 is right for any counts.
    """
    below = np.count_nonzero(replicates < actual - 1e-9, axis=0)
    up_to = np.count_nonzero(replicates <= actual + 1e-9, axis=0) + 1
    low, high = np.multiply(BAND, len(replicates) + 1)
    return float(np.mean((up_to.clip(low, high) - below.clip(low, high)) / (up_to - below)))


def _gap(misses: Numbers, models: Numbers) -> Numbers:
    """Give the 95% interval of how much larger one error is than the model's, paired by item."""
    if len(misses) < 2:
        return np.full(2, np.nan)
    gaps = misses - models
    margin = special.stdtrit(len(gaps) - 1, 0.975) * gaps.std(ddof=1) / np.sqrt(len(gaps))
    return np.asarray(gaps.mean() + np.array([-margin, margin]))


def backtest_tables(
    times: Numbers, known_points: int, counts: Numbers, forecasts: dict[str, Numbers]
) -> Tables:
    """Score the forecasts, and tabulate their curves.

    ``counts`` is items × times, and the cut is the last of the first ``known_points`` times. Each
    forecast is replicates × items × times, of further adoptions at the other times.
    """
    known = counts[:, known_points - 1 : known_points]
    actual = counts[:, known_points:] - known
    forecasts = forecasts | {NO_MORE: np.zeros((1, *actual.shape))}
    medians = {method: np.median(forecast, axis=0) for method, forecast in forecasts.items()}
    misses = {method: np.abs(median - actual) for method, median in medians.items()}
    scores = []
    curves = [curve_rows(OBSERVED, times, counts.mean(axis=0)[None])]
    for method, forecast in forecasts.items():
        gap_low, gap_high = _gap(misses[method][:, -1], misses[MODEL][:, -1])
        scores.append(
            {
                "method": method,
                "cut": times[known_points - 1],
                "items": len(counts),
                "actual": actual[:, -1].mean(),
                "forecast": medians[method][:, -1].mean(),
                "error": misses[method][:, -1].mean(),
                "curve_error": misses[method].mean(),
                "coverage": _coverage(forecast, actual) if len(forecast) > 1 else np.nan,
                "gap_low": gap_low,
                "gap_high": gap_high,
            }
        )
        totals = known.mean() + np.insert(forecast.mean(axis=1), 0, 0.0, axis=1)
        curves.append(curve_rows(method, times[known_points - 1 :], totals))
    return {
        "backtest": pd.DataFrame(scores).astype({"method": "str"}),
        "backtest_curves": pd.concat(curves, ignore_index=True),
    }
