"""Who has adopted what, and what is known about both."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse


@dataclass(frozen=True, eq=False)
class Interactions:
    """``matrix`` is users by items, with 1 for an adoption. ``features`` is items by features.

    The attribute tables have one row for each user and item, in the same order, indexed by id.
    """

    matrix: sparse.csr_array
    features: sparse.csr_array
    user_attributes: pd.DataFrame
    item_attributes: pd.DataFrame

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

    def keeping(self, kept: NDArray[np.bool_]) -> "Interactions":
        """With only some adoptions, marked in the order of ``matrix.data``."""
        matrix = self.matrix.copy()
        matrix.data *= kept
        matrix.eliminate_zeros()
        return replace(self, matrix=matrix)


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
