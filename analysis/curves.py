"""Turns counts of events into adoption curves with their bands."""

import math
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from recspread.analysis.columns import Columns, Text
from recspread.analysis.grid import Grid
from recspread.analysis.groups import Groups
from recspread.analysis.tally import FIRST_STATE, widened
from recspread.analysis.uncertainty import standard_error
from recspread.common.arrays import Numbers, Positions

BAND = 0.05, 0.95


def shares_over_time(counts: NDArray[np.int64], pairs: int, points: int) -> NDArray[np.float64]:
    """Turn one cell's counts into running shares, as replicates × measures × times."""
    totals = widened(counts, points).cumsum(axis=-1)
    if totals.shape[1] == FIRST_STATE:  # Only adoptions were counted.
        totals = totals * np.array([[1], [-1], [1]])
    totals[:, FIRST_STATE] += pairs
    return np.asarray(totals / pairs)


def _quantile(ordered: NDArray[np.float64], share: float) -> NDArray[np.float64]:
    place = share * (ordered.shape[-1] - 1)
    below, above = ordered[..., math.floor(place)], ordered[..., math.ceil(place)]
    return np.asarray(below + place % 1 * (above - below))


def _statistics(counts: NDArray[np.int64], pairs: int, places: Positions, clusters: int) -> Numbers:
    """Give one cell's mean, its standard error and its band, for each measure and place in time."""
    # Each statistic is several times faster with the replicates side by side.
    totals = np.moveaxis(counts.cumsum(axis=-1), 0, -1).take(
        places.clip(max=counts.shape[-1] - 1), axis=1
    )
    totals[FIRST_STATE : FIRST_STATE + 1] += pairs
    series = totals / pairs
    found = [series.mean(axis=-1), standard_error(np.moveaxis(series, -1, 0), clusters)]
    series.sort()
    mean, error, low, high = found = [*found, *(_quantile(series, share) for share in BAND)]
    if len(series) > FIRST_STATE:
        return np.array(found)
    the_others = [1.0 - mean, error, 1.0 - high, 1.0 - low]  # Only adoptions were counted.
    return np.concatenate([found, the_others, found], axis=1)


def curve_table(
    strategies: Sequence[str],
    counts: NDArray[np.int64],
    groups: Groups,
    states: Sequence[str],
    grid: Grid,
    last_event: float,
    clusters: int,
) -> Columns:
    """Tabulate the curves from counts of strategies × replicates × cells × measures × times."""
    times = grid.times(last_event)
    edges = {name: grid.edges(name, last_event) for name in grid.widths}
    read_at, measures = np.concatenate(list(edges.values())), ["adopted", *states]
    statistics = np.empty((4, len(strategies), len(groups.table), len(measures), len(read_at)))
    for strategy, (cell, pairs) in product(range(len(strategies)), enumerate(groups.pairs)):
        own = counts[strategy, :, cell]
        statistics[:, strategy, cell] = _statistics(
            own, pairs, times.searchsorted(read_at), clusters
        )
    row, cells, measure, point = np.indices(statistics.shape[1:]).reshape(4, -1)
    bins = np.repeat(np.arange(len(edges)), [len(ends) for ends in edges.values()])
    return {
        "strategy": Text(strategies, row),
        "by": Text(groups.columns["by"], cells),
        "group": Text(groups.columns["group"], cells),
        "measure": Text(measures, measure),
        "bin": Text(list(edges), bins[point]),
        "time": read_at[point],
        **dict(zip(("mean", "se", "low", "high"), statistics.reshape(4, -1), strict=True)),
    }
