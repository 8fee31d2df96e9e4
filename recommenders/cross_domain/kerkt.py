"""Partly reconstructs kernel-induced knowledge transfer (Zhang, Lu, Wu and Zhang, 2019)."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, PositiveInt
from pydantic.dataclasses import dataclass
from scipy import sparse
from scipy.linalg import orthogonal_procrustes

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.cross_domain.embedding import Space, source_of, typical
from recspread.recommenders.cross_domain.factorising import Factorising
from recspread.recommenders.cross_domain.feedback import Feedback
from recspread.recommenders.cross_domain.kernels import diffused, similarity_graph
from recspread.recommenders.interactions import reciprocal
from recspread.recommenders.options import (
    NonNegative,
)

_JOINT_SWEEPS = 3


@dataclasses.dataclass
class _Domain:
    loss: Feedback
    space: Space
    user_graph: sparse.csr_array
    item_graph: sparse.csr_array


@dataclass(kw_only=True, eq=False)
class Kerkt(Factorising):
    """Aligns two factorisations, then refits both with similar users and items drawn together.

    Similarity crosses the domains by diffusing from the shared users for the time ``diffusion``.
    A cold user is the mean of the target's users under that kernel. The draw of each graph is
    ``pull`` times the penalty. Beyond 30,000 users or items, their neighbours are approximate.
    """

    neighbours: PositiveInt = 20
    diffusion: Annotated[float, Field(gt=0, le=20)] = 0.5
    pull: NonNegative = 0.5

    def _learn(self, rng: np.random.Generator) -> Space:
        their_loss, our_loss = self._loss(source_of(self.data)), self._loss(self.data)
        their_users = their_loss.factorised(self.factors, self.iterations, rng).users
        our_users = our_loss.factorised(self.factors, self.iterations, rng).users
        shared = their_loss.knows & our_loss.knows
        if shared.any():
            rotation, _ = orthogonal_procrustes(their_users[shared], our_users[shared])
            their_users = their_users @ rotation
        theirs, ours = self._domain(their_loss, their_users), self._domain(our_loss, our_users)
        for _ in range(_JOINT_SWEEPS):
            self._refit(theirs, ours, shared)
            self._prior, self._pull = self._refit(ours, theirs, shared)

        users, cold = ours.space.users, ~ours.loss.knows
        like_them, weight = _mean(partial(self._across, theirs, ours, shared), users)
        like_them[weight == 0] = typical(users, ~cold)
        users[cold] = self._prior[cold] = like_them[cold]
        return ours.space

    def _place(self, users: Positions) -> Numbers:
        loss = self._loss(self.data).among(users)
        return loss.best_users(self.space.items, self._prior[users], self._pull[users])

    def _domain(self, loss: Feedback, users: Numbers) -> _Domain:
        items = loss.best_items(users)
        return _Domain(
            loss,
            Space(users, items),
            similarity_graph(users, loss.knows, self.neighbours),
            similarity_graph(items, np.asarray(items.any(axis=1)), self.neighbours),
        )

    def _across(
        self, to: _Domain, of: _Domain, shared: NDArray[np.bool_], rows: Numbers
    ) -> Numbers:
        """Multiply ``rows`` by the kernel between two domains' users, without forming it."""
        at_shared = diffused(of.user_graph, rows, self.diffusion) * shared[:, None]
        return diffused(to.user_graph, at_shared, self.diffusion)

    def _refit(
        self, own: _Domain, other: _Domain, shared: NDArray[np.bool_]
    ) -> tuple[Numbers, Numbers]:
        """Make one sweep, and return what each user was drawn to, and how hard."""
        users, items = own.space
        strength = self.pull * own.loss.penalty
        prior, weight = _mean(own.item_graph.dot, items)
        items = own.loss.best_items(users, prior, strength * weight)
        prior, weight = _mean(
            lambda mine, theirs: own.user_graph @ mine + self._across(own, other, shared, theirs),
            users,
            other.space.users,
        )
        own.space = Space(own.loss.best_users(items, prior, strength * weight), items)
        return prior, strength * weight


def _mean(weighted_sums: Callable[..., Numbers], *vectors: Numbers) -> tuple[Numbers, Numbers]:
    """Return each row's weighted mean of the vectors, and its total weight."""
    sums = weighted_sums(*(np.column_stack([rows, np.ones(len(rows))]) for rows in vectors))
    return sums[:, :-1] * reciprocal(sums[:, -1])[:, None], sums[:, -1]
