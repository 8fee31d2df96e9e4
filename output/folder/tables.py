"""Writes a result's tables as CSV and Parquet files, from which they come back exactly.

Spreadsheets
------------

CSV files are UTF-8. So that a spreadsheet cannot run an id as a formula, text that starts with
``=``, ``+``, ``-``, ``@``, a tab, a carriage return or an apostrophe gets an apostrophe in front.
Negative numbers such as the id ``-1`` do not. ``load`` takes the apostrophe off again, and Parquet
is never changed.

A spreadsheet or a plain ``pandas.read_csv`` may still turn the id ``007`` into 7. Use ``load``, or
import the column as text.
"""

import re
from pathlib import Path
from typing import BinaryIO

import pandas as pd

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. Text that
# starts with an apostrophe gets one too, so that reading can always take one off.
_NEEDS_APOSTROPHE = r"['=+\-@\t\r]"
_NUMBER = r"-\d+(\.\d+)?"


def file_of(table: str) -> str:
    return f"{table}.parquet" if table in ("events", "exposures") else f"{table}.csv"


def write_table(table: pd.DataFrame, path: Path) -> None:
    if path.suffix == ".parquet":
        table.to_parquet(path, index=False)
    else:
        with path.open("wb") as stream:
            write_csv(table, stream)


def write_csv(table: pd.DataFrame, stream: BinaryIO) -> None:
    texts = {name: column for name, column in table.items() if column.dtype == "str"}
    for name, text in texts.items():
        if pd.Series(text.unique()).str.match(_NEEDS_APOSTROPHE).any():
            is_risky = text.str.match(_NEEDS_APOSTROPHE) & ~text.str.fullmatch(_NUMBER)
            table = table.assign(**{str(name): text.mask(is_risky, "'" + text)})
    header = [_heading(name) for name in table.columns]
    table.to_csv(stream, index=False, header=header, lineterminator="\r\n")


def read_csv(stream: BinaryIO, types: dict[str, str]) -> pd.DataFrame:
    """Read the columns by name, and give them in the order and with the types of ``types``."""
    names = {_heading(name): name for name in types}
    # Before 3.1, pandas' own parser can miss a float's last digit. Converting text never does.
    read_as = {name: "str" if kind == "float64" else kind for name, kind in types.items()}
    table = pd.read_csv(
        stream,
        dtype={heading: read_as[name] for heading, name in names.items()},
        keep_default_na=False,
        na_values={heading: [""] for heading, name in names.items() if types[name] != "str"},
    )
    if set(table) != set(names):
        raise ValueError("its columns are not those that were written")
    table = table[list(names)].rename(columns=names).astype(types)
    texts = [name for name, kind in types.items() if kind == "str"]
    return table.assign(**{name: table[name].str.removeprefix("'") for name in texts})


def _heading(name: str) -> str:
    return f"'{name}" if re.match(_NEEDS_APOSTROPHE, name) else name
