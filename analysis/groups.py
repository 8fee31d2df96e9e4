"""Sorts users and items into the groups that each get a curve."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.engine.ids import in_order, positions

UNKNOWN = "(unknown)"


@dataclass(frozen=True)
class Groups:
    """``table`` has a row for each cell: ``by, group, users, items``. Cell 0 is the whole.

    The cells of user groups come next. ``user_cells`` and ``item_cells`` have a row for each
    grouping, which gives every user's or item's cell.
    """

    table: pd.DataFrame
    user_cells: NDArray[np.int32]
    item_cells: NDArray[np.int32]

    @classmethod
    def of(
        cls,
        users: int,
        items: int,
        by_user: Mapping[str, pd.Series],
        by_item: Mapping[str, pd.Series],
    ) -> "Groups":
        """Build the groups from each grouping's name, and every user's or item's value."""
        tables = [pd.DataFrame({"by": "all", "group": ["all"], "users": users, "items": items})]
        cells = []
        for kind, groupings, size in (("users", by_user, users), ("items", by_item, items)):
            cells.append(np.empty((len(groupings), size), np.int32))
            for row, (by, values) in enumerate(groupings.items()):
                values = values.astype("str").fillna(UNKNOWN)
                names = in_order(values)
                codes = positions(names, values, "")
                cells[-1][row] = codes + sum(map(len, tables))
                sizes = {"users": users, "items": items, kind: np.bincount(codes)}
                tables.append(pd.DataFrame({"by": by, "group": names, **sizes}))
        return cls(pd.concat(tables, ignore_index=True), *cells)

    @cached_property
    def columns(self) -> dict[str, NDArray[Any]]:
        """Return the table as bare arrays, which are quicker to read at each point of a sweep."""
        return {str(name): column.to_numpy() for name, column in self.table.items()}

    @cached_property
    def known_cells(self) -> dict[str, NDArray[np.intp]]:
        """Return each grouping's cells, without the one of those whose group is unknown."""
        known = self.table[1:][self.table["group"][1:] != UNKNOWN]
        return {
            str(by): np.array(cells) for by, cells in known.groupby("by", sort=False).groups.items()
        }

    @cached_property
    def pairs(self) -> NDArray[np.int64]:
        """Count the pairs of a user and an item in each cell."""
        return (self.table["users"] * self.table["items"]).to_numpy()

    def add(
        self,
        totals: NDArray[np.int64],
        rows: NDArray[np.int64],
        item: int,
        counts: NDArray[np.int64],
    ) -> None:
        """Add one item's counts, rows × user cells, to those rows of ``totals``."""
        totals[_as_slice(rows), : counts.shape[1]] += counts
        totals[rows[:, None], self.item_cells[:, item]] += counts[:, :1]


def _as_slice(rows: NDArray[np.int64]) -> Any:
    """Give rising rows as a slice if they have no gaps, since that copies nothing."""
    return slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] == len(rows) - 1 else rows
