"""Sorts a table's first rows into titles, a header and data, or asks which they are."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import multimode

from recspread.common.errors import InputError
from recspread.inputs.readers.roles import TableKind, words_of
from recspread.scenarios.schema.table_format import TableFormat

COMMENT_MARKS = ("#", "%", "```", "---", "+--")  # Database shells draw lines with the last two.
PADDING = " \t\u00a0\u3000\u200b\ufeff\0"
_NUMBER_OR_DATE = re.compile(r"[-+.]?\d[\d.,:/ eETZ+-]*")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_HEADER_WORDS = {"name", "title", "id", "node", "person", "who", "whom"}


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
        return self.line.startswith(COMMENT_MARKS) and not _SPREADSHEET_ERROR.match(self.line)


@dataclass(frozen=True)
class Top:
    """A table's first rows. ``size_line`` is a first line of whole numbers unlike the others."""

    titles: list[Row]
    header: Row | None
    body: list[Row]
    size_line: Row | None = None
    is_indexed: bool = False
    """Whether the first column only numbers the rows."""

    @property
    def width(self) -> int:
        return len(self.header.cells) if self.header else _usual_width(self.body)

    @property
    def labels(self) -> dict[int, str]:
        """A label for each position that has a name or values."""
        names = self.header.cells if self.header else [""] * self.width
        used = {at for row in self.body for at, cell in enumerate(row.cells) if cell}
        labels = {
            at: name or f"column {at + 1}" for at, name in enumerate(names) if name or at in used
        }
        return {at: label for at, label in labels.items() if at or not self.is_indexed}

    def is_comment(self, row: Row) -> bool:
        """``# a remark`` is one, but among words ``#jazz,ann`` is a row about a hashtag."""
        if not row.is_marked:
            return False
        is_remark = not re.match(r"[#%][^\s#%]", row.line) or row.cells[0].endswith(":")
        if is_remark or len(row.cells) != self.width or self.width == 1:
            return True
        numbers = _number_columns([other for other in self.body if not other.is_marked])
        is_hashtag = not row.line[1].isdecimal()
        fits_the_rest = numbers == {0} or _has_number(row)
        return 0 in numbers and not (is_hashtag and fits_the_rest)


def find_top(path: Path, rows: list[Row], kind: TableKind, form: TableFormat) -> Top:
    header = find_header(rows, kind) if form.header is not False and not form.skip else None
    unmarked = Top([], header, [row for row in rows if not row.is_marked] or rows)
    rows = [
        row
        for row in rows
        if not unmarked.is_comment(row) or (header and row.number == header.number)
    ]
    if header:
        titles = [row for row in rows if row.number < header.number]
        top = Top(titles, header, rows[len(titles) + 1 :])
    else:
        titles = [] if form.skip is not None else _titles(rows)
        top = _without_known_names(path, titles, rows[len(titles) :], kind, form)
    if not top.body:
        raise InputError(f"{path} has no rows of data. Check {kind.key}.")
    if top.header and _has_row_names(top.header, top.body):
        return replace(
            top, header=replace(top.header, cells=["", *top.header.cells]), is_indexed=True
        )
    if top.header and not kind.attributes and top.width > len(kind.required):
        is_numbered = are_row_numbers([row.cells[0] for row in top.body])
        return replace(top, is_indexed=is_numbered and not top.header.cells[0])
    return top


def find_header(rows: list[Row], kind: TableKind) -> Row | None:
    """Find the row that names the wanted columns. NumPy and SNAP write it as a comment."""
    best, best_score = None, 0
    for at, row in enumerate(rows):
        below = [
            other for other in rows[at + 1 :] if not other.is_marked and other.cells != row.cells
        ]
        cells = row.cells
        if row.is_marked and cells:
            first = cells[0].lstrip("#% ")
            cells = [first, *cells[1:]] if first or " " not in row.line else cells[1:]
        score, named = kind.score(cells), replace(row, cells=cells)
        if score <= best_score or _names_recur(named, below):
            continue
        width = _usual_width([named, *below])
        fits = (
            len(cells) == width
            or _has_row_names(named, below)
            or (score > 1 and len(cells) > width)
        )
        # One known word is a value if it stands below a row as full as its own, or in a remark.
        is_alone = score == 1 and (
            row.is_marked or any(o.filled >= row.filled > 1 for o in rows[:at])
        )
        is_one_column = len(cells) == 1 and any(
            re.search("[,;\t|]", o.line) for o in [row, *below[:1]]
        )
        if fits and not is_alone and not is_one_column and (score > 1 or not _has_number(named)):
            best, best_score = named, score
    return best


def _without_known_names(
    path: Path, titles: list[Row], rows: list[Row], kind: TableKind, form: TableFormat
) -> Top:
    if not rows:
        return Top(titles, None, rows)
    first, *below = rows
    if form.header is not None:
        return Top(titles, first, below) if form.header else Top(titles, None, rows)
    if kind.attributes or find_header(rows, kind) == first:
        return Top(titles, first, below)
    if below and _are_placeholders(first, below):
        is_indexed = not first.cells[0] or _has_row_names(first, below)
        return Top([*titles, first], None, below, is_indexed=is_indexed)
    numbers = _number_columns(below)
    if below and not _has_number(first) and (numbers or _describes(first, below, kind)):
        return Top(titles, first, below)
    if _has_row_names(first, below) or _alone_has_no_digits(first, below):
        return Top(titles, first, below)
    if len(first.cells) != _usual_width(rows) and all(map(str.isdecimal, first.cells)):
        return (
            Top(titles, None, below, size_line=first)
            if kind.has_size_line
            else Top(titles, None, rows)
        )
    ids = {cell for row in below for cell in row.cells[:2]}
    is_pandas_header = first.cells == ["0", "1"] and ids and ids.isdisjoint({"0", "1", "2"})
    if (len(below) > 1 and not _is_like(first, numbers) and ids.isdisjoint(first.cells[:1])) or (
        is_pandas_header and "," in first.line
    ):
        cure = kind.settle(f"skip: {first.number}", "header: false")
        raise InputError(
            f"{path}, line {first.number}: {first.line[:60]!r} is unlike the rows below it. It may "
            f"be a title or a header to skip, or else data. {cure}"
        )
    return Top(titles, None, rows)


def _titles(rows: list[Row]) -> list[Row]:
    """Give the first rows that are plainly none of the table's: a lone cell, or prose."""
    for at, row in enumerate(rows[:-1]):
        below = rows[at + 1 :]
        is_words = not all(map(_NUMBER_OR_DATE.fullmatch, filter(None, row.cells)))
        heads_numbers = not row.cells[0] and are_row_numbers([other.cells[0] for other in below])
        is_lone = row.filled == 1 < below[-1].filled and not heads_numbers
        is_prose = len(row.cells) != _usual_width(rows[at:]) and _number_columns(below[1:] or below)
        has_pause = _has_pause(row) and not any(map(_has_pause, below))
        if not (is_words and (is_lone or is_prose or has_pause)) or _has_row_names(row, below):
            return rows[:at]
    return rows[:-1]


def _has_pause(row: Row) -> bool:
    return any(cell.endswith(",") for cell in row.cells[:-1])


def _usual_width(rows: list[Row]) -> int:
    widths = [len(row.cells) for row in rows]
    # A first row of another width may be a title or a size line, so it loses a tie.
    return max(multimode(widths[1:] or widths), default=0)


def _has_number(row: Row) -> bool:
    return any(map(_NUMBER_OR_DATE.fullmatch, row.cells))


def _number_columns(rows: list[Row]) -> set[int]:
    columns = zip(*(row.cells for row in rows), strict=False)
    return {at for at, cells in enumerate(columns) if all(map(_NUMBER_OR_DATE.fullmatch, cells))}


def _is_like(row: Row, numbers: set[int]) -> bool:
    """Say whether a row has a number, or nothing, in each of these columns."""
    cells = (cell for at, cell in enumerate(row.cells) if cell and at in numbers)
    return all(map(_NUMBER_OR_DATE.fullmatch, cells))


def _names_recur(row: Row, below: list[Row]) -> bool:
    """Say whether these are ids after all, as in ``node1 node2`` above ``node2 node3``."""
    values = {re.sub(r"\d+", "0", cell) for other in below for cell in other.cells}
    names = [cell for cell in row.cells if cell and not _NUMBER_OR_DATE.fullmatch(cell)]
    return all(re.sub(r"\d+", "0", name) in values for name in names)


def _has_row_names(header: Row, below: list[Row]) -> bool:
    """R's ``write.table`` starts each row with its quoted name, and gives that column no name."""
    are_wider = all(len(row.cells) == len(header.cells) + 1 for row in below)
    are_quoted = all(row.line.startswith('"') for row in [header, *below])
    return are_wider and are_quoted and len({row.cells[0] for row in below}) == len(below) > 0


def are_row_numbers(cells: list[str]) -> bool:
    """R and pandas write these in a first column that has no name."""
    return any(cells == [str(first + at) for at in range(len(cells))] for first in (0, 1))


def _alone_has_no_digits(row: Row, below: list[Row]) -> bool:
    """Say whether a row is like ``Quelle;Ziel`` above several rows like ``u0;u1``."""
    are_coded = all(re.search(r"\d", cell) for other in below for cell in other.cells[:2])
    return len(below) >= 5 and are_coded and not re.search(r"\d", row.line)


def _are_placeholders(row: Row, below: list[Row]) -> bool:
    """pandas heads unnamed columns ``0,1``, or ``,0,1`` with its index, and R writes ``V1,V2``."""
    names = row.cells if row.cells[0] else row.cells[1:]
    if names == [str(at) for at in range(len(names))]:  # Above numbers, 0,1 may be an edge.
        is_above_words = any(
            not any(_NUMBER_OR_DATE.fullmatch(o.cells[at]) for o in below if at < len(o.cells))
            for at in range(len(names))
        )
        return len(row.cells) == _usual_width([row, *below]) and (
            names != row.cells or is_above_words
        )
    numbers = [re.sub(r"(?i)^(v|x|col|column|field)[ _]?", "#", name) for name in names]
    return numbers == [f"#{at + 1}" for at in range(len(names))] and not _names_recur(row, below)


def _describes(row: Row, below: list[Row], kind: TableKind) -> bool:
    """Say whether each cell has a header's word that no row has, as in ``person_a,person_b``."""
    unused = (kind.names | _HEADER_WORDS) - {
        word for other in below for word in words_of(other.line)
    }
    return all(unused.intersection(words_of(cell)) for cell in row.cells)
