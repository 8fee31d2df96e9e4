"""Chooses the rows to hold out, and makes training data that has no trace of them.

evaluate: splits
----------------

- ``time`` holds out each user's latest fifth, rounded down, in order of time and then item id.
- ``random`` holds out each row with a chance of one in five.
- ``folds`` holds out each of five ``folds`` in turn; the first is the ``random`` split.
- ``cold`` holds out all the rows of a fifth of the users in both domains, or of all users if there
  is no ``data.source``.

``held_out`` changes the fifth. Random choices are hashes of the ``seed`` and the ids, so the order
of the file does not matter. Repeated rows of one user and item are one row, at their first time.

The default is ``time``, since a random split lets a recommender learn from a user's future. It is
``random`` if any row has no time, if all times are equal, or if histories are so short that
rounding down would lose half of the test part. Under ``split: time``, rows with no time are trained
on.

With ``data.cold``, the default is ``cold``, and it tests those users. The other splits drop their
rows. For cold users, a recommender that scores an empty history alike for all items, such as
``ease``, is ``random``.

A held-out pair leaves no adoption, rating or time in the training part. The attributes, the item
features and the source domain are kept whole. So features that were made from the interactions,
such as tags, can still carry a trace of it. ``time`` cuts each user separately, so other users'
later rows remain.

``validation: true`` sets the test part aside, and splits the rest again in the same way. Folds test
every row, so they cannot be used with ``validation``.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.common.arrays import Positions
from recspread.common.errors import KeyedError
from recspread.engine import chance
from recspread.engine.ids import hashes
from recspread.engine.kernel.draws import Purpose
from recspread.inputs.data import Data
from recspread.inputs.readers import InputNotes
from recspread.inputs.readers.interactions import TIMES_UNREAD
from recspread.recommenders.cells import pair_keys
from recspread.recommenders.interactions import Interactions
from recspread.scenarios.schema.evaluation import Evaluation

# Streams of draws. A random test part is thereby the first hold-out of a run.
_TEST, _VALIDATION, _SAMPLE = range(3)
_NEVER = -1  # A row with this fold is never held out.


@dataclass(frozen=True)
class Fold:
    """``held_out`` has the rows of the tested users alone, in the columns of ``pairs``."""

    training: Interactions
    held_out: pd.DataFrame


@dataclass(frozen=True)
class Split:
    """``folds`` says in which fold, if any, each of ``rows`` is held out."""

    kind: str
    data: Interactions
    rows: pd.DataFrame
    folds: NDArray[np.integer]
    candidates: int
    """How many users have a held-out row."""
    tested: Positions

    @cached_property
    def is_tested(self) -> NDArray[np.bool_]:
        is_own = np.isin(self.rows["user"], self.tested, kind="table")
        return np.asarray(is_own & (self.folds != _NEVER))

    @cached_property
    def used_folds(self) -> list[int]:
        return [int(fold) for fold in np.unique(self.folds[self.is_tested])]

    def __iter__(self) -> Iterator[Fold]:
        for fold in self.used_folds:
            is_held = self.folds == fold
            yield Fold(
                _without_rows(self.data, self.rows[is_held]), self.rows[is_held & self.is_tested]
            )


def split_log(given: Data, settings: Evaluation, seed: int, notes: InputNotes) -> Split:
    """Split the data as the settings ask, and choose the users to test."""
    data, rows = given.interactions, rows_of(given.interactions)
    kind: str
    if settings.split:
        kind = settings.split
    elif given.cold is not None:
        kind = "cold"
    else:
        kind = _default_kind(rows, settings.held_out)
    if kind == "cold" and given.cold is not None:
        folds = _one_fold(given.cold[rows["user"]])
    else:
        if given.cold is not None:
            is_cold = given.cold[rows["user"]]
            data, rows = _without_rows(data, rows[is_cold]), rows[~is_cold]
            notes.add("The users of data.cold are tested only by `split: cold`.")
        if kind == "time":
            _check_times(rows, notes)
        folds = _assign_folds(kind, data, rows, settings, _stream_key(seed, _TEST))
    if settings.validation:
        data, rows = _without_rows(data, rows[folds != _NEVER]), rows[folds == _NEVER]
        folds = _assign_folds(kind, data, rows, settings, _stream_key(seed, _VALIDATION))
    candidates = _distinct_users(rows["user"][folds != _NEVER])
    tested = _sample_users(data, candidates, settings.max_users, _stream_key(seed, _SAMPLE))
    split = Split(kind, data, rows, folds, len(candidates), tested)
    if not rows["adopted"][split.is_tested].any():
        raise KeyedError(
            "evaluation",
            f"The {kind} split holds out no adoption of a tested user, so there is nothing to "
            "test. Use more data, or `split: folds`.",
        )
    return split


def rows_of(data: Interactions) -> pd.DataFrame:
    """Give a row for every user and item that met, whether or not the user adopted it."""
    if data.pairs is not None:
        return data.pairs
    pairs = data.matrix.tocoo()
    return pd.DataFrame({"user": pairs.row, "item": pairs.col, "adopted": True})


def _assign_folds(
    kind: str, data: Interactions, rows: pd.DataFrame, settings: Evaluation, key: np.uint64
) -> NDArray[np.integer]:
    if kind == "time":
        is_held = _is_among_latest(rows, settings.held_out)
    elif kind == "cold":
        is_held = np.isin(rows["user"], _cold_users(data, rows, settings.held_out, key))
    else:
        pairs = chance.keys(hashes(data.users)[rows["user"]], hashes(data.items)[rows["item"]])
        draws = chance.draws(key, pairs)
        if kind == "folds":
            return (draws * settings.folds).astype(np.int8)
        is_held = draws < settings.held_out
    return _one_fold(is_held)


def _one_fold(is_held: NDArray[np.bool_]) -> NDArray[np.integer]:
    return np.where(is_held, np.int8(0), np.int8(_NEVER))


def _is_among_latest(rows: pd.DataFrame, share: float) -> NDArray[np.bool_]:
    """Mark the latest ``share`` of each user's rows, rounded down.

    Rows with no time count as the oldest, and are never marked.
    """
    users, times = rows["user"].to_numpy(), rows["time"].fillna(-np.inf).to_numpy()
    order, counts = np.lexsort((rows["item"], times, users)), np.bincount(users)
    held = _rounded_down(counts * share)
    is_held = np.empty(len(rows), bool)
    is_held[order] = np.arange(len(rows)) >= np.repeat(counts.cumsum() - held, counts)
    return np.asarray(is_held & np.isfinite(times))


def _rounded_down(counts: NDArray[np.floating]) -> NDArray[np.floating]:
    return np.asarray(np.floor(counts.round(6)))  # 100 × 0.29 is just under 29.


def _cold_users(data: Interactions, rows: pd.DataFrame, share: float, key: np.uint64) -> Positions:
    users = _distinct_users(rows["user"])
    if data.source is not None:
        users = np.intersect1d(users, _distinct_users(rows_of(data.source)["user"]))
    return _sample_users(data, users, round(share * len(users)), key)


def _sample_users(data: Interactions, users: Positions, count: int, key: np.uint64) -> Positions:
    draws = chance.draws(key, hashes(data.users)[users])
    return np.sort(users[np.argsort(draws)[:count]])


def _distinct_users(users: pd.Series) -> Positions:
    return np.flatnonzero(np.bincount(users))


def _stream_key(seed: int, stream: int) -> np.uint64:
    return np.uint64(chance.keys(seed, stream, Purpose.HOLD_OUT)[0])


def _without_rows(data: Interactions, rows: pd.DataFrame) -> Interactions:
    held = np.sort(pair_keys(rows["user"].to_numpy(), rows["item"].to_numpy()))
    held = np.append(held, np.iinfo(np.int64).max)  # So that every search lands on an entry.

    def is_kept(users: Positions, items: Positions) -> NDArray[np.bool_]:
        pairs = pair_keys(users, items)
        return np.asarray(held[held.searchsorted(pairs)] != pairs)

    return data.keeping(is_kept)


def _default_kind(rows: pd.DataFrame, share: float) -> str:
    """Split by time, unless most of the rows are in histories too short to cut."""
    if "time" not in rows or rows["time"].isna().any() or rows["time"].min() == rows["time"].max():
        return "random"
    held = _rounded_down(np.bincount(rows["user"]) * share).sum()
    return "time" if held >= share * len(rows) / 2 else "random"


def _check_times(rows: pd.DataFrame, notes: InputNotes) -> None:
    if "time" not in rows:
        reasons = (note for note in notes.sentences if TIMES_UNREAD in note)
        no_column = "The data has none. If its file has a column of them, name it in data.columns."
        why = next(reasons, no_column)
        raise KeyedError(
            "evaluation.split", f"This split needs times. {why} Or use `split: random`."
        )
    if not rows["time"].min() < rows["time"].max():
        raise KeyedError("evaluation.split", "The data's times do not differ. Use `split: random`.")
    if blank := int(rows["time"].isna().sum()):
        notes.add(f"Rows with no time, kept for training: {blank:,}.")
