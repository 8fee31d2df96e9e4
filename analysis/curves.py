"""Adoption curves with their bands."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.grid import Grid
from recspread.analysis.groups import Groups
from recspread.analysis.tally import FIRST_STATE, widened
from recspread.analysis.uncertainty import standard_error


def shares_over_time(counts: NDArray[np.int64], pairs: int, points: int) -> NDArray[np.float64]:
    """One cell's counts as running shares: replicates × measures × times."""
    totals = widened(counts, points).cumsum(axis=-1)
    totals[:, FIRST_STATE] += pairs
    return np.asarray(totals / pairs)


def curve_table(
    counts: NDArray[np.int64],
    groups: Groups,
    states: Sequence[str],
    grid: Grid,
    last_event: float,
    clusters: int,
) -> pd.DataFrame:
    """From one strategy's counts: replicates × cells × measures × times."""
    times = grid.times(last_event)
    edges = {name: grid.edges(name, last_event) for name in grid.widths}
    read_at = np.concatenate(list(edges.values()))
    measures = ["adopted", *states]
    statistics = np.empty((4, len(groups.table), len(measures), len(read_at)))
    for cell, pairs in enumerate(groups.pairs):
        shares = shares_over_time(counts[:, cell], pairs, len(times))
        shares = shares[..., times.searchsorted(read_at)]
        statistics[:2, cell] = shares.mean(axis=0), standard_error(shares, clusters)
        statistics[2:, cell] = np.quantile(shares, [0.05, 0.95], axis=0)
    bins = np.repeat(list(edges), [len(ends) for ends in edges.values()])
    rows = groups.table[["by", "group"]].merge(pd.DataFrame({"measure": measures}), how="cross")
    rows = rows.merge(pd.DataFrame({"bin": bins, "time": read_at}), how="cross")
    columns = zip(("mean", "se", "low", "high"), statistics.reshape(4, -1), strict=True)
    return rows.assign(**dict(columns))
