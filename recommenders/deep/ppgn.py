"""Implements the preference propagation graph network (Zhao, Li and Fu, 2019)."""

import numpy as np
import torch
from pydantic import PositiveInt
from pydantic.dataclasses import dataclass
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from recspread.recommenders.cross_domain.embedding import source_of
from recspread.recommenders.deep.joint import Joint, JointModule
from recspread.recommenders.deep.layers import Dense, Sparse, Tower, start_as_comparison
from recspread.recommenders.interactions import Interactions

_DROPOUT = 0.1


class Propagation(JointModule):
    def __init__(self, rng: np.random.Generator, data: Interactions, size: int, hops: int) -> None:
        super().__init__(rng, data, size)
        self.hops = nn.ModuleList(Dense(rng, size, size) for _ in range(hops))
        self.towers = nn.ModuleList(
            Tower(rng, 2 * size * (1 + hops), 4 * size, 32, 16, 8, 1) for _ in range(2)
        )
        for tower in self.towers:
            start_as_comparison(*tower.layers)

    def read(self, data: Interactions) -> None:
        """Build one graph of users and both domains' items, where each node averages its own."""
        edges = sparse.hstack([source_of(data).matrix, data.matrix])
        graph = sparse.block_array([[None, edges], [edges.T, None]], format="csr")
        graph += sparse.eye_array(graph.shape[0])
        self.graph = Sparse(sparse.diags_array(1.0 / graph.sum(axis=1)) @ graph, self.users.device)

    def vectors(self, rng: np.random.Generator | None = None) -> tuple[Tensor, ...]:
        tables = super().vectors()
        layers = [torch.cat(tables)]
        for hop in self.hops:
            values = leaky_relu(hop(self.graph @ layers[-1]), 0.2)
            if rng is not None:
                kept = (rng.random(values.shape, np.float32) >= _DROPOUT) / np.float32(1 - _DROPOUT)
                values = values * torch.from_numpy(kept).to(values.device)
            layers.append(values)
        return tuple(torch.cat(layers, dim=1).split([len(table) for table in tables]))

    def source_head(self, users: Tensor, items: Tensor) -> Tensor:
        return self.towers[0](users, items)[..., 0]

    def target_head(self, users: Tensor, items: Tensor) -> Tensor:
        return self.towers[1](users, items)[..., 0]


@dataclass(kw_only=True, eq=False)
class Ppgn(Joint):
    """Vectors pass ``hops`` times over the graph of both domains, and a head reads every stage."""

    hops: PositiveInt = 3
    positive_weight = 5.0

    def _network(self, rng: np.random.Generator) -> JointModule:
        return Propagation(rng, self.data, self.factors, self.hops)
