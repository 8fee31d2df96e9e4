"""Embeds each domain alone, then learns where a user of one stands in the other."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from pydantic.dataclasses import dataclass

from recspread.common.arrays import Numbers, Positions
from recspread.recommenders.cross_domain.embedding import Embedding, Space, source_of, typical
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.options import (
    Positive,
)

Map = Callable[[Numbers], Numbers]


@dataclass(kw_only=True, eq=False)
class Mapping(Embedding):
    """A cold user gets their mapped vector, and a warm one a weighted mean of that and their own.

    In that mean the mapped vector counts for ``source_weight`` adoptions. A user whom the source
    does not know has the target's mean user in its place.
    """

    source_weight: Positive = 3.0
    map_penalty: Positive = 100.0

    def _learn(self, rng: np.random.Generator) -> Space:
        source = source_of(self.data)
        theirs = self._embed(source, rng)
        ours = self._embed(self.data, rng)
        in_source, in_target = self._history_sizes(source) > 0, self._history_sizes(self.data) > 0
        self.mapped = np.tile(typical(ours.users, in_target), (len(ours.users), 1))
        shared = np.flatnonzero(in_source & in_target)
        if len(shared):
            carry = self._map(theirs, ours, shared, rng)
            self.mapped[in_source] = carry(self._to_be_mapped(theirs)[in_source])
        return Space(self._blended(np.arange(len(ours.users)), ours.users), ours.items)

    def _place(self, users: Positions) -> Numbers:
        return self._blended(users, self._own_vectors(users))

    def _blended(self, users: Positions, own: Numbers) -> Numbers:
        count = self._history_sizes(self.data)[users, None]
        total = count * own + self.source_weight * self.mapped[users]
        return np.asarray(total / (count + self.source_weight))

    def _history_sizes(self, domain: Interactions) -> Positions:
        """Count the rows that each user's vector rests on."""
        return domain.activity

    def _to_be_mapped(self, theirs: Space) -> Numbers:
        return theirs.users

    @abstractmethod
    def _embed(self, domain: Interactions, rng: np.random.Generator) -> Space:
        """Return one domain's vectors. It is called for the source, and then for the target."""

    @abstractmethod
    def _map(self, theirs: Space, ours: Space, shared: Positions, rng: np.random.Generator) -> Map:
        """Learn a map from the source's space to the target's, on the users in both."""

    @abstractmethod
    def _own_vectors(self, users: Positions) -> Numbers:
        """Return these users' vectors by their target history alone."""
