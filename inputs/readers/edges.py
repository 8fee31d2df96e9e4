"""Networks, from edge lists and graph files."""

import numpy as np
import pandas as pd

from recspread.common.errors import InputError
from recspread.common.wording import count
from recspread.inputs.readers.contents import EdgeFile
from recspread.inputs.readers.count_line import remove_count_line
from recspread.inputs.readers.graphs import is_graph_file, read_graph
from recspread.inputs.readers.numbers import read_numbers
from recspread.inputs.readers.roles import TIME, Columns, Schema, plain
from recspread.inputs.readers.tables import InputTable, Source, read_table
from recspread.inputs.readers.times import find_unnamed_time, read_times
from recspread.scenarios.schema.values import DateOrder

EDGES = Schema(
    key="network.file",
    columns_key="network.columns",
    roles={
        "source": "source src from fromnode sourcenode fromuser sender node1 user1 userid1 id1 "
        "nodea usera follower trustor truster ego user username",
        "target": "target dst dest destination tgt to tonode targetnode touser receiver recipient "
        "node2 user2 userid2 id2 nodeb userb followee followed following trustee alter friend "
        "friendname",
        "weight": "weight weights strength value trustvalue",
        "layer": "layer",
        "time": TIME,
        "start": "start starttime startdate begin onset",
        "end": "end endtime enddate stop terminus",
    },
    required=["source", "target"],
    unnamed=[
        ["source", "target"],
        ["source", "target", "weight"],
        ["source", "target", "weight", "time"],
    ],
    count_line=True,
)

_LARGEST_EVIDENT_WEIGHT = 1000
_TOO_MANY_TO_RISE_BY_CHANCE = 10


def read_edges(source: Source, *, columns: Columns = None, dates: DateOrder = None) -> EdgeFile:
    """Read a network as it is listed, repeats and loops included.

    ``columns`` maps roles to header names or 1-based positions, or lists the roles in order.
    ``dates`` says how to read a date such as 01/02/2024.
    """
    network = EdgeFile(edges=pd.DataFrame())
    if not isinstance(source, pd.DataFrame) and is_graph_file(source):
        table = read_graph(source, EDGES, network, columns)
    else:
        table = read_table(source, EDGES, network, columns)
        remove_count_line(table)
    if table.guessed:
        _settle_unnamed_columns(table)
    table.note_what_was_read("edge")
    if plain(table.labels["source"]).startswith(("follower", "trust")):
        table.note(
            f"Content flows from {table.labels['source']!r} to {table.labels['target']!r} "
            "in a directed network, unless network.reverse is true."
        )
    edges = {role: table.ids(role) for role in ("source", "target", "layer") if role in table}
    if "weight" in table:
        edges["weight"] = _weights(table)
    network.edges = pd.DataFrame(edges | _timing(table, dates), copy=False).reset_index(drop=True)
    return network


def _settle_unnamed_columns(table: InputTable) -> None:
    cure = "List their roles in network.columns, such as [layer, source, target, weight]."
    find_unnamed_time(table, "weight", cure)
    if "weight" in table and "time" not in table and _may_be_times(read_numbers(table, "weight")):
        raise InputError(
            f"{table.name} has no header, and its third column may be a weight or a time. "
            "Set network.columns to [source, target, weight] or [source, target, time]."
        )


def _may_be_times(numbers: pd.Series) -> bool:
    rising = numbers.is_monotonic_increasing and numbers.nunique() >= _TOO_MANY_TO_RISE_BY_CHANCE
    return bool(numbers.max() > _LARGEST_EVIDENT_WEIGHT or (rising and numbers.max() > 1))


def _weights(table: InputTable) -> pd.Series:
    weights = read_numbers(table, "weight")
    usable = (weights >= 0) & (weights < np.inf)
    table.require("weight", usable, "A weight must be a finite number, 0 or more.")
    return weights


def _timing(table: InputTable, dates: DateOrder) -> dict[str, pd.Series]:
    roles = [role for role in ("time", "start", "end") if role in table]
    if roles not in ([], ["time"], ["start", "end"]):
        raise InputError(
            f"{table.name} gives each edge its {' and '.join(roles)}, but edges need either a "
            "time, or a start and an end. List the columns to use in network.columns."
        )
    times = {role: read_times(table, role, dates) for role in roles}
    if roles:
        table.require(roles[0], times[roles[0]].notna(), "Give every edge a time.")
    if "end" in times:
        times["end"] = _ends(table, times["start"], times["end"])
    return times


def _ends(table: InputTable, starts: pd.Series, ends: pd.Series) -> pd.Series:
    """An edge with no end stays: its end is infinite among numbers, and NaT among dates."""
    endless = ends.isna()
    if endless.all():
        ends = starts.mask(endless)
    if ends.dtype != starts.dtype:
        table.require("end", endless, "Write starts and ends alike: as dates, or as numbers.")
    table.require("end", ~(ends < starts), "An edge cannot end before it starts.")
    if endless.any():
        table.note(f"Kept {count(endless.sum(), 'edge')} with no end until the end of the run.")
    return ends.fillna(np.inf) if ends.dtype == float else ends
