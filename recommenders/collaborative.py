"""Item–item collaborative filtering, with help from a user's groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from recspread.recommenders.interactions import Interactions, indicator, reciprocal

USUAL_GROUPS = ("language", "city", "genre")


class Collaborative:
    """Scores an item by its summed cosine similarity to the items that a user has.

    Only the ``neighbours`` most similar items count. Each history is padded with ``group_weight``
    typical items of the user's ``groups``, which decide the score where the history is short. A
    user attribute gives one group; an item attribute gives the groups of the user's items.
    """

    def __init__(
        self,
        *,
        neighbours: int = 200,
        groups: str | Sequence[str] | None = None,
        group_weight: float = 5.0,
    ) -> None:
        if neighbours < 1 or not 0 <= group_weight < np.inf:
            raise ValueError("neighbours must be at least 1, and group_weight 0 or more.")
        self.neighbours, self.group_weight = neighbours, group_weight
        self.groups = [groups] if isinstance(groups, str) else groups

    def fit(self, data: Interactions) -> None:
        self._data = data
        self._inverse_norms = np.sqrt(reciprocal(data.popularity))
        known = {*data.user_attributes, *data.item_attributes}
        if unknown := set(self.groups or ()) - known:
            raise ValueError(f"There is no user or item attribute {unknown.pop()!r} to group by.")
        names = (
            [name for name in USUAL_GROUPS if name in known] if self.groups is None else self.groups
        )
        self._membership = _membership(data, names)
        self._inverse_group_activity = reciprocal(self._membership.T @ data.activity)

    def score(self, item: int) -> NDArray[np.float64]:
        data = self._data
        similarity = data.matrix[data.adopters(item)].sum(axis=0)
        similarity *= self._inverse_norms * self._inverse_norms[item]
        similarity[item] = 0.0
        near = np.flatnonzero(similarity)
        if len(near) > self.neighbours:
            least = np.partition(similarity[near], -self.neighbours)[-self.neighbours]
            near = near[similarity[near] >= least]
        own = data.by_item[near].T @ similarity[near]
        typical = (self._membership.T @ own) * self._inverse_group_activity
        return np.asarray(own + self.group_weight * (self._membership @ typical))


def _membership(data: Interactions, names: Sequence[str]) -> sparse.csr_array:
    """Users by groups, each row adding up to 1. Users in no group count as everyone."""
    parts = [sparse.csr_array(np.full((len(data.users), 1), 1e-6))]
    for name in names:
        if name in data.user_attributes:
            parts.append(_one_hot(data.user_attributes[name]))
        else:
            parts.append(_row_shares(data.matrix @ _one_hot(data.item_attributes[name])))
    return _row_shares(sparse.hstack(parts, format="csr"))


def _one_hot(values: pd.Series) -> sparse.csr_array:
    codes, groups = pd.factorize(values, sort=True)
    return indicator(np.flatnonzero(codes >= 0), codes[codes >= 0], (len(values), len(groups)))


def _row_shares(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(reciprocal(matrix.sum(axis=1))) @ matrix
