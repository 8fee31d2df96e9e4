"""Finds the rows of totals that people keep in a table."""

import math
import re
from pathlib import Path

import numpy as np
import pandas as pd

from recspread.common.errors import InputError
from recspread.common.wording import count
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.roles import TableKind

_PLAIN_LABEL = r"(?i)((grand )?(sub-?)?totals?|sum):?"
_LABEL = r"(?i)((.+ )?(sub-?)?totals?|sum):?"
_MOST_ROWS = 1000


def without_totals(
    cells: pd.DataFrame, ids: list[int], path: Path, kind: TableKind, notes: InputNotes
) -> pd.DataFrame:
    """Leave out the rows of totals, or ask about one that only looks so. ``ids`` are positions."""
    if kind.form.footer is not None:
        return cells.iloc[: max(len(cells) - kind.form.footer, 0)]
    totals, unsure = _rows_of_totals(cells, ids)
    # A remark such as "(3 rows)" or "Elapsed:" stands out below ids that are numbers.
    *above, last = cells[ids[0]].tail(50).tolist() or [""]
    if len(above) > 1 and all(map(str.isdecimal, above)) and re.search("[:(]", last):
        unsure += {cells.index[-1]} - {*totals}
    if unsure and not kind.attributes:
        row = ", ".join(str(cell) for cell in cells.loc[unsure[0]] if cell)
        raise InputError(
            f"In {path}, the row {row!r} may be a remark, or a total that does not add up. Say how "
            f"many rows at the end are no data. {kind.settle('footer: 1', 'footer: 0')}"
        )
    if not totals:
        return cells
    notes.add(f"Skipped {count(len(totals), 'row')} of totals in {path.name}.")
    return cells.drop(index=totals)


def _rows_of_totals(cells: pd.DataFrame, ids: list[int]) -> tuple[list[int], list[int]]:
    """The rows that surely are, and those that only look so. ``cells`` are text, by position.

    Such a row has a label such as ``March total``, and otherwise only numbers. It lacks an id, or
    one of its numbers adds up or counts the rows above. A song can have such a title too.
    """
    is_suspect = np.any([column == "" for _, column in cells.items()], axis=0)
    is_suspect[-1:] = True
    suspects = [column[is_suspect] for _, column in cells.items()]
    has_label = np.any([column.str.fullmatch(_LABEL) for column in suspects], axis=0)
    sure: list[int] = []
    unsure: list[int] = []
    for number in suspects[0].index[has_label][-_MOST_ROWS:] if len(cells) > 1 else ():
        row = cells.loc[number].astype("str")
        figures = _numbers(row).dropna()
        if len(figures) != (row != "").sum() - 1:
            continue
        is_like_a_total = (row == "").any() or row.str.fullmatch(_PLAIN_LABEL).any()
        above = cells.loc[: number - 1].drop(index=sure)
        parts = above, above.loc[sure[-1] :] if sure else above
        if (row[ids] == "").any() or (
            is_like_a_total and any(_sums_up(figures, part) for part in parts)
        ):
            sure.append(number)
        elif is_like_a_total and len(figures):
            unsure.append(number)
    return sure, unsure


def _numbers(cells: pd.Series) -> pd.Series:
    return pd.to_numeric(cells.str.replace(",", "."), errors="coerce")


def _sums_up(figures: pd.Series, rows: pd.DataFrame) -> bool:
    if len(rows) > 2 and (figures == len(rows)).any():
        return True
    columns = ((_numbers(rows[at]), figure) for at, figure in figures.items())
    return any((part > 0).sum() > 1 and math.isclose(part.sum(), total) for part, total in columns)
