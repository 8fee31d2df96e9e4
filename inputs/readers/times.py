"""Times: plain numbers, Unix times, and dates in the usual spellings."""

import numpy as np
import pandas as pd
import pyarrow as pa

from recspread.common.errors import InputError
from recspread.inputs.readers.numbers import is_numeric, read_numbers, without_gaps
from recspread.inputs.readers.tables import InputTable
from recspread.scenarios.schema.values import DateOrder

# From 1973 on. In each finer unit the same years are a thousand times larger.
FIRST_UNIX_TIME = 1e8
_UNIX_UNITS = {"seconds": 1e11, "milliseconds": 1e14, "microseconds": 1e17, "nanoseconds": 1e20}
_SPREADSHEET_DAYS = (32874, 54789)  # 1990 to 2050
_YEAR_LAST = r"^(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d\d)\b"
# The parser would complete "May" or "12:30" from today's date.
_HAS_YEAR = r"\d{4}|\d\W[^\W\d]{3,}\W\d\d|" + _YEAR_LAST.replace("(", "(?:")


def find_unnamed_time(table: InputTable, third: str, cure: str) -> None:
    """Without a header, a column is a time only if it holds dates or Unix times.

    A fourth column must be one, and a third may be one in place of the role ``third``.
    """
    if "time" in table:
        if not _holds_dates(table, "time"):
            raise InputError(f"{table.name} has four columns and no header. {cure}")
    elif third in table and _holds_dates(table, third):
        table.relabel(third, "time")


def _holds_dates(table: InputTable, role: str) -> bool:
    if is_numeric(table, role):
        return bool(read_numbers(table, role).min() >= FIRST_UNIX_TIME)
    return bool(table.text(role).dropna().head(1).str.contains(_HAS_YEAR).all())


def read_times(
    table: InputTable, role: str, order: DateOrder, key: str = "network.dates"
) -> pd.Series:
    """Floats, or datetimes in UTC with no zone attached. An empty cell is NaN or NaT."""
    if pd.api.types.is_datetime64_any_dtype(table.cells[role]):
        return _in_utc(pa.array(table.cells[role]).to_pandas().set_axis(table.cells.index))
    if not is_numeric(table, role):
        return _read_dates(table, role, order, key)
    numbers = read_numbers(table, role)
    table.require(role, numbers.abs() != np.inf, "Write a finite time or a date.")
    if numbers.min() >= FIRST_UNIX_TIME:
        return _from_unix(table, role, numbers)
    if numbers.min() >= 1900_01_01 and numbers.max() < 2100_01_01:
        dates = pd.to_datetime(table.text(role), format="%Y%m%d", errors="coerce")
        if dates.count() == numbers.count():
            return _in_utc(dates)
    if numbers.min() >= _SPREADSHEET_DAYS[0] and numbers.max() < _SPREADSHEET_DAYS[1]:
        table.notes.warn(
            f"The {role}s in {table.short_name} were read as plain numbers. If they are a "
            "spreadsheet's day numbers, format them as dates and save again."
        )
    return numbers


def _in_utc(times: pd.Series) -> pd.Series:
    return pd.to_datetime(times, utc=True).dt.tz_localize(None).dt.as_unit("us")


def _from_unix(table: InputTable, role: str, numbers: pd.Series) -> pd.Series:
    table.require(role, ~(numbers >= 1e19), "That is too large for a time.")
    unit, limit = next(pair for pair in _UNIX_UNITS.items() if numbers.min() < pair[1])
    table.require(role, ~(numbers >= limit), f"Other rows are Unix times in {unit}.")
    table.note(f"The {role}s in {table.short_name} were read as Unix times in {unit}.")
    return (numbers * (1e17 / limit)).round().astype("datetime64[us]")


def _read_dates(table: InputTable, role: str, order: DateOrder, key: str) -> pd.Series:
    text = without_gaps(table.text(role))
    dates = pd.to_datetime(text.head(1), format="ISO8601", errors="coerce")
    if dates.notna().all():
        dates = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True)
    if dates.count() < text.count():
        spellings = text.dropna().drop_duplicates()
        parsed = pd.to_datetime(
            _year_first(table, role, spellings, order, key),
            format="mixed",
            errors="coerce",
            utc=True,
        )
        dates = parsed.set_axis(pd.Index(spellings)).reindex(text).set_axis(text.index)
    table.require(role, dates.notna() | text.isna(), "Write a date there, such as 2024-01-31.")
    return _in_utc(dates)


def _year_first(
    table: InputTable, role: str, text: pd.Series, order: DateOrder, key: str
) -> pd.Series:
    """Rewrite dates such as 31/01/2024, so that every row is read in the same order."""
    table.require(role, text.str.contains(_HAS_YEAR), "Write a date there, with its year.")
    parts = text.str.extract(_YEAR_LAST + "(.*)").dropna()
    first, second = parts[0].astype(int), parts[1].astype(int)
    if order is None and (first > 12).any():
        order = "day_first"
    elif order is None and not (second > 12).any():
        table.require(
            role,
            first == second,
            f"The day or the month may come first. Set {key} to day_first or month_first.",
        )
    day, month = (first, second) if order == "day_first" else (second, first)
    table.require(role, month <= 12, f"There is no such month in {order} order ({key}).")
    year = parts[2].astype(int)
    year = year.where(year >= 100, (year + 31) % 100 + 1969)
    rewritten = year.astype("str") + "-" + month.astype("str") + "-" + day.astype("str") + parts[3]
    return rewritten.reindex(text.index).fillna(text)
