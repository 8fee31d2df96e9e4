"""Sums up each design's trials as a row of the experiment's table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from recspread.analysis.comparison import LEVEL
from recspread.analysis.uncertainty import interval, pseudo_values, share_interval
from recspread.engine.network import Network
from recspread.studies.experiment.designs import Design


def experiment_table(
    trials: pd.DataFrame,
    designs: Sequence[Design],
    network: Network,
    evidence: int,
    resampled: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """``evidence`` counts the independent groups of replicates: the hold-outs, or else all.

    Under a split in time, ``resampled`` has the same trials without a group of later adopters each.
    """
    return pd.DataFrame(
        {
            "assign": design.assign,
            **_results(trials[trials["assign"] == design.assign], evidence, resampled),
            "units": design.units,
            "effective_units": design.effective_units,
            "edges_within": _share_within(design, network),
        }
        for design in designs
    )


def ends(row: Any, column: str) -> tuple[float, float]:
    """Give the 95% interval of one of a row's columns."""
    low, high = _end_columns(column)
    return row[low], row[high]


def is_clear(row: Any, column: str) -> bool:
    """Say whether a column's interval leaves out 0."""
    low, high = ends(row, column)
    return bool(low > 0 or high < 0)


def closer_design(trials: pd.DataFrame, evidence: int) -> str | None:
    """Name the design whose squared error is clearly the smaller, if there are two and one is."""
    errors = trials.assign(squared=(trials["measured_effect"] - trials["true_effect"]) ** 2)
    squared = errors.pivot(index="replicate", columns="assign", values="squared")
    if len(squared.columns) < 2:
        return None
    gap = interval((squared["user"] - squared["cluster"]).to_numpy(), evidence)
    if gap["p_value"] >= LEVEL:
        return None
    return "user" if gap["mean"] < 0 else "cluster"


def _results(
    trials: pd.DataFrame, evidence: int, resampled: pd.DataFrame | None
) -> dict[str, float]:
    true, measured = trials["true_effect"].to_numpy(), trials["measured_effect"].to_numpy()
    row: dict[str, float] = {}
    effects = trials[["true_effect", "measured_effect", "spillover"]]
    if resampled is not None:
        others = resampled.loc[effects.index, effects.columns].to_numpy()
        effects = pd.DataFrame(
            pseudo_values(effects.to_numpy(), others, evidence), columns=effects.columns
        )
    effects = effects.assign(bias=effects["measured_effect"] - effects["true_effect"])
    for column in "true_effect", "measured_effect", "bias", "spillover":
        row |= _columns(column, *_mean(effects[column].to_numpy(), evidence))
    row |= {"spread": measured.std(ddof=1), "error": np.sqrt(np.mean((measured - true) ** 2))}
    is_significant = trials["p_value"].to_numpy() < LEVEL
    # A test that names the wrong winner has not found the effect.
    is_wrong = is_significant & (measured * true.mean() < 0) & is_clear(row, "true_effect")
    row |= _columns("power", *share_interval(is_significant & ~is_wrong, evidence))
    row["wrong_sign"] = is_wrong.mean()
    is_alarm = trials["placebo_p_value"].to_numpy() < LEVEL
    return row | _columns("false_alarms", *share_interval(is_alarm, evidence))


def _mean(values: Any, evidence: int) -> tuple[float, float, float]:
    found = interval(values.round(15), evidence)  # A steady gap of 1e-17 is no bias.
    return found["mean"], found["low"], found["high"]


def _columns(column: str, value: float, low: float, high: float) -> dict[str, float]:
    return dict(zip([column, *_end_columns(column)], [value, low, high], strict=True))


def _end_columns(column: str) -> tuple[str, str]:
    stem = column.removesuffix("_effect")
    return f"{stem}_low", f"{stem}_high"


def _share_within(design: Design, network: Network) -> float:
    """Give the share of edges whose ends are in one unit, and so never in different arms."""
    source, target = (design.unit_of_user[network.edges[end]] for end in ("source", "target"))
    return np.count_nonzero(source == target) / max(len(source), 1)
