"""Implements semi-supervised mapping between metric spaces (Kang, Hwang, Lee and Yu, 2019)."""

import numpy as np
from pydantic import NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass
from scipy import sparse

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.cross_domain.embedding import Space, source_of
from recspread.recommenders.cross_domain.feedback import random_start
from recspread.recommenders.cross_domain.mapping import Map, Mapping
from recspread.recommenders.cross_domain.maps import squared_distance, tanh_map
from recspread.recommenders.cross_domain.metric import descend, distances, hinge
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import (
    NonNegative,
    Positive,
)

_UPDATE_STEPS = 20


@dataclass(kw_only=True, eq=False)
class Sscdr(Mapping):
    """Maps source items as well as users, and wants them near the users who have them.

    That term weighs ``item_weight``, and lets a small overlap go further. Before a user is mapped,
    they are averaged with their source items for ``hops`` rounds.
    """

    margin: Positive = 0.5
    epochs: PositiveInt = 120
    map_penalty: Positive = 30.0
    item_weight: NonNegative = 0.05
    hops: NonNegativeInt = 1

    def scores(self, users: Positions, items: Positions) -> Numbers:
        return -distances(self.space.users[users], self.space.items[items])

    def _embed(self, domain: Interactions, rng: np.random.Generator) -> Space:
        start = (0.1 * random_start(rows, self.factors, rng) for rows in domain.matrix.shape)
        space = descend(Space(*start), domain.matrix, self.margin, self.epochs, rng)
        self._unblended = space.users
        return space

    def _map(self, theirs: Space, ours: Space, shared: Positions, rng: np.random.Generator) -> Map:
        goals, seen = ours.users[shared], source_of(self.data).matrix[shared]
        supervised, key = squared_distance(goals), rng.integers(2**63)
        weight = self.item_weight * len(shared) / seen.nnz

        def loss(outputs: Numbers) -> tuple[float, Numbers]:
            value, by_user = supervised(outputs[: len(shared)])
            # The same other items at every call, since a line search needs a fixed function.
            mapped = Space(goals.astype(np.float32), outputs[len(shared) :].astype(np.float32))
            excess, slopes = hinge(mapped, seen, self.margin, np.random.default_rng(key))
            return value + weight * excess, np.vstack([by_user, weight * slopes.items])

        inputs = np.vstack([theirs.users[shared], theirs.items])
        return tanh_map(inputs, goals, loss, self.map_penalty, rng)

    def _to_be_mapped(self, theirs: Space) -> Numbers:
        return smoothed(theirs, source_of(self.data).matrix, self.hops).users

    def _own_vectors(self, users: Positions) -> Numbers:
        start = Space(self._unblended[users], self.space.items)
        rng = np.random.default_rng(self.seed)
        seen = self.data.matrix[users]
        moved = descend(start, seen, self.margin, _UPDATE_STEPS, rng, moves_items=False)
        self._unblended[users] = moved.users
        return moved.users


def smoothed(space: Space, seen: sparse.csr_array, hops: int) -> Space:
    """Each round averages every user with their items, and every item with its users."""
    for _ in range(hops):
        space = Space(
            (space.users + seen @ space.items) / (1.0 + seen.sum(axis=1))[:, None],
            (space.items + seen.T @ space.users) / (1.0 + seen.sum(axis=0))[:, None],
        )
    return space
