"""Reads numbers, however their decimals and thousands are marked."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import pandas as pd
import pyarrow as pa

from recspread.common.errors import InputError, some
from recspread.inputs.readers.tables import InputTable, as_text

_Require = Callable[[pd.Series, str], None]
GAPS = ["NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null"]
_NO_NUMBER = "Write a number there."
_GROUP_MARKS = " '’"  # noqa: RUF001


def _spelling(decimal: str, thousands: str) -> str:
    whole = rf"[1-9]\d{{0,2}}(?:[{thousands}{_GROUP_MARKS}]\d{{3}})+|\d+"
    finite = rf"(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    return rf"[-+]?(?:{finite}|(?i:inf|infinity))"


_WITH_POINT = _spelling(decimal=".", thousands=",")
_WITH_COMMA = _spelling(decimal=",", thousands=".")


class NotNumbersError(InputError):
    """An attribute holds words."""


def without_gaps(text: pd.Series) -> pd.Series:
    """Among numbers and dates, unlike among ids, ``NA`` and ``null`` mean an empty cell."""
    return text.mask(text.isin(GAPS))


def is_numeric(table: InputTable, role: str) -> bool:
    """Whether the column's first value is a number, as opposed to a date or a word."""
    if pd.api.types.is_numeric_dtype(table.cells[role]):
        return True
    first = without_gaps(table.text(role)).dropna().head(1)
    return bool(first.str.fullmatch(f"{_WITH_POINT}|{_WITH_COMMA}").all())


def read_numbers(table: InputTable, role: str) -> pd.Series:
    """Give floats, NaN where the cell is empty. One column keeps to one decimal mark."""
    if pd.api.types.is_numeric_dtype(table.cells[role]):
        return table.cells[role].astype(float)
    cure = table.kind.settle("decimal: point", "decimal: comma")
    # Where semicolons separate the cells, even a plain 1.234 may be a thousand and more.
    doubts_points = table.separator == ";"
    require = partial(table.require, role)
    return _read_column(table.text(role), table.form.decimal, doubts_points, require, cure)


def numbers_in(values: pd.Series, name: str, decimal: str | None = None) -> pd.Series:
    """Give floats for an attribute such as ``user.age``, by the rules of `read_numbers`."""
    if pd.api.types.is_numeric_dtype(values):
        return values.astype(float)
    text = as_text(values)

    def require(good: pd.Series, cure: str) -> None:
        if not good.all():
            held = f"{name} holds {some(text.loc[good.index[~good]], 3)}"
            raise NotNumbersError(held) if cure == _NO_NUMBER else InputError(f"{held}. {cure}")

    cure = "Write the column without thousands marks, or with two or four decimals."
    return _read_column(text, decimal, False, require, cure)


def _read_column(
    text: pd.Series, decimal: str | None, doubts_points: bool, require: _Require, cure: str
) -> pd.Series:
    if decimal == "point" or not (decimal or doubts_points):
        with suppress(pa.ArrowInvalid):
            return _floats(text)
    codes = pd.factorize(text, use_na_sentinel=False)[0]
    distinct = text[~pd.Index(codes).duplicated()].str.normalize("NFKC").str.replace("−", "-")
    plain = _spelt_plainly(without_gaps(distinct), decimal, require, cure)
    return _floats(plain).take(codes).set_axis(text.index)


def _spelt_plainly(text: pd.Series, decimal: str | None, require: _Require, cure: str) -> pd.Series:
    point = text.isna() | (text.str.fullmatch(_WITH_POINT) & (decimal != "comma"))
    comma = text.isna() | (text.str.fullmatch(_WITH_COMMA) & (decimal != "point"))
    require(point | comma, _NO_NUMBER)
    if point.all() and comma.all():
        require(~text.str.contains("[.,]"), f"The mark may separate thousands or decimals. {cure}")
    if not comma.all():
        require(point, "Other rows have a decimal point. Keep to one decimal mark.")
    thousands = "," if point.all() else "."
    return text.str.replace(f"[{thousands}{_GROUP_MARKS}]", "", regex=True).str.replace(",", ".")


def _floats(text: pd.Series) -> pd.Series:
    return pd.Series(pa.array(text).cast(pa.float64()).to_numpy(zero_copy_only=False), text.index)
