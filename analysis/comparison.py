"""Strategies side by side: means, paired differences, and what they allow one to say."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.tables import typed_table
from recspread.analysis.uncertainty import interval, mean

MEASURES = ("seeds", "reach", "half_time", "peak_speed")
LEVEL = 0.05

Runs = Mapping[str, NDArray[Any]]
"""For each strategy: replicates × items, with a field for each measure."""


def state_field(state: int) -> str:
    return f"state {state}"


def summary_table(runs: Runs, states: Sequence[str], clusters: int) -> pd.DataFrame:
    """The mean per item of each measure and of each state's final count, with a 95% interval."""
    fields = {measure: measure for measure in ("eligible", "shown", *MEASURES)}
    fields |= {state: state_field(at) for at, state in enumerate(states)}
    rows = [
        [strategy, measure, *interval(mean(values[field], 1), clusters).values()][:-1]
        for strategy, values in runs.items()
        for measure, field in fields.items()
    ]
    return typed_table(rows, ["strategy", "measure"], ["mean", "se", "low", "high"])


def comparison_table(runs: Runs, clusters: int) -> pd.DataFrame:
    """``strategy`` minus ``versus`` on shared draws, for every pair and measure.

    ``significant`` allows, by Holm's method, for all the pairs compared on that measure.
    """
    rows = [
        [a, b, measure, *interval(mean(runs[a][measure] - runs[b][measure], 1), clusters).values()]
        for measure in MEASURES
        for a, b in combinations(runs, 2)
    ]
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
