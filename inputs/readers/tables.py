"""The one way in for tables: text, spreadsheets, Parquet and DataFrames."""

import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from recspread.common.errors import InputError, some
from recspread.common.files import format_of, open_bytes, open_text
from recspread.common.wording import count
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.delimited import DelimitedFile
from recspread.inputs.readers.header import Row
from recspread.inputs.readers.roles import DATE, Columns, Schema, assign_roles, plain
from recspread.inputs.readers.sheets import is_workbook, sheet_as_csv
from recspread.inputs.readers.text import blocks_of_lines
from recspread.inputs.readers.totals import rows_of_totals

Source = Path | pd.DataFrame

_NO_BREAK = "\N{NO-BREAK SPACE}"
_SPOILT_ID = r"\d+\.0|\d(\.\d+)?E\+\d\d"


@dataclass(kw_only=True)
class InputTable:
    """Cells under the name of their role, indexed by line or row number.

    ``labels`` holds what the user calls each role's column. ``others`` holds the remaining columns
    if the schema keeps them. ``guessed`` says that the roles rest on position alone, and
    ``starts_bare`` that the rows are lines of text with no header above them.
    """

    name: str
    cells: pd.DataFrame
    labels: dict[str, str]
    others: pd.DataFrame
    notes: InputNotes
    row_word: str = "row"
    separator: str | None = None
    guessed: bool = False
    starts_bare: bool = False
    counts: Row | None = None
    unused: tuple[str, ...] = ()

    def __contains__(self, role: str) -> bool:
        return role in self.labels

    def note(self, sentence: str) -> None:
        self.notes.add(sentence)

    @property
    def short_name(self) -> str:
        return Path(self.name).name

    def text(self, role: str) -> pd.Series:
        """The column as text, NA where it is empty."""
        return as_text(self.cells[role])

    def ids(self, role: str) -> pd.Series:
        ids = self.text(role)
        self.require(role, ids.notna(), f"Give the {role}, or remove the {self.row_word}.")
        if pd.api.types.is_float_dtype(self.cells[role]):
            exact = self.cells[role].abs() < 2**53
            self.require(role, exact, "As floats, such long ids merge. Store them as text.")
        if self.separator and ids.str.contains(_NO_BREAK, regex=False).any():
            self.note(f"No-break spaces in the {role}s of {self.short_name} were read as spaces.")
            ids = ids.str.replace(_NO_BREAK, " ")
        sample = ids.head(1000)
        if len(spoilt := sample[sample.str.fullmatch(_SPOILT_ID)]):
            self.note(
                f"Ids in {self.short_name} such as {spoilt.iloc[0]!r} look like reformatted "
                "numbers. They were kept as written, and match only the same spelling."
            )
        return ids

    def require(self, role: str, good: pd.Series, cure: str) -> None:
        """Stop at the first cell that is not good."""
        if good.all():
            return
        number = good.index[~good][0]
        cell = self.text(role).loc[number]
        content = "is empty" if pd.isna(cell) else f"holds {cell[:80]!r}"
        where = f"{self.name}, {self.row_word} {number}"
        raise InputError(f"{where}: {self.labels[role]!r} {content}. {cure}")

    def relabel(self, old: str, new: str) -> None:
        self.cells = self.cells.rename(columns={old: new})
        self.labels = {new if role == old else role: label for role, label in self.labels.items()}

    def note_what_was_read(self, noun: str) -> None:
        roles = ", ".join(f"{role} from {label!r}" for role, label in self.labels.items())
        self.note(f"Read {count(len(self.cells), noun)} in {self.short_name}: {roles}.")
        if self.guessed:
            self.note(f"{self.short_name} has no header, so its first row was read as data.")
        if self.unused:
            self.note(f"These columns of {self.short_name} were not used: {some(self.unused)}.")


def read_table(
    source: Source, schema: Schema, notes: InputNotes, columns: Columns = None
) -> InputTable:
    """Read the columns that the schema asks for, and record the file and notes in ``notes``."""
    if isinstance(source, pd.DataFrame):
        return from_frame(source, f"the table for {schema.key}", schema, notes, columns)
    if is_workbook(source):
        sheet = io.StringIO(sheet_as_csv(source, schema, columns, notes), newline=None)
        return replace(_from_text(source, sheet, schema, notes, columns), row_word="row")
    notes.files.append(source)
    if format_of(source) in {".parquet", ".pq"}:
        return from_frame(_read_parquet(source, schema.key), str(source), schema, notes, columns)
    with open_text(source, schema.key, notes.add) as stream:
        return _from_text(source, stream, schema, notes, columns)


def from_frame(
    frame: pd.DataFrame, name: str, schema: Schema, notes: InputNotes, columns: Columns = None
) -> InputTable:
    levels = {plain(str(level)) for level in frame.index.names if level not in frame.columns}
    if levels & schema.known_names(columns):
        frame = frame.reset_index(allow_duplicates=True)
    if frame.empty:
        raise InputError(f"There are no rows of data in {name}. Check {schema.key}.")
    named = not all(isinstance(label, int) for label in frame.columns)
    labels = {at: str(label) if named else f"column {at + 1}" for at, label in enumerate(frame)}
    roles = assign_roles(name, labels, named, schema, columns)
    cells = frame.set_axis(list(labels), axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))
    table = _table(name, cells, labels, roles, schema, notes)
    table.guessed = not named and columns is None
    return table


def _read_parquet(path: Path, key: str) -> pd.DataFrame:
    with open_bytes(path, key) as stream:
        try:
            # Arrow types keep large integers exact in a column that has gaps.
            return pd.read_parquet(stream, dtype_backend="pyarrow")
        except pa.ArrowException as error:
            raise InputError(f"{path} is not a Parquet file ({error}). Export it again.") from error


def _from_text(
    path: Path, stream: IO[str], schema: Schema, notes: InputNotes, columns: Columns
) -> InputTable:
    file = DelimitedFile(path, blocks_of_lines(stream), schema, schema.known_names(columns))
    labels, named = file.top.labels, file.top.header is not None
    roles = assign_roles(str(path), labels, named, schema, columns)
    cells = file.read(list(labels if schema.attributes else roles.values()))
    notes.sentences += file.notes()
    totals, unsure = rows_of_totals(cells, [roles[role] for role in schema.required])
    if totals:
        notes.add(f"Skipped {count(len(totals), 'row')} of totals in {path.name}.")
        cells = cells.drop(index=totals)
    if unsure and not schema.attributes:
        row = ", ".join(str(cell) for cell in cells.loc[unsure[0]] if cell)
        notes.warn(f"{row!r} in {path.name} was read as data. If it is a total, remove it.")
    table = _table(str(path), cells, labels, roles, schema, notes)
    table.row_word, table.separator, table.counts = "line", file.separator, file.top.counts
    table.starts_bare = not named
    table.guessed = not named and columns is None
    if table.guessed and file.separator != " " and _may_start_with_header(table.cells):
        notes.warn(
            f"Line {cells.index[0]} of {path.name} was read as data, but it may be the header that "
            "pandas gives unnamed columns. If so, put the columns' names in its place."
        )
    return table


def _may_start_with_header(cells: pd.DataFrame) -> bool:
    """``0,1`` is a common first edge, but less so if 0 is never seen again."""
    counting = cells.iloc[0].tolist() == [str(at) for at in range(cells.shape[1])]
    return counting and cells.shape[1] > 1 and not cells.iloc[1:, :2].eq("0").to_numpy().any()


def _table(
    name: str,
    cells: pd.DataFrame,
    labels: dict[int, str],
    roles: dict[str, int],
    schema: Schema,
    notes: InputNotes,
) -> InputTable:
    if DATE in roles:
        roles, labels = _with_dates(cells, dict(roles), dict(labels))
    roles = {role: roles[role] for role in schema.roles if role in roles}
    rest = {at: label for at, label in labels.items() if at not in roles.values()}
    kept = rest if schema.attributes else {}
    return InputTable(
        name=name,
        cells=cells[list(roles.values())].set_axis(list(roles), axis=1),
        labels={role: labels[at] for role, at in roles.items()},
        others=cells[list(kept)].set_axis(list(kept.values()), axis=1),
        notes=notes,
        unused=() if schema.attributes else tuple(rest.values()),
    )


def _with_dates(
    cells: pd.DataFrame, roles: dict[str, int], labels: dict[int, str]
) -> tuple[dict[str, int], dict[int, str]]:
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
    return roles, labels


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
