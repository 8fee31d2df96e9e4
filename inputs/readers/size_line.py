"""Recognises the first line of an edge list that counts its nodes and edges."""

import numpy as np
import pandas as pd

from recspread.common.errors import InputError
from recspread.inputs.readers.tables import InputTable


def remove_size_line(table: InputTable) -> None:
    """Take a line for ``nodes edges ...`` only if the rows below bear out both numbers."""
    if line := table.size_line:
        if not _counts(line.cells, table.cells):
            cure = table.kind.settle(f"skip: {line.number}", "layout: lists")
            raise InputError(
                f"{table.name}, line {line.number} is neither an edge like the others nor a count "
                f"of them. It may be a line to skip, or list a user and their friends. {cure}"
            )
        number = line.number
    else:
        first, rest = table.cells.iloc[0].tolist(), table.cells.iloc[1:]
        if not (table.starts_bare and all(map(str.isdecimal, first)) and _counts(first, rest)):
            return
        number, ids = table.cells.index[0], _nodes(rest)
        if not ids.str.isdecimal().all() or int(first[0]) < (highest := max(map(int, ids))):
            return
        # As an edge it would be a loop, or lead to a node numbered far beyond the others.
        if len(first) == 2 and int(first[1]) <= highest + 1:
            if not table.is_guessed:
                return
            raise InputError(
                f"{table.name}, line {number}: {' '.join(first)!r} may be an edge or a count of "
                f"nodes and edges. {table.kind.settle('header: false', f'skip: {number}')}"
            )
        table.drop(np.asarray(table.cells.index == number))
    table.note(f"Line {number} of {table.short_name} was read as a count, not as an edge.")


def _nodes(edges: pd.DataFrame) -> pd.Series:
    return pd.Series(pd.concat([edges["source"], edges["target"]]).unique())


def _counts(cells: list[str], edges: pd.DataFrame) -> bool:
    """A line has the nodes alone, or the nodes and the edges, or is a matrix's ``n n edges``."""
    nodes, *others = map(int, cells)
    is_matrix = len(others) == 2 and others[0] == nodes
    if others and others[is_matrix] != len(edges):
        return False
    if len(others) == 2 and not is_matrix:
        return False
    return len(edges) > 0 and (nodes >= len(_nodes(edges)) or (not others and nodes == len(edges)))
