"""Numbers, however their decimals and thousands are marked."""

import pandas as pd
import pyarrow as pa

from recspread.scenarios.readers.tables import Table

_GROUP_MARKS = " '’"  # noqa: RUF001


def _spelling(decimal: str, thousands: str) -> str:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands}{_GROUP_MARKS}]\d{{3}})+|\d+"
    return rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


_WITH_POINT = _spelling(decimal=".", thousands=",")
_WITH_COMMA = _spelling(decimal=",", thousands=".")


def without_gaps(text: pd.Series) -> pd.Series:
    """Among numbers and dates, unlike among ids, ``NA`` and ``null`` mean an empty cell."""
    return text.mask(text.isin(["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null"]))


def is_numeric(table: Table, role: str) -> bool:
    """Whether the column's first value is a number, as opposed to a date or a word."""
    if pd.api.types.is_numeric_dtype(table.cells[role]):
        return True
    first = without_gaps(table.text(role)).dropna().head(1)
    return bool(first.str.fullmatch(f"{_WITH_POINT}|{_WITH_COMMA}").all())


def read_numbers(table: Table, role: str) -> pd.Series:
    """Floats, NaN where the cell is empty. One column keeps to one decimal mark."""
    if pd.api.types.is_numeric_dtype(table.cells[role]):
        return table.cells[role].astype(float)
    text = table.text(role)
    # Where semicolons separate the cells, even a plain 1.234 may be a thousand and more.
    if table.separator != ";":
        try:
            return _floats(text)
        except pa.ArrowInvalid:
            pass
    codes, spellings = pd.factorize(text, use_na_sentinel=False)
    firsts = text.index[~pd.Series(codes).duplicated()]
    values = _read_spellings(table, role, pd.Series(spellings, firsts).str.normalize("NFKC"))
    return values.take(codes).set_axis(text.index)


def _read_spellings(table: Table, role: str, text: pd.Series) -> pd.Series:
    text = without_gaps(text)
    point = text.isna() | text.str.fullmatch(_WITH_POINT)
    comma = text.isna() | text.str.fullmatch(_WITH_COMMA)
    table.require(role, point | comma, "Write a number there.")
    marked = text.str.contains("[.,]")
    if point.all() and comma.all() and marked.any():
        table.require(
            role,
            ~marked,
            "The mark may separate thousands or decimals. Write the column without thousands "
            "marks, or with two or four decimals.",
        )
    if point.all():
        return _floats(text.str.replace(f"[,{_GROUP_MARKS}]", "", regex=True))
    if not comma.all():
        table.require(role, point, "Other rows have a decimal point. Keep to one decimal mark.")
    return _floats(text.str.replace(f"[.{_GROUP_MARKS}]", "", regex=True).str.replace(",", "."))


def _floats(text: pd.Series) -> pd.Series:
    return pd.Series(pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False), text.index)
