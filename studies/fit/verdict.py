"""Puts a fit's answer into words."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from recspread.common.tables import Tables
from recspread.common.wording import amount, count, listed
from recspread.studies.fit.fitted_model import FittedModel
from recspread.studies.fit.statistics.fading import FADING
from recspread.studies.fit.statistics.forecasts import (
    BASS,
    LOG_LINEAR,
    MODEL,
    NO_FRIENDS,
    NO_MORE,
    OBSERVED,
)
from recspread.studies.fit.statistics.shuffle_test import SIGNIFICANT
from recspread.studies.fit.statistics.tables import POOLED

CLOCK_NAMES = {"launch": "the item's launch", "adoption": "the friend's adoption"}
CLEAR_AIC_GAP = 10.0
_BASELINES = {NO_MORE: "“no more adoptions”", LOG_LINEAR: "log-linear growth", BASS: "a Bass curve"}
_FEWEST_TO_JUDGE = 5
_NOTABLE_GAP = 0.25
"""A backtest's average forecast is mentioned if it is off by more than this share."""
_LEAST_HELP = 0.02
"""A smaller change in the error could be the luck of the simulations."""


def pooled_rows(fit: pd.DataFrame) -> pd.DataFrame:
    """Give the rates of all items together, indexed by parameter.

    They come first, so an item that is itself called ``all`` is left out.
    """
    return fit[fit["item"] == POOLED].drop_duplicates("parameter").set_index("parameter")


def is_unproven(tables: Tables) -> bool:
    """Say whether word of mouth was tested, and not borne out."""
    return "fit_influence" in tables and not tables["fit_influence"]["claimed"].item()


def unit_of(parameter: str, unit: str) -> str:
    return {"exponent": "", "timescale": f"{unit}s"}.get(
        parameter.removeprefix("outside_"), f"per {unit}"
    )


def overview(tables: Tables, unit: str) -> list[list[str]]:
    rows = [["Parameter", "Estimate", "95% interval", "Unit"]]
    for name, row in pooled_rows(tables["fit"]).iterrows():
        numbers = _estimate_and_interval(row) if row["identified"] else ("not identified", "–")
        if str(name).startswith("beta0") and (is_unproven(tables) or row["low"] == 0):
            numbers = "not established", numbers[1]
        elif name in FADING and is_unproven(tables):
            numbers = "not identified", "–"
        rows.append([str(name), *numbers, unit_of(str(name), unit)])
    return rows


def verdict(model: FittedModel, unit: str) -> str:
    tables = model.tables
    if "fit_influence" in tables:
        sentences = [*_of_word_of_mouth(model, unit)]
    else:
        sentences = [_of_a_curve(pooled_rows(tables["fit"]), unit)]
    if "backtest" in tables:
        scores = tables["backtest"].set_index("method")
        sentences += [*_of_the_backtest(scores, unit), *_of_the_band(tables["backtest_curves"])]
    if "forecast_curves" in tables:
        sentences.append(_of_the_forecast(tables["forecast_curves"], len(model.items), unit))
    return " ".join(sentences)


def _figures(value: float, digits: int = 3) -> str:
    if 0 < abs(value) < 1e-4:  # Nobody can count so many zeros.
        return f"{value:.{digits}g}"
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def _estimate_and_interval(row: pd.Series) -> tuple[str, str]:
    """Write the estimate and its interval, with enough digits to tell the ends apart."""
    size = max(abs(row["low"]), abs(row["high"]))
    digits = max(3, 1 + math.ceil(math.log10(size / (row["high"] - row["low"]))))
    estimate, low, high = (_figures(row[key], digits) for key in ("estimate", "low", "high"))
    return estimate, f"{low} to {high}"


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.0995 else f"{share:.1%}"


def p_value(influence: pd.Series) -> str:
    """Write the shuffle test's p, which is only an upper limit if no shuffle came close."""
    is_least = influence["p_value"] * (influence["shuffles"] + 1) < 1.5
    return f"p {'≤' if is_least else '='} {influence['p_value']:.2g}"


def _from_to(low: str, high: str) -> str:
    return f"about {low}" if low == high else f"{low} to {high}"


def _of_word_of_mouth(model: FittedModel, unit: str) -> Iterator[str]:
    found, pooled = model.tables["fit_influence"].iloc[0], pooled_rows(model.tables["fit"])
    test = f"shuffle test: {p_value(found)}"
    if not found["claimed"]:
        yield (
            "The log cannot tell word of mouth from common causes, such as shared tastes"
            + (f" ({test})." if found["p_value"] > SIGNIFICANT else ".")
            + " There may be none."
        )
        return
    shares = sorted(found[["controlled_share", "plain_share"]])
    yield (
        f"The timing of adoptions bears out word of mouth ({test}), which explains "
        f"{_from_to(*map(percent, shares))} of them."
    )
    if not pooled["identified"]["beta0"]:
        yield "The log cannot pin down its rate along an edge."
        return
    start = "at first" if model.clock == "adoption" else "at the launch"
    kinds = {"controlled": "controlled for shared tastes", "plain": "plain"}
    low, high = (
        f"{_figures(found[key])} ({kinds[key]})" for key in sorted(kinds, key=found.__getitem__)
    )
    yield (
        f"It passes along an edge at about {low} to {high} per {unit} {start}"
        f"{_fading(pooled, unit)}."
    )
    yield f"With its uncertainty, that rate lies from {_estimate_and_interval(pooled.iloc[0])[1]}."
    yield from _of_the_clock(model)


def _fading(pooled: pd.DataFrame, unit: str) -> str:
    rows = {name: row for name, row in pooled.iterrows() if row["identified"]}
    if "decay" in rows and rows["decay"]["low"] > 0:
        return f", and halves every {amount(math.log(2) / rows['decay']['estimate'])} {unit}s"
    if "decay" in rows:
        return ", with no clear sign of fading"
    if "exponent" in rows:
        return f", and fades as a power law with exponent {amount(rows['exponent']['estimate'])}"
    return ""


def _of_the_clock(model: FittedModel) -> Iterator[str]:
    clocks = model.tables["fit_clocks"]
    if len(clocks) < 2:
        return
    best = clocks["clock"][0]
    if clocks["aic_gap"][1] < CLEAR_AIC_GAP:
        yield f"The log does not settle whether it fades from {' or '.join(CLOCK_NAMES.values())}."
    elif model.controlled_clock == "adoption" != best:
        # Shared tastes pass for influence that lasts, so only this disagreement means something.
        yield (
            f"The plain fit prefers fading from {CLOCK_NAMES[best]}, but the controlled one from "
            f"{CLOCK_NAMES['adoption']}."
        )
    else:
        yield f"The log prefers fading from {CLOCK_NAMES[best]}."


def _of_a_curve(pooled: pd.DataFrame, unit: str) -> str:
    if not pooled["identified"]["beta0"] or pooled["low"]["beta0"] == 0:
        return "The curve cannot identify the strength of word of mouth."
    beta0, interval = _estimate_and_interval(pooled.iloc[0])
    return (
        "A curve cannot tell word of mouth from interest that rises by itself. If the scenario's "
        f"model holds, it passes along an edge at {beta0} per {unit} at the launch (95% interval "
        f"{interval}){_fading(pooled, unit)}."
    )


def _of_the_backtest(scores: pd.DataFrame, unit: str) -> Iterator[str]:
    error = scores["error"].map(amount)
    others = (f"{name} by {error[key]}" for key, name in _BASELINES.items() if key in error)
    yield (
        f"Fitted only up to {unit} {amount(scores['cut'][MODEL])} on the log's clock, the model "
        f"misses the later adoptions by {error[MODEL]} per item, {listed(others)}."
    )
    forecast, actual = scores["forecast"][MODEL], scores["actual"][MODEL]
    if abs(forecast - actual) > _NOTABLE_GAP * actual:
        yield f"Its medians average {amount(forecast)}, where {amount(actual)} per item came."
    is_better = (scores["gap_high"] < 0) & (scores["items"] >= _FEWEST_TO_JUDGE)
    if better := [name for key, name in _BASELINES.items() if is_better.get(key)]:
        yield f"The model did clearly worse than {listed(better)}."
    if NO_FRIENDS not in error:
        return
    alone, least = scores.loc[NO_FRIENDS].to_dict(), _LEAST_HELP * scores["error"][MODEL]
    effect = "made no clear difference to"
    if alone["items"] < _FEWEST_TO_JUDGE:
        yield (
            f"Without the network it misses by {error[NO_FRIENDS]}, on too few items to say "
            "whether the network helps."
        )
        return
    is_slight = abs(alone["error"] - scores["error"][MODEL]) <= least
    if alone["gap_low"] > 0:
        effect = "hardly helped" if is_slight else "helped"
    elif alone["gap_high"] < 0:
        effect = "hardly harmed" if is_slight else "harmed"
    yield f"The network {effect} that forecast: without it the error is {error[NO_FRIENDS]}."


def _of_the_band(backtest_curves: pd.DataFrame) -> Iterator[str]:
    last = backtest_curves.groupby("method").last()
    came, low, high = last["mean"][OBSERVED], last["low"][MODEL], last["high"][MODEL]
    if came < low or came > high:
        yield (
            f"What came lay {'below' if came < low else 'above'} that test's 90% band, so this "
            "model's bands may be too narrow here."
        )


def _of_the_forecast(curves: pd.DataFrame, items: int, unit: str) -> str:
    last = curves.groupby("method").last()
    now, then = last.loc[OBSERVED].to_dict(), last.loc[MODEL].to_dict()
    mean, low, high = (
        f"{items * (then[key] - now['mean']):,.0f}" for key in ("mean", "low", "high")
    )
    return (
        f"In the {amount(then['time'] - now['time'])} {unit}s after the log, expect "
        f"about {mean} more adoptions of its {count(items, 'item')} (90% band {low} to {high})."
    )
