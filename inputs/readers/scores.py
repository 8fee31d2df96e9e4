"""Reads the scores that a team's own model gave to pairs of users and items."""

import numpy as np
import pandas as pd

from recspread.common.errors import InputError
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.ids import settle_ids
from recspread.inputs.readers.numbers import read_numbers
from recspread.inputs.readers.roles import ITEM_OR_TITLE, USER, TableKind, words_of
from recspread.inputs.readers.tables import Source, read_table

SCORE = "score scores prediction predicted pred relevance probability"
ALL_DATA = -1
"""The split of scores that were learnt from all the data, which a table calls `all`."""

SCORES = TableKind(
    key="scores",
    roles={"user": USER, "item": ITEM_OR_TITLE, "score": SCORE, "split": "split fold"},
    required=["user", "item", "score"],
    unnamed=[["user", "item", "score"]],
)


def read_scores(source: Source, notes: InputNotes) -> pd.DataFrame:
    """Give ``user, item, score`` and perhaps ``split``, with one row for each pair in a split."""
    table = read_table(source, SCORES, notes)
    if table.is_named and not set(words_of(label := table.labels["score"])) & set(SCORE.split()):
        raise InputError(
            f"In {table.name}, {label!r} may be a rank, of which less is better. If more is "
            "better, call that column `score`."
        )
    for role in "user", "item":
        settle_ids(table, role)
    scores = read_numbers(table, "score")
    table.require("score", scores < np.inf, "Give a number. Leave out pairs that have no score.")
    rows = table.cells[["user", "item"]].assign(score=scores)
    if "split" in table:
        text = table.text("split").str.casefold().str.removesuffix(".0")
        cure = "Give the split's number from `recspread split`, or `all`."
        table.require("split", text.str.fullmatch(r"\d{1,6}|all"), cure)
        rows["split"] = text.replace("all", str(ALL_DATA)).astype(int)
    rows = rows.drop_duplicates()
    cure = "This pair already has another score. Keep one, or name the column of folds `split`."
    table.require("score", ~rows.drop(columns="score").duplicated(), cure)
    table.note_what_was_read("score")
    return rows
