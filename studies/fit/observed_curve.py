"""Reads an aggregate curve, which is a log that counts adopters without naming them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recspread.common.arrays import Numbers
from recspread.common.errors import InputError, KeyedError
from recspread.inputs.data import numbered
from recspread.inputs.readers import InputNotes
from recspread.inputs.readers.logs import ADOPTIONS, elapsed, log_times
from recspread.inputs.readers.numbers import read_numbers
from recspread.inputs.readers.roles import TableKind, plain
from recspread.inputs.readers.tables import InputTable, read_table
from recspread.scenarios.schema import Scenario

_SHARES = "share fraction"
CURVE = TableKind(
    key="log.file",
    section="log",
    roles={
        "time": ADOPTIONS.roles["time"],
        "adopted": f"adopted adopters adoptions cumulative count {_SHARES} reach total users",
        "user": ADOPTIONS.roles["user"],
        "item": ADOPTIONS.roles["item"],
    },
    required=["time", "adopted"],
)


@dataclass(frozen=True)
class Curve:
    """A curve counts the adopters by each time, seeds included."""

    times: Numbers
    counts: Numbers


def load_curve(scenario: Scenario, users: int, notes: InputNotes) -> Curve | None:
    """Read the scenario's log as a curve, or give None if it is not one."""
    log, curve_notes = scenario.log, InputNotes()
    assert log is not None
    try:
        table = read_table(log.file, CURVE, curve_notes, numbered(log.columns), log)
    except InputError:
        return None  # Reading it as adoptions says what is wrong.
    is_named = log.columns or plain(table.labels["adopted"]) in CURVE.names_for("adopted")
    if "user" in table or not is_named:
        return None
    table.note_what_was_read("point")
    if "item" in table and table.ids("item").nunique() > 1:
        raise KeyedError("log.file", f"{table.short_name} has curves of several items. Give one.")
    times = _times(table, scenario).sort_values(kind="stable")
    counts = _counts(table, users)[times.index]
    table.require("time", ~times.duplicated(), "Give each time once.")
    table.require("adopted", ~(counts.diff() < 0), "Give a running total, which never falls.")
    is_kept = times <= scenario.time.end
    if late := np.count_nonzero(~is_kept):
        curve_notes.warn(f"Points after the horizon, left out: {late:,}.")
    notes.include(curve_notes)
    return Curve(*np.array([times[is_kept], counts[is_kept]], np.float64))


def _times(table: InputTable, scenario: Scenario) -> "pd.Series[float]":
    log, unit = scenario.log, scenario.time.unit
    assert log is not None
    times = log_times(table, log.time_unit, unit)
    if times.dtype.kind == "M":
        table.note(f"The launch was taken to be at the curve's first date, {times.min()}.")
        return elapsed(times, times.min(), unit)
    table.require("time", times >= 0, "Count the time from the launch.")
    if times.min() > times.max() / 2:
        table.notes.warn(
            f"The curve starts {times.min():,g} {unit}s after the launch. If its times are on "
            "another clock, such as calendar weeks or years, count them from the launch."
        )
    return times


def _counts(table: InputTable, users: int) -> "pd.Series[float]":
    counts = read_numbers(table, "adopted")
    cure = f"Give a share from 0 to 1, or a count up to the network's {users:,} users."
    table.require("adopted", counts.between(0, users), cure)
    if plain(table.labels["adopted"]) in _SHARES.split():
        table.require("adopted", counts <= 1, "Give a share from 0 to 1, not a percentage.")
    elif (counts % 1 == 0).all():
        return counts
    elif counts.max() > 1:
        table.notes.warn(
            "The curve was read as counts of adopters, though some are not whole. If they are "
            "percentages, divide them by 100."
        )
        return counts
    table.note(f"The curve was read as shares of the network's {users:,} users.")
    return counts * users
