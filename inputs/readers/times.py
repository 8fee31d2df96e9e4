"""Reads times: plain numbers, Unix times, and dates in the usual spellings."""

import numpy as np
import pandas as pd
import pyarrow as pa

from recspread.common.errors import InputError
from recspread.inputs.readers.numbers import is_numeric, read_numbers, without_gaps
from recspread.inputs.readers.tables import InputTable, as_text

# From 1973 on. In each finer unit the same years are a thousand times larger.
FIRST_UNIX_TIME = 1e8
_UNIX_UNITS = {"seconds": 1e11, "milliseconds": 1e14, "microseconds": 1e17, "nanoseconds": 1e20}
_SPREADSHEET_ORIGIN = pd.Timestamp("1899-12-30")
_SPREADSHEET_DAYS = (32874, 54789)  # 1990 to 2050
_YEAR_LAST = r"^(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d\d)\b"
_DAY_AND_YEAR = r"\d\W[^\W\d]{3,}\W\d\d|" + _YEAR_LAST.replace("(", "(?:")
_IS_DATE = rf"\d{{4}}\W\d\d?\W\d|[^\W\d]{{3}}\W+\d\d?\W+\d{{4}}|{_DAY_AND_YEAR}"
_HAS_YEAR = rf"\d{{4}}|{_DAY_AND_YEAR}"  # The parser would complete "12:30" from today's date.
_DIGITS = {"%Y%m%d": 1, "%Y%m%d%H": 100, "%Y%m%d%H%M": 10**4, "%Y%m%d%H%M%S": 10**6}


def settle_unnamed_columns(table: InputTable, third: str, example: str) -> None:
    """Without a header, a column is a time only if it holds dates or Unix times.

    A fourth column must be one, and a third may be one in place of the role ``third``.
    """
    cure = f"List their roles in {table.kind.section}.columns, such as {example}."
    first, second = table.kind.required[:2]
    if third in table and holds_dates(table, first) and not holds_dates(table, second):
        cure = table.kind.settle(
            f"columns: [time, {first}, {second}]", f"columns: [{', '.join(table.labels)}]"
        )
        raise InputError(
            f"{table.name} has no header, and its first column looks like times. {cure}"
        )
    if "time" in table:
        if not holds_dates(table, "time"):
            raise InputError(f"{table.name} has four columns and no header. {cure}")
    elif third in table and holds_dates(table, third):
        table.cells["time"], table.labels["time"] = table.cells.pop(third), table.labels.pop(third)


def holds_dates(table: InputTable, role: str) -> bool:
    """Say whether a column's first rows are dates or Unix times."""
    sample = without_gaps(as_text(table.cells[role].head(1000))).dropna()
    numbers = pd.to_numeric(sample, errors="coerce")
    if numbers.notna().all():
        return bool(numbers.min() >= FIRST_UNIX_TIME)
    return bool(sample.head(1).str.contains(_IS_DATE).all())


def read_times(table: InputTable, role: str, asks_about_days: bool = True) -> pd.Series:
    """Give floats, or datetimes in UTC with no zone attached. An empty cell is NaN or NaT."""
    written = table.form.dates
    if pd.api.types.is_datetime64_any_dtype(table.cells[role]):
        return _in_utc(pa.array(table.cells[role]).to_pandas().set_axis(table.cells.index))
    if (written and "%" in written) or not is_numeric(table, role):
        return _read_dates(table, role)
    numbers = read_numbers(table, role)
    if role == "end":
        numbers = numbers.mask(numbers == np.inf)  # It is the same as no end.
    table.require(role, numbers.abs() != np.inf, "Write a finite time or a date.")
    if written == "numbers":
        return numbers
    if written == "spreadsheet":
        table.require(role, ~(numbers.abs() > 100_000), "That is no spreadsheet's day number.")
        dates = pd.to_datetime(numbers, unit="D", origin=_SPREADSHEET_ORIGIN)
        return _in_utc(dates.dt.round("s"))
    for pattern, scale in _DIGITS.items():  # Such as 20240131, if every row is a date.
        if numbers.min() >= 1900_01_01 * scale and numbers.max() < 2100_01_01 * scale:
            dates = pd.to_datetime(as_text(numbers), format=pattern, errors="coerce")
            if dates.count() == numbers.count():
                return _in_utc(dates)
    if numbers.median() >= FIRST_UNIX_TIME:
        return _from_unix(table, role, numbers)
    if asks_about_days:
        _ask_about_days(table, role, numbers)
    return numbers


def read_days(table: InputTable) -> pd.Series:
    """Give the times as days since 1970. Plain numbers are taken to be days."""
    times, epoch = read_times(table, "time", asks_about_days=False), pd.Timestamp(0)
    if times.dtype.kind == "M":
        return (times - epoch) / pd.Timedelta(days=1)
    if table.form.dates is None and _may_be_spreadsheet_days(times):
        # Nothing is asked, since the gaps between the rows are the same either way.
        table.note(f"The times in {table.short_name} were read as a spreadsheet's day numbers.")
        return times + (_SPREADSHEET_ORIGIN - epoch).days
    if times.notna().any():
        table.note(f"The times in {table.short_name} are plain numbers, and were read as days.")
    return times


def _may_be_spreadsheet_days(numbers: pd.Series) -> bool:
    return bool(numbers.min() >= _SPREADSHEET_DAYS[0] and numbers.max() < _SPREADSHEET_DAYS[1])


def _ask_about_days(table: InputTable, role: str, numbers: pd.Series) -> None:
    if _may_be_spreadsheet_days(numbers):
        cure = table.kind.settle("dates: spreadsheet", "dates: numbers")
        table.require(role, numbers.isna(), f"That may be a spreadsheet's number for a day. {cure}")
    is_month = numbers.between(1900_01, 2099_12)
    if is_month.any() and (numbers[is_month] % 100).between(1, 12).sum() == numbers.count():
        cure = table.kind.settle("dates: '%Y%m'", "dates: numbers")
        table.require(role, numbers.isna(), f"That may be a year and a month. {cure}")


def _in_utc(times: pd.Series) -> pd.Series:
    return pd.to_datetime(times, utc=True).dt.tz_localize(None).dt.as_unit("us")


def _from_unix(table: InputTable, role: str, numbers: pd.Series) -> pd.Series:
    cure = f"Correct it, or keep them all as numbers. {table.kind.settle('dates: numbers')}"
    table.require(role, ~(numbers < FIRST_UNIX_TIME), f"Most others are Unix times. {cure}")
    table.require(role, ~(numbers >= 1e19), "That is too large for a time.")
    unit, limit = next(pair for pair in _UNIX_UNITS.items() if numbers.min() < pair[1])
    table.require(role, ~(numbers >= limit), f"Other rows are Unix times in {unit}.")
    table.note(f"The {role}s in {table.short_name} were read as Unix times in {unit}.")
    return (numbers * (1e17 / limit)).round().astype("datetime64[us]")


def _read_dates(table: InputTable, role: str) -> pd.Series:
    text, written = without_gaps(table.text(role)), table.form.dates or ""
    if role == "end":
        text = text.mask(text.str.fullmatch("(?i)inf(inity)?"))
    pattern = written if "%" in written else "ISO8601"
    try:
        dates = pd.to_datetime(text.head(1), format=pattern, errors="coerce")
    except ValueError as error:
        raise InputError(f"{written!r} is no pattern for dates: {error}") from None
    if dates.notna().all() or pattern == written:
        dates = pd.to_datetime(text, format=pattern, errors="coerce", utc=True)
    if dates.count() < text.count() and pattern != written:
        spellings = text.dropna().drop_duplicates()
        # The parser takes GMT+2 as POSIX does, for two hours behind. People mean ahead.
        plain = spellings.str.replace(r"(?:GMT|UTC)(?=[-+]\d)| \([\w ]+\)$", "", regex=True)
        plain = _year_first(table, role, plain)
        parsed = pd.to_datetime(plain, format="mixed", errors="coerce", utc=True)
        dates = parsed.set_axis(pd.Index(spellings)).reindex(text).set_axis(text.index)
    table.require(role, dates.notna() | text.isna(), "Write a date there, such as 2024-01-31.")
    return _in_utc(dates)


def _year_first(table: InputTable, role: str, text: pd.Series) -> pd.Series:
    """Rewrite dates such as 31/01/2024, so that every row is read in the same order."""
    order = table.form.dates
    table.require(role, text.str.contains(_HAS_YEAR), "Write a date there, with its year.")
    parts = text.str.extract(_YEAR_LAST + "(.*)").dropna()
    first, second = parts[0].astype(int), parts[1].astype(int)
    if order is None and (first > 12).any():
        order = "day_first"
    elif order is None and not (second > 12).any():
        cure = table.kind.settle("dates: day_first", "dates: month_first")
        table.require(role, first == second, f"The day or the month may come first. {cure}")
    day, month = (first, second) if order == "day_first" else (second, first)
    table.require(role, month <= 12, f"There is no such month in {order or 'that'} order.")
    year = parts[2].astype(int)
    year = year.where(year >= 100, (year + 31) % 100 + 1969)
    rewritten = year.astype("str") + "-" + month.astype("str") + "-" + day.astype("str") + parts[3]
    return rewritten.reindex(text.index).fillna(text)
