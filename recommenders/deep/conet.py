"""Implements collaborative cross networks (Hu, Zhang and Yang, 2018)."""

from itertools import pairwise

import numpy as np
from pydantic import PositiveInt
from pydantic.dataclasses import dataclass
from torch import Tensor, nn

from recspread.common.arrays import Positions
from recspread.recommenders.cross_domain.embedding import source_of
from recspread.recommenders.deep.joint import Joint, JointModule
from recspread.recommenders.deep.layers import Dense, product, start_as_comparison, weights
from recspread.recommenders.deep.training import own_items
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import (
    NonNegative,
)


class CrossedTowers(JointModule):
    def __init__(
        self, rng: np.random.Generator, data: Interactions, size: int, sparsity: float
    ) -> None:
        super().__init__(rng, data, size)
        shapes = list(pairwise([2 * size, 4 * size, 32, 16, 8]))
        self.source_tower, self.tower = (
            nn.ModuleList(Dense(rng, *shape) for shape in [*shapes, (8, 1)]) for _ in range(2)
        )
        self.links = nn.ParameterList(weights(rng, *shape, scale=0.01) for shape in shapes)
        self.sparsity = sparsity
        for tower in self.source_tower, self.tower:
            start_as_comparison(*tower)

    def forward(self, users: Tensor, source_items: Tensor, items: Tensor) -> tuple[Tensor, Tensor]:
        theirs, ours = [users, source_items], [users, items]
        for their_layer, layer, link in zip(
            self.source_tower, self.tower, self.links, strict=False
        ):
            theirs, ours = (
                [(their_layer(*theirs) + product(link, *ours)).relu_()],
                [(layer(*ours) + product(link, *theirs)).relu_()],
            )
        return self.source_tower[-1](*theirs)[..., 0], self.tower[-1](*ours)[..., 0]

    def penalty(self) -> Tensor:
        return self.sparsity * sum(link.abs().sum() for link in self.links)


@dataclass(kw_only=True, eq=False)
class Conet(Joint):
    """Each domain has a tower. At each layer, one matrix feeds each tower into the other.

    ``sparsity`` is the L1 penalty on those matrices. A score needs a source item too, so it is
    the mean logit over a fixed few of the user's own, their ``companions``.
    """

    sparsity: NonNegative = 1e-5
    companions: PositiveInt = 2

    def _network(self, rng: np.random.Generator) -> JointModule:
        everyone = np.arange(len(self.data.users))
        lots = rng.random((len(everyone), self.companions))
        self._companions = own_items(source_of(self.data).matrix, everyone, lots)
        return CrossedTowers(rng, self.data, self.factors, self.sparsity)

    def _target_logits(self, users: Positions, items: Tensor) -> Tensor:
        vectors = self._user_vectors[self._tensor(users), None]
        companions = self._source_item_vectors[self._tensor(self._companions[users].T), None]
        return sum(self.network(vectors, each, items)[1] for each in companions) / self.companions
