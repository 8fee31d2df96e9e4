"""Measures how right recommenders are, with standard errors that take users as the evidence.

``hits`` is lists by ranks, and marks the relevant items. ``relevant`` counts them for each list,
shown or not.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.columns import frame
from recspread.analysis.comparison import difference_table
from recspread.analysis.metrics import ceiling
from recspread.analysis.uncertainty import interval, standard_error
from recspread.common.arrays import Numbers, Positions

JACKKNIFE_GROUPS = 50


@dataclass(frozen=True)
class Measure:
    """``shifts`` says how far each cluster pulls the value, scaled as one draw of a plain mean.

    So two measures on the same clusters are paired by subtracting their shifts.
    """

    value: float
    shifts: Numbers

    @property
    def se(self) -> float:
        return float(standard_error(self.shifts, len(self.shifts)))


def ndcg(hits: NDArray[np.bool_], relevant: Positions) -> Numbers:
    discounts = 1.0 / np.log2(np.arange(hits.shape[1]) + 2.0)
    ideal = discounts.cumsum()[np.minimum(relevant, len(discounts)) - 1]
    return np.asarray((hits * discounts).cumsum(axis=1)[:, -1] / ideal)


def recall(hits: NDArray[np.bool_], relevant: Positions) -> Numbers:
    return np.asarray(hits.sum(axis=1) / relevant)


def pooled_mean(values: Numbers, users: Positions) -> Measure:
    """Average the values, all with the same weight. Those of one user are one cluster."""
    _, clusters = np.unique(users, return_inverse=True)
    mean = float(values.mean())
    residuals = np.bincount(clusters, values - mean)
    return Measure(mean, np.asarray(residuals * len(residuals) / len(values), np.float64))


def mae(errors: Numbers, users: Positions) -> Measure:
    return pooled_mean(np.abs(errors), users)


def rmse(errors: Numbers, users: Positions) -> Measure:
    squared = pooled_mean(errors**2, users)
    root = squared.value**0.5
    # By the delta method, a root moves by its square's shift over twice the root.
    shifts = squared.shifts / (2.0 * root) if root else squared.shifts
    return Measure(root, shifts)


def jackknife(statistic: Callable[[NDArray[np.bool_]], float], users: Positions) -> Measure:
    """Measure a statistic that is no mean, by leaving out groups of users in turn.

    ``statistic`` takes a mask of the rows to use.
    """
    groups = np.unique(users, return_inverse=True)[1] % JACKKNIFE_GROUPS
    without = np.array([statistic(groups != group) for group in range(groups.max() + 1)])
    shifts = (len(without) - 1) * (without.mean() - without)
    return Measure(statistic(np.ones(len(users), bool)), shifts)


def differences(
    measures: Mapping[str, Mapping[str, Measure]], metrics: Sequence[str]
) -> pd.DataFrame:
    """Give ``recommender`` minus ``versus`` on the same users, for every pair with a metric.

    ``significant`` allows, by Holm's method, for all the pairs compared on that metric.
    """
    rows = []
    for metric in metrics:
        having = {name: own[metric] for name, own in measures.items() if metric in own}
        for (name, first), (versus, second) in combinations(having.items(), 2):
            gaps = (first.value - second.value) + (first.shifts - second.shifts)
            found = interval(gaps, len(gaps), (-ceiling(metric), ceiling(metric)))
            # A few users can agree by luck: no p-value is below the chance that all lean one way.
            found["p_value"] = np.maximum(found["p_value"], 2.0 ** (1 - len(gaps)))
            rows.append([name, versus, metric, *found.values()])
    return frame(difference_table(rows, ["recommender", "versus", "metric"]))
