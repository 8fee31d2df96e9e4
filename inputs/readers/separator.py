"""What separates a text table's cells. Meaning narrows the choice, and CleverCSV makes it."""

import re
from itertools import takewhile
from pathlib import Path

from recspread.common.errors import InputError
from recspread.common.files import format_of
from recspread.inputs.readers.cells import COMMENT_MARKS, QUOTED
from recspread.inputs.readers.header import count_header_names
from recspread.inputs.readers.roles import Schema, plain

# The less often a mark occurs within a cell, the earlier it stands.
_SEPARATORS = ["\t", ";", ",", "|", " "]
_ENOUGH_LINES = 60
_DECIMAL = r"[-+]?[\d.]*,\d+(?:[eE][-+]?\d+)?"
_DECIMALS_AFTER_IDS = re.compile(rf"[^ ,]+ [^ ,]+(?: (?:[^ ,]+|{_DECIMAL}))+")
_SPACED_NUMBERS = re.compile(r"(?:\d+,)?\d+ \d+(?:[ ,][\d.]+)*")


def find_separator(path: Path, lines: list[str], schema: Schema, known: set[str]) -> str:
    """``lines`` are the file's first, and ``known`` holds the names that a header may use."""
    from clevercsv import Detector  # It takes a tenth of a second to load.

    rows = [line for line in lines if not line.startswith(COMMENT_MARKS)] or lines[-_ENOUGH_LINES:]
    # Padding is taken out of the sample, where it would pass for a separator.
    rows = [re.sub(" *([,;\t| ]) *", r"\1", row.strip(" ")[:500]).replace("\0", "") for row in rows]
    marks = _plausible(path, rows, schema, known)
    dialect = Detector().detect("\n".join(rows), delimiters=marks) if len(marks) > 1 else None
    return str(dialect.delimiter) if dialect and dialect.delimiter else marks[0]


def _plausible(path: Path, rows: list[str], schema: Schema, known: set[str]) -> list[str]:
    """The separators that the header and the values allow, the likeliest first."""
    names = {mark: count_header_names(rows, mark, known) for mark in _SEPARATORS}
    bare = [re.sub(QUOTED, "x", row) for row in rows]
    split = {mark: [row for row in bare if _has_two_cells(row, mark)] for mark in _SEPARATORS}
    usual = {mark for mark in _SEPARATORS if 2 * len(split[mark]) > len(rows)}
    if ["user"] in schema.unnamed and _has_one_column(rows, known):
        return [","]
    if headed := [mark for mark in _SEPARATORS if names[mark] > 1]:
        return headed[:1]
    if "\t" in usual or (split["\t"] and format_of(path) == ".tsv"):
        return ["\t"]
    decimal = not names[","] and _have_only_decimal_commas(split[";"], ";")
    if ";" in usual and (decimal or len(split[";"]) >= len(split[","])):
        return [";"]
    if "|" in usual and not any("," in row.split("|")[0] for row in split["|"]):
        return ["|"]
    headed_by_spaces = names[" "] and _have_only_decimal_commas(split[","], " ")
    if split[","] and not names[","] and (headed_by_spaces or _are_spaced(path, bare)):
        return [" "]
    others = ["|", ";", "\t"]
    return [",", *others] if len(split[","]) == len(rows) else [",", " ", *others]


def _has_one_column(rows: list[str], known: set[str]) -> bool:
    """Whether a lone name heads the rows, and is not just a title above a wider header."""
    at = next((at for at, row in enumerate(rows) if _is_one_name(row, known)), None)
    return at is not None and all(
        count_header_names(rows[at + 1 :], mark, known) < 2 for mark in _SEPARATORS
    )


def _is_one_name(row: str, known: set[str]) -> bool:
    """``User ID`` heads one column, not two."""
    return plain(row) in known and not any(mark in row for mark in _SEPARATORS if mark != " ")


def _has_two_cells(row: str, mark: str) -> bool:
    """A mark at the end of a row, or next to a comma, is only padding."""
    return bool(re.search(f"[^,{mark}][{mark}]+[^,{mark}]", row))


def _have_only_decimal_commas(rows: list[str], mark: str) -> bool:
    cells = (cell for row in rows for cell in row.split(mark) if "," in cell)
    return all(re.fullmatch(_DECIMAL, cell) for cell in cells)


def _may_be_spaced(row: str) -> bool:
    is_row = _DECIMALS_AFTER_IDS.fullmatch(row) and row[-1].isdecimal()
    return bool(is_row or ("," in row and _SPACED_NUMBERS.fullmatch(row)))


def _are_spaced(path: Path, rows: list[str]) -> bool:
    """Whether rows that hold both commas and spaces are split by the spaces, as ``1 2 0,5`` is."""
    titles = takewhile(lambda row: not _may_be_spaced(row), rows[: len(rows) // 2])
    rows = rows[len(list(titles)) :]
    with_comma = [row for row in rows if "," in row]
    if not with_comma:
        return False
    alike = len({row.count(" ") for row in rows}) == 1
    if alike and all(map(_DECIMALS_AFTER_IDS.fullmatch, rows)):
        # Without one of these signs, "Toy Story 2,17" may as well be a title and a user.
        numbered = all(re.match(r"\S*\d ", row) for row in rows)
        if numbered or with_comma != rows or any(" 0," in row for row in rows):
            return True
    elif not all(map(_SPACED_NUMBERS.fullmatch, rows)):
        return False
    raise InputError(
        f"{path} has rows such as {with_comma[0][:60]!r}, which either the commas or the spaces "
        "may separate. A header line settles it: give the columns their usual names, with the same "
        "mark between them."
    )
