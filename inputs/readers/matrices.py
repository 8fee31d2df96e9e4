"""Reads adjacency matrices, written in full or in Matrix Market format."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from recspread.common.errors import InputError
from recspread.inputs.readers.contents import EdgeFile
from recspread.inputs.readers.numbers import numbers_in
from recspread.inputs.readers.tables import as_text

_MOST_USERS = 100_000_000
_FEWEST_SURE_ROWS = 5  # No table of edges without known names is this wide.
_NO_TIE = ["", "-", "NA"]


def read_matrix_market(path: Path, content: bytes, network: EdgeFile) -> pd.DataFrame:
    from scipy import io as matrix_files

    try:
        rows, columns, _, _, field, symmetry = matrix_files.mminfo(io.BytesIO(content))
        if rows != columns or field == "complex" or rows > _MOST_USERS:
            raise ValueError(f"it is no square of weights between up to {_MOST_USERS:,} users")
        matrix = sparse.coo_array(matrix_files.mmread(io.BytesIO(content)))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{path} is not a network in Matrix Market format: {error}") from None
    edges = _entries(matrix, as_text(pd.Series(range(1, rows + 1))), symmetry == "general", network)
    return edges.drop(columns="weight") if field == "pattern" else edges


def read_matrix(
    path: Path, rows: list[list[str]], is_declared: bool, decimal: str | None, network: EdgeFile
) -> pd.DataFrame | None:
    """Give the entries of a square of numbers, or None if the rows are rather a table of edges."""
    while len(rows) > 2 and sum(map(bool, rows[0])) == 1:
        rows = rows[1:]  # That was a title.
    labels, body = _labels_and_body(rows, is_declared)
    cells = pd.Series([cell for row in body for cell in row], dtype="str").replace(_NO_TIE, "0")
    if {len(row) for row in body} != {len(body)} or not cells.str.fullmatch(r"[-+\d.,eE]+").all():
        if is_declared:
            raise InputError(f"{path} is not a square of numbers, with or without labels.")
        return None
    values = numbers_in(cells, str(path), decimal).to_numpy().reshape(len(body), -1)
    is_binary, is_symmetric = np.isin(values, (0, 1)).all(), (values == values.T).all()
    if not (labels or is_declared) and len(body) < _FEWEST_SURE_ROWS:
        if len(body) < 3 or (values.diagonal().any() and not (is_binary or is_symmetric)):
            return None
        if values.diagonal().any():
            raise InputError(
                f"{path} may be a matrix or a table of edges. Under network, add "
                "`layout: matrix` or `layout: edges`."
            )
    network.add(f"{path.name} was read as a matrix, whose rows send to its columns.")
    ids = as_text(pd.Series(labels or range(len(body))))
    edges = _entries(sparse.coo_array(values), ids, not is_symmetric, network)
    return edges.drop(columns="weight") if is_binary else edges


def _labels_and_body(rows: list[list[str]], is_declared: bool) -> tuple[list[str], list[list[str]]]:
    """Give the labels at the top, if there are any, and the cells with their rows in that order."""
    first, *below = rows
    corner, top = "".join(first[: -len(below)]), first[-len(below) :]
    if len(below) > 1 and len(set(top)) == len(below) and not re.fullmatch(r"[\d.]+", corner):
        by_label = {row[0]: row[1:] for row in below}
        if by_label.keys() == set(top):
            return top, [by_label[label] for label in top]
        if len(first) == len(below) and (is_declared or len(below) >= _FEWEST_SURE_ROWS):
            is_header = is_declared or all(row[at] == "0" for at, row in enumerate(below))
            return (top, below) if is_header else ([], rows)
    return [], rows


def _entries(
    matrix: sparse.coo_array, ids: pd.Series, directed: bool, network: EdgeFile
) -> pd.DataFrame:
    network.users, network.directed = pd.DataFrame(index=pd.Index(ids, name="user")), directed
    matrix = matrix if directed else sparse.triu(matrix)
    ends = {"source": ids.array.take(matrix.row), "target": ids.array.take(matrix.col)}
    return pd.DataFrame({**ends, "weight": matrix.data.astype(float)})
