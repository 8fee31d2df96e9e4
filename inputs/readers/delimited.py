"""The cells of a text file or spreadsheet, below its header."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recspread.common.errors import InputError
from recspread.common.wording import count
from recspread.inputs.readers.cells import COMMENT_MARKS, PADDING, Splitter
from recspread.inputs.readers.header import find_top
from recspread.inputs.readers.roles import Schema
from recspread.inputs.readers.separator import find_separator
from recspread.inputs.readers.sheets import is_workbook
from recspread.inputs.readers.text import Lines

_TOP_LINES = 60
_MOST_COLUMNS = 2000


class _Form(NamedTuple):
    """Lines that no CSV dialect describes: a sign in the first line, and a rewrite for them all."""

    sign: str
    old: str
    new: str
    separator: str

    def rewrite(self, lines: Lines) -> Lines:
        return Lines(pc.replace_substring_regex(lines.text, self.old, self.new), lines.numbers)


_FORMS = [
    _Form(r"\d+::(\w+|.*\(\d{4}\))::", "::", "\t", "\t"),  # MovieLens 1M
    _Form(r"\S+ \S+ \{('.*)?\}$", r" \{(?:.*'weight': ([^,}]+))?.*\}$", r" \1", " "),  # NetworkX
]


class DelimitedFile:
    """Looks at the top of a file when made, and reads the rest once the columns are chosen."""

    def __init__(self, path: Path, blocks: Iterator[Lines], schema: Schema, known: set[str]):
        self.path = path
        empty = InputError(f"{path} has no rows of data. Check {schema.key}.")
        if (first := next(blocks, None)) is None:
            raise empty
        separator = "," if is_workbook(path) else schema.separator
        for form in _FORMS:
            if re.match(form.sign, first.text[0].as_py()):
                first, blocks = form.rewrite(first), map(form.rewrite, blocks)
                separator = form.separator
        lines = _top_lines(first)
        self.separator = separator or find_separator(path, list(lines.values()), schema, known)
        self.top = find_top(lines, self.separator, schema, known)
        if not self.top.body:
            raise empty
        if self.top.width > _MOST_COLUMNS:
            raise InputError(f"{path} has over {_MOST_COLUMNS:,} columns. Remove the unused ones.")
        start = self.top.body[0].number
        rows_above = {row.number for row in [*self.top.titles, self.top.header] if row}
        comments = sum(
            number < start and number not in rows_above and line.startswith(COMMENT_MARKS)
            for number, line in lines.items()
        )
        self._splitter = Splitter(
            str(path), self.separator, self.top.width, self.top.numbered, comments
        )
        self._blocks = chain([first.without(first.numbers < start)], blocks)
        self._repeated_headers = 0

    def read(self, positions: list[int]) -> pd.DataFrame:
        """Text columns labelled by position and indexed by line number."""
        tables, numbers = [], []
        for block in self._blocks:
            table, lines = self._splitter.split(self._without_headers(block), positions)
            tables.append(table)
            numbers.append(lines.numbers)
        cells: pd.DataFrame = pa.concat_tables(tables).to_pandas()
        return cells.set_axis(positions, axis=1).set_axis(pd.Index(np.concatenate(numbers)))

    def _without_headers(self, lines: Lines) -> Lines:
        """Files joined end to end repeat their header."""
        if self.top.header is None:
            return lines
        rows = lines.without(pc.equal(lines.text, self.top.header.line))
        self._repeated_headers += len(lines.text) - len(rows.text)
        return rows

    def notes(self) -> list[str]:
        name, splitter, notes = self.path.name, self._splitter, []
        titles = self.top.titles
        skipped = {
            "comment line": splitter.comments,
            "repeated header": self._repeated_headers,
        }
        if titles:
            notes.append(
                f"Skipped {count(len(titles), 'line')} above the table in {name}, "
                f"starting with {titles[0].line.strip(self.separator)[:60]!r}."
            )
        notes += [f"Skipped {count(n, what)} in {name}." for what, n in skipped.items() if n]
        if splitter.hashtags:
            notes.append(
                f"Read {count(splitter.hashtags, 'line')} of {name} as data despite a leading # "
                "or %. To make a comment, put a space after the mark."
            )
        if splitter.stray_quotes:
            notes.append(
                f"Kept stray quotation marks as text in {count(splitter.stray_quotes, 'row')} "
                f"of {name}."
            )
        return notes


def _top_lines(block: Lines) -> dict[int, str]:
    """The first lines that are not blank, reaching past any long preamble of comments."""
    lines, rows = {}, 0
    for number, cell in zip(block.numbers, block.text[: 100 * _TOP_LINES], strict=False):
        line = cell.as_py()
        if line.strip(PADDING):
            lines[int(number)] = line
            rows += not line.startswith(COMMENT_MARKS)
        if rows == _TOP_LINES:
            break
    return lines
