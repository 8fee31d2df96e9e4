"""The rows of totals that people keep in a table."""

import math

import numpy as np
import pandas as pd

_LABEL = r"(?i)((.+ )?(sub-?)?totals?|sum):?"


def rows_of_totals(cells: pd.DataFrame, ids: list[int]) -> pd.Index:
    """Those that start with a label such as ``March total``, and are not like the others.

    Such a row lacks an id, or a cell that all other rows have. Or it comes last, and adds up or
    counts a column. ``cells`` has text, under the positions of its columns.
    """
    is_blank = cells.eq("")
    is_suspect = is_blank.any(axis=1).to_numpy() | (np.arange(len(cells)) == len(cells) - 1)
    suspects = cells[is_suspect].sort_index(axis=1)
    first = suspects.iloc[:, 0]
    for _, column in suspects.items():
        first = first.where(first != "", column)
    labelled: pd.Index = suspects.index[first.str.fullmatch(_LABEL)]
    if len(labelled) in (0, len(cells)):
        return pd.Index([])
    always_filled = ~is_blank.drop(index=labelled).any() | is_blank.columns.isin(ids)
    totals: pd.Index = labelled[(is_blank.loc[labelled] & always_filled).any(axis=1)]
    if labelled[-1] == cells.index[-1] and labelled[-1] not in totals:
        rest = cells.drop(index=totals)
        return totals.append(labelled[-1:]) if any(_sums_up(rest[at]) for at in rest) else totals
    return totals


def _sums_up(column: pd.Series) -> bool:
    """Whether the last cell is the sum or the number of those above."""
    numbers = pd.to_numeric(column.str.replace(",", "."), errors="coerce")
    above, last = numbers.iloc[:-1], numbers.iloc[-1]
    return bool(
        last == len(above) > 2 or ((above > 0).sum() > 1 and math.isclose(above.sum(), last))
    )
