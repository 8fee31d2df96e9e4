"""Fits each recommender on each fold, and measures its lists and ratings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from time import perf_counter, process_time
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.analysis import diversity
from recspread.common.arrays import Numbers, Positions
from recspread.common.errors import InputError, about
from recspread.common.progress import Progress
from recspread.recommenders.interactions import Interactions, indicator
from recspread.recommenders.protocol import has_method
from recspread.runs.seeding.strategies import explaining
from recspread.studies.evaluate.accuracy import (
    Measure,
    jackknife,
    mae,
    ndcg,
    pooled_mean,
    recall,
    rmse,
)
from recspread.studies.evaluate.entrants import Entrant
from recspread.studies.evaluate.ranking import Ranker
from recspread.studies.evaluate.splits import Fold, Split

PAIRS_AT_ONCE = 500_000
TIMES = ["fit_seconds", "test_seconds", "processor_seconds"]


@dataclass(frozen=True)
class Trial:
    """A trial holds a recommender's list for each user and fold, and its error for each rating."""

    users: Positions
    folds: Positions
    lists: NDArray[np.int32]
    hits: NDArray[np.bool_]
    relevant: Positions
    raters: Positions
    errors: Numbers
    seconds: Numbers
    """This has a row for each fold, and a column for each of ``TIMES``."""

    def rating_errors(self) -> dict[str, Measure]:
        if not len(self.errors):
            return {}
        return {"mae": mae(self.errors, self.raters), "rmse": rmse(self.errors, self.raters)}

    def accuracy(self, length: int) -> dict[str, Measure]:
        hits = self.hits[:, :length]
        return {
            "ndcg": pooled_mean(ndcg(hits, self.relevant), self.users),
            "recall": pooled_mean(recall(hits, self.relevant), self.users),
        }

    def variety(self, length: int, data: Interactions) -> dict[str, Measure]:
        lists = self.lists[:, :length]
        measures = {"coverage": self._exposure_measure(diversity.coverage, lists, len(data.items))}
        within = diversity.intra_list_diversity(lists, data.features)
        is_known = np.isfinite(within)
        if is_known.any():
            measures["diversity"] = pooled_mean(within[is_known], self.users[is_known])
        measures["gini"] = self._exposure_measure(diversity.exposure_gini, lists, len(data.items))
        return measures

    def _exposure_measure(
        self, statistic: Callable[[Any], float], lists: diversity.Lists, items: int
    ) -> Measure:
        """Average a statistic over the folds, as pooling their lists would flatter the coverage."""
        folds = [self.folds == fold for fold in np.unique(self.folds)]

        def of_rows(is_kept: NDArray[np.bool_]) -> float:
            counts = (diversity.exposure(lists[is_kept & fold], items) for fold in folds)
            return float(np.mean([statistic(shown) for shown in counts]))

        return jackknife(of_rows, self.users)


def hold_trials(
    entrants: Sequence[Entrant], split: Split, length: int, seed: int, progress: Progress
) -> list[Trial]:
    """Test every entrant on every fold, and give one trial for each entrant, in their order."""
    trials_by_entrant: list[list[Trial]] = [[] for _ in entrants]
    with progress.stage("Testing recommenders", len(entrants) * len(split.used_folds), "fits"):
        for number, fold in enumerate(split):
            test = _FoldTest(fold, number, length, seed)
            for entrant, its_trials in zip(entrants, trials_by_entrant, strict=True):
                recommender = entrant.recommender()
                with about(entrant.key), explaining(entrant.name):
                    its_trials.append(test.trial(entrant, recommender))
                progress.advance(1)
    return [_join_folds(its_trials) for its_trials in trials_by_entrant]


def _join_folds(trials: list[Trial]) -> Trial:
    columns = {
        field.name: np.concatenate([getattr(trial, field.name) for trial in trials])
        for field in fields(Trial)
    }
    return Trial(**columns)


class _FoldTest:
    """This holds one fold's questions and answers, which are the same for every entrant."""

    def __init__(self, fold: Fold, number: int, length: int, seed: int) -> None:
        self._fold, self._number, self._length = fold, number, length
        adoptions = fold.held_out[fold.held_out["adopted"]]
        self._users, rows = np.unique(adoptions["user"], return_inverse=True)
        # One more column, always empty, is what the -1 at the end of a short list finds.
        shape = len(self._users), len(fold.training.items) + 1
        self._relevant = indicator(rows, adoptions["item"].to_numpy(), shape)
        self._ranker = Ranker(fold.training, self._users, seed)

    def trial(self, entrant: Entrant, recommender: Any) -> Trial:
        started, processor = perf_counter(), process_time()
        recommender.fit(self._fold.training)
        fitted = perf_counter()
        lists = self._ranker.lists(recommender, self._length, entrant.stream)
        raters, errors = self._rating_errors(recommender)
        seconds = np.array(
            [[fitted - started, perf_counter() - fitted, process_time() - processor]]
        )
        hits = np.zeros(lists.shape, bool)
        if len(lists):
            hits = self._relevant[np.arange(len(lists))[:, None], lists].toarray() > 0
        folds, relevant = np.full(len(lists), self._number), np.diff(self._relevant.indptr)
        return Trial(self._users, folds, lists, hits, relevant, raters, errors, seconds)

    def _rating_errors(self, recommender: Any) -> tuple[Positions, Numbers]:
        training, rows = self._fold.training, self._fold.held_out
        can_predict = has_method(recommender, "predict")
        if not (can_predict and training.has_ratings and training.ratings.nnz):
            return np.empty(0, np.int32), np.empty(0)
        users, items = rows["user"].to_numpy(copy=True), rows["item"].to_numpy(copy=True)
        ratings = np.empty(len(rows))
        for start in range(0, len(rows), PAIRS_AT_ONCE):
            block = slice(start, start + PAIRS_AT_ONCE)
            given = np.asarray(recommender.predict(users[block], items[block]), np.float64)
            if given.shape != users[block].shape or not np.isfinite(given).all():
                raise InputError(
                    "Its predict(users, items) must give a finite rating for each pair."
                )
            ratings[block] = given
        scale = training.ratings.data.min(), training.ratings.data.max()
        return users, ratings.clip(*scale) - rows["rating"].to_numpy()
