"""Strategies side by side: means, paired differences, and what they allow one to say."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.columns import Columns, Text, from_rows
from recspread.analysis.uncertainty import intervals, mean

MEASURES = ("seeds", "reach", "half_time", "peak_speed")
PARTS = ("anyway", "direct", "word_of_mouth", "extra")
"""The first three add up to the reach, and the last is the sum of the two before it."""
LEVEL = 0.05
_ROUNDING = 1e-12  # A smaller gap is an artefact of floats, however steady it is.
_FEW_RUNS = 10_000  # Up to this many, measures are averaged together, which takes more memory.

Runs = Mapping[str, NDArray[Any]]
"""For each strategy: replicates × items, with a field for each measure."""


def state_field(state: int) -> str:
    return f"state {state}"


def values_of(runs: NDArray[Any], measure: str) -> NDArray[Any]:
    """Give one strategy's field, or one of the `PARTS` that follow from its fields."""
    if measure not in ("extra", "word_of_mouth"):
        return runs[measure]
    extra: NDArray[Any] = runs["reach"] - runs["anyway"]
    return (extra if measure == "extra" else extra - runs["direct"]).round(9)


def _ceilings(users: int, horizon: float) -> dict[str, float]:
    """The most that each measure can be. A state's count is at most ``users`` too."""
    counts = dict.fromkeys(["eligible", "seeds", "reach"], float(users))
    return counts | {"shown": math.inf, "half_time": horizon, "peak_speed": math.inf}


def summary_table(
    runs: Runs,
    states: Sequence[str],
    clusters: int,
    users: int,
    horizon: float,
    has_parts: bool = False,
) -> Columns:
    """The mean per item of each measure and of each state's final count, with a 95% interval."""
    fields = {measure: measure for measure in ("eligible", "shown", *MEASURES)}
    fields |= {state: state_field(at) for at, state in enumerate(states)}
    fields |= {part: part for part in PARTS if has_parts}
    names, ceilings = list(fields), _ceilings(users, horizon)
    series = [values_of(values, field) for values in runs.values() for field in fields.values()]
    most = [ceilings.get(field, users) for field in fields.values()] * len(runs)
    # Where users recover, an earlier spread can be a smaller one.
    least = [-users if name in ("extra", "word_of_mouth") else 0.0 for name in names] * len(runs)
    found = intervals(_per_item(series), clusters, least, most)
    strategy, measure = np.indices((len(runs), len(fields))).reshape(2, -1)
    seeds, reach = (measure == names.index(name) for name in ("seeds", "reach"))
    for end in "low", "high":  # Reach includes the seeds.
        found[end][reach] = np.maximum(found[end][reach], np.nan_to_num(found["low"][seeds]))
    del found["p_value"]
    return {"strategy": Text(list(runs), strategy), "measure": Text(names, measure), **found}


def _per_item(series: list[NDArray[Any]]) -> NDArray[np.float64]:
    """Average each replicate over its items, and give series × replicates."""
    if series[0].size > _FEW_RUNS:
        return np.array([mean(values, 1) for values in series])
    return mean(np.array(series), 2)


def comparison_table(runs: Runs, clusters: int, users: int, horizon: float) -> Columns:
    """``strategy`` minus ``versus`` on shared draws, for every pair and measure.

    ``significant`` allows, by Holm's method, for all the pairs compared on that measure.
    """
    ceilings, rows = _ceilings(users, horizon), []
    for first, second in combinations(runs, 2):
        gaps = _per_item([runs[first][name] - runs[second][name] for name in MEASURES])
        gaps[np.abs(gaps) < _ROUNDING] = 0.0
        most = np.array([ceilings[name] for name in MEASURES])
        found = intervals(gaps, clusters, -most, most).values()
        rows += [[first, second, *row] for row in zip(MEASURES, *found, strict=True)]
    rows.sort(key=lambda row: MEASURES.index(row[2]))
    return difference_table(rows, ["strategy", "versus", "measure"])


def difference_table(rows: Sequence[Sequence[Any]], labels: list[str]) -> Columns:
    """From rows of the labels and an `interval`. The last label says what was compared."""
    table = from_rows(rows, labels, ["difference", "se", "low", "high", "p_value"])
    compared = np.array([row[len(labels) - 1] for row in rows], object)
    significant = np.zeros(len(rows), bool)
    for name in set(compared):
        significant[compared == name] = holm(table["p_value"][compared == name])
    return table | {"significant": significant}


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
