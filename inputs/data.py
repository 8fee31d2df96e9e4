"""A scenario's data section, as interactions.

A second domain
---------------

```yaml
data:
  path: music.csv
  source: {path: books.csv, min_rating: 4}
  cold: 20%
```

Users are matched by id, and those of either domain are kept. Item ids are never matched. ``source``
takes the same keys for its files as ``data``. Domains that share no user are refused, and so is a
source with more of the target's own pairs of ids than chance explains, which would give the answers
away. A leak under other item ids cannot be seen.

``cold`` hides the whole target history of that share of the users in both domains. It depends only
on the ``seed`` and their ids. They get ``yes`` as their attribute ``cold``, and ``evaluate`` then
tests them.

In a run on real data, the same share of their adoptions can be won again as of anyone's, so the
groups can be compared. Users who really have no target history are served too, but nothing says how
well.
"""

import math
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from recspread.common.errors import InputError, KeyedError, some
from recspread.common.progress import SILENT, Progress
from recspread.engine import chance
from recspread.engine.ids import hashes, in_order, positions
from recspread.engine.kernel.draws import Purpose
from recspread.inputs.readers import DataFiles, InputNotes, read_data
from recspread.inputs.readers.attributes import rows_for
from recspread.inputs.synthetic import Tastes, music_platform
from recspread.inputs.synthetic_source import second_domain
from recspread.recommenders.interactions import Interactions, by_pair, indicator
from recspread.scenarios.schema.sources import DataSource, DataTables, Synthetic

FEW_SHARED_USERS = 50
"""Fewer cannot show how one domain's tastes relate to the other's."""
_DATA_KEY = re.compile(rf"(?<![\w/\\])data\.(?=({'|'.join(DataTables.model_fields)})\b)")


@dataclass(frozen=True)
class Data:
    """``tastes`` is known only for synthetic data. Without interactions it has just attributes."""

    interactions: Interactions
    has_interactions: bool
    tastes: Tastes | None = None
    cold: NDArray[np.bool_] | None = None
    """The users whose rows outside the source no strategy may see. They are still all here."""
    notes: InputNotes = field(default_factory=InputNotes)

    @cached_property
    def item_hashes(self) -> NDArray[np.uint64]:
        return hashes(self.interactions.items)

    def passed_over(self, item: int, before: float = math.inf) -> NDArray[np.int32]:
        """Give the users who met an item by then without adopting it, as by rating it low."""
        if self.tastes is not None or self.interactions.pairs is None:
            return np.empty(0, np.int32)
        items, users, times = self._passes
        own = slice(*items.searchsorted([item, item + 1]))
        return np.asarray(users[own][~(times[own] >= before)], np.int32)

    @cached_property
    def _passes(self) -> tuple[NDArray[Any], ...]:
        """Give the item, user and time of each such pair, by item. Cold users' are hidden."""
        pairs = self.interactions.pairs
        assert pairs is not None
        rows = pairs[~pairs["adopted"]].reindex(columns=["item", "user", "time"])
        if self.cold is not None:
            rows = rows[~self.cold[rows["user"]]]
        return tuple(column.to_numpy() for _, column in rows.sort_values("item").items())

    def over(self, users: "pd.Index[str]") -> "Data":
        """With a row for each of these users, who include its own. The others have no history."""
        if len(users) == len(self.interactions.users):
            return self
        wider = replace(self, interactions=self.interactions.over(users))
        if self.cold is None:
            return wider
        return wider.with_cold(users.isin(self.interactions.users[self.cold]))

    def with_cold(self, cold: NDArray[np.bool_]) -> "Data":
        attributes = self.interactions.user_attributes.assign(cold=np.where(cold, "yes", "no"))
        interactions = replace(self.interactions, user_attributes=attributes)
        return replace(self, interactions=interactions, cold=cold)


def load_data(settings: DataSource, seed: int, progress: Progress = SILENT) -> Data:
    notes = InputNotes()
    with progress.stage("Generating data" if settings.synthetic else "Reading data"):
        data = _loaded(settings, seed, notes)
    notes.hashes()  # Now, while the files still hold what was read.
    return replace(data, notes=notes)


def _loaded(settings: DataSource, seed: int, notes: InputNotes) -> Data:
    if synthetic := settings.synthetic:
        seed = seed if synthetic.seed is None else synthetic.seed
        data = _generated(synthetic, seed, notes)
    else:
        target = _read(settings, notes)
        if settings.source is not None:
            source = _read_source(settings.source, notes)
            _check_apart(target, source)
            target = _joined(target, source)
        data = Data(target, has_interactions=settings.path is not None)
    if data.interactions.source is None:
        return data
    key = "data.synthetic.source" if synthetic else "data.source"
    in_both = _overlap(data.interactions, data.interactions.source, key, notes)
    if settings.cold is None:
        return data
    return data.with_cold(_chosen_as_cold(data.interactions, in_both, settings.cold, seed, notes))


def _generated(settings: Synthetic, seed: int, notes: InputNotes) -> Data:
    data, tastes = music_platform(settings.users, settings.items, settings.views, seed)
    notes.add(
        f"The data is synthetic: a generated music platform of {settings.users:,} users, "
        f"{settings.items:,} songs and {data.matrix.nnz:,} clicks."
    )
    if settings.source is not None:
        data = replace(data, source=second_domain(settings, tastes, seed)[0])
    return Data(data, has_interactions=True, tastes=tastes)


def _read(tables: DataTables, notes: InputNotes) -> Interactions:
    files = read_data(
        tables.path,
        users=tables.users,
        items=tables.items,
        columns=numbered(tables.columns),
        min_rating=tables.min_rating,
        form=tables,
        features=tables.features,
    )
    with ThreadPoolExecutor(1) as pool:  # Hashing takes a second for each gigabyte.
        hashing = pool.submit(files.hashes)
        interactions = _interactions(files)
        hashing.result()
    notes.include(files)
    return interactions


def _read_source(tables: DataTables, notes: InputNotes) -> Interactions:
    """The readers' messages name keys of ``data``, which here are those of ``data.source``."""
    own = InputNotes()
    try:
        source = _read(tables, own)
    except InputError as error:
        raise KeyedError("data.source", _DATA_KEY.sub("data.source.", str(error))) from None
    renamed, warnings = (
        [f"Source domain: {_DATA_KEY.sub('data.source.', sentence)}" for sentence in sentences]
        for sentences in (own.sentences, own.warnings)
    )
    notes.include(InputNotes(files=own.files, sentences=renamed, warnings=warnings))
    return source


def _check_apart(target: Interactions, source: Interactions) -> None:
    """The source is never held out, so rows of the target in it would give the answers away."""
    users, items = target.matrix.nonzero()
    rows = source.users.get_indexer(target.users)[users]
    columns = source.items.get_indexer(target.items)[items]
    is_known = (rows >= 0) & (columns >= 0)
    shared = source.matrix[rows[is_known], columns[is_known]].sum() if is_known.any() else 0
    if 0 < shared == target.matrix.nnz == source.matrix.nnz:
        raise KeyedError("data.source", "It has the same rows as data.path. Name another domain.")
    if 2 * shared > target.matrix.nnz or shared > _most_by_chance(target, source):
        raise KeyedError(
            "data.source",
            f"It has {shared:,.0f} of the target's {target.matrix.nnz:,} pairs of user and item. "
            "It is never held out, so cross-domain methods would see the answers. Remove those "
            "rows, or if they are other items with the same ids, rename them.",
        )


def _most_by_chance(target: Interactions, source: Interactions) -> float:
    """Bound the pairs that two domains would share if their items only happened to share ids."""

    def matching(own: pd.Series, other: pd.Series) -> float:
        return float((own / max(own.sum(), 1) * other).sum())

    by_user = (pd.Series(data.activity, data.users) for data in (target, source))
    by_item = (pd.Series(data.popularity, data.items) for data in (target, source))
    sizes = target.matrix.nnz / max(source.matrix.nnz, 1)
    expected = matching(*by_user) * matching(*by_item) * sizes
    return float(2 * expected + 4 * math.sqrt(expected) + 10)


def _joined(target: Interactions, source: Interactions) -> Interactions:
    """Over the users of both. What the source says of a user fills the target's gaps."""
    users = in_order(target.users, source.users)
    target, source = target.over(users), source.over(users)
    attributes = target.user_attributes.combine_first(source.user_attributes)
    return replace(target, user_attributes=attributes, source=source)


def _overlap(
    target: Interactions, source: Interactions, key: str, notes: InputNotes
) -> NDArray[np.bool_]:
    """Which users have adopted something in both domains."""
    in_target, in_source = target.activity > 0, source.activity > 0
    shared = np.count_nonzero(in_both := in_target & in_source)
    examples = (
        f"Users are matched by id: the target has {some(target.users[in_target], 3)}; "
        f"the source, {some(source.users[in_source], 3)}."
    )
    if not shared:
        raise KeyedError(key, f"No user has adopted something in both domains. {examples}")
    notes.add(
        f"The source domain has {source.matrix.nnz:,} adoptions of {len(source.items):,} items. "
        f"Users with adoptions in both domains: {shared:,}; only in the target: "
        f"{in_target.sum() - shared:,}; only in the source, and kept: {in_source.sum() - shared:,}."
    )
    if shared < max(FEW_SHARED_USERS, 0.05 * min(in_target.sum(), in_source.sum())):
        notes.warn(f"The domains share few users ({shared:,}), so little can transfer. {examples}")
    return in_both


def _chosen_as_cold(
    data: Interactions, in_both: NDArray[np.bool_], share: float, seed: int, notes: InputNotes
) -> NDArray[np.bool_]:
    if "cold" in data.user_attributes:
        raise KeyedError("data.cold", "The users already have an attribute 'cold'. Rename it.")
    lots = chance.draws(chance.keys(seed, Purpose.HOLD_OUT, hashes("cold"))[0], hashes(data.users))
    cold = in_both & (lots < share)
    counts = f"{cold.sum():,} of the {in_both.sum():,} users in both domains"
    if cold.sum() in (0, in_both.sum()):
        raise KeyedError("data.cold", f"This picks {counts}. Choose a share that splits them.")
    notes.add(f"Strategies know {counts} by the source alone (data.cold).")
    return cold


def numbered(columns: dict[str, str] | list[str] | None) -> dict[str, str | int] | list[str] | None:
    """A column given as a whole number is a position."""
    if not isinstance(columns, dict):
        return columns
    return {role: int(name) if name.isdecimal() else name for role, name in columns.items()}


def _interactions(files: DataFiles) -> Interactions:
    users, items = in_order(files.users.index), in_order(files.items.index)
    pairs = files.pairs.assign(
        user=_placed(users, files.pairs["user"]), item=_placed(items, files.pairs["item"])
    )
    adoptions = pairs[pairs["adopted"]]
    adopted = adoptions["user"].to_numpy(), adoptions["item"].to_numpy()
    feature, names = pd.factorize(files.features["feature"], sort=True)
    cells = positions(items, files.features["item"], ""), feature
    weights = files.features["weight"].to_numpy(np.float64)
    return Interactions(
        matrix=indicator(*adopted, (len(users), len(items))),
        features=sparse.csr_array((weights, cells), shape=(len(items), len(names))),
        user_attributes=rows_for(users, files.users),
        item_attributes=rows_for(items, files.items),
        pairs=by_pair(pairs) if {"rating", "time"} & set(pairs) else None,
    )


def _placed(ids: "pd.Index[str]", column: pd.Series) -> NDArray[np.int32]:
    return positions(ids, column.cat.categories, "").astype(np.int32)[column.cat.codes]
