"""Tables of scores from a recommender that may be the user's own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.engine.errors import InputError
from recspread.recommenders.interactions import Positions
from recspread.recommenders.protocol import score_table


def checked_scores(
    recommender: Any, users: Positions, items: Positions, everyone: int
) -> NDArray[np.floating]:
    """Users by items. ``everyone`` is the number of users that it was fitted on."""
    if not callable(getattr(recommender, "scores", None)):
        recommender = _ItemByItem(recommender, everyone)
    table = score_table(recommender, users, items)
    if table.shape != (len(users), len(items)):
        raise InputError("Its scores(users, items) must be a table of users by items.")
    return table


class _ItemByItem:
    def __init__(self, recommender: Any, users: int) -> None:
        self._recommender, self._users = recommender, users

    def score(self, item: int) -> NDArray[Any]:
        scores = np.asarray(self._recommender.score(item))
        if scores.shape != (self._users,):
            raise InputError(f"It must give {self._users:,} scores for an item, one for each user.")
        return scores
