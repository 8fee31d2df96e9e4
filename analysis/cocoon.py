"""Measures the information cocoon: how narrow, alike and concentrated consumption becomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from recspread.analysis.columns import Columns, Text
from recspread.analysis.curves import BAND
from recspread.analysis.diversity import coverage, exposure_gini
from recspread.analysis.uncertainty import mean, standard_error
from recspread.common.arrays import Numbers, Positions

TITLES = {
    "entropy": "Category entropy",
    "miscalibration": "Miscalibration",
    "homogenisation": "Homogenisation",
    "gini_exposure": "Gini of exposure",
    "gini_adoption": "Gini of adoption",
    "coverage": "Coverage",
}
MEASURES = list(TITLES)
SMOOTHING = 0.01  # Steck's: the share of a user's own mix that is added to the recent one


@dataclass(frozen=True)
class Diets:
    """Holds some users' ``mix`` of categories and ``recent`` labels, in order, before the run.

    A label is an item's one category or several, among which ``shares`` divides it evenly.
    """

    users: Positions
    mix: sparse.csr_array
    recent: Positions
    label: Positions
    """Of each item that is spread, or -1."""
    shares: sparse.csr_array


@dataclass(frozen=True)
class Pairs:
    """Holds pairs of like taste, and how many items that are not spread both or either have."""

    users: Positions
    both: Positions
    either: Positions


@dataclass(frozen=True)
class CocoonSample:
    """Says who is followed through a run, and when. ``had`` is items by users, before the run."""

    times: Numbers
    had: sparse.csr_array
    diets: Diets | None
    pairs: Pairs

    def measure(
        self, items: Positions, users: Positions, times: Numbers, shown: Positions
    ) -> Numbers:
        """Return measures × times, from first adoptions and how often items × times were shown."""
        is_new = self.had[items, users] == 0 if len(items) else np.empty(0, bool)
        items, users, times = items[is_new], users[is_new], times[is_new]
        points = self.times.searchsorted(times)
        adopters = _running_counts(items, points, shown.shape) + self.had.sum(axis=1)[:, None]
        shown = shown.cumsum(axis=1)
        return np.array(
            [
                *self._narrowing(items, users, times),
                self._homogenisation(items, users, points),
                [exposure_gini(counts) if counts.any() else np.nan for counts in shown.T],
                [*map(exposure_gini, adopters.T)],
                [*map(coverage, shown.T)],
            ]
        )

    def _narrowing(self, items: Positions, users: Positions, times: Numbers) -> Numbers:
        """Return the mean entropy and miscalibration of users' latest items, at each time."""
        found = np.full((2, len(self.times)), np.nan)
        if (diets := self.diets) is None:
            return found
        size, window = diets.recent.shape
        rows = _places(diets.users, users)
        counted = np.flatnonzero((rows >= 0) & (diets.label[items] >= 0))
        counted = counted[np.lexsort((items[counted], times[counted]))]
        rows, items, points = rows[counted], items[counted], self.times.searchsorted(times[counted])
        # Line up each user's labels, old and then new, so that a window can slide along them.
        owners = np.append(np.repeat(np.arange(size), window), rows)
        order = np.argsort(owners, kind="stable")
        sequence = np.append(diets.recent, diets.label[items])[order]
        first = owners[order].searchsorted(np.arange(size))
        cells = np.arange(size + 1) * window
        shape = size, diets.shares.shape[0]
        for point, gained in enumerate(_running_counts(rows, points, (size, len(self.times))).T):
            latest = sequence[(first + gained)[:, None] + np.arange(window)].ravel()
            labels = sparse.csr_array((np.full(len(latest), 1 / window), latest, cells), shape)
            recent = (labels @ diets.shares).tocoo()
            usual = diets.mix[recent.row, recent.col]
            smoothed = (1 - SMOOTHING) * recent.data + SMOOTHING * usual
            left_out = (size - usual.sum()) * -np.log(SMOOTHING)
            found[0, point] = special.entr(recent.data).sum() / size
            found[1, point] = (special.rel_entr(usual, smoothed).sum() + left_out) / size
        return found

    def _homogenisation(self, items: Positions, users: Positions, points: Positions) -> Numbers:
        """Return the mean Jaccard similarity of the pairs' whole histories, at each time."""
        members, ends = np.unique(self.pairs.users, return_inverse=True)
        rows, never = _places(members, users), len(self.times)
        # For each member and item, this is the point from which they have it.
        since = np.where(self.had[:, members].toarray().T, 0, never).astype(np.int16)
        is_member = rows >= 0
        since[rows[is_member], items[is_member]] = points[is_member]
        first, second = since[ends.T]
        pair = np.arange(len(ends))[:, None]

        def items_by_point(points: Positions) -> Positions:
            return _running_counts(pair, points, (len(ends), never + 1))[:, :never]

        both = items_by_point(np.maximum(first, second)) + self.pairs.both[:, None]
        either = items_by_point(np.minimum(first, second)) + self.pairs.either[:, None]
        return mean(both / either)


def _places(members: Positions, users: Positions) -> Positions:
    """Return each user's place among the members, or -1."""
    return pd.Index(members).get_indexer(pd.Index(users))


def _running_counts(rows: Positions, points: Positions, shape: tuple[int, ...]) -> Positions:
    """Count how often each row has occurred by each point."""
    cells = (rows.astype(np.int64) * shape[1] + points).ravel()
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).cumsum(axis=1)


def cocoon_table(
    strategies: Sequence[str], values: Numbers, times: Numbers, baseline: str, clusters: int
) -> Columns:
    """Tabulate strategies × replicates × measures × times. A measure with no value has no row."""
    values = values.swapaxes(0, 1)
    differences = values - values[:, [strategies.index(baseline)]]
    has_value = ~np.isnan(mean(values))
    row, measure, point = has_value.nonzero()
    low, high = np.quantile(np.where(np.isnan(values), mean(values), values), BAND, axis=0)
    columns: dict[str, Any] = {
        "strategy": Text(strategies, row),
        "measure": Text(MEASURES, measure),
        "time": times[point],
    }
    numbers = {
        "mean": mean(values),
        "se": standard_error(values, clusters),
        "low": low,
        "high": high,
        "difference": mean(differences),
        "difference_se": standard_error(differences, clusters),
    }
    return columns | {name: part[has_value] for name, part in numbers.items()}


def at_the_end(cocoon: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the horizon, indexed by strategy and measure."""
    return cocoon[cocoon["time"].eq(cocoon["time"].max())].set_index(["strategy", "measure"])
