"""Reads GraphML, GML and Pajek files, which declare their nodes as well as their edges."""

import html
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd

from recspread.common.errors import InputError
from recspread.common.files import format_of, open_bytes, read_text
from recspread.common.wording import count
from recspread.engine import igraph_jobs, igraph_process
from recspread.engine.foreign_graphs import as_pairs
from recspread.inputs.readers.attributes import tidy_attributes
from recspread.inputs.readers.contents import EdgeFile
from recspread.inputs.readers.graphml import DIRECTION, OWN_ID, ready_for_igraph
from recspread.inputs.readers.roles import TableKind
from recspread.inputs.readers.tables import as_text

GRAPH_FORMATS = {".graphml": "GraphML", ".gml": "GML", ".net": "Pajek", ".pajek": "Pajek"}


def read_graph(path: Path, kind: TableKind, network: EdgeFile) -> pd.DataFrame:
    """Fill in the network's users, and give its edges: the two ends, and then their attributes."""
    network.files.append(path)
    graphs = _parsed(path, kind, network)
    first = graphs[0][1]
    nodes = pd.DataFrame(first["node_attributes"], index=range(first["nodes"]))
    if format_of(path) == ".gml":
        nodes = nodes.map(_without_entities)
    ids = _take_ids(nodes, path, network)
    attributes = tidy_attributes(nodes.rename(columns={OWN_ID: "id"}), str(path))
    network.users = attributes.set_axis(pd.Index(ids, name="user"))
    tables: list[pd.DataFrame] = []
    for layer, graph in graphs:
        remarks = [text for text in graph["remarks"] if "entities" not in text]
        network.sentences += [f"In {path.name}: {text}" for text in remarks]
        ends = as_pairs(graph["ends"]).apply(ids.array.take)
        details = {DIRECTION: "directed" if graph["directed"] else "undirected"}
        details |= {n: cells for n, cells in graph["edge_attributes"].items() if n not in ends}
        tables.append(ends.assign(**details, **({"layer": layer} if layer else {})))
    return pd.concat(tables, ignore_index=True)


def _parsed(path: Path, kind: TableKind, network: EdgeFile) -> list[tuple[str, dict[str, Any]]]:
    """Give each part of the file that igraph can read by itself, with the name of any layer."""
    name = GRAPH_FORMATS[format_of(path)]
    try:
        if name == "GraphML":  # XML declares its own encoding.
            with open_bytes(path, kind.key) as stream:
                content = ready_for_igraph(stream.read(), path)
        else:
            content = read_text(path, kind.key, kind.form.encoding, network.add)
        parts = _pajek_relations(content) if name == "Pajek" else [("", content)]
        return [
            (layer, igraph_process.run(igraph_jobs.read, name, bytearray(part)))
            for layer, part in parts
        ]
    except MemoryError as error:
        raise InputError(
            f"{path} does not fit in memory. Check any size that it declares, "
            "or export it as an edge list."
        ) from error
    except (igraph_process.IgraphError, ElementTree.ParseError) as error:
        raise InputError(
            f"{path} is not valid {name} ({error}). Export it again, or as an edge list."
        ) from error


def _pajek_relations(pajek: bytes) -> list[tuple[str, bytes]]:
    """igraph knows no relations, and gives all links the direction of the last heading."""
    vertices, *sections = re.split(rb"(?im)^(?=[ \t]*\*(?:arcs|edges|matrix))", pajek)
    parts = []
    for section in sections:
        heading, _, rows = section.partition(b"\n")
        kind, number, name = re.findall(rb'(\*\w+)\s*(?::\s*(\d+)\s*"?([^"\r]*))?', heading)[0]
        if re.search(rb"(?m)^\s*\d", rows):
            parts.append(((name.strip() or number).decode(), vertices + kind + b"\n%b\n" % rows))
    return parts or [("", pajek)]


def _without_entities(value: Any) -> Any:
    """GML spells é as ``&#233;``, which igraph leaves as it is."""
    if not isinstance(value, str):
        return value
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), value)


def _take_ids(nodes: pd.DataFrame, path: Path, network: EdgeFile) -> pd.Series:
    """Remove from the nodes the column that identifies them, and return it."""
    for column in _id_columns(nodes, path):
        if column in nodes and as_text(nodes[column]).nunique() == len(nodes):
            network.add(
                f"Read {count(len(nodes), 'node')} in {path.name}, known by their {column!r}."
            )
            return as_text(nodes.pop(column))
    network.add(f"The nodes of {path.name} lack distinct names and go by number.")
    return as_text(pd.Series(range(1, len(nodes) + 1)))


def _id_columns(nodes: pd.DataFrame, path: Path) -> list[str]:
    ids = nodes["id"].tolist() if "id" in nodes else None
    # GML ids must be integers, so NetworkX and igraph count from 0 and keep the real id aside.
    if format_of(path) == ".gml" and ids == list(range(len(nodes))):
        return ["label", "name", "id"]
    # igraph does the same in GraphML, as n0, n1, ...
    return ["name", "id"] if ids == [f"n{at}" for at in range(len(nodes))] else ["id", "name"]
