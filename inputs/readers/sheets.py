"""Workbooks: which sheet is meant, and its cells as CSV."""

import re
import warnings
from pathlib import Path

import pandas as pd

from recspread.common.errors import InputError, some, suggest
from recspread.common.files import format_of, open_bytes
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.roles import TableKind, plain, spellings_of
from recspread.inputs.readers.rows import TOP_ROWS

_FORMATS = ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"
_WITH_SHEET = re.compile(rf"(?i)(.*?(?:{'|'.join(map(re.escape, _FORMATS))}))#(.+)")


def is_workbook(path: Path) -> bool:
    return format_of(_file_and_sheet(path)[0]) in _FORMATS


def _file_and_sheet(path: Path) -> tuple[Path, str | None]:
    """``book.xlsx#Plays`` names a sheet."""
    match = None if path.exists() else _WITH_SHEET.fullmatch(path.name)
    return (path.with_name(match[1]), match[2]) if match else (path, None)


def sheet_as_csv(path: Path, kind: TableKind, notes: InputNotes) -> str:
    from python_calamine import CalamineError

    file, name = _file_and_sheet(path)
    try:
        with open_bytes(file, kind.key) as stream, warnings.catch_warnings():
            # pandas leaves this argument out, and merged cells play no part here.
            warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
            sheets = pd.read_excel(
                stream, None, header=None, dtype=object, na_filter=False, engine="calamine"
            )
    except CalamineError as error:
        raise InputError(f"{file} is not a spreadsheet ({error}). Save it again.") from error
    notes.files.append(file)
    if name is None:
        name = _only_fit(file, sheets, kind)
        if others := [other for other in sheets if other != name]:
            notes.add(f"Sheet {name!r} of {file.name} was read for {kind.key}, not {some(others)}.")
    elif name not in sheets:
        raise InputError(f"{file} has no sheet {name!r}. {suggest(name, sheets)}")
    return sheets[name].map(_cell).to_csv(header=False, index=False)


def _cell(value: object) -> object:
    """A workbook keeps 15 digits of a number, so a longer one must not pass for an exact id."""
    is_long = isinstance(value, int | float) and abs(value) >= 1e15
    return f"{value:.16E}" if is_long else str(value)


def _only_fit(file: Path, sheets: dict[str, pd.DataFrame], kind: TableKind) -> str:
    """The sheet with the header that is wanted. Failing that, the only one with a table."""
    headed = [name for name, sheet in sheets.items() if _has_header(sheet, kind)]
    if kind.attributes:  # Interactions name users too, so here a title such as Users decides.
        headed = [n for n in headed if plain(n).removesuffix("s") in kind.role_by_name] or headed
    filled = [name for name, sheet in sheets.items() if sheet.size]
    wide = [name for name in filled if sheets[name].shape[1] > 1]  # A cover has one column.
    names = headed or wide or filled or list(sheets)[:1]
    if len(names) > 1:
        raise InputError(
            f"Any of the sheets {some(names)} of {file} may be the table for {kind.key}. Name "
            f"one, as in {file.name}#{names[0]}, or put all the rows on one sheet."
        )
    return names[0]


def _has_header(sheet: pd.DataFrame, kind: TableKind) -> bool:
    wanted = [kind.given_name(role) or kind.names_for(role) for role in kind.required]
    rows = sheet.head(TOP_ROWS).to_numpy()
    spellings = ({name for cell in row for name in spellings_of(str(cell))} for row in rows)
    return any(all(row.intersection(names) for names in wanted) for row in spellings)
