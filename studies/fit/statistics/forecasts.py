"""Scores forecasts against what happened, beside the baselines that they have to beat."""

import numpy as np
import pandas as pd
from scipy import optimize

from recspread.analysis.curves import BAND
from recspread.common.arrays import Numbers
from recspread.common.tables import Tables

MODEL, BASS, NO_MORE, OBSERVED = "model", "bass", "no_more", "observed"


def band(replicates: Numbers) -> Numbers:
    """Give the low and high quantiles over the first axis.

    These ranks hold a new draw 9 times in 10, even with few replicates.
    """
    return np.asarray(np.quantile(replicates, BAND, axis=0, method="weibull"))


def curve_rows(method: str, times: Numbers, replicates: Numbers) -> pd.DataFrame:
    """Tabulate the mean and band of replicates × times. A single replicate has no band."""
    low, high = band(replicates) if len(replicates) > 1 else (np.nan, np.nan)
    columns = {"time": times, "mean": replicates.mean(axis=0), "low": low, "high": high}
    return pd.DataFrame({"method": method, **columns}).astype({"method": "str"})


def bass_forecast(ages: Numbers, counts: Numbers, later: Numbers, users: int) -> Numbers:
    """Forecast the further adoptions by each later age, from the nearest Bass curve.

    Ages and counts both start from 0 at the seeds.
    """
    if counts[-1] <= 0:
        return np.zeros(len(later))

    def curve(logarithms: Numbers, at: Numbers) -> Numbers:
        market, innovation, imitation = np.exp(logarithms)
        rest = np.exp(-(innovation + imitation) * at / ages[-1])
        return np.asarray(market * (1 - rest) / (1 + imitation / innovation * rest))

    def misses(logarithms: Numbers) -> Numbers:
        return np.asarray(curve(logarithms, ages) - counts / counts[-1])

    largest_log_market = np.log(max(users / counts[-1], 1.01))
    bounds = [0.0, -15.0, -15.0], [largest_log_market, 7.0, 7.0]
    log_market = min(largest_log_market / 2, 1.0)
    slowing, speeding = [log_market, 0.0, -2.0], [log_market, -3.0, 1.5]
    fits = (
        optimize.least_squares(misses, start, bounds=bounds, max_nfev=40)
        for start in (slowing, speeding)
    )
    best = min(fits, key=lambda fit: fit.cost).x
    return np.asarray(counts[-1] * (curve(best, later) - curve(best, ages[-1:])))


def backtest_tables(
    times: Numbers, known_points: int, counts: Numbers, model: Numbers, bass: Numbers
) -> Tables:
    """Score the forecasts, and tabulate their curves.

    ``counts`` is items × times, and the cut is the last of the first ``known_points`` times.

    The forecasts are of further adoptions at the other times; the model's come by replicate.
    """
    known = counts[:, known_points - 1 : known_points]
    actual = counts[:, known_points:] - known
    scores = []
    curves = [curve_rows(OBSERVED, times, counts.mean(axis=0)[None])]
    forecasts = {MODEL: model, BASS: bass[None], NO_MORE: np.zeros_like(bass[None])}
    for method, forecast in forecasts.items():
        misses = np.abs(forecast.mean(axis=0) - actual)
        low, high = band(forecast)
        is_covered = (low <= actual + 1e-9) & (actual <= high + 1e-9)
        scores.append(
            {
                "method": method,
                "cut": times[known_points - 1],
                "items": len(counts),
                "actual": actual[:, -1].mean(),
                "forecast": forecast[..., -1].mean(),
                "error": misses[:, -1].mean(),
                "curve_error": misses.mean(),
                "coverage": is_covered.mean() if method == MODEL else np.nan,
            }
        )
        totals = known.mean() + np.insert(forecast.mean(axis=1), 0, 0.0, axis=1)
        curves.append(curve_rows(method, times[known_points - 1 :], totals))
    return {
        "backtest": pd.DataFrame(scores).astype({"method": "str"}),
        "backtest_curves": pd.concat(curves, ignore_index=True),
    }
