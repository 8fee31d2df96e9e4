"""Puts a fit's answer into words, with what to know before trusting it."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from recspread.common.tables import Tables
from recspread.common.wording import amount
from recspread.studies.fit.statistics.forecasts import BASS, MODEL, NO_MORE, OBSERVED
from recspread.studies.fit.statistics.tables import POOLED

SHAPE_NAMES = {
    "exponential": "exponential decay",
    "power_law": "a power law",
    "constant": "a constant rate",
}
CLEAR_AIC_GAP = 10.0


def pooled_rows(fit: pd.DataFrame) -> pd.DataFrame:
    """Give the rates of all items together, indexed by parameter.

    They come first, so an item that is itself called ``all`` is left out.
    """
    return fit[fit["item"] == POOLED].drop_duplicates("parameter").set_index("parameter")


def unit_of(parameter: str, unit: str) -> str:
    return {"exponent": "", "timescale": f"{unit}s"}.get(parameter, f"per {unit}")


def overview(fit: pd.DataFrame, unit: str) -> list[list[str]]:
    rows = [["Parameter", "Estimate", "95% interval", "Unit"]]
    for name, row in pooled_rows(fit).iterrows():
        numbers = _estimate_and_interval(row) if row["identified"] else ("not identified", "–")
        rows.append([str(name), *numbers, unit_of(str(name), unit)])
    return rows


def verdict(tables: Tables, unit: str) -> str:
    sentences = [_describe_rates(pooled_rows(tables["fit"]), unit)]
    if "backtest" in tables:
        scores = tables["backtest"].set_index("method")
        error = scores["error"].map(amount)
        sentences.append(
            f"Fitted only up to {unit} {amount(scores['cut'][MODEL])}, the model misses the later "
            f"adoptions by {error[MODEL]} per item, a Bass curve by {error[BASS]}, and “no more "
            f"adoptions” by {error[NO_MORE]}."
        )
    return " ".join(sentences)


def _estimate_and_interval(row: pd.Series) -> tuple[str, str]:
    """Write the estimate and its interval, with enough digits to tell the ends apart."""
    digits = max(3, 1 + math.ceil(math.log10(row["high"] / (row["high"] - row["low"]))))
    estimate, low, high = (
        np.format_float_positional(row[key], digits, fractional=False, trim="-")
        for key in ("estimate", "low", "high")
    )
    return estimate, f"{low} to {high}"


def _describe_rates(pooled: pd.DataFrame, unit: str) -> str:
    rows = {name: row for name, row in pooled.iterrows() if row["identified"]}
    if "beta0" not in rows:
        return "The log cannot identify the strength of word of mouth."
    beta0, interval = _estimate_and_interval(rows["beta0"])
    fading = ""
    if "decay" in rows and rows["decay"]["low"] > 0:
        fading = f", and halves every {amount(math.log(2) / rows['decay']['estimate'])} {unit}s"
    elif "decay" in rows:
        fading = ", with no clear sign of fading"
    elif "exponent" in rows:
        fading = f", and fades as a power law with exponent {amount(rows['exponent']['estimate'])}"
    return (
        f"Word of mouth passes along an edge at {beta0} per {unit} at the launch "
        f"(95% interval {interval}){fading}."
    )


def caveats(tables: Tables, shape: str) -> Iterator[str]:
    pooled = pooled_rows(tables["fit"])
    own = tables["fit"][len(pooled) :]
    unknown = pooled.index[~pooled["identified"]]
    if len(unknown):
        yield (
            f"Not identified: {', '.join(unknown)}. Very different values explain the log about as "
            "well, so fitted.yaml holds just one of them. Give more adoptions, or fit less with "
            "fit.shape or fit.outside."
        )
    if few := own["item"][~own["identified"]].nunique():
        yield f"Items that get the pooled rates, having too few adoptions of their own: {few:,}."
    if "fit_shapes" in tables:
        gaps = tables["fit_shapes"].set_index("shape")["aic_gap"]
        if gaps[shape] > CLEAR_AIC_GAP:
            yield (
                f"The log is more likely under {SHAPE_NAMES[gaps.index[0]]}, by "
                f"{amount(gaps[shape])} in AIC. To use it, set fit.shape to {gaps.index[0]}."
            )
    last = tables["fit_curves"].groupby("method").last()
    seen, model = last["mean"][OBSERVED], last.loc[MODEL].to_dict()
    if abs(seen - model["mean"]) > max(model["high"] - model["low"], 0.05 * seen):
        yield (
            f"Run from the seeds, the fitted model reaches {amount(model['mean'])} users per item, "
            f"where the log has {amount(seen)}: it misses something about this spread."
        )
