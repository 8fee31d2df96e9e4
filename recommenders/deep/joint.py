"""Trains one network, with a head for each domain, on both domains at once."""

from abc import abstractmethod
from functools import partial
from math import ceil
from typing import ClassVar

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import NonNegativeInt, PositiveInt
from pydantic.dataclasses import dataclass
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from recspread.common.arrays import Positions
from recspread.recommenders.cross_domain.embedding import source_of
from recspread.recommenders.deep.layers import rows_of, weights
from recspread.recommenders.deep.training import LearningRate, Trained, candidates
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import (
    NonNegative,
)
from recspread.recommenders.protocol import Scorer

_LAYERS_SHARE = 0.005
"""Of the learning rate. The layers get a gradient from every sample, and a vector from few."""
_UPDATE_STEPS = 8
_UPDATE_BATCH = 2048
_PAIRS_AT_ONCE = 16_384
"""Few enough for the hidden layers to stay in the processor's cache."""


class JointModule(nn.Module):
    """Holds vectors for the users, the source's items and the target's, and two heads on them."""

    def __init__(self, rng: np.random.Generator, data: Interactions, size: int) -> None:
        super().__init__()
        self.users, self.source_items, self.items = (
            weights(rng, len(ids), size, scale=0.1)
            for ids in (data.users, source_of(data).items, data.items)
        )

    @property
    def tables(self) -> tuple[Tensor, ...]:
        return self.users, self.source_items, self.items

    def read(self, data: Interactions) -> None:
        """Take in the data, if the network holds some of it itself."""

    def vectors(self, rng: np.random.Generator | None = None) -> tuple[Tensor, ...]:
        """Return what the heads see of the tables. The generator is given only in training."""
        return self.tables

    def forward(self, users: Tensor, source_items: Tensor, items: Tensor) -> tuple[Tensor, Tensor]:
        """Turn vectors that broadcast into the source's logits and the target's."""
        return self.source_head(users, source_items), self.target_head(users, items)

    def penalty(self) -> Tensor | float:
        return 0.0


@dataclass(kw_only=True, eq=False)
class Joint(Trained, Scorer):
    """Each user has one vector, so the source's loss trains it even where the target has no rows.

    ``penalty`` draws the items' vectors to 0, and the users' to their mean. Scores are
    probabilities. An update takes a few steps on the changed users' vectors.
    """

    factors: PositiveInt = 16
    penalty: NonNegative = 5.0
    learning_rate: LearningRate = 0.05
    seed: NonNegativeInt = 0
    positive_weight: ClassVar[float] = 1.0

    @abstractmethod
    def _network(self, rng: np.random.Generator) -> JointModule: ...

    def fit(self, data: Interactions) -> None:
        self.data, self._rng = data, np.random.default_rng(self.seed)
        self.network = network = self._network(self._rng).to(self.device)
        network.read(data)
        pool = self._pool(np.arange(len(data.users)))
        steps, size = self._schedule(ceil(len(pool) / 2))  # A sample has a row of each domain.
        layers = (values for part in network.children() for values in part.parameters())
        loss = partial(self._loss, pool, size)
        self._descend(loss, steps, (network.tables, 1.0), (layers, _LAYERS_SHARE))
        self._prepare_scoring()

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        self.data, table = data, self.network.users
        self.network.read(data)
        pool, before = self._pool(np.unique(users)), table.detach().clone()
        if size := min(len(pool), _UPDATE_BATCH):
            self._descend(partial(self._loss, pool, size), _UPDATE_STEPS, ([table], 1.0))
        others = self._tensor(np.setdiff1d(np.arange(len(table)), pool))
        table.detach()[others] = before[others]
        self._prepare_scoring()

    def scores(self, users: Positions, items: Positions) -> NDArray[np.float64]:
        table = np.empty((len(users), len(items)))
        block = max(1, _PAIRS_AT_ONCE // max(1, len(items)))
        with torch.no_grad():
            item_vectors = self._item_vectors[self._tensor(items)][None]
            for start in range(0, len(users), block):
                logits = self._target_logits(users[start : start + block], item_vectors)
                table[start : start + block] = logits.cpu().double().sigmoid().numpy()
        return table

    def _target_logits(self, users: Positions, items: Tensor) -> Tensor:
        return self.network.target_head(self._user_vectors[self._tensor(users), None], items)

    def _prepare_scoring(self) -> None:
        with torch.no_grad():
            vectors = [table.clone() for table in self.network.vectors()]
        self._user_vectors, self._source_item_vectors, self._item_vectors = vectors
        # No sample has trained the network on a user with no history, so they get the mean.
        known = self._tensor(self.data.activity + source_of(self.data).activity, torch.bool)
        users = self._user_vectors
        users[~known] = users[known].sum(dim=0) / known.sum().clamp(min=1)

    def _pool(self, users: Positions) -> Positions:
        """List each user once for each of their adoptions in either domain."""
        return np.repeat(users, (self.data.activity + source_of(self.data).activity)[users])

    def _loss(self, pool: Positions, size: int) -> Tensor:
        users, domains = self._rng.choice(pool, size), (source_of(self.data), self.data)
        samples = [candidates(domain.matrix, users, self._rng) for domain in domains]
        positions = map(self._tensor, (users[:, None], *(items for items, _ in samples)))
        outputs = self.network(*map(rows_of, self.network.vectors(self._rng), positions))
        everyone, *items = self.network.tables
        spread = sum(table.square().sum() for table in (everyone - everyone.mean(dim=0), *items))
        loss = self.network.penalty() + self.penalty / len(pool) * spread
        draws = sum(domain.activity[users, None] for domain in domains)
        for domain, logits, (_, labels) in zip(domains, outputs, samples, strict=True):
            # Every adoption counts alike, and a domain says nothing of a user that it lacks.
            weight = 2.0 * domain.activity[users, None] / draws
            weight = weight * np.where(labels, self.positive_weight, 1.0)
            labelled = (self._tensor(values, torch.float32) for values in (labels, weight))
            loss = loss + binary_cross_entropy_with_logits(logits, *labelled)
        return loss
