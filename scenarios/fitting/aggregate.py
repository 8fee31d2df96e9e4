"""Reading an aggregate curve: a log that counts adopters without naming them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from recspread.analysis.fitting.shapes import Numbers
from recspread.engine.errors import InputError, KeyedError
from recspread.engine.fields import DAYS
from recspread.scenarios.data import numbered
from recspread.scenarios.readers import Reading
from recspread.scenarios.readers.logs import ADOPTIONS
from recspread.scenarios.readers.numbers import read_numbers
from recspread.scenarios.readers.roles import Schema, plain
from recspread.scenarios.readers.tables import Table, read_table
from recspread.scenarios.readers.times import read_times
from recspread.scenarios.schema import Scenario

CURVE = Schema(
    key="log.file",
    columns_key="log.columns",
    roles={
        "time": f"{ADOPTIONS.roles['time']} {' '.join(DAYS)}",
        "adopted": "adopted adopters adoptions cumulative count share fraction reach total users",
        "user": ADOPTIONS.roles["user"],
        "item": ADOPTIONS.roles["item"],
    },
    required=["time", "adopted"],
)


@dataclass(frozen=True)
class Curve:
    """The adopters by each time, seeds included."""

    times: Numbers
    counts: Numbers


def load_curve(scenario: Scenario, users: int, reading: Reading) -> Curve | None:
    """None if the log is not a curve."""
    log, own = scenario.log, Reading()
    assert log is not None
    try:
        table = read_table(log.file, CURVE, own, numbered(log.columns))
    except InputError:
        return None  # Reading it as adoptions says what is wrong.
    is_named = log.columns or plain(table.labels["adopted"]) in CURVE.names_for("adopted")
    if "user" in table or not is_named:
        return None
    table.note_what_was_read("point")
    if "item" in table and table.ids("item").nunique() > 1:
        raise KeyedError(
            "log.file", f"{Path(table.name).name} has curves of several items. Give one."
        )
    times = _times(table, scenario).sort_values(kind="stable")
    counts = _counts(table, users)[times.index]
    table.require("time", ~times.duplicated(), "Give each time once.")
    table.require("adopted", ~(counts.diff() < 0), "Give a running total, which never falls.")
    is_kept = times <= scenario.time.end
    if late := np.count_nonzero(~is_kept):
        own.warn(f"Points after the horizon, left out: {late:,}.")
    reading.include(own)
    return Curve(times[is_kept].to_numpy(), counts[is_kept].to_numpy())


def _times(table: Table, scenario: Scenario) -> "pd.Series[float]":
    log, unit = scenario.log, scenario.time.unit
    assert log is not None
    times = read_times(table, "time", log.dates, key="log.dates")
    table.require("time", times.notna(), "Give the time, or remove the row.")
    if times.dtype.kind == "M":
        log.refuse(["time_unit"], "The log has dates, which need no unit.")
        table.note(f"The launch was taken to be at the curve's first date, {times.min()}.")
        return (times - times.min()).dt.total_seconds() * float(DAYS["second"] / DAYS[unit])
    table.require("time", times >= 0, "Count the time from the launch.")
    label = plain(table.labels["time"])  # A column called "week" is in weeks.
    return times * float(DAYS[log.time_unit or (label if label in DAYS else unit)] / DAYS[unit])


def _counts(table: Table, users: int) -> "pd.Series[float]":
    counts = read_numbers(table, "adopted")
    cure = f"Give a share from 0 to 1, or a count up to the network's {users:,} users."
    table.require("adopted", counts.between(0, users), cure)
    if counts.max() > 1 or (counts % 1 == 0).all():
        return counts
    table.note(f"The curve was read as shares of the network's {users:,} users.")
    return counts * users
