"""Reads networks that are text but no table of edges: lists, NetworkX's lines and matrices."""

import re
from pathlib import Path

import pandas as pd

from recspread.common.errors import InputError
from recspread.common.files import format_of
from recspread.inputs.readers.contents import EdgeFile
from recspread.inputs.readers.matrices import read_matrix, read_matrix_market
from recspread.inputs.readers.rows import COMMENT, split_line, top_lines
from recspread.scenarios.schema.table_format import TableFormat

_WITH_ATTRIBUTES = r"^\s*(?P<source>[^\s,;]+)[\s,;]+(?P<target>[^\s,;]+)[\s,;]+(?P<rest>\{.*\})\s*$"
_ATTRIBUTES = "weight", "layer", "time", "start", "end"
_OWNER_OF_A_LIST = r"^([^\s,;]+):(?:\s+|$)"
_NUMBERED_FRIEND = r"(?i)\b(?:friend|neighbou?r|alter|contact|nomination)[ _]?\d"
_CODE = r"\s*(<\?xml|<gexf|[\[{]\s*$|\[?[\[({].*[,:].*[\])}],?\s*$)"


def edges_in_text(
    path: Path, content: bytes, layout: str | None, form: TableFormat, network: EdgeFile
) -> pd.DataFrame | None:
    """Give the edges, and fill in what else the file declares. Give None for a table of edges."""
    if content[:14].lower() == b"%%matrixmarket":
        return read_matrix_market(path, content, network)
    if konect := re.match(rb"% *(sym|asym|bip) \w", content):
        if konect[1] == b"bip":
            raise InputError(f"{path} links two kinds of node, so it belongs in data.path.")
        network.directed = konect[1] == b"asym"
    first_lines = top_lines(content, form.skip).values()
    top = [line for line in first_lines if not COMMENT.match(line)]
    if not top or layout == "edges":
        return None
    if re.match(_CODE, top[0]):
        raise InputError(
            f"{path} looks like XML, JSON or printed code. Export it as GraphML, or as a table "
            "with one edge on each line and no brackets."
        )
    if re.search(r"\s\{('.*)?\}\s*$", top[0]) or re.match(_WITH_ATTRIBUTES, top[0]):
        return _with_attributes(path, _lines(content, form))

    marks = (mark for mark in "\t;," if any(mark in line for line in top[len(top) // 3 :]))
    separator = form.separator or next(marks, " ")
    if layout == "lists" or (layout is None and _holds_lists(path, top)):
        return _lists(path, _lines(content, form), separator, network)
    # A matrix has about as many lines as cells in a line, which spares large files a second look.
    most_lines = 100 + 2 * len(split_line(top[-1], separator))
    if layout is None and content.count(b"\n", 0, 1 << 24) > most_lines:
        return None
    rows = [split_line(line, separator) for line in _lines(content, form)]
    return read_matrix(path, [*filter(any, rows)], layout == "matrix", form.decimal, network)


def _holds_lists(path: Path, top: list[str]) -> bool:
    return (
        format_of(path) in (".adjlist", ".adj")
        or all(re.match(_OWNER_OF_A_LIST, line) for line in top)
        or len(re.findall(_NUMBERED_FRIEND, top[0])) > 2
    )


def _lines(content: bytes, form: TableFormat) -> "pd.Series[str]":
    lines = pd.Series(content.decode().splitlines(), dtype="str")[form.skip :].str.strip(" ")
    return lines[(lines != "") & ~lines.str.match(COMMENT.pattern)]


def _with_attributes(path: Path, lines: "pd.Series[str]") -> pd.DataFrame:
    """NetworkX writes an edge's attributes as a Python dict, with NumPy's numbers in calls."""
    edges = lines.str.extract(_WITH_ATTRIBUTES)
    if len(odd := lines[edges["rest"].isna()]):
        raise InputError(
            f"{path}, line {odd.index[0] + 1} is not two ids and their attributes, as `a b {{}}` "
            "is. If ids have spaces, export the network as GraphML."
        )
    rest = edges.pop("rest")
    for name in _ATTRIBUTES:
        values = rest.str.extract(rf"""['"]{name}['"]: *(?:[\w.]+\()?['"]?([^,)}}'"]+)""")[0]
        if values.notna().any():
            edges[name] = values
    return edges


def _lists(path: Path, lines: "pd.Series[str]", separator: str, network: EdgeFile) -> pd.DataFrame:
    """Each line has a user and then their friends. A survey's first line numbers the friends."""
    if lines.str.contains("{", regex=False).any():
        raise InputError(f"{path} has attributes among its lists. Export it as GraphML.")
    if lines.head(2).str.contains(_NUMBERED_FRIEND).tolist() == [True, False]:
        lines = lines.iloc[1:]
    lines = lines.str.replace(_OWNER_OF_A_LIST, rf"\1{separator}", regex=True)
    rows = [row for line in lines if (row := [*filter(None, split_line(line, separator))])]
    owners = pd.Index([row[0] for row in rows], dtype="str", name="user")
    network.users = pd.DataFrame(index=owners.unique())
    pairs = [(user, friend) for user, *friends in rows for friend in friends]
    return pd.DataFrame(pairs, columns=["source", "target"], dtype="str")
