"""Whom a strategy serves, and whom it misses."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.comparison import LEVEL
from recspread.analysis.groups import UNKNOWN, Groups
from recspread.analysis.uncertainty import p_value, standard_error
from recspread.common.tables import typed_table
from recspread.engine.ids import named


def gini(values: NDArray[np.float64], weights: NDArray[Any]) -> float:
    """0 when all values are equal, and near 1 when a small weight holds everything."""
    order = np.argsort(values)
    weights = weights[order] / weights.sum()
    if not (total := values[order] @ weights):
        return 0.0
    lorenz = np.cumsum(values[order] * weights) / total
    return max(0.0, float(1.0 - weights @ (lorenz + np.append(0.0, lorenz[:-1]))))


def equity_tables(
    strategies: Sequence[str],
    groups: Groups,
    shown: NDArray[np.int64],
    adopted: NDArray[np.int64],
    clusters: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each group's shares and each grouping's gaps, from strategies × replicates × cells."""
    pairs, names = groups.pairs, groups.table["group"].tolist()
    shares, exposure = (adopted / pairs).swapaxes(0, 1), shown.mean(axis=1) / pairs
    means, (row, cell) = shares.mean(axis=0), np.indices(exposure.shape).reshape(2, -1)
    by_group = pd.DataFrame(
        {"strategy": named(strategies, row)}
        | {name: groups.table[name].array.take(cell) for name in groups.table}
        | {"exposure": exposure.ravel(), "adopted": means.ravel()}
        | {"se": standard_error(shares, clusters).ravel()}
    )
    known = groups.table[1:][groups.table["group"][1:] != UNKNOWN]
    rows = []
    for (at, strategy), (by, cells) in product(
        enumerate(strategies), known.groupby("by", sort=False).groups.items()
    ):
        best, worst = cells[means[at, cells].argmax()], cells[means[at, cells].argmin()]
        gap = shares[:, at, best] - shares[:, at, worst]
        ginis = [gini(share[at, cells], pairs[cells]) for share in (exposure, means)]
        error = float(standard_error(gap, clusters))
        rows.append([strategy, by, names[best], names[worst], gap.mean(), error, *ginis])
    texts, numbers = (
        ["strategy", "by", "best", "worst"],
        ["gap", "se", "gini_exposure", "gini_adoption"],
    )
    equity = typed_table(rows, texts, numbers)
    return by_group, equity.assign(significant=clear_gaps(equity, groups.table, clusters))


def clear_gaps(equity: pd.DataFrame, groups: pd.DataFrame, clusters: int) -> NDArray[np.bool_]:
    """Say which gaps are beyond the noise, given that each is the widest of all its pairs."""
    counts = groups[groups["group"] != UNKNOWN].groupby("by")["group"].nunique()
    is_clear = [
        p_value(gap, error, clusters) * math.comb(int(counts[by]), 2) < LEVEL and gap > 0
        for by, gap, error in zip(equity["by"], equity["gap"], equity["se"], strict=True)
    ]
    return np.array(is_clear, bool)
