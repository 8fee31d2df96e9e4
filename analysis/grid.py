"""Works out the times at which curves are read off."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from recspread.common.errors import KeyedError

MOST_BINS = 100_000


@dataclass(frozen=True)
class Grid:
    """Holds bins of one or more named widths, from 0 to the horizon or else past the last event."""

    widths: Mapping[str, Fraction]
    horizon: float = math.inf

    @property
    def finest(self) -> str:
        return min(self.widths, key=self.widths.__getitem__)

    def edges(self, name: str, last_event: float = 0.0) -> NDArray[np.float64]:
        """Return 0 and the end of each bin. The last is cut short at the horizon."""
        return _edges(name, self.widths[name], self.horizon, self._end(last_event)).copy()

    def _end(self, last_event: float) -> float:
        return float(last_event if self.horizon == math.inf else self.horizon)

    def times(self, last_event: float = 0.0) -> NDArray[np.float64]:
        """Return every width's edges. A later last event only adds times at the end."""
        if len(self.widths) == 1:
            return self.edges(self.finest, last_event)
        end = max(self.edges(name, last_event)[-1] for name in self.widths)
        times = np.unique(np.concatenate([self.edges(name, end) for name in self.widths]))
        return np.asarray(times[times <= end])


@lru_cache(maxsize=32)  # Fractions are slow, and each point of a sweep asks many times.
def _edges(name: str, width: Fraction, horizon: float, end: float) -> NDArray[np.float64]:
    if end / width > MOST_BINS:
        raise KeyedError(
            "time",
            f"Reaching time {end:g} takes more than the limit of {MOST_BINS:,} bins of "
            f"{name!r}. Choose a wider time.bin or a shorter time.horizon.",
        )
    # Multiplying before dividing puts the 24th hour on exactly the same float as the day.
    edges = np.arange(end // width + 3) * float(width.numerator) / float(width.denominator)
    return edges[: max(int(edges.searchsorted(end)), 1) + 1].clip(max=horizon)
