"""Says what a recommender must do, and what it may. A class needs two methods, and no base.

These three are optional:

- ``scores(users, items)`` gives a table of scores at once, which is faster than item by item.
- ``update(data, users, items)`` takes in new pairs, which ``data`` now holds, without a new fit.
- ``predict(users, items)`` gives a rating for each pair.

One whose scores rest on no interactions, but on attributes alone, says so with the attribute
``uses_interactions = False``. Otherwise scores that ignore the training data are refused as a leak.

Your own recommender
--------------------

A recommender is any object with ``fit`` and ``score``.

- ``fit(data)`` is required. Learn from an ``Interactions``, and forget any earlier fit. It is
  called for each split.
- ``score(item)`` is required. Return a finite score for each of ``data.users``, for
  ``data.items[item]``. Higher is better. A Series or dict goes by its index: ids, or whole numbers
  as positions.
- ``scores(users, items)`` is optional. Return a new array of users × items, given their positions.
  It is faster than item by item.
- ``update(data, users, items)`` is optional. Take in these pairs, which ``data`` now holds. Without
  it, ``fit`` is called again.
- ``predict(users, items)`` is optional. Return a rating for each pair.

``score`` may be asked for the same item more than once, and must give the same answer. Leave
``data`` unchanged, since other strategies use it.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from recspread.common.arrays import Positions
from recspread.recommenders.interactions import Interactions


@runtime_checkable
class Recommender(Protocol):
    """Any object with these two methods is a recommender."""

    def fit(self, data: Interactions) -> object:
        """Learn from ``data``, forgetting any earlier fit. It is called once for each hold-out."""

    def score(self, item: int) -> ArrayLike:
        """Give each of ``data.users`` a finite score for this item. Higher is better."""


class Scorer(ABC):
    """Derives ``score`` for a recommender that scores whole tables. ``fit`` must set ``data``."""

    data: Interactions

    @abstractmethod
    def fit(self, data: Interactions) -> None: ...

    @abstractmethod
    def scores(self, users: Positions, items: Positions) -> NDArray[np.floating]:
        """Return a new array of users by items."""

    def score(self, item: int) -> NDArray[np.floating]:
        return self.scores(np.arange(len(self.data.users)), np.array([item]))[:, 0]


def has_method(recommender: Any, name: str) -> bool:
    """Say whether it has this method. An array that is named ``scores`` does not count."""
    return callable(getattr(recommender, name, None))


def not_finite(item: str | None = None) -> ValueError:
    """Make the error for a recommender that gave a score which is not finite."""
    which = "each item" if item is None else f"item {item!r}"
    return ValueError(f"It must give a finite score for each user and {which}.")


def item_scores(recommender: Any, item: int, users: "pd.Index[str]") -> NDArray[np.float64]:
    """Return an item's score for each of the ``users`` that the recommender was fitted on.

    A Series or a dict goes by its ids or positions.
    """
    scores, user_count = recommender.score(item), len(users)
    if isinstance(scores, pd.Series | Mapping):
        scores = pd.Series(scores)
        by_position = pd.api.types.is_integer_dtype(scores.index)
        scores = scores.reindex(range(user_count) if by_position else users)
    scores = np.array(scores, np.float64)
    if scores.shape != (user_count,):
        raise ValueError(f"It must give {user_count:,} scores for an item, one for each user.")
    return scores


def score_table(
    recommender: Any, users: Positions, items: Positions, everyone: "pd.Index[str]"
) -> NDArray[np.floating]:
    """Return scores as users by items, from any recommender that was fitted on ``everyone``."""
    if has_method(recommender, "scores"):
        table = recommender.scores(users, items)
        if isinstance(table, pd.DataFrame) or np.shape(table) != (len(users), len(items)):
            raise ValueError("Its scores(users, items) must be an array of users by items.")
        return np.asarray(table)
    table = np.empty((len(items), len(users)))
    for row, item in zip(table, items.tolist(), strict=True):
        row[:] = item_scores(recommender, item, everyone)[users]
    return table.T


def update(recommender: Any, data: Interactions, users: Positions, items: Positions) -> None:
    """Take in these pairs, which ``data`` now holds. Without ``update``, that is a new fit."""
    if has_method(recommender, "update"):
        recommender.update(data, users, items)
    else:
        recommender.fit(data)
