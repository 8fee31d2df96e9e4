"""Whom a strategy serves, and whom it misses."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.groups import UNKNOWN, Groups
from recspread.analysis.uncertainty import standard_error


def gini(values: NDArray[np.float64], weights: NDArray[Any]) -> float:
    """0 when all values are equal, and near 1 when a small weight holds everything."""
    order = np.argsort(values)
    weights = weights[order] / weights.sum()
    if not (total := values[order] @ weights):
        return 0.0
    lorenz = np.cumsum(values[order] * weights) / total
    return max(0.0, float(1.0 - weights @ (lorenz + np.append(0.0, lorenz[:-1]))))


def equity_tables(
    groups: Groups, shown: NDArray[np.int64], adopted: NDArray[np.int64], clusters: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The shares of each group, and the gaps of each grouping, from replicates × cells counts."""
    shares = adopted / groups.pairs
    by_group = groups.table.assign(
        exposure=shown.mean(axis=0) / groups.pairs,
        adopted=shares.mean(axis=0),
        se=standard_error(shares, clusters),
    )
    rows = []
    for by, cells in by_group[1:][by_group["group"][1:] != UNKNOWN].groupby("by", sort=False):
        best, worst = (int(cells["adopted"].agg(end)) for end in ("idxmax", "idxmin"))
        gap, weights = shares[:, best] - shares[:, worst], groups.pairs[cells.index]
        ginis = [gini(cells[share].to_numpy(), weights) for share in ("exposure", "adopted")]
        names = cells["group"][best], cells["group"][worst]
        rows.append([by, *names, gap.mean(), float(standard_error(gap, clusters)), *ginis])
    columns = dict.fromkeys(["by", "best", "worst"], "str")
    columns |= dict.fromkeys(["gap", "se", "gini_exposure", "gini_adoption"], "float")
    return by_group, pd.DataFrame(rows, columns=list(columns)).astype(columns)
