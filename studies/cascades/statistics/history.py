"""Holds a log in the one form that every measure of cascades reads."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.common.arrays import Numbers
from recspread.engine.network import Network

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class History:
    """A run is one item in one replicate. In the other tables, ``run`` is a row of ``runs``, and
    ``user`` and ``source`` are positions in the network. A missing source is -1.
    """

    network: Network
    runs: pd.DataFrame
    """``item, replicate``."""
    adoptions: pd.DataFrame
    """``run, time, user`` and perhaps ``source``: first adoptions, sorted in that order."""
    exposures: pd.DataFrame | None = None
    """``run, time, source, user``."""
    is_simulated: bool = False

    @property
    def users(self) -> int:
        return len(self.network.users)

    def rows_of(self, runs: Any, users: Any) -> Integers:
        """Give each user's row of `adoptions` in that run, or -1 if they did not adopt."""
        rows = self._index.get_indexer(self._keys(runs, users))
        return np.where(np.asarray(users) < 0, -1, rows)

    def times_of(self, rows: Any) -> Numbers:
        """Give the times of these rows of `adoptions`. Row -1 is infinitely late."""
        return np.asarray(np.append(self.adoptions["time"], np.inf)[rows])

    def replicates_of(self, runs: Any) -> Integers:
        return np.asarray(as_integers(self.runs["replicate"])[runs])

    @cached_property
    def _index(self) -> "pd.Index[int]":
        return self._keys(self.adoptions["run"], self.adoptions["user"])

    def _keys(self, runs: Any, users: Any) -> "pd.Index[int]":
        keys: pd.Index[int] = pd.Index(as_integers(runs) * self.users + as_integers(users))
        return keys


def as_integers(values: Any) -> Integers:
    """Copy values into a writable int64 array, since Numba compiles again for any other type."""
    return np.array(values, np.int64)
