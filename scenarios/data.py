"""A scenario's data section, as interactions."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from recspread.engine.ids import hashes, in_order, positions
from recspread.recommenders.interactions import Interactions, by_pair, indicator
from recspread.scenarios.readers import DataFiles, Reading, read_data
from recspread.scenarios.schema.sources import DataSource
from recspread.scenarios.synthetic import Tastes, music_platform


@dataclass(frozen=True)
class Data:
    """``tastes`` is known only for synthetic data. Without a log there are just attributes."""

    interactions: Interactions
    has_log: bool
    tastes: Tastes | None = None

    @cached_property
    def item_hashes(self) -> NDArray[np.uint64]:
        return hashes(self.interactions.items)

    def over(self, users: "pd.Index[str]") -> "Data":
        """With a row for each of these users, who include its own. The others are cold."""
        if len(users) == len(self.interactions.users):
            return self
        return replace(self, interactions=self.interactions.over(users))


def load_data(source: DataSource, seed: int, reading: Reading) -> Data:
    if settings := source.synthetic:
        seed = seed if settings.seed is None else settings.seed
        data, tastes = music_platform(settings.users, settings.items, settings.exposures, seed)
        reading.notes.append(
            f"The data is synthetic: a generated music platform of {settings.users:,} users, "
            f"{settings.items:,} songs and {data.matrix.nnz:,} clicks."
        )
        return Data(data, has_log=True, tastes=tastes)
    files = read_data(
        source.path,
        users=source.users,
        items=source.items,
        columns=numbered(source.columns),
        min_rating=source.min_rating,
        dates=source.dates,
        features=source.features,
    )
    reading.include(files)
    return Data(_interactions(files), has_log=source.path is not None)


def numbered(columns: dict[str, str] | list[str] | None) -> dict[str, str | int] | list[str] | None:
    """A column given as a whole number is a position."""
    if not isinstance(columns, dict):
        return columns
    return {role: int(name) if name.isdecimal() else name for role, name in columns.items()}


def _interactions(files: DataFiles) -> Interactions:
    users, items = in_order(files.users.index), in_order(files.items.index)
    log = files.log.assign(
        user=_placed(users, files.log["user"]), item=_placed(items, files.log["item"])
    )
    adoptions = log[log["adopted"]]
    pairs = adoptions["user"].to_numpy(), adoptions["item"].to_numpy()
    feature, names = pd.factorize(files.features["feature"], sort=True)
    cells = positions(items, files.features["item"], ""), feature
    weights = files.features["weight"].to_numpy(np.float64)
    return Interactions(
        matrix=indicator(*pairs, (len(users), len(items))),
        features=sparse.csr_array((weights, cells), shape=(len(items), len(names))),
        user_attributes=files.users.reindex(users),
        item_attributes=files.items.reindex(items),
        log=by_pair(log) if {"rating", "time"} & set(log) else None,
    )


def _placed(ids: "pd.Index[str]", column: pd.Series) -> NDArray[np.int32]:
    return positions(ids, column.cat.categories, "").astype(np.int32)[column.cat.codes]
