"""Tables that describe users or items, one row each.

Attributes and features
-----------------------

The id column of ``data.users`` or ``data.items`` is called ``user``, ``item``, ``id`` or another
usual name; failing that, it is the first. The other columns become attributes with lower-case
names, and an item's title becomes ``name``, which pages show in place of its id. In a column of
whole numbers, ``3.0`` and ``3,0`` are ``3``.

An attribute used as a number, as in ``model.receptiveness``, may have decimal commas and thousands
marks. A column with no marks but points is read as decimals; between semicolons, one such as
``1.200`` gives a warning.

``data.features`` lists the item columns that content-based recommenders use. ``jazz|bop`` under
``genre`` gives the features ``genre=jazz`` and ``genre=bop``. By default every column is used
except ``name``, numbers that have decimals or over 150 distinct values, and columns of 20 or more
values with no repeat.
"""

import re
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recspread.common.errors import InputError
from recspread.common.wording import count
from recspread.inputs.readers.contents import InputNotes
from recspread.inputs.readers.ids import settle_ids
from recspread.inputs.readers.numbers import without_gaps
from recspread.inputs.readers.roles import ITEM, RECBOLE_TYPE, USER, TableKind, plain
from recspread.inputs.readers.tables import InputTable, Source, as_text, read_table

Kind = Literal["user", "item"]

# "id" outranks the other names: in a table of songs, "artist_id" is only an attribute.
_ID_NAMES = {"user": f"user id {USER} node", "item": f"item id {ITEM}"}
_TITLES = ["name", "title", "itemname", "itemtitle", "movietitle", "booktitle", "songname"]


def read_attributes(source: Source, kind: Kind, notes: InputNotes) -> pd.DataFrame:
    """Text attributes with lower-case names, indexed by id."""
    roles: dict[str, str] = {kind: _ID_NAMES[kind]}
    table_kind = TableKind(key=f"data.{kind}s", roles=roles, required=[kind], attributes=True)
    if isinstance(source, pd.DataFrame) and _is_indexed_by_id(source, table_kind):
        source = source.rename_axis(kind)
    table = read_table(source, table_kind, notes)
    _ask_about_row_numbers(table, kind)
    settle_ids(table, kind)
    table.note_what_was_read("row")
    attributes = tidy_attributes(_without_recbole_types(table.others), table.name)
    if table.separator == ";":
        _warn_of_thousands(table, attributes)
    if kind == "item":
        titles = [name for title in _TITLES for name in attributes if plain(str(name)) == title]
        attributes = attributes.rename(columns=dict.fromkeys(titles[:1], "name"))
    return _one_row_each(table, kind, attributes)


def joined(known: pd.DataFrame, described: pd.DataFrame) -> pd.DataFrame:
    """Everyone in either table. Where both have a column, the second one's is kept."""
    others = described.index[places_in(known.index, described.index) < 0]
    ids = known.index.append(others).rename(known.index.name)
    kept = known.drop(columns=described.columns, errors="ignore")
    return pd.concat([rows_for(ids, kept), rows_for(ids, described)], axis=1)


def rows_for(ids: pd.Index, table: pd.DataFrame) -> pd.DataFrame:
    """Give each id's first row, or an empty one."""
    return table.reset_index(drop=True).reindex(places_in(table.index, ids)).set_axis(ids)


def places_in(known: pd.Index, ids: pd.Index) -> NDArray[np.int32]:
    """Give where each id first stands, or -1. pandas would make Python objects of them all."""
    return np.asarray(pc.index_in(pa.array(ids.array), pa.array(known.array)).fill_null(-1))


def _ask_about_row_numbers(table: InputTable, kind: Kind) -> None:
    """An unnamed first column of row numbers may be the ids, or stand beside them."""
    is_unnamed = table.labels[kind] == "column 1"
    if not (is_unnamed and pd.to_numeric(table.text(kind), errors="coerce").diff()[1:].eq(1).all()):
        return
    for name, column in table.others.items():
        if column.is_unique and as_text(column).str.isdecimal().all():
            raise InputError(
                f"The first column of {table.name} has no name and only numbers the rows, so the "
                f"ids may be there or under {name!r}. Call the column of ids {kind!r}."
            )


def _is_indexed_by_id(frame: pd.DataFrame, table_kind: TableKind) -> bool:
    index = frame.index
    numbers_rows = index.name is None and pd.api.types.is_integer_dtype(index)
    has_id_column = any(plain(str(label)) in table_kind.role_by_name for label in frame.columns)
    return index.nlevels == 1 and not numbers_rows and not has_id_column


def tidy_attributes(cells: pd.DataFrame, source_name: str) -> pd.DataFrame:
    names = pd.Index([str(name).strip().lower() for name in cells.columns], dtype="str")
    if names.has_duplicates:
        twin = names[names.duplicated()][0]
        raise InputError(f"{source_name} has two columns called {twin!r}. Rename one.")
    columns = {name: _tidy_codes(cells.iloc[:, at]) for at, name in enumerate(names)}
    return pd.DataFrame(columns, index=cells.index)


def _tidy_codes(column: pd.Series) -> pd.Series:
    """A column of whole numbers is often saved as ``3.0``, which is the same group as ``3``."""
    text = as_text(column)
    if not text.str.endswith((".0", ",0")).any():
        return text
    whole = text.dropna().str.fullmatch(r"-?\d+([.,]0)?").all()
    return text.str.replace(r"[.,]0$", "", regex=True) if whole else text


def _warn_of_thousands(table: InputTable, attributes: pd.DataFrame) -> None:
    """Between semicolons ``1.200`` may be 1200, but the column may never be used as numbers."""
    for name, column in attributes.items():
        values = without_gaps(column).dropna()
        marked = values[values.str.contains(".", regex=False)]
        if len(marked) and values.str.fullmatch(r"-?(\d+|[1-9]\d{0,2}\.\d{3})").all():
            table.notes.warn(
                f"In {table.short_name}, the point in {marked.iloc[0]!r} under {name!r} is taken "
                "as a decimal mark. If it separates thousands, write the column without it."
            )


def _without_recbole_types(cells: pd.DataFrame) -> pd.DataFrame:
    """RecBole writes ``genre:token_seq`` over values that are separated by spaces."""
    cells = cells.copy()
    for name in map(str, cells):
        if name.endswith(":token_seq") and plain(name) not in _TITLES:
            cells[name] = as_text(cells[name]).str.replace(" ", "|")
    return cells.rename(columns=lambda name: re.sub(RECBOLE_TYPE, "", name))


def _one_row_each(table: InputTable, kind: Kind, attributes: pd.DataFrame) -> pd.DataFrame:
    ids = table.ids(kind)
    repeated = pd.concat([ids.to_frame(), attributes], axis=1, ignore_index=True).duplicated()
    cure = f"An earlier row describes that {kind} differently. Keep one row for each {kind}."
    table.require(kind, ~ids[~repeated].duplicated(), cure)
    if repeated.any():
        table.note(f"Merged {count(repeated.sum(), 'repeated row')} in {table.short_name}.")
    return attributes.loc[~repeated].set_axis(pd.Index(ids[~repeated], name=kind))
