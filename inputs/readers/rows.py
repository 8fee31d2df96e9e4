"""Describes the shape of a table's first rows, from which its titles and header are told."""

import re
from dataclasses import dataclass
from statistics import multimode

COMMENT_MARKS = ("#", "%", "```", "---", "+--")  # Database shells draw lines with the last two.
PADDING = " \t\u00a0\u3000\u200b\ufeff\0"
_NUMBER_OR_DATE = re.compile(r"[-+.]?\d[\d.,:/ eETZ+-]*")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")


@dataclass(frozen=True)
class Row:
    number: int
    line: str
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def is_marked(self) -> bool:
        """Say whether it starts as a comment does."""
        return self.line.startswith(COMMENT_MARKS) and not _SPREADSHEET_ERROR.match(self.line)

    @property
    def numbers(self) -> set[int]:
        """Give the positions that hold a number or a date."""
        return {at for at, cell in enumerate(self.cells) if _NUMBER_OR_DATE.fullmatch(cell)}

    @property
    def words(self) -> set[int]:
        """Give the positions that hold anything else."""
        return {at for at, cell in enumerate(self.cells) if cell} - self.numbers

    @property
    def has_pause(self) -> bool:
        """Say whether it reads as prose that was split at its spaces."""
        return any(cell.endswith(",") for cell in self.cells[:-1])


def usual_width(rows: list[Row]) -> int:
    widths = [len(row.cells) for row in rows]
    # A first row of another width may be a title or a size line, so it loses a tie.
    return max(multimode(widths[1:] or widths), default=0)


def number_columns(rows: list[Row]) -> set[int]:
    return set.intersection(*(row.numbers for row in rows)) if rows else set()


def names_recur(row: Row, below: list[Row]) -> bool:
    """Say whether these are ids after all, as in ``node1 node2`` above ``node2 node3``."""
    values = {re.sub(r"\d+", "0", cell) for other in below for cell in other.cells}
    return all(re.sub(r"\d+", "0", row.cells[at]) in values for at in row.words)


def has_row_names(header: Row, below: list[Row]) -> bool:
    """R's ``write.table`` starts each row with its quoted name, and gives that column no cell."""
    are_wider = all(len(row.cells) == len(header.cells) + 1 for row in below)
    are_quoted = all(row.line.startswith('"') for row in [header, *below])
    return are_wider and are_quoted and len({row.cells[0] for row in below}) == len(below) > 0


def has_row_numbers(header: Row, below: list[Row]) -> bool:
    """pandas and R's ``write.csv`` number the rows in a first column that has an empty name."""
    numbers = {row.cells[0] for row in below if row.cells[0].isdecimal()}
    return not header.cells[0] and len(numbers) == len(below)


def are_placeholders(row: Row, below: list[Row]) -> bool:
    """pandas heads unnamed columns ``0,1``, or ``,0,1`` with its index, and R writes ``V1,V2``."""
    names = row.cells if row.cells[0] else row.cells[1:]
    if names == [str(at) for at in range(len(names))]:
        numbers = {at for other in below for at in other.numbers}
        may_be_an_edge = names == row.cells and numbers >= set(range(len(names)))
        return len(row.cells) == usual_width([row, *below]) and not may_be_an_edge
    numbered = [re.sub(r"(?i)^(v|x|col|column|field)[ _]?", "#", name) for name in names]
    return numbered == [f"#{at + 1}" for at in range(len(names))] and not names_recur(row, below)
