"""Recommending what most users already have."""

import numpy as np
from numpy.typing import NDArray

from recspread.recommenders.interactions import Interactions


class Popularity:
    """Everyone gets the same score for an item: its number of adopters."""

    def fit(self, data: Interactions) -> None:
        self._popularity, self._users = data.popularity, len(data.users)

    def score(self, item: int) -> NDArray[np.float64]:
        return np.full(self._users, float(self._popularity[item]))


class Mainstream:
    """Popularity as a ranking of users: by the summed popularity of what they already have."""

    def fit(self, data: Interactions) -> None:
        self._scores: NDArray[np.float64] = data.matrix @ data.popularity.astype(np.float64)

    def score(self, item: int) -> NDArray[np.float64]:
        return self._scores
