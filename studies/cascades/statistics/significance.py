"""Tests which differences between strategies, or between sets of sensors, are beyond noise."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from recspread.analysis.comparison import LEVEL, holm
from recspread.analysis.uncertainty import interval
from recspread.studies.cascades.statistics.history import Integers


def pairs_of_distinct_size(
    cascades: pd.DataFrame, replicates: int, clusters: int
) -> set[frozenset[str]]:
    """Find the pairs of strategies whose mean sizes differ, allowing for all the pairs compared.

    The cascades of a replicate depend on each other, and strategies share its draws. So each
    replicate gives one figure, its first-order share in the ratio of adopters to cascades, and
    the figures of two strategies are compared in pairs.
    """
    figures = {}
    for name, rows in cascades.groupby("strategy", sort=False):
        mean = rows["size"].mean()
        surplus = np.bincount(rows["replicate"], rows["size"] - mean, minlength=replicates)
        figures[str(name)] = mean + surplus * replicates / len(rows)
    pairs = list(combinations(figures, 2))
    p_values = [
        interval(figures[first] - figures[second], clusters)["p_value"] for first, second in pairs
    ]
    differ = holm(np.array(p_values))
    return {frozenset(pair) for pair, differs in zip(pairs, differ, strict=True) if differs}


def is_lopsided(leads: Integers) -> bool:
    """Say whether independent leads add up to more than they would with random signs.

    With leads of ±1 this is McNemar's test, with its correction for continuity.
    """
    leads = leads[leads != 0]
    if not len(leads):
        return False
    score = (abs(leads.sum()) - np.abs(leads).min()) / np.linalg.norm(leads)
    return bool(2 * special.ndtr(-score) < LEVEL)
