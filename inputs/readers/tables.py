"""Reads any table, whether text, a spreadsheet, Parquet or a DataFrame, into columns by role.

Which key takes which file
--------------------------

- ``network.file`` accepts a table of edges, or another form of network.
- ``data.path`` accepts a table of interactions, or a known folder.
- ``log.file`` and ``--log`` accept a table of ``item, user, time``, or anything with times that
  ``data.path`` takes.
- ``data.users`` and ``data.items`` accept a table with a header and one row for each id.
- ``seeding.file`` accepts a table of ``item, user[, time]``, or just ``user``.

Paths are relative to the scenario file.

Tables
------

A table is text in any usual encoding and with any usual separator, Parquet, a workbook or, from
Python, a DataFrame. It may be packed as ``.gz``, ``.bz2``, ``.xz`` or a ``.zip`` of one file.
Titles above the header, comments, empty rows, repeated headers, rows of totals, and the row numbers
that R and pandas write are skipped. Of a workbook, the sheet with the wanted header is read;
``plays.xlsx#March`` names one. Merged cells count as empty below their first row.

Ids are text, so ``007``, ``7`` and ``no`` are three users. Spaces around them are removed, and
accents are put in composed form. Quote an id that starts with ``#`` or ``%``, or it may be taken
for a comment. Where every id is a whole number, ``103.0``, ``1,305`` and ``1e+05`` are read as
``103``, ``1305`` and ``100000``, with a note. ``ids: text`` keeps them as written.

Times may be dates in the usual spellings, digits such as ``20240131``, Unix times (from 10⁸ up), or
plain numbers. Dates with a zone are converted to UTC.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from recspread.common.errors import InputError, some
from recspread.common.files import format_of, open_bytes, read_text
from recspread.common.wording import count
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.roles import DATE, Columns, TableKind, assign_roles, plain
from recspread.inputs.readers.rows import Row
from recspread.inputs.readers.sheets import is_workbook, sheet_as_csv
from recspread.inputs.readers.text_table import text_table
from recspread.inputs.readers.totals import without_totals
from recspread.scenarios.schema.table_format import AS_IT_COMES, TableFormat
from recspread.scenarios.schema.values import TableFile

Source = Path | pd.DataFrame | TableFile
PARQUET = ".parquet", ".pq"
_LISTS_HINT = "If each line lists a user and then their friends, add `layout: lists` under network."
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}".encode()


@dataclass
class InputTable:
    """Holds cells under the name of their role, indexed by line or row number.

    ``labels`` has what the user calls each role's column, and ``others`` the remaining columns if
    the kind of table keeps them.
    """

    name: str
    kind: TableKind
    notes: InputNotes
    cells: pd.DataFrame
    labels: dict[str, str]
    others: pd.DataFrame
    unused: tuple[str, ...]
    is_named: bool
    row_word: str = "row"
    separator: str | None = None
    size_line: Row | None = None

    def __contains__(self, role: str) -> bool:
        return role in self.labels

    def note(self, sentence: str) -> None:
        self.notes.add(sentence)

    @property
    def form(self) -> TableFormat:
        return self.kind.form

    @property
    def short_name(self) -> str:
        return Path(self.name).name

    @property
    def is_guessed(self) -> bool:
        """Whether the roles rest on position alone."""
        return not self.is_named and self.kind.columns is None

    @property
    def starts_bare(self) -> bool:
        """Whether the rows are text, and neither a header nor a key says where they start."""
        is_told = self.form.header is not None or self.form.skip is not None
        return self.separator is not None and not self.is_named and not is_told

    def text(self, role: str) -> pd.Series:
        """Give the column as text, NA where it is empty."""
        return as_text(self.cells[role])

    def ids(self, role: str) -> pd.Series:
        ids, cure = self.text(role), f"Give the {role}, or remove the {self.row_word}."
        may_be_lists = self.is_guessed and self.kind.has_size_line
        self.require(role, ids.notna(), f"{cure} {_LISTS_HINT}" if may_be_lists else cure)
        if pd.api.types.is_float_dtype(self.cells[role]):
            is_exact = self.cells[role].abs() < 2**53
            self.require(role, is_exact, "As floats, such long ids merge. Store them as text.")
        return ids

    def require(self, role: str, good: pd.Series, cure: str) -> None:
        """Stop at the first cell that is not good."""
        if not good.all():
            number = good.index[~good][0]
            cell = self.text(role).loc[number]
            content = "is empty" if pd.isna(cell) else f"holds {cell[:80]!r}"
            where = f"{self.name}, {self.row_word} {number}"
            raise InputError(f"{where}: {self.labels[role]!r} {content}. {cure}")

    def drop(self, rows: NDArray[np.bool_]) -> None:
        self.cells, self.others = self.cells[~rows], self.others[~rows]
        if self.cells.empty:
            raise InputError(f"No rows are left of {self.name}. Check {self.kind.key}.")

    def note_what_was_read(self, noun: str) -> None:
        roles = ", ".join(f"{role} from {label!r}" for role, label in self.labels.items())
        self.note(f"Read {count(len(self.cells), noun)} in {self.short_name}: {roles}.")
        if self.is_guessed:
            self.note(f"{self.short_name} names no columns, so they were taken in order.")
        if self.unused:
            self.note(f"These columns of {self.short_name} were not used: {some(self.unused)}.")


def read_table(
    source: Source,
    kind: TableKind,
    notes: InputNotes,
    columns: Columns = None,
    form: TableFormat = AS_IT_COMES,
) -> InputTable:
    """Read the columns that the kind of table asks for, and record the file in ``notes``."""
    if isinstance(source, TableFile):
        form, source = source, source.file
    kind = kind.described_by(columns, form)
    if isinstance(source, pd.DataFrame):
        return from_frame(source, f"the table for {kind.key}", kind, notes)
    if format_of(source) not in PARQUET:
        return from_text(source, content_of(source, kind, notes), kind, notes)
    notes.files.append(source)
    try:
        with open_bytes(source, kind.key) as stream:
            # Arrow types keep large integers exact in a column that has gaps.
            frame = pd.read_parquet(stream, dtype_backend="pyarrow")
    except pa.ArrowException as error:
        raise InputError(f"{source} is not a Parquet file ({error}). Export it again.") from error
    return from_frame(frame, str(source), kind, notes)


def content_of(path: Path, kind: TableKind, notes: InputNotes) -> bytes:
    """Give a text file, or the wanted sheet of a workbook as CSV, in UTF-8."""
    if is_workbook(path):
        content = sheet_as_csv(path, kind, notes).encode()
    else:
        notes.files.append(path)
        content = read_text(path, kind.key, kind.form.encoding, notes.add)
    if _NO_BREAK_SPACE[:1] in content and _NO_BREAK_SPACE in content:  # One byte is found faster.
        notes.add(f"No-break spaces in {path.name} were read as spaces.")
        return content.replace(_NO_BREAK_SPACE, b" ")
    return content


def from_frame(frame: pd.DataFrame, name: str, kind: TableKind, notes: InputNotes) -> InputTable:
    levels = (level for level in frame.index.names if level not in frame.columns)
    if any(plain(str(level)) in kind.role_by_name for level in levels):
        frame = frame.reset_index(allow_duplicates=True)
    if frame.empty:
        raise InputError(f"There are no rows of data in {name}. Check {kind.key}.")
    is_named = not all(isinstance(label, int) for label in frame.columns)
    labels = {at: str(label) if is_named else f"column {at + 1}" for at, label in enumerate(frame)}
    cells = frame.set_axis(list(labels), axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))
    roles = assign_roles(name, labels, is_named, kind)
    return _by_role(name, cells, labels, roles, is_named, kind, notes)


def from_text(path: Path, content: bytes, kind: TableKind, notes: InputNotes) -> InputTable:
    text = text_table(path, content, "," if is_workbook(path) else kind.form.separator, kind, notes)
    labels, is_named = text.top.labels, text.top.header is not None
    roles = assign_roles(str(path), labels, is_named, kind)
    hint = _LISTS_HINT if kind.has_size_line and not is_named else ""
    cells = text.cells(list(labels if kind.attributes else roles.values()), hint)
    cells = without_totals(cells, [roles[role] for role in kind.required], path, kind, notes)
    if cells.empty:
        raise InputError(f"{path} has no rows of data. Check {kind.key}.")
    table = _by_role(str(path), cells, labels, roles, is_named, kind, notes)
    table.row_word = "row" if is_workbook(path) else text.row_word
    table.separator, table.size_line = text.separator, text.top.size_line
    return table


def _by_role(
    name: str,
    cells: pd.DataFrame,
    labels: dict[int, str],
    roles: dict[str, int],
    is_named: bool,
    kind: TableKind,
    notes: InputNotes,
) -> InputTable:
    if DATE in roles:
        _join_date_and_time(cells, roles, labels)
    roles = {role: roles[role] for role in kind.roles if role in roles}
    rest = {at: label for at, label in labels.items() if at not in roles.values()}
    kept, unused = (rest, ()) if kind.attributes else ({}, tuple(rest.values()))
    by_role = cells[list(roles.values())].set_axis(list(roles), axis=1)
    others = cells[list(kept)].set_axis(list(kept.values()), axis=1)
    role_labels = {role: labels[at] for role, at in roles.items()}
    return InputTable(name, kind, notes, by_role, role_labels, others, unused, is_named)


def _join_date_and_time(cells: pd.DataFrame, roles: dict[str, int], labels: dict[int, str]) -> None:
    """Beside a date, a time is one of day, or a whole date itself, or else something else."""
    date, time = roles[DATE], roles["time"]
    times = as_text(cells[time])
    sample = times.dropna().head(100)
    if sample.str.match(r"\d?\d:\d\d").all():
        days = as_text(cells[date]).str.replace(r"[ T]00:00(:00)?$", "", regex=True)
        cells[time] = days + (" " + times).fillna("")
        labels[time] = f"{labels.pop(date)} + {labels[time]}"
    elif not sample.str.contains(r"^\d{8}|\w\W+\w+\W+\d").all():
        roles["time"] = date


def as_text(column: pd.Series) -> pd.Series:
    """Whole numbers become their plain decimal text, whatever their type. Empty cells are NA."""
    if pd.api.types.is_integer_dtype(column):
        return pd.Series(pa.array(column).cast(pa.large_string()), column.index, dtype="str")
    if column.dtype == object or not pd.api.types.is_string_dtype(column):
        column = column.astype(object).map(_cell_text, na_action="ignore")
    column = column.astype("str")
    empty = column == ""
    return column.mask(empty) if empty.any() else column


def _cell_text(cell: Any) -> str:
    if pd.api.types.is_list_like(cell):
        return "|".join(map(_cell_text, cell))
    return str(int(cell) if pd.api.types.is_float(cell) and float(cell).is_integer() else cell)
