"""Holds what is common to the methods that give each user and item a vector."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import (
    NO_UNKNOWN_OPTIONS,
)
from recspread.recommenders.protocol import Scorer
from recspread.recommenders.threads import one_blas_thread


class Space(NamedTuple):
    """Holds one domain's vectors."""

    users: Numbers
    items: Numbers


@dataclass(kw_only=True, eq=False, config=NO_UNKNOWN_OPTIONS)
class Embedding(Scorer):
    """Scores are dot products. An update places the changed users again; items stay put."""

    factors: PositiveInt = 32
    seed: NonNegativeInt = 0

    def fit(self, data: Interactions) -> None:
        self.data = data
        with one_blas_thread():
            self.space = self._learn(np.random.default_rng(self.seed))

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        self.data = data
        if len(changed := np.unique(users)):
            self.space.users[changed] = self._place(changed)

    def scores(self, users: Positions, items: Positions) -> Numbers:
        return self.space.users[users] @ self.space.items[items].T

    @abstractmethod
    def _learn(self, rng: np.random.Generator) -> Space:
        """Return the target's vectors, learnt from ``self.data``."""

    @abstractmethod
    def _place(self, users: Positions) -> Numbers:
        """Return these users' vectors, given the items'."""


def source_of(data: Interactions) -> Interactions:
    if data.source is None:
        raise ValueError(
            "It learns from a second domain, and the data has none. Set data.source, or "
            "data.synthetic.source."
        )
    return data.source


def typical(vectors: Numbers, among: NDArray[np.bool_]) -> Numbers:
    """Return the mean of some rows, which stands in for a user of whom nothing is known."""
    return np.asarray(vectors[among].sum(axis=0) / max(1, among.sum()))


def unit_length(vectors: Numbers) -> Numbers:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-12))


def dots(left: Numbers, right: Numbers) -> Numbers:
    """Return the dot product of each row on the left with the same row on the right."""
    return np.asarray(np.einsum("ij,ij->i", left, right))
