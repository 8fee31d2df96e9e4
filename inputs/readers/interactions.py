"""Tables of interactions, and which of their rows count as adoptions.

What counts as an adoption
--------------------------

Rows that are not adoptions still contribute their user and item. A pair counts once, if any of its
rows qualifies, and keeps its highest rating and its first time. ``data.min_rating`` sets the lowest
value that counts; the default follows the column.

- Without a rating column, every row is an adoption.
- A column that is named as a count, such as plays, count, weight or views, must be above 0.
- A rating of up to 1 must be above 0.5. True and false, t and f, and yes and no count as 1 and 0.
- A rating of up to 5 must be above 3, and one of up to 10 above 5.5.
- A rating of up to 10 with negative values must be above 0.
- A column with its scale in its name, as in ``Rating (0-100)``, must be above the middle.

An empty or ``NA`` rating is not an adoption. A log follows the same rule, with ``log.min_rating``.
The plain times of interactions are days, and a spreadsheet's day numbers from 1990 to 2049 are read
as those dates. If any of their times cannot be read, all are left out with a note.
"""

import re

import numpy as np
import pandas as pd

from recspread.common.errors import InputError
from recspread.common.wording import count
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.ids import settle_ids
from recspread.inputs.readers.numbers import read_numbers
from recspread.inputs.readers.roles import (
    ITEM_OR_TITLE,
    TIME,
    TIME_OF_DEED,
    USER,
    Columns,
    TableKind,
    plain,
    spellings_of,
)
from recspread.inputs.readers.tables import InputTable, Source, read_table
from recspread.inputs.readers.times import read_days, settle_unnamed_columns
from recspread.recommenders.cells import pair_keys
from recspread.scenarios.schema.table_format import AS_IT_COMES, TableFormat

_RATINGS = "rating ratings movierating bookrating stars score overall"
_CLICKS = "target label click clicked like liked adopted"
_COUNTS = "plays playcount count counts weight listens listencount views clicks purchases quantity"
_SIGNS_OF_A_RATING = "rating ratings stars score grade accepted bought purchased converted"

INTERACTIONS = TableKind(
    key="data.path",
    section="data",
    roles={
        "user": USER,
        "item": ITEM_OR_TITLE,
        "rating": f"{_RATINGS} {_CLICKS} {_COUNTS}",
        "time": f"{TIME} {TIME_OF_DEED}",
    },
    required=["user", "item"],
    unnamed=[["user", "item"], ["user", "item", "rating"], ["user", "item", "rating", "time"]],
    decisive={"rating": _SIGNS_OF_A_RATING},
)

TIMES_UNREAD = "The interactions' times were left out."

# The ends of the usual scales. A file need not use every rating of its scale.
_SCALES = [(0, 1), (1, 5), (1, 10)]
_FEWEST_FOR_STRAYS = 30
_YES, _NO = "true t yes y wahr vrai", "false f no n falsch faux"
_ANSWERS = dict.fromkeys(_YES.split(), "1") | dict.fromkeys(_NO.split(), "0")


def read_interactions(
    source: Source, notes: InputNotes, columns: Columns = None, form: TableFormat = AS_IT_COMES
) -> InputTable:
    table = read_table(source, INTERACTIONS, notes, columns, form)
    if table.is_guessed:
        settle_unnamed_columns(table, "rating", "[user, item, rating, skip]")
    return table


def tidy_pairs(table: InputTable, min_rating: float | None) -> pd.DataFrame:
    """Give ``user`` and ``item`` as categories, ``adopted``, and any ``rating`` and ``time``."""
    for role in "user", "item":
        settle_ids(table, role)
    for role in "user", "item":  # Long ids are most of a large table's memory.
        codes, distinct = pd.factorize(table.cells[role])
        table.cells[role] = pd.Categorical.from_codes(codes, pd.Index(distinct), validate=False)
    table.note_what_was_read("row")
    rows, ratings = table.cells[["user", "item"]], read_ratings(table)
    rows["adopted"] = adopted_rows(table, ratings, min_rating)
    if ratings is not None and not _are_counts(table):
        rows["rating"] = ratings
    if "time" in table:
        try:
            rows["time"] = read_days(table)
        except InputError as error:  # Few uses need the times, and those that do say so.
            table.note(f"{TIMES_UNREAD} {error}")
    if "time" in rows and (undated := rows["time"].isna().sum()):
        table.note(f"Kept {count(undated, 'row')} with no time.")
    keys = pair_keys(rows["user"].cat.codes.to_numpy(), rows["item"].cat.codes.to_numpy())
    pairs = np.sort(keys[rows["adopted"]])
    if repeats := int(np.count_nonzero(pairs[1:] == pairs[:-1])):
        table.note(f"Merged {count(repeats, 'row')} that repeated a user's adoption of an item.")
    rows = rows.reset_index(drop=True)
    return rows.dropna(subset="rating") if "rating" in rows else rows


def _are_counts(table: InputTable) -> bool:
    return not set(_COUNTS.split()).isdisjoint(spellings_of(table.labels["rating"]))


def adopted_rows(
    table: InputTable, ratings: pd.Series | None, min_rating: float | None
) -> pd.Series:
    """Say which rows count as adoptions."""
    key = f"{table.kind.section}.min_rating"
    if ratings is None:
        if min_rating is not None:
            raise InputError(
                f"{key} is set, but no ratings were found in {table.name}. "
                f"Name their column in {table.kind.section}.columns, or remove {key}."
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
            f"has adopted anything. Set {key} to the lowest value that counts."
        )
    table.note(
        f"Values {rule} in {table.labels['rating']!r} count as adoptions ({key}): "
        f"{adopted.sum():,} of {count(len(adopted), 'row')}."
    )
    if unrated := ratings.isna().sum():
        table.note(f"Did not count {count(unrated, 'row')} with no rating.")
    return adopted


def read_ratings(table: InputTable) -> pd.Series | None:
    if "rating" not in table:
        return None
    cells = table.cells["rating"]
    if str(cells.iloc[0]).lower() in _ANSWERS:
        table.cells["rating"] = table.text("rating").str.lower().replace(_ANSWERS)
    ratings = read_numbers(table, "rating")
    table.require("rating", ratings.abs() != np.inf, "Write a finite number there.")
    if plain(table.labels["rating"]) == "adopted" and table.kind.columns is None:
        cure = table.kind.settle("columns: {rating: adopted}", "columns: {time: adopted}")
        problem = f"That is no yes or no, so it may be a rating or a time. {cure}"
        table.require("rating", ratings.isin([0, 1]) | ratings.isna(), problem)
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
    label, key = table.labels["rating"], f"{table.kind.section}.min_rating"
    if stated := re.search(r"(\d+) *(?:-|–|to|\.\.) *(\d+)|(?:out of |/)(\d+)", label):
        least, most = int(stated[1] or 1), int(stated[2] or stated[3])
        cure = f"That is beyond the scale in its name. Correct it, or set {key}."
        table.require("rating", ~(ratings > most), cure)
        return (usual_scale(least, most) or ((least + most) / 2, most))[0]
    scale = usual_scale(ratings.min(), ratings.max())
    if scale is None:
        raise InputError(
            f"{table.name}: {label!r} runs from {ratings.min():g} to {ratings.max():g}, so it may "
            f"be a rating or a count. Set {key} to the lowest value that counts as an adoption "
            "(1 for counts)."
        )
    if ratings.count() >= _FEWEST_FOR_STRAYS:
        strays = max(1, ratings.count() // 100)
        least, most = np.sort(ratings.dropna())[[strays, -1 - strays]]
        if (usual := usual_scale(least, most) or scale)[0] != scale[0]:
            lowest = ratings[ratings > usual[0]].min()
            cure = (
                f"Nearly all others run from {least:g} to {most:g}, so the scale is unclear. Give "
                "the lowest rating that is an adoption. "
                + table.kind.settle(f"min_rating: {lowest:g}")
            )
            table.require("rating", ~((ratings > usual[1]) | (ratings < min(least, 0))), cure)
    return scale[0]
