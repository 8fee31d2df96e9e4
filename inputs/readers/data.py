"""Interactions together with what is known about their users and items."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from recspread.common.errors import InputError, some
from recspread.common.wording import count
from recspread.inputs.readers.attributes import Kind, read_attributes
from recspread.inputs.readers.contents import DataFiles, InputNotes
from recspread.inputs.readers.dataset import Dataset, Folder, joined
from recspread.inputs.readers.features import build_features, default_features
from recspread.inputs.readers.interactions import read_interactions
from recspread.inputs.readers.layouts import folder_layout
from recspread.inputs.readers.roles import Columns
from recspread.inputs.readers.tables import Source
from recspread.scenarios.schema.table_format import AS_IT_COMES, TableFormat


def read_data(
    path: Source | None,
    *,
    users: Source | None = None,
    items: Source | None = None,
    columns: Columns = None,
    min_rating: float | None = None,
    form: TableFormat = AS_IT_COMES,
    features: Sequence[str] | None = None,
) -> DataFiles:
    """Read one table of interactions or a known folder, and any tables of users and items.

    Rows rated below ``min_rating`` are not adoptions, but their users and items are kept.
    ``features`` names the item columns that content-based recommenders use.
    """
    notes = InputNotes()
    data = _read_dataset(path, columns, min_rating, form, notes)
    if users is not None:
        data.users = joined(data.users, _describe(data.users.index, users, "user", notes))
    if items is not None:
        described = _describe(data.items.index, items, "item", notes)
        data.items = joined(data.items, described)
        data.lists = {name: data.lists[name] for name in data.lists if name not in described}
        data.features += default_features(described) if data.features else []
    if features is None:
        features = data.features or default_features(data.items)
    table = build_features(features, data.items, data.lists)
    if len(table):
        notes.add(
            f"Content features come from {some(dict.fromkeys(features))} (data.features), and "
            f"cover {table['item'].nunique():,} of {count(len(data.items), 'item')}."
        )
    return DataFiles(
        pairs=data.pairs,
        users=data.users,
        items=data.items,
        features=table,
        files=notes.files,
        sentences=notes.sentences,
        warnings=notes.warnings,
    )


def _read_dataset(
    path: Source | None,
    columns: Columns,
    min_rating: float | None,
    form: TableFormat,
    notes: InputNotes,
) -> Dataset:
    if path is None:
        return Dataset.empty()
    if not (isinstance(path, Path) and path.is_dir()):
        return Dataset.from_table(read_interactions(path, notes, columns, form), min_rating)
    if columns is not None:
        raise InputError(
            f"data.columns describes one table, but {path} is a folder. "
            "Set data.path to the table, or remove data.columns."
        )
    folder = Folder(path, notes)
    table, describe = folder_layout(folder, form)
    data = Dataset.from_table(table, min_rating)
    describe(data, folder, table)
    return data


def _describe(known: pd.Index, source: Source, kind: Kind, notes: InputNotes) -> pd.DataFrame:
    described = read_attributes(source, kind, notes)
    missing = known.difference(described.index)
    if 0 < len(missing) == len(known):
        raise InputError(
            f"data.{kind}s describes no {kind} of data.path: it has {some(described.index, 3)}, "
            f"and that has {some(known, 3)}. Call the column that holds the same ids {kind!r}."
        )
    if len(missing):
        notes.add(
            f"data.{kind}s does not describe {count(len(missing), kind)} of data.path, "
            f"such as {some(missing, 3)}."
        )
    return described
