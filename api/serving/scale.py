"""Decides which posted ratings make sense for the data, and which of them are adoptions."""

import math
from dataclasses import dataclass

from recspread.inputs.readers.interactions import usual_scale
from recspread.recommenders import Interactions


@dataclass(frozen=True)
class Scale:
    lowest: float
    highest: float
    threshold: float
    """The lowest rating that is an adoption."""

    @classmethod
    def of(cls, data: Interactions, min_rating: float | None) -> "Scale":
        lowest, highest, limit = 0.0, math.inf, 0.0  # Counts, which the data does not keep.
        if data.pairs is not None and data.has_ratings:
            least, most = data.pairs["rating"].min(), data.pairs["rating"].max()
            limit, highest = usual_scale(least, most) or (0.0, 10 ** math.ceil(math.log10(most)))
            if least < 0:
                lowest = min(least, -highest)
        threshold = math.nextafter(limit, math.inf) if min_rating is None else min_rating
        return cls(lowest, highest, threshold)

    def holds(self, rating: float | None) -> bool:
        return rating is None or self.lowest <= rating <= self.highest

    def is_adoption(self, rating: float | None) -> bool:
        return rating is None or rating >= self.threshold
