"""Numbers, however their decimals and thousands are marked."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import pyarrow as pa

from recspread.common.errors import InputError, some
from recspread.inputs.readers.tables import InputTable, as_text

_NO_NUMBER = "Write a number there."
_GROUP_MARKS = " '’"  # noqa: RUF001


def _spelling(decimal: str, thousands: str) -> str:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands}{_GROUP_MARKS}]\d{{3}})+|\d+"
    return rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


_WITH_POINT = _spelling(decimal=".", thousands=",")
_WITH_COMMA = _spelling(decimal=",", thousands=".")


class NotNumbersError(InputError):
    """An attribute holds words."""


def without_gaps(text: pd.Series) -> pd.Series:
    """Among numbers and dates, unlike among ids, ``NA`` and ``null`` mean an empty cell."""
    return text.mask(text.isin(["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null"]))


def is_numeric(table: InputTable, role: str) -> bool:
    """Whether the column's first value is a number, as opposed to a date or a word."""
    if pd.api.types.is_numeric_dtype(table.cells[role]):
        return True
    first = without_gaps(table.text(role)).dropna().head(1)
    return bool(first.str.fullmatch(f"{_WITH_POINT}|{_WITH_COMMA}").all())


def read_numbers(table: InputTable, role: str) -> pd.Series:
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
    return _read_column(text, partial(table.require, role))


def attribute_numbers(values: pd.Series, name: str) -> pd.Series:
    """Floats for an attribute such as ``user.age``, by the rules of `read_numbers`."""
    if pd.api.types.is_numeric_dtype(values):
        return values.astype(float)
    text = as_text(values)
    try:
        return _floats(text)
    except pa.ArrowInvalid:
        pass

    def require(good: pd.Series, cure: str) -> None:
        if not good.all():
            held = f"{name} holds {some(text.loc[good.index[~good]], 3)}"
            raise NotNumbersError(held) if cure == _NO_NUMBER else InputError(f"{held}. {cure}")

    return _read_column(text, require)


def _read_column(text: pd.Series, require: Callable[[pd.Series, str], None]) -> pd.Series:
    codes, spellings = pd.factorize(text, use_na_sentinel=False)
    firsts = text.index[~pd.Series(codes).duplicated()]
    values = _read_spellings(pd.Series(spellings, firsts).str.normalize("NFKC"), require)
    return values.take(codes).set_axis(text.index)


def _read_spellings(text: pd.Series, require: Callable[[pd.Series, str], None]) -> pd.Series:
    text = without_gaps(text)
    point = text.isna() | text.str.fullmatch(_WITH_POINT)
    comma = text.isna() | text.str.fullmatch(_WITH_COMMA)
    require(point | comma, _NO_NUMBER)
    marked = text.str.contains("[.,]")
    if point.all() and comma.all() and marked.any():
        require(
            ~marked,
            "The mark may separate thousands or decimals. Write the column without thousands "
            "marks, or with two or four decimals.",
        )
    if point.all():
        return _floats(text.str.replace(f"[,{_GROUP_MARKS}]", "", regex=True))
    if not comma.all():
        require(point, "Other rows have a decimal point. Keep to one decimal mark.")
    return _floats(text.str.replace(f"[.{_GROUP_MARKS}]", "", regex=True).str.replace(",", "."))


def _floats(text: pd.Series) -> pd.Series:
    return pd.Series(pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False), text.index)
