"""Holds a table as bare columns until it is complete.

A DataFrame takes longer to make than a point of a sweep takes to count, so a sweep joins its
points' columns first, and makes each table once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.engine.ids import named


@dataclass(frozen=True)
class Text:
    """A column of text, as positions among some names. A negative one is missing."""

    names: Any
    codes: NDArray[Any]

    @classmethod
    def of(cls, values: Sequence[str]) -> "Text":
        return cls(values, np.arange(len(values)))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return str(self.names[self.codes[row]])


Columns = dict[str, Any]
"""Each is an array of numbers or a `Text`."""
Row = dict[str, Any]


def from_rows(rows: Sequence[Sequence[Any]], texts: list[str], numbers: list[str]) -> Columns:
    """Turn rows into columns, which have the same types even when there are no rows."""
    columns = list(zip(*rows, strict=True)) or [()] * len(texts + numbers)
    return {
        name: Text.of(column) if name in texts else np.array(column, float)
        for name, column in zip(texts + numbers, columns, strict=True)
    }


def length(columns: Columns) -> int:
    return len(next(iter(columns.values()), ()))


def rows_where(columns: Columns, name: str, text: str) -> list[Row]:
    """Give the rows that have this text in the named column."""
    rows = (row for row in range(length(columns)) if columns[name][row] == text)
    return [{key: column[row] for key, column in columns.items()} for row in rows]


def frame(columns: Columns) -> pd.DataFrame:
    arrays = {
        name: named(column.names, column.codes) if isinstance(column, Text) else column
        for name, column in columns.items()
    }
    return pd.DataFrame(arrays, copy=False)


def joined_frame(parts: Sequence[Columns]) -> pd.DataFrame:
    """Put tables below each other. Where one lacks a column, that is missing."""
    first = parts[0]
    if any(part.keys() != first.keys() for part in parts):
        return pd.concat(map(frame, parts), ignore_index=True)
    return frame({name: _joined([part[name] for part in parts]) for name in first})


def _joined(columns: list[Any]) -> Any:
    return _joined_text(columns) if isinstance(columns[0], Text) else np.concatenate(columns)


def _joined_text(parts: Sequence[Text]) -> Text:
    names: list[Any] = []
    codes, offset = [], 0
    for part in parts:
        if not names or not _are_same(part.names, names[-1]):
            offset += len(names[-1]) if names else 0
            names.append(part.names)
        codes.append(np.where(part.codes < 0, -1, part.codes + offset) if offset else part.codes)
    if len(names) == 1:
        return Text(names[0], np.concatenate(codes))
    every_name = np.concatenate([np.asarray(own, object) for own in names])
    return Text(every_name, np.concatenate(codes))


def _are_same(names: Any, others: Any) -> bool:
    are_short = isinstance(names, list | tuple) and isinstance(others, list | tuple)
    return names is others or (are_short and names == others)
