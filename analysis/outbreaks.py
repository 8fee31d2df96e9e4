"""Runs that either die out early or take off, which a mean over all of them describes badly."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from recspread.analysis.comparison import Runs
from recspread.analysis.uncertainty import interval, share_interval
from recspread.common.arrays import Numbers
from recspread.common.tables import typed_table

DIP_LEVEL = 0.01
_NUMBERS = ["chance", "chance_low", "chance_high", "reach", "low", "high", "reach_otherwise"]


def outbreak_table(runs: Runs, items: Sequence[str], users: int, clusters: int) -> pd.DataFrame:
    """Give a row for each strategy and item whose runs clearly fall into the two kinds."""
    rows = []
    for strategy, values in runs.items():
        for item, own in zip(items, values.T, strict=True):
            taking_off = _taking_off(own["reach"] - own["seeds"] - own["prior_adopters"])
            if taking_off is None:
                continue
            chance = share_interval(taking_off, clusters)
            size = interval(np.where(taking_off, own["reach"], np.nan), clusters, (0, users))
            numbers = [*chance, size["mean"], size["low"], size["high"]]
            rows.append([strategy, item, *numbers, own["reach"][~taking_off].mean()])
    return typed_table(rows, ["strategy", "item"], _NUMBERS)


def _taking_off(won: Numbers) -> NDArray[np.bool_] | None:
    """Say which runs took off, from how many users each won by spreading, or None if no kind did.

    The runs are cut into the two groups with the least variance. They are two kinds if the lower
    group won little, and far fewer runs end halfway between the groups than around the upper one.
    A heavy tail fails that test, since it only ever thins out.
    """
    ordered = np.sort(won)
    if ordered[0] == ordered[-1]:
        return None
    below = np.arange(1, len(ordered))
    sums = ordered.cumsum()
    lower, upper = sums[:-1] / below, (sums[-1] - sums[:-1]) / below[::-1]
    cut = np.argmax(below * below[::-1] * (upper - lower) ** 2)
    small, large = lower[cut], upper[cut]
    width = (large - small) // 3
    if small > large / 4 or not width:
        return None

    def runs_around(size: float) -> int:
        first = np.ceil(size - width / 2)
        return int(np.count_nonzero((first <= won) & (won < first + width)))

    between, at_the_top = runs_around((small + large) / 2), runs_around(large)
    is_dip = 0 < at_the_top >= 2 * between
    if is_dip and special.bdtr(between, between + at_the_top, 0.5) < DIP_LEVEL:
        return np.asarray(won > ordered[cut])
    return None
