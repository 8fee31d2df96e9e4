"""The first line of some edge lists counts the nodes and edges below it."""

import pandas as pd

from recspread.common.errors import InputError
from recspread.common.wording import count
from recspread.inputs.readers.tables import InputTable


def remove_count_line(table: InputTable) -> None:
    """Take a count line for one only if the rows bear it out."""
    if table.counts is not None:
        _check_counts(table, table.counts.number, [int(cell) for cell in table.counts.cells])
    elif table.starts_bare and _counts_rest(table):
        number, cells = table.cells.index[0], table.cells.iloc[0]
        table.cells = table.cells.iloc[1:]
        _check_counts(table, number, [int(cell) for cell in cells])


def _nodes(edges: pd.DataFrame) -> pd.Series:
    ends: pd.Series = pd.concat([edges["source"], edges["target"]])
    return ends.drop_duplicates()


def _counts_rest(table: InputTable) -> bool:
    """A count line as wide as the edges: ``nodes edges``, or Matrix Market's ``n n edges``."""
    first, rest = table.cells.iloc[0].tolist(), table.cells.iloc[1:]
    if not all(map(str.isdecimal, first)) or int(first[-1]) != len(rest) or rest.empty:
        return False
    nodes, declared = _nodes(rest), int(first[0])
    if len(set(first[:-1])) > 1 or not nodes.str.isdecimal().all():
        return False
    highest = max(map(int, nodes))
    if declared < max(len(nodes), highest):
        return False
    # As an edge it would be a loop, or lead to a node numbered far beyond the others.
    if len(first) > 2 or int(first[-1]) > highest + 1:
        return True
    if table.guessed:
        raise InputError(
            f"{table.name}, line {table.cells.index[0]}: {' '.join(first)!r} may be an edge or a "
            "count of nodes and edges. If it is an edge, set network.columns to "
            "[source, target]. If not, put # and a space before it."
        )
    return False


def _check_counts(table: InputTable, number: int, counts: list[int]) -> None:
    nodes = len(_nodes(table.cells))
    if len(table.cells) not in counts and not (len(counts) == 1 and counts[0] >= nodes):
        raise InputError(
            f"{table.name}, line {number} is neither an edge like the others nor a count of the "
            f"{count(len(table.cells), 'edge')} below it. Check that the file is complete, then "
            "correct or remove the line."
        )
    table.note(f"Line {number} of {table.short_name} was read as a count, not as an edge.")
    if len(table.cells) in counts[1:] and counts[0] > nodes:
        table.note(
            f"Left out {count(counts[0] - nodes, 'node')} that the line counts but no edge names."
        )
