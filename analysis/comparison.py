"""Strategies side by side: means, paired differences, and what they allow one to say."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.uncertainty import interval, mean
from recspread.common.tables import typed_table

MEASURES = ("seeds", "reach", "half_time", "peak_speed")
LEVEL = 0.05

Runs = Mapping[str, NDArray[Any]]
"""For each strategy: replicates × items, with a field for each measure."""


def state_field(state: int) -> str:
    return f"state {state}"


def _ceilings(users: int, horizon: float) -> dict[str, float]:
    """The most that each measure can be. A state's count is at most ``users`` too."""
    counts = dict.fromkeys(["eligible", "seeds", "reach"], float(users))
    return counts | {"shown": math.inf, "half_time": horizon, "peak_speed": math.inf}


def summary_table(
    runs: Runs, states: Sequence[str], clusters: int, users: int, horizon: float
) -> pd.DataFrame:
    """The mean per item of each measure and of each state's final count, with a 95% interval."""
    fields = {measure: measure for measure in ("eligible", "shown", *MEASURES)}
    fields |= {state: state_field(at) for at, state in enumerate(states)}
    most, rows = _ceilings(users, horizon), []
    for strategy, values in runs.items():
        found: dict[str, dict[str, float]] = {}
        for measure, field in fields.items():
            least = np.nan_to_num(found["seeds"]["low"]) if measure == "reach" else 0.0
            possible = float(least), most.get(field, users)
            found[measure] = interval(mean(values[field], 1), clusters, possible)
            rows.append([strategy, measure, *found[measure].values()][:-1])
    return typed_table(rows, ["strategy", "measure"], ["mean", "se", "low", "high"])


def comparison_table(runs: Runs, clusters: int, users: int, horizon: float) -> pd.DataFrame:
    """``strategy`` minus ``versus`` on shared draws, for every pair and measure.

    ``significant`` allows, by Holm's method, for all the pairs compared on that measure.
    """
    most, rows = _ceilings(users, horizon), []
    for measure, (first, second) in product(MEASURES, combinations(runs, 2)):
        gaps = mean(runs[first][measure] - runs[second][measure], 1)
        found = interval(gaps, clusters, (-most[measure], most[measure]))
        rows.append([first, second, measure, *found.values()])
    return difference_table(rows, ["strategy", "versus", "measure"])


def difference_table(rows: Sequence[Sequence[Any]], labels: list[str]) -> pd.DataFrame:
    """From rows of the labels and an `interval`. The last label says what was compared."""
    table = typed_table(rows, labels, ["difference", "se", "low", "high", "p_value"])
    p_values, significant = table["p_value"].to_numpy(), np.zeros(len(table), bool)
    for family in table.groupby(labels[-1]).indices.values():
        significant[family] = holm(p_values[family])
    return table.assign(significant=significant)


def holm(p_values: NDArray[np.float64]) -> NDArray[np.bool_]:
    order = np.argsort(p_values)
    passes = p_values[order] * np.arange(len(order), 0, -1) < LEVEL
    return np.logical_and.accumulate(passes)[np.argsort(order)]


def both_ways(comparison: pd.DataFrame, first: str = "strategy") -> pd.DataFrame:
    """With each pair also the other way round."""
    turned = comparison.rename(
        columns={first: "versus", "versus": first, "low": "high", "high": "low"}
    )
    signed = ["difference", "low", "high"]
    turned[signed] = 0.0 - turned[signed]  # Unlike negation, this leaves 0 without a sign.
    return pd.concat([comparison, turned], ignore_index=True)
