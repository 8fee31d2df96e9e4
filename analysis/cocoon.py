"""The information cocoon: how narrow, how alike and how concentrated consumption becomes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, special

from recspread.analysis.curves import BAND
from recspread.analysis.diversity import coverage, exposure_gini
from recspread.analysis.uncertainty import mean, standard_error
from recspread.common.arrays import Numbers, Positions
from recspread.engine.ids import named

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
    """Some users before the run: their ``mix`` of categories, and their ``recent`` labels in order.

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
    """Users of like taste, and how many other items than the spread ones both or either have."""

    users: Positions
    both: Positions
    either: Positions


@dataclass(frozen=True)
class CocoonSample:
    """Who is followed through a run, and when. ``had`` is items by users, before the run."""

    times: Numbers
    had: sparse.csr_array
    diets: Diets | None
    pairs: Pairs

    def measure(
        self, items: Positions, users: Positions, times: Numbers, shown: Positions
    ) -> Numbers:
        """Measures × times, from first adoptions and from how often items × times were shown."""
        is_new = self.had[items, users] == 0 if len(items) else np.empty(0, bool)
        items, users, times = items[is_new], users[is_new], times[is_new]
        points = self.times.searchsorted(times)
        adopters = _running(items, points, shown.shape) + self.had.sum(axis=1)[:, None]
        shown = shown.cumsum(axis=1)
        return np.array(
            [
                *self._narrowing(items, users, times),
                self._sameness(items, users, points),
                [exposure_gini(counts) if counts.any() else np.nan for counts in shown.T],
                [*map(exposure_gini, adopters.T)],
                [*map(coverage, shown.T)],
            ]
        )

    def _narrowing(self, items: Positions, users: Positions, times: Numbers) -> Numbers:
        """The entropy and the miscalibration of each user's latest items, averaged."""
        found = np.full((2, len(self.times)), np.nan)
        if (diets := self.diets) is None:
            return found
        (size, window), rows = diets.recent.shape, _places(diets.users, users)
        counted = np.flatnonzero((rows >= 0) & (diets.label[items] >= 0))
        counted = counted[np.lexsort((items[counted], times[counted]))]
        rows, items, points = rows[counted], items[counted], self.times.searchsorted(times[counted])
        owners = np.append(np.repeat(np.arange(size), window), rows)
        order = np.argsort(owners, kind="stable")
        sequence = np.append(diets.recent, diets.label[items])[order]
        first, cells = owners[order].searchsorted(np.arange(size)), np.arange(size + 1) * window
        shape = size, diets.shares.shape[0]
        for point, gained in enumerate(_running(rows, points, (size, len(self.times))).T):
            latest = sequence[(first + gained)[:, None] + np.arange(window)].ravel()
            labels = sparse.csr_array((np.full(len(latest), 1 / window), latest, cells), shape)
            recent = (labels @ diets.shares).tocoo()
            usual = diets.mix[recent.row, recent.col]
            smoothed = (1 - SMOOTHING) * recent.data + SMOOTHING * usual
            left_out = (size - usual.sum()) * -np.log(SMOOTHING)
            found[0, point] = special.entr(recent.data).sum() / size
            found[1, point] = (special.rel_entr(usual, smoothed).sum() + left_out) / size
        return found

    def _sameness(self, items: Positions, users: Positions, points: Positions) -> Numbers:
        """The mean Jaccard similarity of the pairs' whole histories."""
        members, ends = np.unique(self.pairs.users, return_inverse=True)
        rows, never = _places(members, users), len(self.times)
        since = np.where(self.had[:, members].toarray().T, 0, never).astype(np.int16)
        since[rows[rows >= 0], items[rows >= 0]] = points[rows >= 0]
        (first, second), pair = since[ends.T], np.arange(len(ends))[:, None]
        both, either = (
            _running(pair, point, (len(ends), never + 1))[:, :never] + before[:, None]
            for point, before in (
                (np.maximum(first, second), self.pairs.both),
                (np.minimum(first, second), self.pairs.either),
            )
        )
        return mean(both / either)


def _places(members: Positions, users: Positions) -> Positions:
    """Each user's place among the members, or -1."""
    return pd.Index(members).get_indexer(pd.Index(users))


def _running(rows: Positions, points: Positions, shape: tuple[int, ...]) -> Positions:
    """How often each row has occurred by each point."""
    cells = (rows.astype(np.int64) * shape[1] + points).ravel()
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).cumsum(axis=1)


def cocoon_table(
    strategies: Sequence[str], values: Numbers, times: Numbers, baseline: str, clusters: int
) -> pd.DataFrame:
    """From strategies × replicates × measures × times. A measure with no value has no row."""
    values = values.swapaxes(0, 1)
    differences = values - values[:, [strategies.index(baseline)]]
    row, measure, point = np.indices(values.shape[1:]).reshape(3, -1)
    low, high = np.quantile(np.where(np.isnan(values), mean(values), values), BAND, axis=0)
    columns: dict[str, Any] = {"strategy": named(strategies, row)}
    columns |= {"measure": named(MEASURES, measure), "time": times[point]}
    numbers = {"mean": mean(values), "se": standard_error(values, clusters)}
    numbers |= {"low": low, "high": high, "difference": mean(differences)}
    numbers["difference_se"] = standard_error(differences, clusters)
    table = pd.DataFrame(columns | {name: part.ravel() for name, part in numbers.items()})
    return table.dropna(subset="mean", ignore_index=True)


def at_the_end(cocoon: pd.DataFrame) -> pd.DataFrame:
    """The rows of the horizon, by strategy and measure."""
    return cocoon[cocoon["time"].eq(cocoon["time"].max())].set_index(["strategy", "measure"])
