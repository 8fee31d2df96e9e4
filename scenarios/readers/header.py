"""Where a text table starts: below its title, comments and header, if it has them."""

import re
from dataclasses import dataclass
from statistics import multimode

from recspread.scenarios.readers.cells import COMMENT_MARKS, is_comment, split_line
from recspread.scenarios.readers.roles import Schema, plain

_NUMBER_OR_DATE = re.compile(r"[-+.]?\d[\d.,:/ eETZ+-]*")


@dataclass
class Row:
    number: int
    line: str
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def has_number(self) -> bool:
        return any(map(_NUMBER_OR_DATE.fullmatch, self.cells))


@dataclass
class Top:
    """The first rows of a file, sorted out. ``counts`` is a line that declares the table's size."""

    titles: list[Row]
    header: Row | None
    body: list[Row]
    counts: Row | None = None

    @property
    def width(self) -> int:
        return len(self.header.cells) if self.header else _usual_width(self.body)

    @property
    def labels(self) -> dict[int, str]:
        """A label for each position that has a name or values."""
        names = self.header.cells if self.header else [""] * self.width
        used = {at for row in self.body for at, cell in enumerate(row.cells) if cell}
        return {
            at: name or f"column {at + 1}" for at, name in enumerate(names) if name or at in used
        }


def find_top(lines: dict[int, str], separator: str, schema: Schema, known: set[str]) -> Top:
    """Sort out the first lines, given by number. ``known`` holds the names a header may use."""
    rows = [
        Row(number, line, split_line(line, separator))
        for number, line in lines.items()
        if not is_comment(line, separator)
    ]
    rows = [row for row in rows if row.filled]
    if (at := _row_of_known_names(rows, known)) is not None:
        return Top(rows[:at], rows[at], rows[at + 1 :])
    start = next((at for at in range(len(rows)) if not _is_title(rows, at)), 0)
    titles, rows = rows[:start], rows[start:]
    if not rows:
        return Top(titles, None, rows)
    if schema.attributes or _is_text_above_numbers(rows):
        return Top(titles, rows[0], rows[1:])
    comments = {number: line for number, line in lines.items() if number < rows[0].number}
    header = _header_in_comment(comments, separator, _usual_width(rows), known)
    if schema.count_line and _is_count_line(rows):
        return Top(titles, header, rows[1:], counts=rows[0])
    return Top(titles, header, rows)


def _usual_width(rows: list[Row]) -> int:
    widths = [len(row.cells) for row in rows]
    # A first row of another width may be a title or a count line, so it loses a tie.
    return max(multimode(widths[1:] or widths), default=0)


def _score(row: Row, known: set[str]) -> int:
    return len({plain(cell) for cell in row.cells if cell} & known)


def _row_of_known_names(rows: list[Row], known: set[str]) -> int | None:
    at = max(range(len(rows)), key=lambda at: _score(rows[at], known), default=None)
    if at is None or (score := _score(rows[at], known)) == 0:
        return None
    # One known word below rows as full as its own is a value, such as the role "user".
    if score == 1 and any(row.filled >= rows[at].filled > 1 for row in rows[:at]):
        return None
    return None if _names_recur(rows[at], rows[at + 1 :]) else at


def _names_recur(row: Row, below: list[Row]) -> bool:
    """Whether these are ids after all, as in ``node1 node2`` above ``node2 node3``."""
    values = {_stem(cell) for other in below if other.cells != row.cells for cell in other.cells}
    names = [cell for cell in row.cells if cell and not _NUMBER_OR_DATE.fullmatch(cell)]
    return all(_stem(name) in values for name in names)


def _stem(cell: str) -> str:
    return re.sub(r"\d+$", "0", cell)


def _is_title(rows: list[Row], at: int) -> bool:
    row, below = rows[at], rows[at + 1 :]
    if not below:
        return False
    if row.line.startswith(COMMENT_MARKS):
        return not all(other.line.startswith(COMMENT_MARKS) for other in below)
    if row.has_number and all(map(_NUMBER_OR_DATE.fullmatch, filter(None, row.cells))):
        return False
    alone = row.filled == 1 < below[-1].filled
    prose = len(row.cells) != _usual_width(rows[at:]) and not row.has_number
    return alone or (prose and all(other.has_number for other in below[1:] or below))


def _is_text_above_numbers(rows: list[Row]) -> bool:
    first, *below = rows
    columns = zip(*(row.cells for row in below), strict=False)
    numeric = any(all(map(_NUMBER_OR_DATE.fullmatch, column)) for column in columns)
    return numeric and not first.has_number


def _header_in_comment(
    lines: dict[int, str], separator: str, width: int, known: set[str]
) -> Row | None:
    """NumPy and SNAP write the header as a comment."""
    for number, line in lines.items():
        row = Row(number, line, split_line(line.lstrip("#% "), separator))
        if len(row.cells) == width and _score(row, known) > 1:
            return row
    return None


def _is_count_line(rows: list[Row]) -> bool:
    return len(rows[0].cells) != _usual_width(rows) and all(map(str.isdecimal, rows[0].cells))
