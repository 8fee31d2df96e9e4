"""Lines into cells, without losing a row to a stray quotation mark."""

import csv
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from recspread.common.errors import InputError
from recspread.inputs.readers.text import MOST_LINES_IN_A_CELL, Lines

COMMENT_MARKS = ("#", "%", "```")
PADDING = " \t\u00a0\u3000\u200b\ufeff\0"
QUOTED = '"(?:[^"]|"")*"'


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line. A quotation mark that does not enclose a whole cell is text."""
    if separator == " ":
        cells = re.findall(rf"{QUOTED}(?!\S)|\S+", line)
    else:
        cell = rf" *{QUOTED} *(?=[{separator}]|$)|[^{separator}]*"
        cells = re.findall(rf"[{separator}]({cell})", separator + line)
    return [_unquoted(cell.strip(PADDING)) for cell in cells]


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip(PADDING) if re.fullmatch(QUOTED, cell) else cell


def is_comment(line: str, separator: str, numbered: int = 0) -> bool:
    """``# a remark`` is one, but ``#jazz,ann`` is a row about a hashtag.

    Where the first ``numbered`` columns hold whole numbers, ``#2,3`` and ``#more edges`` are
    comments too.
    """
    if not line.startswith(COMMENT_MARKS):
        return False
    rest = line.lstrip("#%")
    if rest[:1].isspace() or separator not in line:
        return True
    hashtag = rf"[^\W\d]\w*[{separator}]" + (r" *\d" if numbered > 1 else "")
    return numbered > 0 and (separator == " " or not re.match(hashtag, rest))


@dataclass
class Splitter:
    """Splits the rows of one table, and counts what was not plain.

    Arrow parses the lines that hold exactly ``width`` well-formed cells. The others are first
    rewritten into that form one by one, so every row keeps its line number.
    """

    name: str
    separator: str
    width: int
    numbered: int = 0
    comments: int = 0
    hashtags: int = 0
    stray_quotes: int = 0

    def split(self, lines: Lines, positions: list[int]) -> tuple[Any, Lines]:
        """An Arrow table of the cells at these positions, and the lines they came from."""
        lines = self._regular(self._without_filler(lines))
        names = [str(position) for position in range(self.width)]
        kept = [names[position] for position in positions]
        whole = pa.LargeListArray.from_arrays([0, len(lines.text)], lines.text)
        data = pc.binary_join(whole, pa.scalar("\n", pa.large_string()))[0].as_buffer()
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data if data.size else b"\n"),
            pyarrow.csv.ReadOptions(column_names=names, block_size=data.size + 2),
            pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(kept, pa.large_string()), include_columns=kept
            ),
        )
        return pa.table([pc.utf8_trim(cells, PADDING) for cells in table.columns], kept), lines

    def _without_filler(self, lines: Lines) -> Lines:
        if self.separator == " ":
            lines = Lines(_single_spaced(lines.text), lines.numbers)
        content = pc.utf8_ltrim(lines.text, PADDING + self.separator + '"')
        filler = np.asarray(pc.binary_length(content)) == 0
        marked = np.any([pc.starts_with(lines.text, mark) for mark in COMMENT_MARKS], axis=0)
        comments = [
            is_comment(line, self.separator, self.numbered)
            for line in lines.text.filter(marked).tolist()
        ]
        filler[marked] = comments
        self.comments += sum(comments)
        self.hashtags += len(comments) - sum(comments)
        return lines.without(filler)

    def _regular(self, lines: Lines) -> Lines:
        mark = self.separator
        plain = '[^" ][^ ]*' if mark == " " else f' *(?:[^" {mark}][^{mark}]*)?'
        cell = f"(?:{QUOTED}|{plain})"
        row = f"^{cell}" + f"[{mark}]{cell}" * (self.width - 1) + "$"
        irregular = ~np.asarray(pc.match_substring_regex(lines.text, row))
        if not irregular.any():
            return lines
        continuing = np.zeros_like(irregular)
        rewritten = []
        for at in np.flatnonzero(irregular).tolist():
            cells: list[str] = []
            if not continuing[at]:
                cells, span = self._row_at(lines.text, at)
                continuing[at + 1 : at + span] = True
            rewritten.append(self._written(cells, lines.numbers[at]))
        text = pc.replace_with_mask(lines.text, irregular, pa.array(rewritten, lines.text.type))
        return Lines(text, lines.numbers).without(continuing)

    def _row_at(self, text: Any, at: int) -> tuple[list[str], int]:
        """The cells of an irregular row, and the number of lines that it spans."""
        line = text[at].as_py()
        if self.width == 1 and self.separator == " ":
            return [line], 1
        cells = split_line(line, self.separator)
        if any(cell.startswith('"') for cell in cells) and (
            spanning := self._spanning_row(text[at : at + MOST_LINES_IN_A_CELL].tolist())
        ):
            return spanning
        # Stray marks in two cells of one line pair up and hide the separators between them.
        if len(cells) < self.width and self._is_whole(line) and f"{self.separator} " not in line:
            cells = line.split(self.separator)
        self.stray_quotes += any(cell.startswith('"') for cell in cells)
        return cells, 1

    def _spanning_row(self, lines: list[str]) -> tuple[list[str], int] | None:
        """A quoted cell may hold line breaks, unless the lines are whole rows by themselves."""
        ended = (line + "\n" for line in lines)
        reader = csv.reader(ended, delimiter=self.separator, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
        except csv.Error:
            return None
        span = reader.line_num
        if len(cells) != self.width or all(map(self._is_whole, lines[:span])):
            return None
        return cells, span

    def _is_whole(self, line: str) -> bool:
        return line.count(self.separator) == self.width - 1

    def _written(self, cells: list[str], number: int) -> str:
        if any(cells[self.width :]):
            raise InputError(
                f"{self.name}, line {number} has {len(cells)} cells where the table has "
                f"{self.width}. Remove the extra cells, or put double quotes around text that "
                f"holds {self.separator!r}."
            )
        padded = (cells + [""] * self.width)[: self.width]
        return self.separator.join('"' + cell.replace('"', '""') + '"' for cell in padded)


def _single_spaced(text: Any) -> Any:
    words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(text))
    return pc.binary_join(words, pa.scalar(" ", text.type))
