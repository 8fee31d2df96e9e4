"""GraphML, GML and Pajek files, which declare their nodes as well as their edges."""

import html
import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import pandas as pd

from recspread.common.errors import InputError
from recspread.common.files import format_of, open_bytes, open_text
from recspread.common.wording import count
from recspread.engine import igraph_jobs, igraph_process
from recspread.engine.foreign_graphs import as_pairs
from recspread.inputs.readers.attributes import tidy_attributes
from recspread.inputs.readers.contents import EdgeFile
from recspread.inputs.readers.graph_repairs import with_one_direction, with_one_key_each
from recspread.inputs.readers.roles import Columns, Schema
from recspread.inputs.readers.tables import InputTable, as_text, from_frame

_FORMATS = {".graphml": "GraphML", ".gml": "GML", ".net": "Pajek", ".pajek": "Pajek"}


def is_graph_file(path: Path) -> bool:
    return format_of(path) in _FORMATS


def read_graph(path: Path, schema: Schema, network: EdgeFile, columns: Columns) -> InputTable:
    """Fill in the network's users and direction, and return its edges as a table."""
    network.files.append(path)
    graph = _parse(path, schema.key, network)
    nodes = pd.DataFrame(graph.pop("node_attributes"), index=range(graph["nodes"]))
    if format_of(path) == ".gml":
        nodes = nodes.map(_without_entities)
    ids = _take_ids(nodes, path, network)
    network.users = tidy_attributes(nodes, str(path)).set_axis(pd.Index(ids, name="user"))
    network.directed = graph["directed"]
    ends = as_pairs(graph["ends"]).to_numpy()
    pairs = {role: ids.array.take(ends[:, at]) for at, role in enumerate(schema.required)}
    details = {name: cells for name, cells in graph["edge_attributes"].items() if name not in pairs}
    edges = pd.DataFrame(pairs | details)
    table = from_frame(edges, str(path), schema, network, columns)
    table.row_word = "edge"
    if "weight" in table and (missing := table.cells["weight"].isna().sum()):
        table.cells["weight"] = table.cells["weight"].fillna(1)
        table.note(f"Gave weight 1 to {count(missing, 'edge')} with no weight.")
    return table


def _content(path: Path, kind: str, key: str, network: EdgeFile) -> bytes:
    """Return the file's bytes, rewritten where igraph would refuse or misread them."""
    if kind == "GraphML":  # XML declares its own encoding.
        with open_bytes(path, key) as packed:
            return with_one_key_each(packed.read())
    with open_text(path, key, network.add) as text:
        content = text.read().encode()
    return with_one_direction(content, path, network) if kind == "Pajek" else content


def _parse(path: Path, key: str, network: EdgeFile) -> dict[str, Any]:
    kind = _FORMATS[format_of(path)]
    try:
        content = bytearray(_content(path, kind, key, network))
        graph = igraph_process.run(igraph_jobs.read, kind, content)
    except MemoryError as error:
        raise InputError(
            f"{path} does not fit in memory. Check any size that it declares, "
            "or export it as an edge list."
        ) from error
    except (igraph_process.IgraphError, ParseError) as error:
        raise InputError(
            f"{path} is not valid {kind} ({error}). Export it again, or as an edge list."
        ) from error
    remarks = [text for text in graph["remarks"] if "entities" not in text]
    network.sentences += [f"In {path.name}: {text}" for text in remarks]
    return graph


def _without_entities(value: Any) -> Any:
    """GML spells é as ``&#233;``, which igraph leaves as it is."""
    if not isinstance(value, str):
        return value
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), value)


def _take_ids(nodes: pd.DataFrame, path: Path, network: EdgeFile) -> pd.Series:
    """Remove from the nodes the column that identifies them, and return it."""
    numbers = as_text(pd.Series(range(1, len(nodes) + 1)))
    column = next((name for name in _id_columns(nodes, path) if _identifies(nodes, name)), None)
    if column is None:
        network.add(f"The nodes of {path.name} lack distinct names and go by number.")
        return numbers
    ids = as_text(nodes.pop(column))
    network.add(f"Read {count(len(ids), 'node')} in {path.name}, known by their {column!r}.")
    return ids


def _id_columns(nodes: pd.DataFrame, path: Path) -> list[str]:
    # GML ids must be integers, so NetworkX and igraph count from 0 and keep the real id aside.
    counted = "id" in nodes and nodes["id"].tolist() == list(range(len(nodes)))
    # igraph does the same in GraphML, as n0, n1, ...
    lettered = "id" in nodes and nodes["id"].tolist() == [f"n{at}" for at in range(len(nodes))]
    if counted and format_of(path) == ".gml":
        return ["label", "name", "id"]
    return ["name", "id"] if lettered else ["id", "name"]


def _identifies(nodes: pd.DataFrame, column: str) -> bool:
    return column in nodes and as_text(nodes[column]).nunique() == len(nodes)
