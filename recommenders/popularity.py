"""Recommends what most users already have."""

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Positions
from recspread.recommenders.interactions import Interactions
from recspread.recommenders.protocol import Scorer


class Popularity(Scorer):
    """Everyone gets the same score for an item: its number of adopters."""

    def fit(self, data: Interactions) -> None:
        self.data, self._popularity = data, data.popularity.astype(np.float32)

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        self.fit(data)  # The data keeps the counts.

    def scores(self, users: Positions, items: Positions) -> NDArray[np.float32]:
        return self._popularity[None, items].repeat(len(users), axis=0)


class Mainstream(Scorer):
    """Ranks users by the summed popularity of what they already have."""

    def fit(self, data: Interactions) -> None:
        self.data, self._sums = data, data.matrix @ data.popularity.astype(np.float64)

    def update(self, data: Interactions, users: Positions, items: Positions) -> None:
        self.fit(data)  # An adoption changes the sum of everyone who has the item.

    def scores(self, users: Positions, items: Positions) -> NDArray[np.float64]:
        return np.asarray(self._sums[users, None].repeat(len(items), axis=1))
