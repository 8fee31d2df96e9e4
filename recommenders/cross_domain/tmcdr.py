"""Implements the transfer-meta framework (Zhu and others, 2021)."""

from collections.abc import Callable
from functools import partial

import numpy as np
from pydantic import PositiveInt
from pydantic.dataclasses import dataclass

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.cross_domain.embedding import Space
from recspread.recommenders.cross_domain.factorising import Factorising
from recspread.recommenders.cross_domain.feedback import Feedback
from recspread.recommenders.cross_domain.mapping import Map, Mapping
from recspread.recommenders.cross_domain.maps import Adam, spread, standardiser
from recspread.recommenders.options import (
    NonNegative,
)

Gradient = Callable[[Numbers], Numbers]

_GROUP = 64
_RATE = 0.03


@dataclass(kw_only=True, eq=False)
class Tmcdr(Factorising, Mapping):
    """Fits a linear map by meta-learning (MAML), and judges it by the target's own loss.

    Each of the ``tasks`` adapts the map to one group of shared users by a step of ``inner_rate``,
    and asks how well it then serves another group, who play the cold users.
    """

    tasks: PositiveInt = 300
    inner_rate: NonNegative = 0.01

    def _map(self, theirs: Space, ours: Space, shared: Positions, rng: np.random.Generator) -> Map:
        standard, loss = standardiser(theirs.users[shared]), self._loss(self.data).among(shared)
        scale, gram = spread(ours.users[shared]), ours.items.T @ ours.items
        # One user's mean curvature. Dividing by it frees the rates from the data's size.
        stored = np.square(ours.items).sum(axis=1)[loss.targets.indices].sum() / len(shared)
        curvature = (loss.weight - loss.background) * stored + loss.background * gram.trace()
        curvature = curvature / self.factors + loss.penalty

        def extended(vectors: Numbers) -> Numbers:
            return np.column_stack([standard(vectors), np.ones(len(vectors))])

        def gradient(group: Feedback, inputs: Numbers, layer: Numbers) -> Numbers:
            users = scale * inputs @ layer
            by_user = group.gradient(users, ours.items, gram) + group.penalty * users
            slope = inputs.T @ by_user / (scale * curvature * len(inputs))
            return np.asarray(slope + decay * layer)

        decay = np.append(np.full(self.factors, self.map_penalty / len(shared)), 0.0)[:, None]
        inputs, size = extended(theirs.users[shared]), min(_GROUP, len(shared) // 2)
        layer = np.zeros((self.factors + 1, self.factors))
        layer[-1] = ours.users[shared].mean(axis=0) / scale
        adam = Adam(layer)
        tasks = self.tasks if size else 0  # One shared user cannot make two groups.
        for task in range(tasks):
            groups = rng.choice(len(shared), (2, size), replace=False)
            support, query = (
                partial(gradient, loss.among(group), inputs[group]) for group in groups
            )
            step = meta_gradient(layer, support, query, self.inner_rate)
            adam.step(step, _RATE * (1.0 - task / self.tasks))
        return lambda vectors: scale * extended(vectors) @ layer


def meta_gradient(layer: Numbers, support: Gradient, query: Gradient, rate: float) -> Numbers:
    """Differentiate the query's loss after one step on the support's, through that step.

    The loss is quadratic, so a difference of gradients is exactly a product with the Hessian.
    """
    inner = support(layer)
    outer = query(layer - rate * inner)
    return outer - rate * (support(layer + outer) - inner)
