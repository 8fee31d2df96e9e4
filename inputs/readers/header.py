"""Where a text table starts: below its title, comments and header, if it has them."""

import re
from dataclasses import dataclass, replace
from itertools import takewhile
from statistics import multimode

from recspread.inputs.readers.cells import COMMENT_MARKS, is_comment, split_line
from recspread.inputs.readers.roles import Schema, plain

_NUMBER_OR_DATE = re.compile(r"[-+.]?\d[\d.,:/ eETZ+-]*")
_PLACEHOLDER = re.compile(r"(?i)(?:v|x|col|column|field)[ _]?(\d+)")
_HEADER_WORDS = {"name", "title", "id", "node", "person", "who", "whom"}


@dataclass
class Row:
    number: int
    line: str
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def is_marked(self) -> bool:
        return self.line.startswith(COMMENT_MARKS)

    @property
    def has_number(self) -> bool:
        return any(map(_NUMBER_OR_DATE.fullmatch, self.cells))


@dataclass
class Top:
    """The first rows of a file, sorted out.

    ``counts`` is a line that declares the table's size. ``indexed`` says that the first column
    only numbers the rows, and ``numbered`` how many of the first two hold only whole numbers.
    """

    titles: list[Row]
    header: Row | None
    body: list[Row]
    counts: Row | None = None
    indexed: bool = False
    numbered: int = 0

    @property
    def width(self) -> int:
        return len(self.header.cells) if self.header else _usual_width(self.body)

    @property
    def labels(self) -> dict[int, str]:
        """A label for each position that has a name or values."""
        names = self.header.cells if self.header else [""] * self.width
        used = {at for row in self.body for at, cell in enumerate(row.cells) if cell}
        used -= {0} if self.indexed else set()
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
    rows = _with_row_names([row for row in rows if row.filled])
    unmarked = [row for row in rows if not row.is_marked]
    numbered = _numbered_columns(_sort_out(unmarked, {}, separator, schema, known).body)
    # A header may start with a mark too, as in "#id,age".
    headers = [
        row
        for row in takewhile(lambda row: row.is_marked, rows)
        if len(row.cells) == _usual_width(unmarked)
        and _score(row, known) >= (len(schema.required) if separator == " " else 1)
    ]
    rows = [row for row in rows if row in headers or not is_comment(row.line, separator, numbered)]
    return replace(_sort_out(rows, lines, separator, schema, known), numbered=numbered)


def count_header_names(lines: list[str], separator: str, known: set[str]) -> int:
    """How many known names the header has, if this separator gives one that fits the rows."""
    rows = [Row(0, line, split_line(line, separator)) for line in lines]
    at = _row_of_known_names(rows, known)
    if at is None or not 1 < len(rows[at].cells) == _usual_width(rows[at:]):
        return 0
    return _score(rows[at], known)


def _with_row_names(rows: list[Row]) -> list[Row]:
    """R's ``write.table`` starts each row with its quoted number, and gives that column no name."""
    if len(rows) < 2 or not rows[0].line.startswith('"') or rows[0].has_number:
        return rows
    first, *below = rows
    wider = len(first.cells) > 1 and all(len(row.cells) == len(first.cells) + 1 for row in below)
    numbers = {row.cells[0] for row in below if re.match(r'"\d+"', row.line)}
    if wider and len(numbers) == len(below):
        return [replace(first, cells=["", *first.cells]), *below]
    return rows


def _sort_out(
    rows: list[Row], lines: dict[int, str], separator: str, schema: Schema, known: set[str]
) -> Top:
    if (at := _row_of_known_names(rows, known)) is not None:
        return Top(rows[:at], rows[at], rows[at + 1 :])
    start = next((at for at in range(len(rows)) if not _is_title(rows, at, separator)), 0)
    titles, rows = rows[:start], rows[start:]
    if not rows:
        return Top(titles, None, rows)
    first, *below = rows
    if not schema.attributes and _numbers_the_columns(first, below):
        indexed = not first.cells[0] and all(row.cells[0].isdecimal() for row in below)
        return Top([*titles, first], None, below, indexed=indexed)
    if schema.attributes or _is_text_above_numbers(rows) or _describes(first, below, known):
        return Top(titles, first, below)
    comments = {number: line for number, line in lines.items() if number < first.number}
    header = _header_in_comment(comments, separator, _usual_width(rows), known)
    if schema.count_line and _is_count_line(rows):
        return Top(titles, header, below, counts=first)
    return Top(titles, header, rows)


def _numbered_columns(body: list[Row]) -> int:
    if not body or any(cell.startswith("#") for row in body for cell in row.cells[:2]):
        return 0
    columns = zip(*(row.cells[:2] for row in body), strict=False)
    return len(list(takewhile(lambda cells: all(map(str.isdecimal, cells)), columns)))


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


def _is_title(rows: list[Row], at: int, separator: str) -> bool:
    row, below = rows[at], rows[at + 1 :]
    if not below:
        return False
    if row.is_marked:
        return not (all(other.is_marked for other in below) or _is_hashtag(row, below, separator))
    if row.has_number and all(map(_NUMBER_OR_DATE.fullmatch, filter(None, row.cells))):
        return False
    if separator == " " and _has_a_pause(row) and not any(map(_has_a_pause, below)):
        return True
    alone = row.filled == 1 < below[-1].filled
    prose = len(row.cells) != _usual_width(rows[at:]) and not row.has_number
    return alone or (prose and all(other.has_number for other in below[1:] or below))


def _has_a_pause(row: Row) -> bool:
    """``Friends, 2024`` is prose, though spaces split it into as many cells as an edge."""
    return not row.line.startswith('"') and any(cell.endswith(",") for cell in row.cells[:-1])


def _is_hashtag(row: Row, below: list[Row], separator: str) -> bool:
    """Whether a first row that starts with a mark is like the rows below it."""
    if len(row.cells) != _usual_width([row, *below]) or not re.fullmatch(r"#\w+", row.cells[0]):
        return False
    ids = {cell for other in below for cell in other.cells[:2]}
    return (separator != " " and ", " not in row.line) or not ids.isdisjoint(row.cells)


def _numbers_the_columns(row: Row, below: list[Row]) -> bool:
    """pandas heads unnamed columns ``0,1``, or ``,0,1`` with its index, and R writes ``V1,V2``."""
    names = row.cells if row.cells[0] else row.cells[1:]
    if not below or len(row.cells) != _usual_width([row, *below]):
        return False
    if names == [str(at) for at in range(len(names))]:
        columns = zip(*(other.cells for other in below), strict=False)
        # Above nothing but numbers, 0,1 is as likely to be an edge.
        return names != row.cells or any(map(_holds_only_words, columns))
    numbers = [int(match[1]) for match in map(_PLACEHOLDER.fullmatch, names) if match]
    return numbers == list(range(1, len(names) + 1)) and not _names_recur(row, below)


def _holds_only_words(cells: tuple[str, ...]) -> bool:
    return any(cells) and not any(re.fullmatch(r"[-+\d.,eE]*\d", cell) for cell in cells)


def _describes(row: Row, below: list[Row], known: set[str]) -> bool:
    """Whether each cell has a header's word that no row has, as in ``person_a,person_b``."""
    values = {word for other in below for word in _words(other.line)}
    words = (known | _HEADER_WORDS) - values
    return bool(below) and not row.has_number and all(_words(cell) & words for cell in row.cells)


def _words(text: str) -> set[str]:
    return {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", text)}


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
