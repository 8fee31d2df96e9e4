"""What the methods that end in a vector for each user and item have in common."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import whole
from recspread.recommenders.protocol import Scorer


class Space(NamedTuple):
    """One domain's vectors."""

    users: Numbers
    items: Numbers


@dataclass(kw_only=True, eq=False)
class Embedding(Scorer):
    """Scores are dot products. An update places the changed users again; items stay put."""

    factors: int = 32
    seed: int = 0

    def __post_init__(self) -> None:
        whole(1, factors=self.factors)
        whole(0, seed=self.seed)

    def fit(self, data: Interactions) -> None:
        self.data = data
        self.space = self._learn(np.random.default_rng(self.seed))

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        self.data = data
        if len(changed := np.unique(users)):
            self.space.users[changed] = self._place(changed)

    def scores(self, users: Positions, items: Positions) -> Numbers:
        return self.space.users[users] @ self.space.items[items].T

    @abstractmethod
    def _learn(self, rng: np.random.Generator) -> Space:
        """The target's vectors, from ``self.data``."""

    @abstractmethod
    def _place(self, users: Positions) -> Numbers:
        """These users' vectors, given the items'."""


def source_of(data: Interactions) -> Interactions:
    if data.source is None:
        raise ValueError(
            "It learns from a second domain, and the data has none. Set data.source, or "
            "data.synthetic.source."
        )
    return data.source


def typical(vectors: Numbers, among: NDArray[np.bool_]) -> Numbers:
    """The mean of some rows, which stands in for a user of whom nothing is known."""
    return np.asarray(vectors[among].sum(axis=0) / max(1, among.sum()))


def unit_length(vectors: Numbers) -> Numbers:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12))


def dots(left: Numbers, right: Numbers) -> Numbers:
    """Row by row."""
    return np.asarray(np.einsum("ij,ij->i", left, right))
