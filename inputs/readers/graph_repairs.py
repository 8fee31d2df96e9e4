"""Valid graph files that igraph would refuse or misread, rewritten so that it reads them."""

import re
from pathlib import Path
from xml.etree import ElementTree

from recspread.common.errors import InputError
from recspread.inputs.readers.contents import InputNotes

_NUMBER_TYPES = {"int", "long", "float", "double"}


def with_one_key_each(graphml: bytes) -> bytes:
    """NetworkX declares an attribute once for each type of value that it holds."""
    names = re.findall(rb"attr\.name=(\"[^\"]*|'[^']*)", graphml)
    if len(names) == len(set(names)):
        return graphml
    root = ElementTree.fromstring(graphml)
    firsts: dict[tuple[str | None, str | None], ElementTree.Element] = {}
    merged = {}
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
    return bytes(ElementTree.tostring(root, "utf-8")) if merged else graphml


def with_one_direction(pajek: bytes, path: Path, notes: InputNotes) -> bytes:
    """igraph goes by the last heading, even an empty one. Among arcs, an edge runs both ways."""
    sections = re.split(rb"(?im)^(?=[ \t]*\*(?:arcs|edges))", pajek)
    filled = [part.lstrip() for part in sections[1:] if re.search(rb"\n\s*\d", part)]
    if len({part[:2].lower() for part in filled}) > 1:
        filled = [_as_arcs(part, path) if part[:2].lower() == b"*e" else part for part in filled]
        notes.add(f"{path.name} has arcs too, so each edge was read as two arcs.")
    return b"".join([sections[0], *filled]) if filled else pajek


def _as_arcs(edges: bytes, path: Path) -> bytes:
    heading, *rows = edges.splitlines()
    if heading.lower().startswith(b"*edgeslist"):
        raise InputError(f"{path} has both arcs and an *Edgeslist. List its edges under *Edges.")
    ends = (re.match(rb"\s*(\d+)\s+(\d+)(.*)", row) for row in rows)
    back = [b"%s %s%s" % (end[2], end[1], end[3]) for end in ends if end and end[1] != end[2]]
    return b"\n".join([b"*Arcs", *rows, *back, b""])
