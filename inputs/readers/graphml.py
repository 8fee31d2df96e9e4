"""Rewrites valid GraphML that igraph would refuse or alter, so that it loses nothing."""

import re
from pathlib import Path
from xml.etree import ElementTree

from recspread.common.errors import InputError

DIRECTION = "direction of the edge"
OWN_ID = "attribute called id"
_NUMBER_TYPES = {"int", "long", "float", "double"}


def ready_for_igraph(graphml: bytes, path: Path) -> bytes:
    if len(re.findall(rb"<(?:\w+:)?(?:graph|hyperedge)[\s>]", graphml)) > 1:
        raise InputError(
            f"{path} has nested graphs, several graphs or hyperedges. Export one flat graph."
        )
    names = re.findall(rb"attr\.name=[\"']([^\"']*)", graphml)
    has_directions = re.search(rb"\sdirected\s*=", graphml)
    if len(names) == len(set(names)) and b"id" not in names and not has_directions:
        return graphml
    root = ElementTree.fromstring(graphml)
    _merge_keys(root)
    for key in root.findall("{*}key[@attr.name='id']"):  # It would replace the nodes' ids.
        key.set("attr.name", OWN_ID)
    if has_directions:
        _keep_directions(root)
    return bytes(ElementTree.tostring(root, "utf-8"))


def _merge_keys(root: ElementTree.Element) -> None:
    """NetworkX declares an attribute once for each type of value that it holds."""
    firsts: dict[tuple[str | None, str | None], ElementTree.Element] = {}
    merged: dict[str | None, str] = {}
    for key in root.findall("{*}key[@attr.name]"):
        first = firsts.setdefault((key.get("for"), key.get("attr.name")), key)
        if first is not key:
            types = {first.get("attr.type"), key.get("attr.type")}
            first.set("attr.type", "double" if types <= _NUMBER_TYPES else "string")
            merged[key.get("id")] = first.get("id", "")
            root.remove(key)
    for data in root.iterfind(".//{*}data"):
        if data.get("key") in merged:
            data.set("key", merged[data.get("key")])


def _keep_directions(root: ElementTree.Element) -> None:
    """igraph ignores an edge's own direction, so it becomes an attribute of a directed graph."""
    space = root.tag.removesuffix("graphml")
    declaration = {"id": DIRECTION, "for": "edge", "attr.name": DIRECTION, "attr.type": "string"}
    root.insert(0, ElementTree.Element(f"{space}key", declaration))
    for graph in root.iterfind("{*}graph"):
        usual = "false" if graph.get("edgedefault") == "undirected" else "true"
        graph.set("edgedefault", "directed")
        for edge in graph.iterfind("{*}edge"):
            is_directed = edge.attrib.pop("directed", usual) in ("true", "1")
            data = ElementTree.SubElement(edge, f"{space}data", key=DIRECTION)
            data.text = "directed" if is_directed else "undirected"
