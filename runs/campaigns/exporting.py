"""Gives the training data of each split, for a model that is fitted outside recspread."""

from collections.abc import Iterator

import pandas as pd

from recspread.common.errors import KeyedError
from recspread.engine.ids import hashes, named
from recspread.inputs.data import Data, load_data
from recspread.recommenders import Interactions
from recspread.runs.campaigns.hold_outs import (
    DEFAULT_SPLITS,
    EXPORT_SEED,
    random_split,
    split_in_time,
)
from recspread.scenarios.schema import Scenario


def training_folds(scenario: Scenario) -> pd.DataFrame:
    """Give ``split, user, item, adopted``, and ``rating`` and ``time`` in days if there are any.

    A split in time has one set of rows, and no column ``split``. At a date, it has ``date``.
    """
    if scenario.data is None or scenario.data.path is None:
        raise KeyedError("data.path", "Only real interactions are split, so this key is needed.")
    past, seeding = load_data(scenario.data, scenario.seed), scenario.seeding
    if seeding and seeding.split:
        rows = _rows(split_in_time(past, seeding.split)[0])
        if isinstance(seeding.split.at, str):
            rows["date"] = pd.to_datetime(rows.pop("time"), unit="D").dt.round("ms")
        return rows
    count = seeding.splits if seeding and seeding.splits else DEFAULT_SPLITS
    return pd.concat(_random_folds(past, count), ignore_index=True)


def _random_folds(past: Data, count: int) -> Iterator[pd.DataFrame]:
    user_hashes = hashes(past.interactions.users)
    for split in range(count):
        rows = _rows(random_split(past, user_hashes, EXPORT_SEED, split)[0])
        yield rows.assign(split=split)[["split", *rows.columns]]


def _rows(training: Interactions) -> pd.DataFrame:
    rows = training.pairs
    if rows is None:
        users, items = training.matrix.nonzero()
        rows = pd.DataFrame({"user": users, "item": items, "adopted": True})
    ids = {"user": training.users, "item": training.items}
    rows = rows.assign(**{role: named(ids[role], rows[role].to_numpy()) for role in ids})
    return rows.reset_index(drop=True)
