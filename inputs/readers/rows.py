"""Splits a text's first lines into rows, whose shape tells titles and a header from data."""

import csv
import re
from dataclasses import dataclass, replace
from statistics import multimode

# Database shells draw lines of dashes. A random id may start with dashes too, but goes on.
COMMENT = re.compile(r"#|%|```|-{3,} |(?:---|\+--)\W*$")
PADDING = " \t\u00a0\u3000\u200b\ufeff\0"
TOP_ROWS = 60
_TOP_BYTES = 4_000_000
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
        return bool(COMMENT.match(self.line)) and not _SPREADSHEET_ERROR.match(self.line)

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


def first_lines(content: bytes) -> list[bytes]:
    return content[:_TOP_BYTES].splitlines(keepends=True)


def top_lines(content: bytes, skip: int | None) -> dict[int, str]:
    """Give the first lines that hold anything, by number, reaching past any long preamble."""
    lines, rows = {}, 0
    for number, raw in enumerate(first_lines(content)[skip:], (skip or 0) + 1):
        if (line := raw.decode(errors="replace").rstrip("\r\n")).strip(PADDING + ',;|"'):
            lines[number] = line
            rows += not COMMENT.match(line)
        if rows == TOP_ROWS:
            break
    return lines


def split_line(line: str, separator: str) -> list[str]:
    """Split one line. If its quotation marks do not enclose whole cells, they are text."""
    line = " ".join(line.split()) if separator == " " else line
    try:
        (cells,) = csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True)
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip(PADDING) for cell in cells]


def rows_of(lines: dict[int, str], separator: str) -> list[Row]:
    """R's ``write.table`` gives its column of row names no cell in the header, so one is added."""
    rows = [Row(number, line, split_line(line, separator)) for number, line in lines.items()]
    for at, row in enumerate(rows):
        below = [other for other in rows[at + 1 :] if not other.is_marked]
        are_wider = {len(other.cells) for other in below} == {len(row.cells) + 1}
        padded = replace(row, cells=["", *row.cells])
        if are_wider and _are_quoted([row, *below]) and heads_row_names(padded, below):
            rows[at] = padded
    return rows


def heads_row_names(header: Row, below: list[Row]) -> bool:
    """pandas and R label the rows in a first column with no name: by number, or in R's quotes."""
    names = {row.cells[0] for row in below}
    are_labels = all(map(str.isdecimal, names)) or _are_quoted([header, *below])
    return not header.cells[0] and are_labels and len(names) == len(below)


def _are_quoted(rows: list[Row]) -> bool:
    return all(row.line.startswith('"') for row in rows)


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


def are_placeholders(row: Row, below: list[Row]) -> bool:
    """pandas heads unnamed columns ``0,1``, or ``,0,1`` with its index, and R writes ``V1,V2``."""
    names = row.cells if row.cells[0] else row.cells[1:]
    if names == [str(at) for at in range(len(names))]:
        numbers = {at for other in below for at in other.numbers}
        may_be_an_edge = names == row.cells and numbers >= set(range(len(names)))
        return len(row.cells) == usual_width([row, *below]) and not may_be_an_edge
    numbered = [re.sub(r"(?i)^(v|x|col|column|field)[ _]?", "#", name) for name in names]
    return numbered == [f"#{at + 1}" for at in range(len(names))] and not names_recur(row, below)
