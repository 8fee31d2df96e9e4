"""Reads a table from text: CleverCSV finds its separator, and Arrow splits it into cells."""

import csv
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
from recspread.inputs.readers.roles import TableKind
from recspread.inputs.readers.rows import COMMENT_MARKS, PADDING, Row
from recspread.inputs.readers.top import Top, find_header, find_top
from recspread.scenarios.schema.table_format import TableFormat

TOP_ROWS, MOST_COLUMNS = 60, 2000
_TOP_BYTES = 4_000_000
_MARKS = ["\t", ";", ",", "|"]
_NO_MARK = "\x1f"  # It stands in for a long separator, and splits a single column nowhere.
_MOVIELENS = rb"\s*\d+::[^\n]*::"
_NUMBER = r"[-+]?\d+([.,]\d+)?"
_WITH_OWN_COMMA = rf"{_NUMBER}|[^,]+(, [^,]+)+"


@dataclass
class TextTable:
    """A text whose first rows have been sorted out. The rest is split once columns are chosen."""

    path: Path
    content: bytes
    separator: str
    top: Top
    comments: int
    row_word: str = "line"
    """What the numbers of the rows count."""

    def cells(self, positions: list[int], hint: str = "") -> pd.DataFrame:
        """Give these columns as text, labelled by position and indexed by line number."""
        first = self.top.body[0].number
        body = memoryview(self.content)[len(b"".join(_first_lines(self.content)[: first - 1])) :]
        # Read without quotes, a stray quotation mark cannot swallow the rows after it. Only a
        # cell that runs over several lines needs the reading with quotes.
        table, irregular = _split(self, body, positions, quote=False)
        has_long_cells = any(line.count('"') % 2 for line in irregular.values())
        if has_long_cells:
            table, irregular = _split(self, body, positions, quote='"')
            self.row_word = "row"
            self._refuse_swallowed_rows(table)
        columns = {
            at: pa.chunked_array(
                [_cleaned(block, not has_long_cells) for block in table[str(at)].chunks],
                pa.large_string(),
            )
            for at in positions
        }
        cells: pd.DataFrame = pa.table(list(columns.values()), list(map(str, columns))).to_pandas()
        cells.columns, cells.index = pd.Index(positions), pd.RangeIndex(first, first + len(cells))
        if irregular:
            rows = {first - 1 + at: line for at, line in irregular.items()}
            cells = self._with_irregular_rows(cells, rows, hint)
        is_filled = np.any([column != "" for _, column in cells.items()], axis=0)
        if self.top.header:  # Files that were joined end to end repeat their header.
            names = self.top.header.cells
            is_filled &= np.any([column != names[at] for at, column in cells.items()], axis=0)  # type: ignore[call-overload]
        return cells if is_filled.all() else cells[is_filled]

    def _with_irregular_rows(
        self, cells: pd.DataFrame, lines: dict[int, str], hint: str
    ) -> pd.DataFrame:
        """Put in the lines that are short, or that hold a separator between quotation marks."""
        width, rows = self.top.width, {}
        for number, line in lines.items():
            row = split_line(line, self.separator)
            if any(row[width:]):
                raise InputError(
                    f"{self.path}, line {number} has {len(row)} cells where the table has {width}. "
                    f"Remove the extra cells, or put double quotes around text that holds "
                    f"{self.separator!r}. {hint}".strip()
                )
            rows[number] = [row[at] if at < len(row) else "" for at in cells.columns]  # type: ignore[call-overload,operator]
        first = self.top.body[0].number
        numbers = np.setdiff1d(np.arange(first, first + len(cells) + len(rows)), list(rows), True)
        others = pd.DataFrame(list(rows.values()), list(rows), cells.columns, dtype="str")
        return pd.concat([cells.set_axis(numbers), others]).sort_index()

    def _refuse_swallowed_rows(self, table: Any) -> None:
        whole_row = f"\n(?:[^\n]*{re.escape(self.separator)}){{{self.top.width - 1}}}[^\n]*\n"
        for column in table.columns:
            if len(found := column.filter(pc.match_substring_regex(column, whole_row))):
                raise InputError(
                    f"In {self.path}, the quotation mark before {found[0].as_py()[:40]!r} is not "
                    "closed until several rows later. Remove it, or double it within quotes."
                )


def _cleaned(cells: Any, has_quotes: bool) -> Any:
    """Remove quotation marks and padding, skipping each step where a block has none."""
    text = cells.buffers()[2].to_pybytes()
    if b'"' in text:
        enclosed = r'^ *"((?:[^"]|"")*)" *$' if has_quotes else r'^ +"((?:[^"]|"")*)" *$'
        is_enclosed = pc.match_substring_regex(cells, enclosed)
        inner = pc.utf8_slice_codeunits(pc.ascii_trim(cells.filter(is_enclosed), " "), 1, -1)
        cells = pc.replace_with_mask(cells, is_enclosed, pc.replace_substring(inner, '""', '"'))
    if any(mark.encode()[:1] in text for mark in PADDING):
        cells = pc.utf8_trim(cells, PADDING)
    return cells


def _split(
    text: TextTable, body: memoryview, positions: list[int], quote: str | bool
) -> tuple[Any, dict[int, str]]:
    """Give Arrow's table, and by number the lines that have another number of cells."""
    irregular: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        irregular[row.number] = row.text
        return "skip"

    names = [str(at) for at in range(text.top.width)]
    wanted = names if quote else [names[at] for at in positions]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(body)),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
        pyarrow.csv.ParseOptions(
            delimiter=text.separator,
            quote_char=quote,
            newlines_in_values=bool(quote),
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(
            check_utf8=False,
            column_types=dict.fromkeys(wanted, pa.large_string()),
            include_columns=wanted,
        ),
    )
    return table, irregular


def split_line(line: str, separator: str) -> list[str]:
    """Split one line. If its quotation marks do not enclose whole cells, they are text."""
    line = " ".join(line.split()) if separator == " " else line
    try:
        cells = next(
            csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True), []
        )
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip(PADDING) for cell in cells]


def text_table(path: Path, content: bytes, kind: TableKind, form: TableFormat) -> TextTable:
    """Find the separator, the header and the first row of UTF-8 ``content``."""
    separator = form.separator or ("::" if re.match(_MOVIELENS, content) else None)
    if separator and len(separator.encode()) > 1:
        content, separator = content.replace(separator.encode(), _NO_MARK.encode()), _NO_MARK
    lines = top_lines(content, form.skip or 0)
    separator = separator or _find_separator(path, lines, kind)
    top = find_top(path, _rows(lines, separator), kind, form)
    if top.width > MOST_COLUMNS:
        raise InputError(f"{path} has over {MOST_COLUMNS:,} columns. Remove the unused ones.")
    if separator == " " and any(gap in content for gap in (b"  ", b"\t", b"\n ", b" \n", b" \r")):
        content = re.sub(rb"[ \t]+", b" ", re.sub(rb"(?m)^[ \t]+|[ \t]+(?=\r|$)", b"", content))
    content, comments = _without_comments(content.lstrip(b" "), separator, top)
    return TextTable(path, content, separator, top, comments)


def _first_lines(content: bytes) -> list[bytes]:
    return content[:_TOP_BYTES].splitlines(keepends=True)


def top_lines(content: bytes, skip: int = 0) -> dict[int, str]:
    """Give the first lines that hold anything, by number, reaching past any long preamble."""
    lines, rows = {}, 0
    for number, raw in enumerate(_first_lines(content)[skip:], skip + 1):
        if (line := raw.decode(errors="replace").rstrip("\r\n")).strip(PADDING + ',;|"'):
            lines[number] = line
            rows += not line.startswith(COMMENT_MARKS)
        if rows == TOP_ROWS:
            break
    return lines


def _rows(lines: dict[int, str], separator: str) -> list[Row]:
    return [Row(number, line, split_line(line, separator)) for number, line in lines.items()]


def _find_separator(path: Path, lines: dict[int, str], kind: TableKind) -> str:
    """A header with the usual names settles it. Without one, two plausible readings stop it."""
    marks = [*_MARKS, _NO_MARK, " "] if ["user"] in kind.unnamed else [*_MARKS, " "]
    headers = {mark: find_header(_rows(lines, mark), kind) for mark in marks}
    headed = {mark: kind.score(row.cells) for mark, row in headers.items() if row}
    if headed:
        return max(headed, key=headed.__getitem__)

    from clevercsv import Detector  # It takes a tenth of a second to load.

    rows = [line[:500] for line in lines.values() if not line.startswith(COMMENT_MARKS)]
    rows = rows or list(lines.values())
    usual = [mark for mark in _MARKS if 2 * sum(mark in row for row in rows) > len(rows)]
    dialect = Detector().detect("\n".join(rows), delimiters=usual) if len(usual) > 1 else None
    separator = str(dialect.delimiter if dialect and dialect.delimiter else [*usual, " "][0])
    if separator != ",":
        return separator
    return _comma_or_rival(path, rows[len(rows) // 2 :], kind)  # These rows are below any title.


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
            cure = kind.settle('separator: ","', f"separator: {name}")
            raise InputError(
                f"{path} has rows such as {rows[0][:60]!r}, which split in two ways. {cure}"
            )
    return ","


def _without_comments(content: bytes, separator: str, top: Top) -> tuple[bytes, int]:
    """Blank them, so that the other lines keep their numbers, and count them."""
    comments = []

    def kept(line: re.Match[bytes]) -> bytes:
        text = line[0].decode()
        if not top.is_comment(Row(0, text, split_line(text, separator))):
            return line[0]
        comments.append(text)
        return b""

    if any(mark[0].encode() in content and mark.encode() in content for mark in COMMENT_MARKS):
        content = re.sub(rb"(?m)^(?:[#%]|```|[-+]--)[^\r\n]*", kept, content)
    return content, len(comments)
