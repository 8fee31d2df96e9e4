"""Interactions together with what is known about their users and items."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from recspread.engine.errors import InputError, some
from recspread.engine.wording import count
from recspread.scenarios.readers.attributes import Kind, read_attributes
from recspread.scenarios.readers.contents import DataFiles, Reading
from recspread.scenarios.readers.dataset import Dataset, Folder, joined
from recspread.scenarios.readers.features import build_features, default_features
from recspread.scenarios.readers.interactions import Rules, read_interactions
from recspread.scenarios.readers.layouts import read_folder
from recspread.scenarios.readers.roles import Columns
from recspread.scenarios.readers.tables import Source
from recspread.scenarios.readers.times import DateOrder


def read_data(
    path: Source | None,
    *,
    users: Source | None = None,
    items: Source | None = None,
    columns: Columns = None,
    min_rating: float | None = None,
    dates: DateOrder = None,
    features: Sequence[str] | None = None,
) -> DataFiles:
    """Read one table of interactions or a known folder, and any tables of users and items.

    Rows rated below ``min_rating`` are not adoptions, but their users and items are kept.
    ``features`` names the item columns that content-based recommenders use.
    """
    reading = Reading()
    data = _read_dataset(path, columns, Rules(min_rating, dates), reading)
    if users is not None:
        data.users = joined(data.users, _describe(data.users.index, users, "user", reading))
    if items is not None:
        described = _describe(data.items.index, items, "item", reading)
        data.items = joined(data.items, described)
        data.lists = {name: data.lists[name] for name in data.lists if name not in described}
        data.features += default_features(described) if data.features else []
    if features is None:
        features = data.features or default_features(data.items)
    table = build_features(features, data.items, data.lists)
    if len(table):
        reading.notes.append(
            f"Content features come from {some(dict.fromkeys(features))} (data.features), and "
            f"cover {table['item'].nunique():,} of {count(len(data.items), 'item')}."
        )
    return DataFiles(
        pairs=data.pairs,
        users=data.users,
        items=data.items,
        features=table,
        files=reading.files,
        notes=reading.notes,
        warnings=reading.warnings,
    )


def _read_dataset(path: Source | None, columns: Columns, rules: Rules, reading: Reading) -> Dataset:
    if path is None:
        if columns is not None or rules != Rules():
            raise InputError(
                "data.columns, data.dates and data.min_rating apply to data.path. Set that too."
            )
        return Dataset.empty()
    if not (isinstance(path, Path) and path.is_dir()):
        return Dataset.from_table(read_interactions(path, reading, columns), rules)
    if columns is not None:
        raise InputError(
            f"data.columns describes one table, but {path} is a folder. "
            "Set data.path to the table, or remove data.columns."
        )
    return read_folder(Folder(path, reading), rules)


def _describe(known: pd.Index, source: Source, kind: Kind, reading: Reading) -> pd.DataFrame:
    described = read_attributes(source, kind, reading)
    missing = known.difference(described.index)
    if 0 < len(missing) == len(known):
        raise InputError(
            f"data.{kind}s describes no {kind} of data.path: it has {some(described.index, 3)}, "
            f"and that has {some(known, 3)}. Call the column that holds the same ids {kind!r}."
        )
    if len(missing):
        reading.notes.append(
            f"data.{kind}s does not describe {count(len(missing), kind)} of data.path, "
            f"such as {some(missing, 3)}."
        )
    return described
