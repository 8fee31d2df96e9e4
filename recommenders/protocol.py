"""What a recommender must do. A class needs these two methods, and no base class."""

from typing import Protocol, runtime_checkable

from numpy.typing import ArrayLike

from recspread.recommenders.interactions import Interactions


@runtime_checkable
class Recommender(Protocol):
    def fit(self, data: Interactions) -> object:
        """Learn from ``data``, forgetting any earlier fit. It is called once for each hold-out."""

    def score(self, item: int) -> ArrayLike:
        """A finite score for each of ``data.users`` for ``data.items[item]``. Higher is better."""
