"""An event log says who moved to which state, when, and through whom."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.engine.ids import named
from recspread.engine.kernel.state import FROM_SEED, FROM_TIMER

__all__ = ["COLUMNS", "FROM_SEED", "FROM_TIMER", "EventLog"]


@dataclass(frozen=True)
class EventLog:
    """Holds the events of one or more replicates, as the kernel writes them.

    Replicate ``r`` is ``first_event[r]:first_event[r + 1]``. A node is ``item * stride + user``. A
    negative source is a seed, outside exposure or a transition. The loop logs each replicate in
    time order. The solver's logs have no order, and say only that a source was some friend.
    """

    stride: int
    first_event: NDArray[np.int64]
    time: NDArray[np.float64]
    node: NDArray[np.int32]
    source: NDArray[np.int32]
    state: NDArray[np.int8]
    previous: NDArray[np.int8]
    is_first: NDArray[np.int8]

    @property
    def replicates(self) -> int:
        return len(self.first_event) - 1

    @property
    def last_time(self) -> float:
        return float(self.time.max(initial=0.0))

    def replicate(self, at: int) -> "EventLog":
        """Return one of the replicates as a log of its own."""
        start, end = self.first_event[at : at + 2]
        columns = (getattr(self, name)[start:end] for name in COLUMNS)
        return EventLog(self.stride, np.array([0, end - start]), *columns)

    def table(
        self, users: "pd.Index[str]", items: Sequence[str], states: Sequence[str]
    ) -> pd.DataFrame:
        """Return the events with ids and state names. Without a sender, ``source`` is missing."""
        item, user = np.divmod(self.node, self.stride)
        return pd.DataFrame(
            {
                "item": named(items, item),
                "time": self.time.copy(),
                "user": named(users, user),
                "source": named(users, self.source),
                "state": named(states, self.state),
            }
        )


COLUMNS = [field.name for field in fields(EventLog) if field.name not in ("stride", "first_event")]
"""The fields that have an entry for each event."""
