"""Tables of interactions, and which of their rows count as adoptions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from recspread.common.errors import InputError
from recspread.common.wording import count
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.numbers import read_numbers
from recspread.inputs.readers.roles import (
    ITEM_OR_TITLE,
    TIME,
    TIME_OF_DEED,
    USER,
    Columns,
    Schema,
    plain,
)
from recspread.inputs.readers.tables import InputTable, Source, read_table
from recspread.inputs.readers.times import find_unnamed_time, read_times
from recspread.recommenders.cells import pair_keys
from recspread.scenarios.schema.values import DateOrder

_RATINGS = "rating ratings movierating bookrating stars score overall"
_CLICKS = "target label click clicked like liked"
_COUNTS = "plays playcount count counts weight listens listencount views clicks purchases quantity"

INTERACTIONS = Schema(
    key="data.path",
    columns_key="data.columns",
    roles={
        "user": USER,
        "item": ITEM_OR_TITLE,
        "rating": f"{_RATINGS} {_CLICKS} {_COUNTS}",
        "time": f"{TIME} {TIME_OF_DEED}",
    },
    required=["user", "item"],
    unnamed=[["user", "item"], ["user", "item", "rating"], ["user", "item", "rating", "time"]],
)

TIMES_UNREAD = "The interactions' times were left out."

# The ends of the usual scales. A file need not use every rating of its scale.
_SCALES = [(0, 1), (1, 5), (1, 10)]
_ANSWERS = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def read_interactions(source: Source, notes: InputNotes, columns: Columns = None) -> InputTable:
    table = read_table(source, INTERACTIONS, notes, columns)
    if table.guessed:
        cure = "List their roles in data.columns, such as [user, item, rating, skip]."
        find_unnamed_time(table, "rating", cure)
    return table


@dataclass(frozen=True)
class Rules:
    """How to read a table's values."""

    min_rating: float | None = None
    dates: DateOrder = None


def tidy_pairs(table: InputTable, rules: Rules) -> pd.DataFrame:
    """``user`` and ``item`` as categories, ``adopted``, and perhaps ``rating`` and ``time``."""
    table.note_what_was_read("row")
    ratings = _ratings(table) if "rating" in table else None
    columns: dict[str, Any] = {"adopted": _adopted(table, ratings, rules.min_rating).to_numpy()}
    if ratings is not None and not _are_counts(table):
        columns["rating"] = ratings.to_numpy(np.float64)
    if "time" in table:
        try:
            columns["time"] = _days(table, rules.dates)
        except InputError as error:  # Few uses need the times, and those that do say so.
            table.note(f"{TIMES_UNREAD} {error}")
    users, items = _take_ids(table, "user"), _take_ids(table, "item")
    pairs = pair_keys(users.codes, items.codes)[columns["adopted"]]
    if repeats := len(pairs) - len(pd.unique(pairs)):
        table.note(f"Merged {count(repeats, 'row')} that repeated a user's adoption of an item.")
    rows = pd.DataFrame({"user": users, "item": items, **columns}, copy=False)
    return rows.dropna(subset="rating") if "rating" in rows else rows


def _take_ids(table: InputTable, role: str) -> pd.Categorical:
    codes, ids = pd.factorize(table.ids(role))
    del table.cells[role]  # Long ids are most of a large table's memory.
    return pd.Categorical.from_codes(codes, pd.Index(ids), validate=False)


def _days(table: InputTable, order: DateOrder) -> np.ndarray:
    """Since 1970. Plain numbers are taken to be days."""
    times = read_times(table, "time", order, "data.dates")
    if pd.api.types.is_datetime64_any_dtype(times):
        times = (times - pd.Timestamp(0)) / pd.Timedelta(days=1)
    elif times.notna().any():
        table.note(f"The times in {table.short_name} are plain numbers, and were read as days.")
    if undated := times.isna().sum():
        table.note(f"Kept {count(undated, 'row')} with no time.")
    return times.to_numpy(float)


def _are_counts(table: InputTable) -> bool:
    return plain(table.labels["rating"]) in _COUNTS.split()


def _adopted(table: InputTable, ratings: pd.Series | None, min_rating: float | None) -> pd.Series:
    if ratings is None:
        if min_rating is not None:
            raise InputError(
                f"data.min_rating is set, but no ratings were found in {table.name}. "
                "Name their column in data.columns, or remove data.min_rating."
            )
        table.note("There are no ratings, so every row counts as an adoption.")
        return pd.Series(True, table.cells.index)
    if min_rating is None:
        limit = _default_limit(table, ratings)
        adopted, rule = ratings > limit, f"above {limit:g}"
    else:
        adopted, rule = ratings >= min_rating, f"of {min_rating:g} or more"
    if not adopted.any():
        raise InputError(
            f"No row of {table.name} has a value {rule} in {table.labels['rating']!r}, so nobody "
            "has adopted anything. Set data.min_rating to the lowest value that counts."
        )
    table.note(
        f"Values {rule} in {table.labels['rating']!r} count as adoptions (data.min_rating): "
        f"{adopted.sum():,} of {count(len(adopted), 'row')}."
    )
    if unrated := ratings.isna().sum():
        table.note(f"Did not count {count(unrated, 'row')} with no rating.")
    return adopted


def _ratings(table: InputTable) -> pd.Series:
    cells = table.cells["rating"]
    if str(cells.iloc[0]).lower() in _ANSWERS:
        table.cells["rating"] = table.text("rating").str.lower().replace(_ANSWERS)
    ratings = read_numbers(table, "rating")
    table.require("rating", ratings.abs() != np.inf, "Write a finite number there.")
    return ratings


def usual_scale(least: float, most: float) -> tuple[float, float] | None:
    """The middle and the top of the first usual scale that holds such ratings."""
    for lowest, highest in _SCALES:
        if most <= highest:
            # A scale with negative ratings is centred on 0.
            return (0 if least < 0 else (lowest + highest) / 2), highest
    return None


def _default_limit(table: InputTable, ratings: pd.Series) -> float:
    """The value that an adoption must exceed."""
    if _are_counts(table) or ratings.isna().all():
        return 0
    if scale := usual_scale(ratings.min(), ratings.max()):
        return scale[0]
    raise InputError(
        f"{table.name}: {table.labels['rating']!r} runs from {ratings.min():g} to "
        f"{ratings.max():g}, so it may be a rating or a count. Set data.min_rating to the lowest "
        "value that counts as an adoption (1 for counts)."
    )
