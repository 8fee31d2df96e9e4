"""Sorts a table's first rows into titles, a header and data, or asks which they are."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from recspread.common.errors import InputError
from recspread.inputs.readers.roles import TableKind, words_of
from recspread.inputs.readers.rows import (
    Row,
    are_placeholders,
    heads_row_names,
    names_recur,
    number_columns,
    usual_width,
)

_HEADER_WORDS = {"name", "title", "id", "node", "person", "who", "whom"}
_FEWEST_FOR_A_PATTERN = 5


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
        return len(self.header.cells) if self.header else usual_width(self.body)

    @property
    def labels(self) -> dict[int, str]:
        """Give a label for each position that has a name or values."""
        names = self.header.cells if self.header else [""] * self.width
        used = {at for row in self.body for at, cell in enumerate(row.cells) if cell}
        return {
            at: name or f"column {at + 1}"
            for at, name in enumerate(names)
            if (name or at in used) and not (at == 0 and self.is_indexed)
        }

    def is_comment(self, row: Row) -> bool:
        """``# a remark`` is one, but among words ``#jazz,ann`` is a row about a hashtag."""
        if not row.is_marked:
            return False
        is_remark = not re.match(r"[#%][^\s#%]", row.line) or row.cells[0].endswith(":")
        if is_remark or len(row.cells) != self.width or self.width == 1:
            return True
        numbers = number_columns([other for other in self.body if not other.is_marked])
        is_hashtag = not row.line[1].isdecimal() and (numbers == {0} or row.numbers)
        return 0 in numbers and not is_hashtag


def find_top(path: Path, rows: list[Row], kind: TableKind) -> Top:
    form = kind.form
    header = find_header(rows, kind) if form.header is not False and not form.skip else None
    unmarked = Top([], header, [row for row in rows if not row.is_marked] or rows)
    rows = [row for row in rows if not unmarked.is_comment(row)]
    if header:
        titles = [row for row in rows if row.number < header.number]
        top = Top(titles, header, [row for row in rows if row.number > header.number])
    else:
        titles = [] if form.skip is not None else _titles(rows)
        top = _without_known_names(path, titles, rows[len(titles) :], kind)
    if not top.body:
        raise InputError(f"{path} has no rows of data. Check {kind.key}.")
    if top.header and top.width > len(kind.required) and heads_row_names(top.header, top.body):
        # Among attributes they may be the ids, unless R's header has no cell for them.
        has_no_cell = re.match('"[^"]', top.header.line)
        return replace(top, is_indexed=bool(has_no_cell or not kind.attributes))
    return top


def find_header(rows: list[Row], kind: TableKind) -> Row | None:
    """Find the row that names the most wanted columns, if any row can be a header."""
    best, best_score = None, 0
    for at, row in enumerate(map(_without_comment_mark, rows)):
        score = kind.score(row.cells)
        if score > best_score and _can_be_header(row, score, rows[:at], rows[at + 1 :]):
            best, best_score = row, score
    return best


def _without_comment_mark(row: Row) -> Row:
    """NumPy and SNAP write the header as a comment."""
    if not row.is_marked:
        return row
    first, *others = row.cells
    first = first.lstrip("#% ")
    return replace(row, cells=[first, *others] if first or " " not in row.line else others)


def _can_be_header(row: Row, known_names: int, above: list[Row], below: list[Row]) -> bool:
    below = [other for other in below if not other.is_marked and other.cells != row.cells]
    spare_cells = len(row.cells) - usual_width([row, *below])
    if names_recur(row, below):
        return False
    if known_names > 1:
        return spare_cells >= 0
    # One known word is a value if it stands in a remark, among numbers, or below a full row.
    if row.is_marked or row.numbers or any(other.filled >= row.filled > 1 for other in above):
        return False
    if len(row.cells) == 1 and any(re.search("[,;\t|]", other.line) for other in [row, *below[:1]]):
        return False
    return spare_cells == 0


def _titles(rows: list[Row]) -> list[Row]:
    """Give the first rows that are plainly none of the table's: a lone cell, or prose."""
    for at, row in enumerate(rows[:-1]):
        below = rows[at + 1 :]
        is_lone = row.filled == 1 < below[-1].filled
        is_prose = len(row.cells) != usual_width(rows[at:]) and number_columns(below[1:] or below)
        has_pause = row.has_pause and not any(other.has_pause for other in below)
        if heads_row_names(row, below) or not row.words or not (is_lone or is_prose or has_pause):
            return rows[:at]
    return rows[:-1]


def _without_known_names(path: Path, titles: list[Row], rows: list[Row], kind: TableKind) -> Top:
    if not rows or kind.form.header is False:
        return Top(titles, None, rows)
    first, *below = rows
    if kind.form.header or kind.attributes or find_header(rows, kind) == first:
        return Top(titles, first, below)
    if below and are_placeholders(first, below):
        return Top([*titles, first], None, below, is_indexed=not first.cells[0])
    if below and (heads_row_names(first, below) or _describes(first, below, kind)):
        return Top(titles, first, below)
    if len(first.cells) == usual_width(rows) or not all(map(str.isdecimal, first.cells)):
        _ask_if_unlike(path, first, below, kind)
    elif kind.has_size_line:
        return Top(titles, None, below, size_line=first)
    return Top(titles, None, rows)


def _describes(row: Row, below: list[Row], kind: TableKind) -> bool:
    """Say whether a row is words above numbers, above codes such as ``u7``, or about its cells."""
    if row.numbers:
        return False
    are_codes = all(re.search(r"\d", cell) for other in below for cell in other.cells[:2])
    if are_codes and len(below) >= _FEWEST_FOR_A_PATTERN and not re.search(r"\d", row.line):
        return True
    words_below = {word for other in below for word in words_of(other.line)}
    header_words = {*kind.role_by_name, *_HEADER_WORDS} - words_below  # As in person_a,person_b.
    is_descriptive = all(header_words.intersection(words_of(cell)) for cell in row.cells)
    return is_descriptive or bool(number_columns(below))


def _ask_if_unlike(path: Path, first: Row, below: list[Row], kind: TableKind) -> None:
    ids = {cell for row in below for cell in row.cells[:2]}
    is_unlike = len(below) > 1 and first.words & number_columns(below) and first.cells[0] not in ids
    may_be_from_pandas = first.line == "0,1" and ids and ids.isdisjoint({"0", "1", "2"})
    if is_unlike or may_be_from_pandas:
        cure = kind.settle(f"skip: {first.number}", "header: false")
        raise InputError(
            f"{path}, line {first.number}: {first.line[:60]!r} is unlike the rows below it. It may "
            f"be a title or a header to skip, or else data. {cure}"
        )
