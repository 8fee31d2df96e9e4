"""Who has adopted what, and what is known about both."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

Positions = NDArray[np.integer]


@dataclass(frozen=True, eq=False)
class Interactions:
    """``matrix`` is users by items, with 1 for an adoption. ``features`` is items by features.

    The attribute tables have one row for each user and item, in the same order, indexed by id.

    ``log`` has a row for each pair that met, adopted or not: ``user`` and ``item`` as positions,
    ``adopted``, and ``rating`` and ``time`` (in days, NaN if blank) where the data has them. It is
    None where it would say no more than ``matrix``. ``source`` is a second domain with the same
    users in the same order, and items of its own.
    """

    matrix: sparse.csr_array
    features: sparse.csr_array
    user_attributes: pd.DataFrame
    item_attributes: pd.DataFrame
    log: pd.DataFrame | None = None
    source: "Interactions | None" = None

    @property
    def users(self) -> "pd.Index[str]":
        return self.user_attributes.index

    @property
    def items(self) -> "pd.Index[str]":
        return self.item_attributes.index

    @cached_property
    def by_item(self) -> sparse.csr_array:
        """``matrix``, transposed."""
        return self.matrix.T.tocsr()

    @property
    def popularity(self) -> NDArray[np.int64]:
        """How many users have each item."""
        return np.asarray(np.diff(self.by_item.indptr), np.int64)

    @property
    def activity(self) -> NDArray[np.int64]:
        """How many items each user has."""
        return np.asarray(np.diff(self.matrix.indptr), np.int64)

    def column(self, item: str) -> int:
        """An item's index, from its id."""
        return cast(int, self.items.get_loc(item))

    def adopters(self, item: int) -> NDArray[np.int32]:
        start, end = self.by_item.indptr[item : item + 2]
        return np.asarray(self.by_item.indices[start:end], np.int32)

    @property
    def has_ratings(self) -> bool:
        """Clicks count, as 0 and 1. Play counts do not."""
        return self.log is not None and "rating" in self.log

    @cached_property
    def ratings(self) -> sparse.csr_array:
        """Users by items, with a stored value, even 0, for each rated pair. Else ``matrix``."""
        if self.log is None or not self.has_ratings:
            return self.matrix
        pairs = self.log["user"].to_numpy(), self.log["item"].to_numpy()
        return sparse.csr_array((self.log["rating"].to_numpy(float), pairs), self.matrix.shape)

    def keeping(
        self, is_kept: Callable[[Positions, Positions], NDArray[np.bool_]]
    ) -> "Interactions":
        """With no trace of the pairs that ``is_kept(users, items)`` does not mark."""
        matrix, log = self.matrix.copy(), self.log
        matrix.data *= is_kept(np.repeat(np.arange(len(self.users)), self.activity), matrix.indices)
        matrix.eliminate_zeros()
        if log is not None:
            log = log[is_kept(log["user"].to_numpy(), log["item"].to_numpy())]
        return replace(self, matrix=matrix, log=log)

    def adding(self, rows: pd.DataFrame) -> "Interactions":
        """With more pairs, each given once, in place of what was known about them.

        ``rows`` has the columns of ``log``, and needs only ``user`` and ``item``: by default a row
        is an adoption, with the mean rating of the others, at the time of the latest.
        """
        users, items, shape = rows["user"].to_numpy(), rows["item"].to_numpy(), self.matrix.shape
        adopted = np.broadcast_to(rows.get("adopted", True), len(rows))
        matrix = self.matrix.maximum(indicator(users, items, shape))
        if not adopted.all():
            matrix -= indicator(users[~adopted], items[~adopted], shape)
        if (log := self.log) is None:
            return replace(self, matrix=matrix)
        usual = {"adopted": True, "time": log["time"].max() if "time" in log else np.nan}
        if self.has_ratings:
            usual["rating"] = log["rating"].to_numpy().mean(where=log["adopted"].to_numpy())
        rows = rows.reindex(columns=log.columns).fillna(usual).astype(log.dtypes)
        is_replaced = _among(log["user"].to_numpy(), log["item"].to_numpy(), users, items, shape)
        log = pd.concat([log[~is_replaced] if is_replaced.any() else log, rows], ignore_index=True)
        return replace(self, matrix=matrix, log=log)

    def over(self, users: "pd.Index[str]") -> "Interactions":
        """With a row for each of these users. Those it did not have are cold."""
        rows, pairs, log = users.get_indexer(self.users), self.matrix.tocoo(), self.log
        is_kept, shape = rows[pairs.row] >= 0, (len(users), len(self.items))
        if log is not None:
            log = log.assign(user=rows[log["user"]].astype(np.int32))
            log = log[log["user"] >= 0]
        return replace(
            self,
            matrix=indicator(rows[pairs.row[is_kept]], pairs.col[is_kept], shape),
            user_attributes=self.user_attributes.reindex(users),
            log=log,
            source=self.source and self.source.over(users),
        )


def _among(
    users: Positions, items: Positions, of: Positions, at: Positions, shape: tuple[int, int]
) -> NDArray[np.bool_]:
    """Which of the first pairs are among the second, which are few."""
    has_user, has_item = (
        np.bincount(a, minlength=n) > 0 for a, n in zip((of, at), shape, strict=True)
    )
    found = has_user.take(users) & has_item.take(items)
    keys = pd.Series(users[found] * np.int64(shape[1]) + items[found])
    found[found] = keys.isin(of * np.int64(shape[1]) + at)
    return np.asarray(found)


def by_pair(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each pair, in order: adopted if ever, with its highest rating and first time."""
    keys = rows["user"].to_numpy(np.int64) << 32 | rows["item"].to_numpy()
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    merged = {
        name: (np.fmin if name == "time" else np.fmax).reduceat(column.to_numpy()[order], starts)
        for name, column in rows.items()
    }
    return pd.DataFrame(merged, copy=False)


def indicator(
    rows: NDArray[np.integer], columns: NDArray[np.integer], shape: tuple[int, int]
) -> sparse.csr_array:
    """A matrix with 1 wherever a pair occurs."""
    matrix = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)
    matrix.data[:] = 1.0
    return matrix


def reciprocal(values: NDArray[np.number]) -> NDArray[np.float64]:
    """``1 / values``, and 0 where there is nothing to divide by."""
    return np.asarray(np.divide(1.0, values, out=np.zeros(len(values)), where=values > 0))


def holding(matrix: sparse.csr_array, values: NDArray[np.floating]) -> sparse.csr_array:
    """The same stored cells, with these values."""
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
