"""Implements collaborative deep learning (Wang, Wang and Yeung, 2015)."""

from functools import partial
from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import PositiveInt
from pydantic.dataclasses import dataclass
from scipy import sparse
from torch import Tensor, nn

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.cross_domain.embedding import Embedding, Space, source_of, typical
from recspread.recommenders.cross_domain.feedback import Feedback
from recspread.recommenders.cross_domain.maps import spread
from recspread.recommenders.deep.layers import Dense, Sparse, rows_of, weights
from recspread.recommenders.deep.training import LearningRate, Trained
from recspread.recommenders.interactions import reciprocal, with_values
from recspread.recommenders.options import (
    NonNegative,
    Positive,
)

_HIDDEN = 200
_MASKED = 0.3
_COLUMNS_AT_ONCE = 1024


class Autoencoder(nn.Module):
    def __init__(self, rng: np.random.Generator, columns: int, size: int) -> None:
        super().__init__()
        self.first = weights(rng, columns, _HIDDEN, scale=0.03)
        self.last = weights(rng, columns, _HIDDEN, scale=0.0)
        self.inward, self.outward = Dense(rng, _HIDDEN, size), Dense(rng, size, _HIDDEN)

    def encode(self, rows: Sparse) -> Tensor:
        return self.inward((rows @ self.first).tanh())

    def decode(self, codes: Tensor, columns: Tensor) -> Tensor:
        return self.outward(codes).tanh() @ rows_of(self.last, columns).T


@dataclass(kw_only=True, eq=False)
class Cdl(Trained, Embedding):
    """Alternates least squares, with each vector drawn to a denoising autoencoder's code.

    With ``content: features`` the codes are of the items' features, as in the paper. With
    ``source`` they are of the users' source histories, which is the default if there are any. The
    draw is ``pull`` times the penalty. ``reconstruction`` weighs the autoencoder's own loss.
    """

    content: Literal["source", "features"] | None = None
    confidence: Positive = 8.0
    penalty: Positive = 30.0
    pull: Positive = 0.3
    reconstruction: NonNegative = 1.0
    batches: PositiveInt = 20
    learning_rate: LearningRate = 0.003

    def _learn(self, rng: np.random.Generator) -> Space:
        data, loss, pull = self.data, self._loss(), self.pull * self.penalty
        of_items = self.content == "features" or (self.content is None and data.source is None)
        if of_items and not data.features.nnz:
            raise ValueError(
                "It learns from a second domain or from item features, and has neither. Set "
                "data.source, or add an item table as data.items."
            )
        content = abs(data.features) if of_items else source_of(data).matrix
        content = sparse.diags_array(np.sqrt(reciprocal(content.power(2).sum(axis=1)))) @ content
        known = data.popularity > 0 if of_items else loss.knows
        self.network = Autoencoder(rng, content.shape[1], self.factors).to(self.device)
        users, items = loss.factorised(self.factors, 5, rng)
        steps, size = self._schedule(content.shape[0])
        whole = Sparse(content, self.device)

        def codes_for(goals: Numbers) -> Numbers:
            centre, scale = typical(goals, known), spread(goals[known]) if known.any() else 1.0
            step = partial(self._error, content, (goals - centre) / scale, known, size, rng)
            self._descend(step, steps // self.epochs, (self.network.parameters(), 1.0))
            with torch.no_grad():
                return np.asarray(centre + scale * self.network.encode(whole).cpu().numpy())

        for _ in range(self.epochs):
            if of_items:
                codes = codes_for(items)
                items = np.where(known[:, None], loss.best_items(users, codes, pull), codes)
                self._prior, self._pull = np.tile(typical(users, loss.knows), (len(users), 1)), 0.0
            else:
                self._prior, self._pull = codes_for(users), pull
                items = loss.best_items(users)
            users = loss.best_users(items, self._prior, self._pull)
        return Space(users, items)

    def _place(self, users: Positions) -> Numbers:
        return (
            self._loss().among(users).best_users(self.space.items, self._prior[users], self._pull)
        )

    def _loss(self) -> Feedback:
        return Feedback.of_adoptions(self.data, self.penalty, self.confidence)

    def _error(
        self,
        content: sparse.csr_array,
        goals: Numbers,
        known: NDArray[np.bool_],
        size: int,
        rng: np.random.Generator,
    ) -> Tensor:
        """Return the loss on a batch of rows, with some inputs masked and some columns rebuilt."""
        rows, width = rng.integers(len(goals), size=size), content.shape[1]
        clean = content[rows]
        columns = rng.choice(width, min(width, _COLUMNS_AT_ONCE), replace=False)
        is_kept = rng.random(clean.nnz) >= _MASKED
        noisy = with_values(clean, np.where(is_kept, clean.data, 0.0) / (1.0 - _MASKED))
        codes = self.network.encode(Sparse(noisy, self.device))
        rebuilt = self.network.decode(codes, self._tensor(columns))
        wanted, goal, counted = (
            self._tensor(values, torch.float32)
            for values in (clean[:, columns].toarray(), goals[rows], known[rows, None])
        )
        unexplained = (rebuilt - wanted * width**0.5).square().mean()
        return (counted * (codes - goal).square()).mean() + self.reconstruction * unexplained
