"""Strategies side by side: means, paired differences, and what they allow one to say."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.uncertainty import interval, mean

MEASURES = ("seeds", "reach", "half_time", "peak_speed")
LEVEL = 0.05

Runs = Mapping[str, Mapping[str, NDArray[np.float64]]]
"""For each strategy and measure: replicates × items."""


def summary_table(runs: Runs, clusters: int) -> pd.DataFrame:
    """The mean of each measure per item, with a 95% interval."""
    rows = [
        {"strategy": strategy, "measure": measure, **interval(mean(values[measure], 1), clusters)}
        for strategy, values in runs.items()
        for measure in ("eligible", "shown", *MEASURES)
    ]
    return pd.DataFrame(rows).drop(columns="p_value")


def comparison_table(runs: Runs, clusters: int) -> pd.DataFrame:
    """``strategy`` minus ``versus`` on shared draws, for every pair and measure.

    ``significant`` allows, by Holm's method, for all the pairs compared on that measure.
    """
    rows = [
        {"strategy": first, "versus": second, "measure": measure}
        | interval(mean(runs[first][measure] - runs[second][measure], 1), clusters)
        for measure in MEASURES
        for first, second in combinations(runs, 2)
    ]
    columns = ["strategy", "versus", "measure", "mean", "se", "low", "high", "p_value"]
    table = pd.DataFrame(rows, columns=columns).rename(columns={"mean": "difference"})
    table = table.astype(
        dict.fromkeys(table.columns[:3], "str") | dict.fromkeys(table.columns[3:], float)
    )
    return table.assign(
        significant=table.groupby("measure")["p_value"].transform(_holm).astype(bool)
    )


def _holm(p_values: pd.Series) -> pd.Series:
    ordered = p_values.sort_values()
    passes = ordered * np.arange(len(ordered), 0, -1) < LEVEL
    return passes.cummin().reindex(p_values.index)
