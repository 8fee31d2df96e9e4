"""Holds who has adopted what, and what is known about the users and the items."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from recspread.common.arrays import Positions
from recspread.recommenders import pair_edits
from recspread.recommenders.cells import last_of_each, pair_keys, with_cells


@dataclass(frozen=True, eq=False)
class Interactions:
    """Holds what a recommender is fitted on.

    ``matrix`` is a SciPy CSR array of users by items, with 1 for an adoption, and ``features`` is
    one of items by features. The DataFrames ``user_attributes`` and ``item_attributes`` have one
    row for each user and item, in the same order, indexed by id.

    ``pairs`` has a row for each pair that met, adopted or not: ``user`` and ``item`` as positions,
    ``adopted``, and ``rating`` and ``time`` (in days, NaN if blank) where the data has them. It is
    None where it would say no more than ``matrix``. ``source`` is a second domain with the same
    users in the same order, and items of its own.
    """

    matrix: sparse.csr_array
    features: sparse.csr_array
    user_attributes: pd.DataFrame
    item_attributes: pd.DataFrame
    pairs: pd.DataFrame | None = None
    source: "Interactions | None" = None

    @property
    def users(self) -> "pd.Index[str]":
        """Give the users' ids, including those of cold users."""
        return self.user_attributes.index

    @property
    def items(self) -> "pd.Index[str]":
        """Give the items' ids."""
        return self.item_attributes.index

    @cached_property
    def by_item(self) -> sparse.csr_array:
        """This is ``matrix``, transposed."""
        return self.matrix.T.tocsr()

    @property
    def popularity(self) -> NDArray[np.int64]:
        """Count the users who have each item."""
        return np.asarray(np.diff(self.by_item.indptr), np.int64)

    @property
    def activity(self) -> NDArray[np.int64]:
        """Count the items that each user has."""
        return np.asarray(np.diff(self.matrix.indptr), np.int64)

    def column(self, item: str) -> int:
        """Return an item's position, given its id."""
        return cast(int, self.items.get_loc(item))

    def adopters(self, item: int) -> NDArray[np.int32]:
        """Give the positions of the users who have the item at this position."""
        start, end = self.by_item.indptr[item : item + 2]
        return np.asarray(self.by_item.indices[start:end], np.int32)

    @property
    def has_ratings(self) -> bool:
        """Say whether the pairs are rated. Clicks count, as 0 and 1. Play counts do not."""
        return self.pairs is not None and "rating" in self.pairs

    @cached_property
    def ratings(self) -> sparse.csr_array:
        """Return users by items, storing each rating, even 0. Without any, return ``matrix``."""
        if self.pairs is None or not self.has_ratings:
            return self.matrix
        cells = self.pairs["user"].to_numpy(), self.pairs["item"].to_numpy()
        return sparse.csr_array((self.pairs["rating"].to_numpy(float), cells), self.matrix.shape)

    @cached_property
    def scale(self) -> tuple[float, float]:
        """Return the lowest and the highest of ``ratings``."""
        values = self.ratings.data
        return (float(values.min()), float(values.max())) if len(values) else (0.0, 0.0)

    def keeping(
        self, is_kept: Callable[[Positions, Positions], NDArray[np.bool_]]
    ) -> "Interactions":
        """Return a copy with only the pairs that ``is_kept(users, items)`` marks."""
        matrix, pairs = self.matrix.copy(), self.pairs
        users = np.repeat(np.arange(len(self.users)), self.activity)
        matrix.data[:] = np.where(is_kept(users, matrix.indices), matrix.data, 0)
        matrix.eliminate_zeros()
        if pairs is not None:
            pairs = pairs[is_kept(pairs["user"].to_numpy(), pairs["item"].to_numpy())]
        return replace(self, matrix=matrix, pairs=pairs)

    def adding(self, rows: pd.DataFrame) -> "Interactions":
        """Return a copy with more pairs, in place of what was known about them.

        ``rows`` has the columns of ``pairs``, and needs only ``user`` and ``item``: by default a
        row is an adoption at the time of the latest, with the mean rating of the adoptions (or of
        the other rows, if it is not one). A pair given twice counts as its last row.
        """
        users, items = (rows[name].to_numpy(np.int64) for name in ("user", "item"))
        is_user = (users >= 0) & (users < len(self.users))
        is_item = (items >= 0) & (items < len(self.items))
        if not (is_user & is_item).all():
            raise ValueError("user and item must be positions in data.users and data.items.")
        last = last_of_each(users, items)
        given = {str(name): column.to_numpy()[last] for name, column in rows.items()}
        users, items, ones = users[last], items[last], np.ones(len(last))
        adopted = np.nan_to_num(given.get("adopted", ones).astype(float), nan=1.0) > 0
        pairs = self.pairs
        if pairs is not None:
            given = pair_edits.completed(given | {"adopted": adopted}, pairs)
            pairs = pair_edits.merged(pairs, given, pair_keys(users, items))
        matrix = with_cells(self.matrix, users, items, ones, adopted)
        data = replace(self, matrix=matrix, pairs=pairs)
        # Editing these views is much faster than deriving them again.
        if "by_item" in vars(self):
            vars(data)["by_item"] = with_cells(self.by_item, items, users, ones, adopted)
        if "ratings" in vars(self) and self.has_ratings:
            all_stored = np.ones(len(users), np.bool_)
            vars(data)["ratings"] = with_cells(
                self.ratings, users, items, given["rating"], all_stored
            )
        return data

    def over(self, users: "pd.Index[str]") -> "Interactions":
        """Return a copy with a row for each of these users. Those it did not have are cold."""
        rows, cells, pairs = users.get_indexer(self.users), self.matrix.tocoo(), self.pairs
        is_kept, shape = rows[cells.row] >= 0, (len(users), len(self.items))
        if pairs is not None:
            pairs = pairs.assign(user=rows[pairs["user"]].astype(np.int32))
            pairs = pairs[pairs["user"] >= 0]
        return replace(
            self,
            matrix=indicator(rows[cells.row[is_kept]], cells.col[is_kept], shape),
            user_attributes=self.user_attributes.reindex(users),
            pairs=pairs,
            source=self.source.over(users) if self.source else None,
        )


def by_pair(rows: pd.DataFrame) -> pd.DataFrame:
    """Merge each pair's rows, in order: adopted if ever, with the top rating and first time."""
    keys = pair_keys(rows["user"].to_numpy(), rows["item"].to_numpy())
    order = np.argsort(keys)
    is_first = np.diff(keys[order], prepend=-1) > 0
    firsts, repeats = order[is_first], np.flatnonzero(~is_first)
    # Few rows repeat a pair, so only those are combined with its first row.
    places = repeats - np.arange(1, len(repeats) + 1)
    merged = {}
    for name, column in rows.items():
        values, combine = column.to_numpy(), np.fmin if name == "time" else np.fmax
        merged[name] = values[firsts]
        combine.at(merged[name], places, values[order[repeats]])
    return pd.DataFrame(merged, copy=False)


def indicator(
    rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]
) -> sparse.csr_array:
    """Make a matrix with 1 wherever a pair occurs."""
    cells = np.asarray(rows, np.int32), np.asarray(columns, np.int32)
    matrix = sparse.csr_array((np.ones(len(rows)), cells), shape=shape)
    matrix.data[:] = 1.0
    return matrix


def reciprocal(values: NDArray[np.number]) -> NDArray[np.float64]:
    """Return ``1 / values``, and 0 where there is nothing to divide by."""
    return np.asarray(np.divide(1.0, values, out=np.zeros(len(values)), where=values > 0))


def with_values(matrix: sparse.csr_array, values: NDArray[np.floating]) -> sparse.csr_array:
    """Return a matrix that stores these values in the same cells."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def scaled_rows(matrix: sparse.csr_array, factors: NDArray[np.floating]) -> sparse.csr_array:
    """Return the matrix with each row multiplied by its factor."""
    return with_values(matrix, matrix.data * factors.repeat(np.diff(matrix.indptr)))
