"""Logs of what happened when: adoptions, and exposures.

Logs of adoptions
-----------------

A log has the columns ``item``, ``user`` and ``time``.

- Without ``item`` it is one item. If users then recur and a column went unused, it is refused.
- Only a user's first row for an item counts. Users who are not in the network are kept as isolated.
- In a run's ``events.parquet``, each strategy and replicate of an item is an item of its own.
- Times are dates, Unix times, pandas durations or numbers. Numbers are in ``log.time_unit``, or
  else in the unit that their column is named after, such as ``week``, or else in ``time.unit``.
"""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from recspread.common.errors import InputError, KeyedError, some
from recspread.common.units import DAYS
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.folders import Folder
from recspread.inputs.readers.ids import settle_ids, spelt_plainly
from recspread.inputs.readers.interactions import INTERACTIONS, adopted_rows, read_ratings
from recspread.inputs.readers.layouts import folder_layout
from recspread.inputs.readers.roles import (
    ITEM_OR_TITLE,
    TIME,
    TIME_OF_DEED,
    UNITS,
    USER,
    Columns,
    TableKind,
    plain,
    unit_in,
)
from recspread.inputs.readers.tables import InputTable, Source, read_table
from recspread.inputs.readers.times import holds_dates, read_times
from recspread.scenarios.schema.table_format import AS_IT_COMES, TableFormat

_SPLITTERS = {"strategy": "strategy", "replicate": "replicate"}  # as in our own results
_OUR_EVENTS = {"strategy", "item", "replicate", "time", "user", "source", "state"}
SIMULATED_LOG = "The log is simulated: it has the columns of a recspread run's events."
_NO_TIME = "Give the time, or remove the row."

ADOPTIONS = TableKind(
    key="log.file",
    section="log",
    roles={
        "item": f"{ITEM_OR_TITLE} cascade",
        "user": f"{USER} adopter recipient receiver target node",
        "time": f"{TIME} t {UNITS} {TIME_OF_DEED}",
        "source": "source sender from parent",
        "rating": INTERACTIONS.roles["rating"],
        **_SPLITTERS,
    },
    required=["user", "time"],
    unnamed=[["user", "time"], ["item", "user", "time"], ["user", "item", "rating", "time"]],
    decisive=INTERACTIONS.decisive,
)
EXPOSURES = replace(
    ADOPTIONS,
    key="log.exposures",
    section=None,
    decisive={},
    roles={**ADOPTIONS.roles, "user": f"{ADOPTIONS.roles['user']} to"},
    required=["source", "user", "time"],
    unnamed=[["source", "user", "time"], ["item", "source", "user", "time"]],
)


def read_events(
    source: Source,
    kind: TableKind,
    notes: InputNotes,
    columns: Columns,
    form: TableFormat = AS_IT_COMES,
    time_unit: str | None = None,
    unit: str = "day",
    min_rating: float | None = None,
) -> pd.DataFrame:
    """``item, user, time``, and ``source`` if the file has one. Times are as from `log_times`.

    Each strategy and replicate of an item is an item of its own, such as ``song/random/0``.
    """
    table = _log_table(source, kind, notes, columns, form)
    for role in "item", "user":
        if role in table:
            settle_ids(table, role)
    table.note_what_was_read("row")
    if kind is ADOPTIONS and ("rating" in table or min_rating is not None):
        table.drop(~adopted_rows(table, read_ratings(table), min_rating).to_numpy())
    if _OUR_EVENTS.issubset([*table.labels.values(), *table.unused]):
        notes.warn(SIMULATED_LOG)
    times = log_times(table, time_unit, unit)
    if "item" not in table and not isinstance(columns, list):
        _check_one_item(table, kind)
    item = table.ids("item") if "item" in table else pd.Series("item", times.index, "str")
    for role in _SPLITTERS:
        if role in table and (ids := table.ids(role)).nunique() > 1:
            item = item + "/" + ids
    events = {"item": item, "user": table.ids("user"), "time": times}
    if "source" in table:
        events["source"] = (table.ids if "source" in kind.required else table.text)("source")
        # pandas saves senders as 103.0, since the seeds leave gaps in their column.
        are_numbered = table.form.ids is None and events["user"].str.isdecimal().all()
        if are_numbered or table.form.ids == "numbers":
            events["source"] = spelt_plainly(events["source"])
    return pd.DataFrame(events).reset_index(drop=True)


def _log_table(
    source: Source, kind: TableKind, notes: InputNotes, columns: Columns, form: TableFormat
) -> InputTable:
    if isinstance(source, Path) and source.is_dir():
        table = folder_layout(Folder(source, notes), form)[0]
        table.kind = kind.described_by(table.kind.columns, table.form)
        if "time" not in table:
            raise InputError(f"{table.name} has no times, so it is no log. Name a table that has.")
        return table
    table = read_table(source, kind, notes, columns, form)
    if table.is_guessed and "rating" in table and not holds_dates(table, "time"):
        raise InputError(
            f"{table.name} has four columns and no header. List their roles in log.columns."
        )
    return table


def _check_one_item(table: InputTable, kind: TableKind) -> None:
    """If users recur, a column of an unknown name may be what tells the items apart."""
    people = [role for role in kind.required if role != "time"]
    if table.unused and table.cells.drop_duplicates().duplicated(people).any():
        cure = "Call the items' column item, or remove the others."
        if kind.section:
            cure = (
                f"Name it, as in {kind.section}.columns: {{item: {table.unused[0]}}}. If there is "
                "one item, list the roles in order there, with skip for the other columns."
            )
        raise InputError(
            f"{table.name} has no column for the item, though its users recur, and it may be "
            f"among {some(table.unused)}. {cure}"
        )


def log_times(table: InputTable, time_unit: str | None, unit: str) -> pd.Series:
    """Datetimes, or floats in ``unit``. A column called ``week`` is in weeks."""
    if table.cells["time"].dtype.kind == "m":
        lengths = table.cells["time"].astype("timedelta64[us]")
        table.require("time", lengths.notna(), _NO_TIME)
        return _in_unit(lengths, unit)
    times = read_times(
        table, "time", asks_about_days=not (time_unit or unit_in(table.labels["time"]))
    )
    table.require("time", times.notna(), _NO_TIME)
    label = table.labels["time"]
    if times.dtype.kind == "M":
        if time_unit:
            raise KeyedError("log.time_unit", "The log has dates, which need no unit.")
        return times
    named = None if time_unit else unit_in(label)
    if named and (others := [other for other in table.unused if plain(other) in UNITS.split()]):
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
