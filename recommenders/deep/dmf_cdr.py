"""Reconstructs deep matrix factorisation in each domain, with a map between them."""

import numpy as np
import torch
from pydantic.dataclasses import dataclass
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy, normalize

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.cross_domain.embedding import Space, unit_length
from recspread.recommenders.cross_domain.mapping import Map, Mapping
from recspread.recommenders.cross_domain.maps import squared_distance, tanh_map
from recspread.recommenders.deep.layers import Dense, Sparse, rows_of, weights
from recspread.recommenders.deep.training import Trained, candidates
from recspread.recommenders.interactions import Interactions, reciprocal, with_values
from recspread.recommenders.options import (
    NonNegative,
    Positive,
)

_FLOOR = 1e-6


class Encoder(nn.Module):
    """Turns rows of ratings into codes of length 1."""

    def __init__(self, rng: np.random.Generator, columns: int, size: int) -> None:
        super().__init__()
        self.first = weights(rng, columns, 2 * size, scale=0.1)
        self.second = Dense(rng, 2 * size, size)

    def forward(self, rows: Sparse) -> Tensor:
        return normalize(self.second((rows @ self.first).relu()).relu())


@dataclass(kw_only=True, eq=False)
class DmfCdr(Trained, Mapping):
    """Two networks encode a user's row of ratings and an item's column. The score is their cosine.

    It is trained by cross-entropy against the rating as a share of the scale.
    """

    weight_decay: NonNegative = 2.0
    map_penalty: Positive = 30.0

    def scores(self, users: Positions, items: Positions) -> Numbers:
        return unit_length(self.space.users[users]) @ self.space.items[items].T

    def _embed(self, domain: Interactions, rng: np.random.Generator) -> Space:
        shares = rating_shares(domain)
        sides = [self._inputs(side) for side in (shares, shares.T.tocsr())]
        encoders = nn.ModuleList(Encoder(rng, n, self.factors) for n in shares.shape[::-1])
        encoders.to(self.device)
        pool = np.repeat(np.arange(len(domain.users)), np.diff(shares.indptr))
        steps, size = self._schedule(len(pool))

        def loss() -> Tensor:
            users = rng.choice(pool, size)
            items, labels = candidates(shares, users, rng)
            codes = (encode(side) for encode, side in zip(encoders, sides, strict=True))
            left, right = map(rows_of, codes, map(self._tensor, (users[:, None], items)))
            cosines = _FLOOR + (1.0 - 3.0 * _FLOOR) * (left * right).sum(dim=-1)
            return binary_cross_entropy(cosines, self._tensor(labels, torch.float32))

        self._descend(loss, steps, (encoders.parameters(), 1.0))
        self._user_encoder = encoders[0]
        return Space(*map(_codes, encoders, sides))

    def _map(self, theirs: Space, ours: Space, shared: Positions, rng: np.random.Generator) -> Map:
        goals = ours.users[shared]
        return tanh_map(theirs.users[shared], goals, squared_distance(goals), self.map_penalty, rng)

    def _history_sizes(self, domain: Interactions) -> Positions:
        return np.asarray(np.diff(rating_shares(domain).indptr))

    def _own_vectors(self, users: Positions) -> Numbers:
        return _codes(self._user_encoder, self._inputs(rating_shares(self.data)[users]))

    def _inputs(self, rows: sparse.csr_array) -> Sparse:
        return Sparse(
            sparse.diags_array(np.sqrt(reciprocal(rows.power(2).sum(axis=1)))) @ rows, self.device
        )


def rating_shares(domain: Interactions) -> sparse.csr_array:
    """Divide each rating by the highest. Those of 0 or less count as unseen."""
    ratings = domain.ratings.data.clip(min=0.0)
    shares = with_values(domain.ratings, ratings / (ratings.max(initial=0.0) or 1.0)).copy()
    shares.eliminate_zeros()
    return shares


def _codes(encoder: Encoder, rows: Sparse) -> Numbers:
    with torch.no_grad():
        return np.asarray(encoder(rows).cpu().numpy(), np.float64)
