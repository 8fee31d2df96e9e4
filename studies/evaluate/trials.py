"""Each recommender is fitted on each fold, and its lists and ratings are measured."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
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
from recspread.studies.evaluate import accuracy
from recspread.studies.evaluate.accuracy import Measure, jackknife, pooled_mean
from recspread.studies.evaluate.entrants import Entrant
from recspread.studies.evaluate.ranking import Ranker
from recspread.studies.evaluate.splits import Fold, Split

PAIRS_AT_ONCE = 500_000
TIMES = ["fit_seconds", "test_seconds", "processor_seconds"]


@dataclass(frozen=True)
class Trial:
    """What a recommender answered: a list for each user and fold, and an error for each rating."""

    users: Positions
    folds: Positions
    lists: NDArray[np.int32]
    hits: NDArray[np.bool_]
    relevant: Positions
    raters: Positions
    errors: Numbers
    seconds: Numbers
    """Folds by ``TIMES``."""

    def rating_errors(self) -> dict[str, Measure]:
        if not len(self.errors):
            return {}
        ratings = self.errors, self.raters
        return {"mae": accuracy.mae(*ratings), "rmse": accuracy.rmse(*ratings)}

    def accuracy(self, length: int) -> dict[str, Measure]:
        found = self.hits[:, :length], self.relevant
        return {
            "ndcg": pooled_mean(accuracy.ndcg(*found), self.users),
            "recall": pooled_mean(accuracy.recall(*found), self.users),
        }

    def variety(self, length: int, data: Interactions) -> dict[str, Measure]:
        lists = self.lists[:, :length]
        measures = {"coverage": self._of_exposure(diversity.coverage, lists, len(data.items))}
        within = diversity.intra_list_diversity(lists, data.features)
        if (is_known := np.isfinite(within)).any():
            measures["diversity"] = pooled_mean(within[is_known], self.users[is_known])
        return measures | {
            "gini": self._of_exposure(diversity.exposure_gini, lists, len(data.items))
        }

    def _of_exposure(
        self, statistic: Callable[[Any], float], lists: diversity.Lists, items: int
    ) -> Measure:
        """Averaged over folds, as pooling their lists would flatter the coverage."""
        folds = [self.folds == fold for fold in np.unique(self.folds)]

        def of_rows(is_kept: NDArray[np.bool_]) -> float:
            counts = (diversity.exposure(lists[is_kept & fold], items) for fold in folds)
            return float(np.mean([statistic(shown) for shown in counts]))

        return jackknife(of_rows, self.users)


def hold_trials(
    entrants: Sequence[Entrant], split: Split, length: int, seed: int, progress: Progress
) -> list[Trial]:
    parts: list[list[Trial]] = [[] for _ in entrants]
    with progress.stage("Testing recommenders", len(entrants) * len(split.used_folds), "fits"):
        for number, fold in enumerate(split):
            exam = _Exam(fold, number, length, seed)
            for entrant, own in zip(entrants, parts, strict=True):
                recommender = entrant.recommender()
                with about(entrant.key), explaining(entrant.name):
                    own.append(exam.trial(entrant, recommender))
                progress.advance(1)
    return [
        Trial(*map(np.concatenate, zip(*(vars(part).values() for part in own), strict=True)))
        for own in parts
    ]


class _Exam:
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
        raters, errors = self._errors(recommender)
        seconds = np.array(
            [[fitted - started, perf_counter() - fitted, process_time() - processor]]
        )
        hits = np.zeros(lists.shape, bool)
        if len(lists):
            hits = self._relevant[np.arange(len(lists))[:, None], lists].toarray() > 0
        folds, relevant = np.full(len(lists), self._number), np.diff(self._relevant.indptr)
        return Trial(self._users, folds, lists, hits, relevant, raters, errors, seconds)

    def _errors(self, recommender: Any) -> tuple[Positions, Numbers]:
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
