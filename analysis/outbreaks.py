"""Runs that either die out early or take off, which a mean over all of them describes badly."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import special

from recspread.analysis.columns import Columns, from_rows
from recspread.analysis.comparison import Runs
from recspread.analysis.uncertainty import interval, share_interval
from recspread.common.arrays import Numbers

DIP_LEVEL = 0.005
LEAST_OUTBREAK = 5  # users won, on average
_NUMBERS = [
    "chance",
    "chance_low",
    "chance_high",
    "reach",
    "low",
    "high",
    "half_time",
    "reach_otherwise",
]


def outbreak_table(runs: Runs, items: Sequence[str], users: int, clusters: int) -> Columns:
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
            numbers.append(own["half_time"][taking_off].mean())
            rows.append([strategy, item, *numbers, own["reach"][~taking_off].mean()])
    return from_rows(rows, ["strategy", "item"], _NUMBERS)


def _taking_off(won: Numbers) -> NDArray[np.bool_] | None:
    """Say which runs took off, from how many users each won by spreading.

    The runs are counted in classes of doubling size. They are of two kinds if some classes hold
    clearly fewer than a class on either side; otherwise this gives None. A heavy tail fails that
    test, since it only ever thins out.
    """
    classes = np.log2(won.clip(min=0) + 1).astype(int)
    counts = np.bincount(classes)
    clearest, cut = DIP_LEVEL, None
    for first, end in combinations(range(classes.min() + 1, len(counts)), 2):
        dip = counts[first:end]
        doubt = max(_doubt(dip, counts[:first]), _doubt(dip, counts[end:]))
        if doubt < clearest:
            clearest, cut = doubt, first + int(dip.argmin())
    if cut is None or won[classes >= cut].mean() < LEAST_OUTBREAK:
        return None
    return np.asarray(classes >= cut)


def _doubt(dip: NDArray[np.intp], side: NDArray[np.intp]) -> float:
    """Give the chance of so deep a dip beside the side's fullest class, were they all alike."""
    peak, inside = int(side.max()), int(dip.sum())
    if peak < 2 * dip.mean():
        return 1.0
    return float(special.bdtr(inside, inside + peak, len(dip) / (len(dip) + 1)))
