"""Logs of what happened when: adoptions, and exposures."""

from dataclasses import replace

import pandas as pd

from recspread.common.errors import InputError, KeyedError, some
from recspread.common.units import DAYS
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.roles import (
    ITEM_OR_TITLE,
    TIME,
    TIME_OF_DEED,
    USER,
    Columns,
    Schema,
    plain,
)
from recspread.inputs.readers.tables import InputTable, Source, read_table
from recspread.inputs.readers.times import read_times
from recspread.scenarios.schema.values import DateOrder

_SPLITTERS = {"strategy": "strategy", "replicate": "replicate"}  # as in our own results
_OUR_EVENTS = {"strategy", "item", "replicate", "time", "user", "source", "state"}
SIMULATED_LOG = "The log is simulated: it has the columns of a recspread run's events."
_UNITS = {unit + ending: unit for unit in DAYS for ending in ("", "s")}
_NO_TIME = "Give the time, or remove the row."

ADOPTIONS = Schema(
    key="log.file",
    columns_key="log.columns",
    roles={
        "item": f"{ITEM_OR_TITLE} cascade",
        "user": f"{USER} adopter recipient receiver target node",
        "time": f"{TIME} t {' '.join(_UNITS)} {TIME_OF_DEED}",
        "source": "source sender from parent",
        **_SPLITTERS,
    },
    required=["user", "time"],
    unnamed=[["user", "time"], ["item", "user", "time"]],
)
EXPOSURES = replace(
    ADOPTIONS,
    key="log.exposures",
    columns_key=None,
    roles={**ADOPTIONS.roles, "user": f"{ADOPTIONS.roles['user']} to"},
    required=["source", "user", "time"],
    unnamed=[["source", "user", "time"], ["item", "source", "user", "time"]],
)


def read_events(
    source: Source,
    schema: Schema,
    notes: InputNotes,
    columns: Columns,
    dates: DateOrder,
    time_unit: str | None = None,
    unit: str = "day",
) -> pd.DataFrame:
    """``item, user, time``, and ``source`` if the file has one. Times are as from `log_times`.

    Each strategy and replicate of an item is an item of its own, such as ``song/random/0``.
    """
    table = read_table(source, schema, notes, columns)
    table.note_what_was_read("row")
    if _OUR_EVENTS.issubset([*table.labels.values(), *table.unused]):
        notes.warn(SIMULATED_LOG)
    times = log_times(table, dates, time_unit, unit)
    if "item" not in table and not isinstance(columns, list):
        _check_one_item(table, schema)
    item = table.ids("item") if "item" in table else pd.Series("item", times.index, "str")
    for role in _SPLITTERS:
        if role in table and (ids := table.ids(role)).nunique() > 1:
            item = item + "/" + ids
    events = {"item": item, "user": table.ids("user"), "time": times}
    if "source" in table:
        events["source"] = (table.ids if "source" in schema.required else table.text)("source")
    return pd.DataFrame(events).reset_index(drop=True)


def _check_one_item(table: InputTable, schema: Schema) -> None:
    """If users recur, a column of an unknown name may be what tells the items apart."""
    people = [role for role in schema.required if role != "time"]
    if table.unused and table.cells.drop_duplicates().duplicated(people).any():
        cure = "Call the items' column item, or remove the others."
        if schema.columns_key:
            cure = (
                f"Name it, as in {schema.columns_key}: {{item: {table.unused[0]}}}. If there is "
                "one item, list the roles in order there, with skip for the other columns."
            )
        raise InputError(
            f"{table.name} has no column for the item, though its users recur, and it may be "
            f"among {some(table.unused)}. {cure}"
        )


def log_times(table: InputTable, dates: DateOrder, time_unit: str | None, unit: str) -> pd.Series:
    """Datetimes, or floats in ``unit``. A column called ``week`` is in weeks."""
    if table.cells["time"].dtype.kind == "m":
        lengths = table.cells["time"].astype("timedelta64[us]")
        table.require("time", lengths.notna(), _NO_TIME)
        return _in_unit(lengths, unit)
    times = read_times(table, "time", dates, key="log.dates")
    table.require("time", times.notna(), _NO_TIME)
    label = table.labels["time"]
    if times.dtype.kind == "M":
        if time_unit:
            raise KeyedError("log.time_unit", "The log has dates, which need no unit.")
        return times
    named = None if time_unit else _UNITS.get(plain(label))
    if named and (others := [other for other in table.unused if plain(other) in _UNITS]):
        raise InputError(
            f"{table.name} has both {label!r} and {others[0]!r}, which may be parts of one date. "
            f"Join them in one column, or set log.time_unit to {named} to use {label!r} alone."
        )
    if named and named != unit:
        table.note(f"The times in {table.short_name} were read as {named}s.")
    ratio = DAYS[time_unit or named or unit] / DAYS[unit]
    return times * ratio.numerator / ratio.denominator


def elapsed(dates: pd.Series, origin: pd.Timestamp, unit: str) -> pd.Series:
    return _in_unit(dates - origin, unit)


def _in_unit(lengths: pd.Series, unit: str) -> pd.Series:
    seconds: pd.Series = lengths.dt.total_seconds()
    return seconds / float(DAYS[unit] / DAYS["second"])
