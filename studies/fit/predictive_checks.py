"""Tests whether a fitted model repeats the log, and whether it could have foreseen it."""

import numpy as np
import pandas as pd

from recspread.common.arrays import Numbers
from recspread.common.errors import KeyedError
from recspread.common.tables import Tables
from recspread.inputs.assembly import Inputs
from recspread.inputs.observed import Observed
from recspread.scenarios.schema.fitting import Fit
from recspread.studies.fit.estimates import Estimator
from recspread.studies.fit.recording import Recording
from recspread.studies.fit.simulating import BATCH, Simulator
from recspread.studies.fit.statistics.forecasts import (
    MODEL,
    OBSERVED,
    backtest_tables,
    bass_forecast,
    curve_rows,
)
from recspread.studies.fit.window import window_until

POINTS = 40
EARLY_SHARE = 1 / 3


def repeated_curves(estimator: Estimator) -> pd.DataFrame:
    """Give the adopters per item by age, in the log and simulated from its seeds."""
    window, history = estimator.window, estimator.window.history
    simulator = Simulator(estimator, len(estimator.network.users))
    first = float(window.launch.min())
    ages = (
        _time_grid(window.recording, window.opening, first + history.end.max(), 2 * POINTS) - first
    )

    def simulate(item: int) -> Numbers:
        rows = history.rows(item)
        rates = estimator.best_for(item).peak.rates
        seeds = history.user[rows][history.is_seed[rows]]
        spans = (ages.clip(max=history.end[item]) - history.start).clip(min=0.0)
        return len(seeds) + simulator.run_on(item, seeds, history.start, spans, [rates])

    items, simulated = simulator.sample(simulate)
    counts = [window.counts(item, window.launch[item] + ages) for item in items]
    curves = {OBSERVED: np.array([counts]), MODEL: simulated}
    rows = [curve_rows(method, ages, values.mean(axis=1)) for method, values in curves.items()]
    return pd.concat(rows, ignore_index=True).assign(items=len(items))


def backtest_cut(settings: Fit, opening: float, end: float) -> float:
    """Give the time up to which the backtest may see the log."""
    if settings.cut is not None and not opening < settings.cut < end:
        raise KeyedError("fit.cut", f"The log runs from {opening:g} to {end:g}. Cut between them.")
    return settings.cut or opening + EARLY_SHARE * (end - opening)


def backtest(full_fit: Estimator, observed: Observed, given: Inputs) -> Tables:
    """Fit the log up to the cut, and score the forecast of the rest.

    There are no tables if nothing was watched by the cut. ``given`` has no users from the log.
    """
    scenario, window, recording = full_fit.scenario, full_fit.window, full_fit.window.recording
    cut = recording.boundary(backtest_cut(full_fit.settings, window.opening, window.end))
    early = window_until(scenario, observed, recording, cut)
    if early is None:
        return {}
    known = np.union1d(full_fit.network.find(given.network.users), early.history.user)
    estimator = Estimator(scenario, full_fit.network, early, full_fit.affinities.among(known))
    simulator = Simulator(estimator, len(known))
    pooled = estimator.pooled.draws(BATCH, scenario.seed)
    times_before = _time_grid(recording, early.opening, cut)
    times_after = _time_grid(recording, cut, window.end)[1:]

    def simulate(item: int) -> Numbers:
        best = estimator.best_for(item)
        adopters = early.history.user[early.history.rows(item)]
        draws = pooled if best is estimator.pooled else best.draws(BATCH, scenario.seed)
        return simulator.run_on(item, adopters, early.history.end[item], times_after - cut, draws)

    def bass(item: int) -> Numbers:
        start = early.launch[item] + early.history.start
        times = _time_grid(recording, start, cut)
        counts = early.counts(item, times)
        return bass_forecast(times - start, counts - counts[0], times_after - start, len(known))

    items, forecasts = simulator.sample(simulate)
    times = np.append(times_before, times_after)
    places = window.items.get_indexer(early.items[items])
    counts = np.array([window.counts(place, times) for place in places.tolist()])
    bass_forecasts = np.array([bass(item) for item in items])
    return backtest_tables(times, len(times_before), counts, forecasts, bass_forecasts)


def _time_grid(recording: Recording, start: float, end: float, points: int = POINTS) -> Numbers:
    """Give evenly spaced times, moved back to where a rounded log has a true count."""
    return np.unique([*map(recording.boundary, np.linspace(start, end, points + 1))])
