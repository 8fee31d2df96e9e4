"""Reads a table from text: CleverCSV finds its separator, and Arrow splits it into cells."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from recspread.common.errors import InputError
from recspread.common.wording import count
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.roles import TableKind
from recspread.inputs.readers.rows import (
    COMMENT,
    PADDING,
    Row,
    first_lines,
    rows_of,
    split_line,
    top_lines,
)
from recspread.inputs.readers.top import Top, find_header, find_top

_MOST_COLUMNS = 2000
_MARKS = ["\t", ";", ",", "|"]
_NO_MARK = "\x1f"  # It stands in for a long separator, and splits a single column nowhere.
_MOVIELENS = rb"\s*\d+::[^\n]*::"
_MARKED_LINE = re.compile(rb"\n(?:[#%]|```|[-+]--)[^\r\n]*")
_NUMBER = r"[-+]?\d+([.,]\d+)?"
_WITH_OWN_COMMA = rf"{_NUMBER}|[^,]+(, [^,]+)+"


@dataclass
class TextTable:
    """A text whose first rows have been sorted out. The rest is split once columns are chosen."""

    path: Path
    content: bytes
    separator: str
    top: Top
    row_word: str = "line"
    """What the numbers of the rows count."""

    def cells(self, positions: list[int], hint: str) -> pd.DataFrame:
        """Give these columns as text, labelled by position and indexed by line number."""
        # Read without quotes, a stray quotation mark cannot swallow the rows after it. Only a
        # cell that runs over several lines needs the reading with quotes.
        cells, irregular = self._split(positions, has_long_cells=False)
        if any(line.count('"') % 2 for line in irregular.values()):
            cells, irregular = self._split(list(range(self.top.width)), has_long_cells=True)
            self._refuse_swallowed_rows(cells)
            cells, self.row_word = cells[positions], "row"
        if irregular:  # They are short, or hold a separator between quotation marks.
            rows = [self._full_row(number, line, hint) for number, line in irregular.items()]
            others = pd.DataFrame(rows, list(irregular), dtype="str")[positions]
            cells = pd.concat([cells, others]).sort_index()
        is_filled = np.any([cells[at] != "" for at in positions], axis=0)
        if header := self.top.header:  # Files that were joined end to end repeat their header.
            is_filled &= np.any([cells[at] != header.cells[at] for at in positions], axis=0)
        return cells if is_filled.all() else cells[is_filled]

    def _split(
        self, positions: list[int], has_long_cells: bool
    ) -> tuple[pd.DataFrame, dict[int, str]]:
        """Give the rows that have the table's width, and by number the lines of the others."""
        above, irregular = self.top.body[0].number - 1, {}

        def set_aside(row: Any) -> str:
            irregular[above + row.number] = row.text
            return "skip"

        names = [str(at) for at in range(self.top.width)]
        types = {names[at]: pa.large_string() for at in positions}
        table = pyarrow.csv.read_csv(
            pa.py_buffer(self.content)[sum(map(len, first_lines(self.content)[:above])) :],
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
            pyarrow.csv.ParseOptions(
                delimiter=self.separator,
                quote_char='"' if has_long_cells else False,
                newlines_in_values=has_long_cells,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=types, include_columns=types),
        )
        blocks = ([_cleaned(block, has_long_cells) for block in cells.chunks] for cells in table)
        columns = [pa.chunked_array(column, pa.large_string()) for column in blocks]
        cells = pa.table(columns, list(types)).to_pandas().set_axis(positions, axis=1)
        numbers = pd.RangeIndex(above + 1, above + 1 + len(table) + len(irregular))
        return cells.set_axis(numbers.difference(list(irregular))), irregular

    def _full_row(self, number: int, line: str, hint: str) -> list[str]:
        row, width = split_line(line, self.separator), self.top.width
        if any(row[width:]):
            raise InputError(
                f"{self.path}, line {number} has {len(row)} cells where the table has {width}. "
                f"Remove the extra cells, or put double quotes around text that holds "
                f"{self.separator!r}. {hint}".strip()
            )
        return row + [""] * (width - len(row))

    def _refuse_swallowed_rows(self, cells: pd.DataFrame) -> None:
        whole_row = f"\n(?:[^\n]*{re.escape(self.separator)}){{{self.top.width - 1}}}[^\n]*\n"
        for _, column in cells.items():
            if len(found := column[column.str.contains(whole_row)]):
                raise InputError(
                    f"In {self.path}, the quotation mark before {found.iloc[0][:40]!r} is not "
                    "closed until several rows later. Remove it, or double it within quotes."
                )


def _cleaned(cells: Any, is_unquoted: bool) -> Any:
    """Remove quotation marks and padding, skipping each step where a block has none."""
    text = cells.buffers()[2].to_pybytes()
    if b'"' in text:
        enclosed = r'^ +"((?:[^"]|"")*)" *$' if is_unquoted else r'^ *"((?:[^"]|"")*)" *$'
        is_enclosed = pc.match_substring_regex(cells, enclosed)
        inner = pc.utf8_slice_codeunits(pc.ascii_trim(cells.filter(is_enclosed), " "), 1, -1)
        cells = pc.replace_with_mask(cells, is_enclosed, pc.replace_substring(inner, '""', '"'))
    if any(mark.encode()[:1] in text for mark in PADDING):
        cells = pc.utf8_trim(cells, PADDING)
    return cells


def text_table(
    path: Path, content: bytes, separator: str | None, kind: TableKind, notes: InputNotes
) -> TextTable:
    """Find the separator, the header and the first row of UTF-8 ``content``."""
    separator = separator or ("::" if re.match(_MOVIELENS, content) else None)
    if separator and len(separator.encode()) > 1:
        content, separator = content.replace(separator.encode(), _NO_MARK.encode()), _NO_MARK
    lines = top_lines(content, kind.form.skip)
    separator = separator or _find_separator(path, lines, kind)
    top = find_top(path, rows := rows_of(lines, separator), kind)
    if top.width > _MOST_COLUMNS:
        raise InputError(f"{path} has over {_MOST_COLUMNS:,} columns. Remove the unused ones.")
    if top.titles:
        notes.add(
            f"Skipped {count(len(top.titles), 'line')} above the table in {path.name}, "
            f"starting with {top.titles[0].line.strip(separator)[:60]!r}."
        )
    if separator == " " and any(gap in content for gap in (b"  ", b"\t", b"\n ", b" \n", b" \r")):
        content = re.sub(rb"[ \t]+", b" ", re.sub(rb"(?m)^[ \t]+|[ \t]+(?=\r|$)", b"", content))
    content, comments = content.lstrip(b" "), 0
    # A table that has drawn lines starts with one, which spares most large files this search.
    if b"#" in content or b"%" in content or any(row.is_marked for row in rows):
        content, comments = _without_comments(content, separator, top)
    if comments:
        notes.add(f"Skipped {count(comments, 'comment line')} in {path.name}.")
    return TextTable(path, content, separator, top)


def _find_separator(path: Path, lines: dict[int, str], kind: TableKind) -> str:
    """A header with the usual names settles it. Without one, two plausible readings stop it."""
    may_be_one_column = ["user"] in kind.unnamed
    marks = [*_MARKS, _NO_MARK, " "] if may_be_one_column else [*_MARKS, " "]
    headers = {mark: find_header(rows_of(lines, mark), kind) for mark in marks}
    if scores := {mark: kind.score(row.cells) for mark, row in headers.items() if row}:
        return max(scores, key=scores.__getitem__)

    from clevercsv import Detector  # It takes a tenth of a second to load.

    rows = [line[:500] for line in lines.values() if not COMMENT.match(line)]
    rows = rows or list(lines.values())
    usual = [mark for mark in _MARKS if 2 * sum(mark in row for row in rows) > len(rows)]
    if may_be_one_column and rows and not usual:
        if any(len(split_line(row, " ")) == 1 for row in rows[1:]):
            return _NO_MARK
        if all(row.istitle() for row in rows) and re.fullmatch(r"\D+ \D+", rows[-1]):
            raise _splits_in_two_ways(path, rows[-1], "space", kind)
    dialect = Detector().detect("\n".join(rows), delimiters=usual) if len(usual) > 1 else None
    separator = str(dialect.delimiter if dialect and dialect.delimiter else [*usual, " "][0])
    below_any_title = rows[len(rows) // 2 :]
    return _comma_or_rival(path, below_any_title, kind) if separator == "," else separator


def _comma_or_rival(path: Path, rows: list[str], kind: TableKind) -> str:
    """A comma may only mark decimals or a pause, if another mark splits the rows evenly too."""
    for rival, name in ("\t", "tab"), (";", '";"'), (" ", "space"):
        split = [split_line(row, rival) for row in rows]
        if len({len(cells) for cells in split}) > 1 or len(split[0]) == 1:
            continue
        cells = [cell for row in split for cell in row]
        are_inside = all(re.fullmatch(_WITH_OWN_COMMA, cell) for cell in cells if "," in cell)
        are_numbers = len(split[0]) > 2 and all(re.fullmatch(_NUMBER, cell) for cell in cells)
        if are_inside and (rival != " " or are_numbers):
            return rival
        if are_inside or rival != " ":
            raise _splits_in_two_ways(path, rows[0], name, kind)
    return ","


def _splits_in_two_ways(path: Path, row: str, rival: str, kind: TableKind) -> InputError:
    cure = kind.settle('separator: ","', f"separator: {rival}")
    return InputError(f"{path} has rows such as {row[:60]!r}, which split in two ways. {cure}")


def _without_comments(content: bytes, separator: str, top: Top) -> tuple[bytes, int]:
    """Blank them, so that the other lines keep their numbers, and count them."""

    def is_comment(line: bytes) -> bool:
        text = line.decode().strip("\r\n")
        return top.is_comment(Row(0, text, split_line(text, separator)))

    if comments := sum(map(is_comment, _MARKED_LINE.findall(content))):
        content = _MARKED_LINE.sub(lambda line: b"\n" if is_comment(line[0]) else line[0], content)
    return content, comments + is_comment(first_lines(content)[0])
