"""Logs of what happened when: adoptions, and exposures."""

from dataclasses import replace

import pandas as pd

from recspread.scenarios.readers.contents import Reading
from recspread.scenarios.readers.roles import ITEM, TIME, USER, Columns, Schema
from recspread.scenarios.readers.tables import Source, read_table
from recspread.scenarios.readers.times import DateOrder, read_times

_SPLITTERS = {"strategy": "strategy", "replicate": "replicate"}  # as in our own results

ADOPTIONS = Schema(
    key="log.file",
    columns_key="log.columns",
    roles={
        "item": f"{ITEM} cascade",
        "user": f"{USER} adopter recipient receiver target node",
        "time": f"{TIME} day t",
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
    source: Source, schema: Schema, reading: Reading, columns: Columns, dates: DateOrder
) -> pd.DataFrame:
    """``item, user, time``, and ``source`` if the file has one. Times are floats or datetimes.

    Each strategy and replicate of an item is an item of its own, such as ``song/random/0``.
    """
    table = read_table(source, schema, reading, columns)
    table.note_what_was_read("row")
    times = read_times(table, "time", dates, key="log.dates")
    table.require("time", times.notna(), "Give the time, or remove the row.")
    item = table.ids("item") if "item" in table else pd.Series("item", times.index, "str")
    for role in _SPLITTERS:
        if role in table and (ids := table.ids(role)).nunique() > 1:
            item = item + "/" + ids
    events = {"item": item, "user": table.ids("user"), "time": times}
    if "source" in table:
        events["source"] = (table.ids if "source" in schema.required else table.text)("source")
    return pd.DataFrame(events).reset_index(drop=True)
