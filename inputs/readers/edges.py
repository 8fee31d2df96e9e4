"""Reads a network from a table of edges or any other file that holds one.

Network files
-------------

- Table of edges: Gephi's ``Type`` column and KONECT's first line give the direction. Edges have a
  ``time``, or a ``start`` and an ``end``, or neither. One whose ``end`` is empty or ``Inf`` stays.
  A first line that counts the nodes and edges is skipped, and nodes that no edge names are left
  out.
- NetworkX's edge list: ``a b {'weight': 0.5}`` keeps its weight, layer and times.
- Adjacency matrix: Rows send to columns, and a symmetric one is undirected. Without labels, users
  count from 0.
- Adjacency list: Each line has a user and then their friends. It is known by ``.adjlist``, a colon
  after the user, a header such as ``Friend 1, Friend 2, Friend 3``, or ``layout: lists``.
- Matrix Market: Its declared size and symmetry. Users count from 1.
- GraphML, GML, Pajek (``.net``): Each edge's direction, and node attributes as user attributes.
  Pajek's relations are layers. Where ids only number the nodes, distinct labels or names are used.

Weights are finite and 0 or more. Where a format lets an edge lack one, it is 1. In a directed
network, an undirected edge runs both ways.

A row ``a b`` lets content flow both ways, unless the file declares a direction. With
``directed: true`` it flows from a to b. With ``reverse: true``, a follows b, so it flows from b to
a.

A weight multiplies the edge's hazard, unless ``weighted`` is false. Loops are dropped. A repeated
edge is one edge, and an error if its weights differ.

With ``data``, the users are those of the network and of the data together. Users with no friends
stay as isolated nodes, and users with no history as cold users. Sharing no id is an error, and
sharing under half of the smaller side's ids, or under a twentieth of the data's, gives a warning.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from recspread.common.errors import InputError
from recspread.common.files import format_of
from recspread.common.wording import count
from recspread.inputs.readers.contents import EdgeFile
from recspread.inputs.readers.graphml import DIRECTION
from recspread.inputs.readers.graphs import GRAPH_FORMATS, read_graph
from recspread.inputs.readers.ids import settle_ids, spelt_plainly
from recspread.inputs.readers.network_layouts import edges_in_text
from recspread.inputs.readers.numbers import read_numbers
from recspread.inputs.readers.roles import TIME, Columns, TableKind, plain, unit_in
from recspread.inputs.readers.size_line import remove_size_line
from recspread.inputs.readers.tables import (
    PARQUET,
    InputTable,
    content_of,
    from_frame,
    from_text,
    read_table,
)
from recspread.inputs.readers.times import read_times, settle_unnamed_columns
from recspread.scenarios.schema.table_format import AS_IT_COMES, TableFormat

EDGES = TableKind(
    key="network.file",
    section="network",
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
        "direction": f"{plain(DIRECTION)} type direction directed",
    },
    required=["source", "target"],
    unnamed=[
        ["source", "target"],
        ["source", "target", "weight"],
        ["source", "target", "weight", "time"],
    ],
    decisive={"weight": "weight weights strength", "time": "time timestamp date"},
    has_size_line=True,
)

_LARGEST_EVIDENT_WEIGHT = 1000
_TOO_MANY_TO_RISE_BY_CHANCE = 10


def read_edges(
    source: Path | pd.DataFrame,
    *,
    columns: Columns = None,
    layout: str | None = None,
    form: TableFormat = AS_IT_COMES,
) -> EdgeFile:
    """Read a network as it is listed, repeats and loops included.

    ``columns`` maps roles to header names or 1-based positions, or lists the roles in order.
    """
    network = EdgeFile()
    table = _edge_table(source, EDGES.described_by(columns, form), layout, network)
    if table.is_guessed:
        _settle_unnamed_columns(table)
    if form.missing:  # A user whose only friend is missing is still there.
        everyone = pd.concat([table.text("source"), table.text("target")]).dropna()
        ids = network.users.index.union(pd.Index(everyone[~everyone.isin(form.missing)].unique()))
        network.users = network.users.reindex(ids.astype("str"))
    if settle_ids(table, "source", "target") and len(network.users):
        ids = pd.Index(spelt_plainly(network.users.index.to_series()))
        network.users = network.users.set_axis(ids)[~ids.duplicated()]
    edges = {end: table.cells[end] for end in ("source", "target")}
    if form.ids is None:
        _refuse_lists_in_cells(table, edges["source"], edges["target"].head(1000))
    both_ways = _take_directions(table, network)
    table.note_what_was_read("edge")
    if plain(table.labels["source"]).startswith(("follow", "trust")):
        network.implies_direction = f"{table.labels['source']!r} and {table.labels['target']!r}"
    if "layer" in table:
        edges["layer"] = table.ids("layer")
    if "weight" in table:
        edges["weight"] = _weights(table)
    network.edges = pd.DataFrame(edges | _timing(table), copy=False)
    if units := [unit_in(table.labels[role]) for role in ("time", "start") if role in table]:
        network.time_unit = units[0]
    if both_ways is not None:
        back = network.edges[both_ways & (edges["source"] != edges["target"])]
        network.edges = pd.concat([network.edges, reversed_edges(back)])
    network.edges = network.edges.reset_index(drop=True)
    return network


def reversed_edges(edges: pd.DataFrame) -> pd.DataFrame:
    return edges.rename(columns={"source": "target", "target": "source"})


def _edge_table(
    source: Path | pd.DataFrame, kind: TableKind, layout: str | None, network: EdgeFile
) -> InputTable:
    columns, form = kind.columns, kind.form
    if isinstance(source, pd.DataFrame) or format_of(source) in PARQUET:
        return read_table(source, kind, network, columns, form)
    edges: pd.DataFrame | None
    if format_of(source) in GRAPH_FORMATS:
        edges = read_graph(source, kind, network)
    else:
        content = content_of(source, kind, network)
        layout = layout or ("edges" if columns else None)
        edges = edges_in_text(source, content, layout, form, network)
        if edges is None:
            table = from_text(source, content, kind, network)
            remove_size_line(table)
            return table
    # The format has settled which columns are the ends, whatever the others are called.
    if columns is None or isinstance(columns, Mapping):
        kind = kind.described_by({"source": 1, "target": 2, **(columns or {})}, form)
    table = from_frame(edges, str(source), kind, network)
    table.row_word = "edge"
    if "weight" in table and (missing := table.cells["weight"].isna()).any():
        table.cells["weight"] = table.cells["weight"].astype(object).mask(missing, 1)
        table.note(f"Gave weight 1 to {count(missing.sum(), 'edge')} with no weight.")
    return table


def _refuse_lists_in_cells(table: InputTable, sources: pd.Series, targets: pd.Series) -> None:
    """``Bob;Cy`` is a list rather than a name if Bob or Cy has rows of their own."""
    parts = targets[targets.str.contains("[;,|]")].str.split(r"\s*[;,|]\s*").explode()
    if len(parts) and not targets[parts.index].str.fullmatch(r"\d+(,\d{3})+").all():
        users = sources.unique()
        is_list = parts.isin(users) & ~targets[parts.index].isin(users)
        cure = f"Give each a row, or keep it as one id. {table.kind.settle('ids: text')}"
        table.require("target", ~is_list, f"That looks like several users. {cure}")


def _take_directions(table: InputTable, network: EdgeFile) -> "pd.Series[bool] | None":
    """Follow a column such as Gephi's Type. Among directed edges, give those that run both ways."""
    if "direction" not in table:
        return None
    words = table.text("direction").str.lower()
    label, one_way = table.labels["direction"], words.isin(["directed", "true"])
    both_ways = words.isin(["undirected", "mutual", "false"])
    if not words.isin(["directed", "undirected"]).any() and plain(label) != "directed":
        table.unused += (table.labels.pop("direction"),)  # It is some other kind of type.
        return None
    table.require("direction", one_way | both_ways, "Write Directed or Undirected there.")
    if label == DIRECTION:
        del table.labels["direction"]
    network.directed = bool(one_way.any())
    if not (one_way.any() and both_ways.any()):
        return None
    table.note(f"{table.short_name} has directed edges too, so each other one was read as two.")
    return both_ways


def _settle_unnamed_columns(table: InputTable) -> None:
    settle_unnamed_columns(table, "weight", "[layer, source, target, weight]")
    if "weight" not in table or "time" in table:
        return
    third = read_numbers(table, "weight")
    is_rising = third.is_monotonic_increasing and third.nunique() >= _TOO_MANY_TO_RISE_BY_CHANCE
    if third.max() > (1 if is_rising else _LARGEST_EVIDENT_WEIGHT):
        raise InputError(
            f"{table.name} has no header, and its third column may be a weight or a time. "
            "Set network.columns to [source, target, weight] or [source, target, time]."
        )


def _weights(table: InputTable) -> pd.Series:
    weights = read_numbers(table, "weight")
    usable = (weights >= 0) & (weights < np.inf)
    table.require("weight", usable, "A weight must be a finite number, 0 or more.")
    return weights


def _timing(table: InputTable) -> dict[str, pd.Series]:
    roles = [role for role in ("time", "start", "end") if role in table]
    if roles not in ([], ["time"], ["start", "end"]):
        raise InputError(
            f"{table.name} gives each edge its {' and '.join(roles)}, but edges need either a "
            "time, or a start and an end. List the columns to use in network.columns."
        )
    times = {role: read_times(table, role) for role in roles}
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
