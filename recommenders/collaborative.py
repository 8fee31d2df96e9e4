"""Scores items by item–item collaborative filtering, with help from a user's groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import PositiveInt, validate_call
from scipy import sparse

from recspread.common.arrays import Positions
from recspread.recommenders.cells import with_rows
from recspread.recommenders.interactions import Interactions, indicator, reciprocal, scaled_rows
from recspread.recommenders.neighbours import nearest
from recspread.recommenders.options import (
    NonNegative,
)
from recspread.recommenders.products import Floats, times_dense
from recspread.recommenders.similar_items import SimilarItems

USUAL_GROUPS = ("language", "city", "genre")


class Collaborative:
    """Scores an item by its summed cosine similarity to the items that a user has.

    Only the ``neighbours`` most similar items count. Each history is padded with ``group_weight``
    typical items of the user's ``groups``, which decide the score where the history is short. A
    user attribute gives one group; an item attribute gives the groups of the user's items.
    """

    @validate_call
    def __init__(
        self,
        *,
        neighbours: PositiveInt = 200,
        groups: str | Sequence[str] | None = None,
        group_weight: NonNegative = 5.0,
    ) -> None:
        self.neighbours, self.group_weight = neighbours, group_weight
        self.groups = [groups] if isinstance(groups, str) else groups

    def fit(self, data: Interactions) -> None:
        known = {*data.user_attributes, *data.item_attributes}
        if unknown := set(self.groups or ()) - known:
            raise ValueError(f"There is no user or item attribute {unknown.pop()!r} to group by.")
        names = self.groups
        if names is None:
            names = [name for name in USUAL_GROUPS if name in known]
        of_users, of_items = data.user_attributes, data.item_attributes
        self._user_groups = [_one_hot(of_users[name]) for name in names if name in of_users]
        self._item_groups = [_one_hot(of_items[name]) for name in names if name not in of_users]
        self._similar: SimilarItems | None = None
        self._set_data(data, self._membership_of(data, np.arange(len(data.users))))

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        if self._similar:
            self._similar.update(data, users, items)
        users = np.unique(users)
        self._set_data(data, with_rows(self._membership, users, self._membership_of(data, users)))

    def _set_data(self, data: Interactions, membership: sparse.csr_array) -> None:
        self._data, self._membership = data, membership
        self._padding = self.group_weight * reciprocal(data.activity @ membership)
        self._typical: Floats | None = None

    def _membership_of(self, data: Interactions, users: Positions) -> sparse.csr_array:
        """Return users by groups, in rows that add up to 1. One in no group counts as everyone."""
        histories = data.matrix[users]
        everyone = sparse.csr_array(np.full((len(users), 1), 1e-6))
        parts = [everyone]
        parts += [groups[users] for groups in self._user_groups]
        parts += [_row_shares(histories @ groups) for groups in self._item_groups]
        return _row_shares(sparse.hstack(parts, format="csr"))

    def score(self, item: int) -> NDArray[np.float64]:
        data = self._data
        near = nearest(data.by_item, data.matrix, np.array([item]), self.neighbours, keep_ties=True)
        own = (near.sorted_indices() @ data.by_item).toarray()[0]
        return np.asarray(own + self._membership @ (self._padding * (own @ self._membership)))

    def scores(self, users: Positions, items: Positions) -> Floats:
        data, membership = self._data, self._membership
        if self._similar is None or not np.array_equal(self._similar.items, items):
            self._similar, self._typical = SimilarItems(data, items, self.neighbours), None
        own = self._similar.summed(data.matrix, users)
        if self._typical is None:
            members, groups = membership.T.tocsr(), np.arange(membership.shape[1])
            if np.array_equal(users, np.arange(len(data.users))):
                sums = times_dense(members, groups, own)
            else:
                sums = self._similar.summed(members @ data.matrix, groups)
            self._typical = sums * self._padding[:, None].astype(sums.dtype)
        return times_dense(membership, users, self._typical, onto=own)


def _one_hot(values: pd.Series) -> sparse.csr_array:
    codes, groups = pd.factorize(values, sort=True)
    return indicator(np.flatnonzero(codes >= 0), codes[codes >= 0], (len(values), len(groups)))


def _row_shares(matrix: sparse.csr_array) -> sparse.csr_array:
    return scaled_rows(matrix, reciprocal(matrix.sum(axis=1)))
