"""Interactions together with what is known about their users and items."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from recspread.common.errors import InputError, some
from recspread.common.wording import count
from recspread.inputs.readers.attributes import Kind, joined, read_attributes
from recspread.inputs.readers.contents import DataFiles, InputNotes
from recspread.inputs.readers.features import Lists, build_features, default_features
from recspread.inputs.readers.folders import Folder
from recspread.inputs.readers.interactions import read_interactions, tidy_pairs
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
    data, lists = DataFiles(), Lists()
    if isinstance(path, Path) and path.is_dir():
        if columns is not None:
            raise InputError(
                f"data.columns describes one table, but {path} is a folder. "
                "Set data.path to the table, or remove data.columns."
            )
        table, describe = folder_layout(folder := Folder(path, data), form)
        _set_pairs(data, tidy_pairs(table, min_rating))
        lists = describe(data, folder, table)
    elif path is not None:
        _set_pairs(data, tidy_pairs(read_interactions(path, data, columns, form), min_rating))
    else:
        nobody = pd.Categorical(pd.Index([], dtype="str"))
        _set_pairs(data, pd.DataFrame({"user": nobody, "item": nobody, "adopted": True}))
    defaults = list(lists)
    if users is not None:
        data.users = joined(data.users, _describe(data.users.index, users, "user", data))
    if items is not None:
        described = _describe(data.items.index, items, "item", data)
        data.items = joined(data.items, described)
        defaults += default_features(described) if lists else []
        lists = {name: lists[name] for name in lists if name not in described}
    if features is None:
        features = defaults or default_features(data.items)
    data.features = build_features(features, data.items, lists)
    if covered := data.features["item"].nunique():
        data.add(
            f"Content features come from {some(dict.fromkeys(features))} (data.features), and "
            f"cover {covered:,} of {count(len(data.items), 'item')}."
        )
    return data


def _set_pairs(data: DataFiles, pairs: pd.DataFrame) -> None:
    users, items = (pairs[kind].cat.categories.rename(kind) for kind in ("user", "item"))
    data.pairs, data.users, data.items = pairs, pd.DataFrame(index=users), pd.DataFrame(index=items)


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
