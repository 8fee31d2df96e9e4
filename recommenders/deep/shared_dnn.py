"""Reconstructs a deep network whose middle layers serve both domains."""

import numpy as np
from pydantic.dataclasses import dataclass
from torch import Tensor, nn

from recspread.recommenders.deep.joint import Joint, JointModule
from recspread.recommenders.deep.layers import Dense, Tower, start_as_comparison
from recspread.recommenders.interactions import Interactions


class SharedLayers(JointModule):
    def __init__(self, rng: np.random.Generator, data: Interactions, size: int) -> None:
        super().__init__(rng, data, size)
        self.extractors = nn.ModuleList(Dense(rng, 2 * size, 4 * size) for _ in range(2))
        self.shared = Tower(rng, 4 * size, 32, 16)
        self.outputs = nn.ModuleList(Dense(rng, 16, 1) for _ in range(2))
        for extractor, output in zip(self.extractors, self.outputs, strict=True):
            start_as_comparison(extractor, *self.shared.layers, output)

    def source_head(self, users: Tensor, items: Tensor) -> Tensor:
        return self._head(0, users, items)

    def target_head(self, users: Tensor, items: Tensor) -> Tensor:
        return self._head(1, users, items)

    def _head(self, domain: int, users: Tensor, items: Tensor) -> Tensor:
        features = self.extractors[domain](users, items).relu_()
        return self.outputs[domain](self.shared(features).relu_())[..., 0]


@dataclass(kw_only=True, eq=False)
class SharedDnn(Joint):
    """A layer for each domain extracts features, shared layers combine them, and a head scores."""

    def _network(self, rng: np.random.Generator) -> JointModule:
        return SharedLayers(rng, self.data, self.factors)
