"""The rows of totals that people keep in a table."""

import math

import numpy as np
import pandas as pd

_PLAIN_LABEL = r"(?i)((grand )?(sub-?)?totals?|sum):?"
_LABEL = r"(?i)((.+ )?(sub-?)?totals?|sum):?"
_MOST_ROWS = 1000


def rows_of_totals(cells: pd.DataFrame, ids: list[int]) -> tuple[list[int], list[int]]:
    """The rows that surely are, and those that only look so. ``cells`` are text, by position.

    Such a row has a label such as ``March total``, and otherwise only numbers. It lacks an id, or
    one of its numbers adds up or counts the rows above. A song can have such a title too.
    """
    is_blank = cells.eq("")
    suspects = cells[is_blank.any(axis=1).to_numpy() | (cells.index == cells.index[-1])]
    has_label = np.any([column.str.fullmatch(_LABEL) for _, column in suspects.items()], axis=0)
    sure: list[int] = []
    unsure: list[int] = []
    for number in suspects.index[has_label][-_MOST_ROWS:] if len(cells) > 1 else ():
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
