"""Reads networks that are text but no table of edges: matrices, lists and NetworkX's lines."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from recspread.common.errors import InputError
from recspread.common.files import format_of
from recspread.inputs.readers.contents import EdgeFile
from recspread.inputs.readers.numbers import numbers_in
from recspread.inputs.readers.roles import TableKind
from recspread.inputs.readers.tables import as_text
from recspread.inputs.readers.text_table import split_line, top_lines
from recspread.inputs.readers.top import COMMENT_MARKS
from recspread.scenarios.schema.table_format import TableFormat

_WITH_ATTRIBUTES = r"^\s*(?P<source>[^\s,;]+)[\s,;]+(?P<target>[^\s,;]+)[\s,;]+(?P<rest>\{.*\})\s*$"
_ATTRIBUTES = "weight", "layer", "time", "start", "end"
_FEWEST_SURE_ROWS = 5  # No table of edges without a header is this wide.


def edges_in_text(
    path: Path,
    content: bytes,
    layout: str | None,
    kind: TableKind,
    form: TableFormat,
    network: EdgeFile,
) -> pd.DataFrame | None:
    """Give the edges, and fill in what else the file declares. Give None for a table of edges."""
    if content[:14].lower() == b"%%matrixmarket":
        return _matrix_market(path, content, network)
    if konect := re.match(rb"% *(sym|asym|bip) \w", content):
        if konect[1] == b"bip":
            raise InputError(f"{path} links two kinds of node, so it belongs in data.path.")
        network.directed = konect[1] == b"asym"
    top = [
        line
        for line in top_lines(content, form.skip or 0).values()
        if not line.startswith(COMMENT_MARKS)
    ]
    if not top or layout == "edges":
        return None
    if re.match(_WITH_ATTRIBUTES, top[0]):
        return _with_attributes(path, _lines(content, form))
    separator = form.separator or next((mark for mark in "\t;," if mark in top[-1]), " ")
    if layout == "lists" or (layout is None and format_of(path) in (".adjlist", ".adj")):
        return _lists(_lines(content, form), separator, network)
    # A matrix has about as many lines as cells in a line, which spares large files a second look.
    if layout is None and content.count(b"\n", 0, 1 << 24) > 100 + 2 * len(
        split_line(top[-1], separator)
    ):
        return None
    rows = [split_line(line, separator) for line in _lines(content, form)]
    return _matrix(path, [row for row in rows if any(row)], layout, kind, form, network)


def _lines(content: bytes, form: TableFormat) -> "pd.Series[str]":
    lines = pd.Series(content.decode().splitlines(), dtype="str")[form.skip :].str.strip(" ")
    return lines[(lines != "") & ~lines.str.startswith(COMMENT_MARKS)]


def _matrix_market(path: Path, content: bytes, network: EdgeFile) -> pd.DataFrame:
    from scipy import io as matrix_files

    try:
        rows, columns, _, _, field, symmetry = matrix_files.mminfo(io.BytesIO(content))
        if rows != columns or field == "complex" or rows > 100_000_000:
            raise ValueError("it is no square matrix of weights between up to 100,000,000 users")
        matrix = sparse.coo_array(matrix_files.mmread(io.BytesIO(content)))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} is not a network in Matrix Market format: {error}") from None
    edges = _entries(matrix, as_text(pd.Series(range(1, rows + 1))), symmetry == "general", network)
    return edges.drop(columns="weight") if field == "pattern" else edges


def _entries(
    matrix: sparse.coo_array, ids: pd.Series, directed: bool, network: EdgeFile
) -> pd.DataFrame:
    network.users, network.directed = pd.DataFrame(index=pd.Index(ids, name="user")), directed
    matrix = matrix if directed else sparse.triu(matrix)
    ends = {"source": ids.array.take(matrix.row), "target": ids.array.take(matrix.col)}
    return pd.DataFrame({**ends, "weight": matrix.data.astype(float)})


def _with_attributes(path: Path, lines: "pd.Series[str]") -> pd.DataFrame:
    """NetworkX writes an edge's attributes as a Python dict, with NumPy's numbers in calls."""
    edges = lines.str.extract(_WITH_ATTRIBUTES)
    if len(odd := lines[edges["rest"].isna()]):
        raise InputError(
            f"{path}, line {odd.index[0] + 1} is not like `a b {{}}`, as the first is."
        )
    rest = edges.pop("rest")
    for name in _ATTRIBUTES:
        values = rest.str.extract(rf"""['"]{name}['"]: *(?:[\w.]+\()?['"]?([^,)}}'"]+)""")[0]
        if values.notna().any():
            edges[name] = values
    return edges


def _lists(lines: "pd.Series[str]", separator: str, network: EdgeFile) -> pd.DataFrame:
    """Each line has a user and then their friends."""
    rows = [
        [*filter(None, split_line(re.sub(r"^(\S+):\s", rf"\1{separator}", line), separator))]
        for line in lines
    ]
    rows = [row for row in rows if row]
    network.users = pd.DataFrame(
        index=pd.Index([row[0] for row in rows], dtype="str", name="user").unique()
    )
    pairs = [(user, friend) for user, *friends in rows for friend in friends]
    return pd.DataFrame(pairs, columns=["source", "target"], dtype="str")


def _matrix(
    path: Path,
    rows: list[list[str]],
    layout: str | None,
    kind: TableKind,
    form: TableFormat,
    network: EdgeFile,
) -> pd.DataFrame | None:
    """Give the entries of a square of numbers, with the same labels on two sides or with none."""
    while len(rows) > 2 and sum(map(bool, rows[0])) == 1:
        del rows[0]  # It is a title.
    labels, size = [row[0] for row in rows[1:]], len(rows) - 1
    is_labelled = (
        size > 1 and len(set(labels)) == size and sorted(rows[0][-size:]) == sorted(labels)
    )
    is_labelled = is_labelled and not re.fullmatch(r"[\d.]+", "".join(rows[0][:-size]))
    body = [row[1:] for row in rows[1:]] if is_labelled else rows
    cells = pd.Series([cell or "0" for row in body for cell in row], dtype="str")
    if {len(row) for row in body} != {len(body)} or not cells.str.fullmatch(r"[-+\d.,eE]+").all():
        if layout is None:
            return None
        raise InputError(f"{path} is not a square of numbers, with labels on two sides or none.")
    values = numbers_in(cells, str(path), form.decimal).to_numpy().reshape(len(body), -1)
    if is_labelled:
        values = values[:, pd.Index(rows[0][-size:]).get_indexer(pd.Index(labels))]
    elif (
        layout is None
        and len(body) < _FEWEST_SURE_ROWS
        and (len(body) < 3 or values.diagonal().any())
    ):
        if len(body) < 3 or not (np.isin(values, (0, 1)).all() or (values == values.T).all()):
            return None
        cure = kind.settle("layout: matrix", "layout: edges")
        raise InputError(f"{path} may be a matrix or a table of edges. {cure}")
    ids = pd.Series(labels, dtype="str") if is_labelled else as_text(pd.Series(range(len(body))))
    network.add(f"{path.name} was read as a matrix, whose rows send to its columns.")
    edges = _entries(sparse.coo_array(values), ids, bool((values != values.T).any()), network)
    return edges.drop(columns="weight") if np.isin(values, (0, 1)).all() else edges
