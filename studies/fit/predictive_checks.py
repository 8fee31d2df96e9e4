"""Tests whether a fitted model repeats the log and could have foreseen it, and then looks ahead."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.common.arrays import Numbers
from recspread.common.errors import KeyedError
from recspread.common.tables import Tables
from recspread.common.units import DAYS
from recspread.engine.ids import named
from recspread.inputs.assembly import Inputs
from recspread.inputs.observed import Observed
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.schema.fitting import Fit
from recspread.studies.fit.estimates import Estimator
from recspread.studies.fit.forecasting import Forecaster
from recspread.studies.fit.recording import Recording
from recspread.studies.fit.simulating import BATCH
from recspread.studies.fit.statistics.baselines import bass_forecast, log_linear_forecast
from recspread.studies.fit.statistics.forecasts import (
    BASS,
    LOG_LINEAR,
    MODEL,
    NO_FRIENDS,
    OBSERVED,
    backtest_tables,
    band,
    curve_rows,
)
from recspread.studies.fit.window import Window, window_until

POINTS = 40
FORECAST_POINTS = 10
EARLY_SHARE = 1 / 3
AHEAD_SHARE = 1 / 2


def repeated_curves(estimator: Estimator, execution: Execution) -> pd.DataFrame:
    """Give the adopters per item by age, in the log and simulated from its seeds."""
    window, history = estimator.window, estimator.window.history
    first = float(window.launch.min())
    ages = _time_grid(window.recording, window.opening, first + history.end.max()) - first
    is_sampled, spans = _affordable_items(estimator), (ages - history.start).clip(0)
    with execution.progress.stage("Simulating the fitted model", BATCH, "batches"):
        further = Forecaster(estimator, execution).from_the_seeds(spans, is_sampled)
    observed = window.counts_by(history.age * (1 - 1e-9), ages)[is_sampled].mean(axis=0)
    seeds = np.bincount(history.item, history.is_seed)[is_sampled].mean()
    curves = {OBSERVED: observed[None], MODEL: seeds + further.mean(axis=1)}
    rows = [curve_rows(method, ages, values) for method, values in curves.items()]
    return pd.concat(rows, ignore_index=True).assign(items=np.count_nonzero(is_sampled))


def _affordable_items(estimator: Estimator) -> NDArray[np.bool_]:
    """Take items in a random order until a batch of their replicates has used the work up."""
    sizes = np.diff(estimator.window.history.first)
    order = np.random.default_rng(estimator.scenario.seed).permutation(len(sizes))
    is_taken = np.zeros(len(sizes), bool)
    is_taken[order] = BATCH * (sizes[order].cumsum() - sizes[order]) < estimator.settings.work
    return is_taken


def forecast(estimator: Estimator, observed: Observed, execution: Execution) -> Tables:
    """Give each item's further adoptions after the log's end, with a band."""
    window, ahead = estimator.window, estimator.settings.ahead
    if ahead == 0:
        return {}
    last = window.end + (ahead or AHEAD_SHARE * (window.end - window.opening))
    times = np.linspace(window.end, last, FORECAST_POINTS + 1)[1:]
    with execution.progress.stage("Forecasting", BATCH, "batches"):
        further = Forecaster(estimator, execution).ahead(times - window.end)
    item = np.arange(len(window.items)).repeat(len(times))
    table = pd.DataFrame({"item": named(window.items, item), "time": np.resize(times, len(item))})
    if observed.origin is not None:
        days = pd.to_timedelta(times * float(DAYS[estimator.scenario.time.unit]), unit="D")
        table["date"] = np.resize((observed.origin + days).strftime("%Y-%m-%d"), len(item))
    low, high = band(further).reshape(2, -1)
    adopted, median = np.diff(window.history.first)[item], np.median(further, axis=0).ravel()
    known = _time_grid(window.recording, window.opening, window.end)
    counts = window.counts(known).mean(axis=0)
    totals = counts[-1] + np.insert(further.mean(axis=1), 0, 0.0, axis=1)
    curves = [
        curve_rows(OBSERVED, known, counts[None]),
        curve_rows(MODEL, np.append(window.end, times), totals),
    ]
    mean = further.mean(axis=0).ravel()
    return {
        "forecast": table.assign(adopted=adopted, mean=mean, median=median, low=low, high=high),
        "forecast_curves": pd.concat(curves, ignore_index=True),
    }


def backtest_cut(settings: Fit, opening: float, end: float) -> float:
    """Give the time up to which the backtest may see the log."""
    if settings.cut is not None and not opening < settings.cut < end:
        raise KeyedError("fit.cut", f"The log runs from {opening:g} to {end:g}. Cut between them.")
    return settings.cut or opening + EARLY_SHARE * (end - opening)


def backtest(
    full_fit: Estimator, observed: Observed, given: Inputs, execution: Execution
) -> Tables:
    """Fit the log up to the cut, and score the forecast of the rest.

    There are no tables if nothing was watched by the cut. ``given`` has no users from the log.
    """
    scenario, window, recording = full_fit.scenario, full_fit.window, full_fit.window.recording
    cut = recording.boundary(backtest_cut(full_fit.settings, window.opening, window.end))
    early = window_until(scenario, observed, recording, cut)
    if early is None:
        return {}
    known = np.union1d(full_fit.network.find(given.network.users), early.history.user)
    before = _time_grid(recording, early.opening, cut)
    after = _time_grid(recording, cut, window.end, POINTS // 2)[1:]
    with execution.progress.stage("Backtesting", 2 * BATCH, "batches"):
        affinities = full_fit.affinities.among(known)
        estimator = Estimator(scenario, full_fit.network, early, affinities, full_fit.covariates)
        forecaster = Forecaster(estimator, execution)
        forecasts: dict[str, NDArray[Any]] = {
            MODEL: forecaster.ahead(after - cut),
            NO_FRIENDS: forecaster.ahead_without_friends(after - cut),
            LOG_LINEAR: _log_linear(early, after)[None],
            BASS: _bass(early, after, len(known))[None],
        }
    times = np.append(before, after)
    counts = window.counts(times)[window.items.get_indexer(early.items)]
    return backtest_tables(times, len(before), counts, forecasts)


def _log_linear(early: Window, times: Numbers) -> Numbers:
    scale = (early.end - early.opening) / (times[-1] - early.opening)
    rehearsal = early.opening + scale * (np.append(early.end, times) - early.opening)
    return log_linear_forecast(early.counts(rehearsal), np.diff(early.history.first).astype(float))


def _bass(early: Window, times: Numbers, users: int) -> Numbers:
    history, ages = early.history, np.linspace(0, 1, POINTS // 2 + 1)
    lengths = (history.end - history.start).clip(min=1e-300)
    counts = early.counts_by((history.age - history.start) / lengths[history.item] - 1e-9, ages)
    later = 1 + (times - early.end) / lengths.clip(min=1e-12)[:, None]
    return bass_forecast(ages, counts - counts[:, :1], later, users)


def _time_grid(recording: Recording, start: float, end: float, points: int = POINTS) -> Numbers:
    """Give evenly spaced times, moved back to where a rounded log has a true count."""
    return np.unique([*map(recording.boundary, np.linspace(start, end, points + 1))])
