"""Interaction logs, and which of their rows count as adoptions."""

import numpy as np
import pandas as pd

from recspread.engine.errors import InputError
from recspread.scenarios.readers.contents import Reading
from recspread.scenarios.readers.numbers import read_numbers
from recspread.scenarios.readers.roles import ITEM, TIME, USER, Columns, Schema, plain
from recspread.scenarios.readers.tables import Source, Table, read_table
from recspread.scenarios.readers.times import find_unnamed_time
from recspread.scenarios.readers.wording import count

_RATINGS = "rating ratings movierating bookrating stars score overall"
_CLICKS = "target label click clicked like liked"
_COUNTS = "plays playcount count counts weight listens listencount views clicks purchases quantity"

INTERACTIONS = Schema(
    key="data.path",
    columns_key="data.columns",
    roles={"user": USER, "item": ITEM, "rating": f"{_RATINGS} {_CLICKS} {_COUNTS}", "time": TIME},
    required=["user", "item"],
    unnamed=[["user", "item"], ["user", "item", "rating"], ["user", "item", "rating", "time"]],
)

# The ends of the usual scales. A log need not use every rating of its scale.
_SCALES = [(0, 1), (1, 5), (1, 10)]
_ANSWERS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def read_log(source: Source, reading: Reading, columns: Columns = None) -> Table:
    table = read_table(source, INTERACTIONS, reading, columns)
    if table.guessed:
        cure = "List their roles in data.columns, such as [user, item, rating, skip]."
        find_unnamed_time(table, "rating", cure)
    return table


def find_adoptions(log: Table, min_rating: float | None) -> tuple[pd.DataFrame, pd.Index, pd.Index]:
    """The distinct pairs that count as adoptions, then all the users and all the items."""
    log.note_what_was_read("row")
    adopted = _adopted(log, min_rating).to_numpy()
    user_codes, users = _take_ids(log, "user")
    item_codes, items = _take_ids(log, "item")
    pairs = pd.unique(user_codes[adopted] * len(items) + item_codes[adopted])
    if repeats := adopted.sum() - len(pairs):
        log.note(f"Merged {count(repeats, 'row')} that repeated a user's adoption of an item.")
    user_codes, item_codes = np.divmod(pairs, len(items))
    adoptions = {"user": users.array.take(user_codes), "item": items.array.take(item_codes)}
    return pd.DataFrame(adoptions, copy=False), users, items


def _take_ids(log: Table, role: str) -> tuple[np.ndarray, pd.Index]:
    codes, ids = pd.factorize(log.ids(role))
    del log.cells[role]  # Long ids are most of a large log's memory.
    return codes, pd.Index(ids, name=role)


def _adopted(log: Table, min_rating: float | None) -> pd.Series:
    if "rating" not in log:
        if min_rating is not None:
            raise InputError(
                f"data.min_rating is set, but no ratings were found in {log.name}. "
                "Name their column in data.columns, or remove data.min_rating."
            )
        log.note("There are no ratings, so every row counts as an adoption.")
        return pd.Series(True, log.cells.index)
    ratings = _ratings(log)
    if min_rating is None:
        limit = _default_limit(log, ratings)
        adopted, rule = ratings > limit, f"above {limit:g}"
    else:
        adopted, rule = ratings >= min_rating, f"of {min_rating:g} or more"
    if not adopted.any():
        raise InputError(
            f"No row of {log.name} has a value {rule} in {log.labels['rating']!r}, so nobody has "
            "adopted anything. Set data.min_rating to the lowest value that counts."
        )
    log.note(
        f"Values {rule} in {log.labels['rating']!r} count as adoptions (data.min_rating): "
        f"{adopted.sum():,} of {count(len(adopted), 'row')}."
    )
    if unrated := ratings.isna().sum():
        log.note(f"Did not count {count(unrated, 'row')} with no rating.")
    return adopted


def _ratings(log: Table) -> pd.Series:
    cells = log.cells["rating"]
    if str(cells.iloc[0]).lower() in _ANSWERS:
        log.cells["rating"] = log.text("rating").str.lower().replace(_ANSWERS)
    ratings = read_numbers(log, "rating")
    log.require("rating", ratings.abs() != np.inf, "Write a finite number there.")
    return ratings


def _default_limit(log: Table, ratings: pd.Series) -> float:
    """The value that an adoption must exceed."""
    if plain(log.labels["rating"]) in _COUNTS.split() or ratings.isna().all():
        return 0
    for lowest, highest in _SCALES:
        if ratings.max() <= highest:
            # A scale with negative ratings is centred on 0.
            return 0 if ratings.min() < 0 else (lowest + highest) / 2
    raise InputError(
        f"{log.name}: {log.labels['rating']!r} runs from {ratings.min():g} to {ratings.max():g}, "
        "so it may be a rating or a count. Set data.min_rating to the lowest value that counts as "
        "an adoption (1 for counts)."
    )
