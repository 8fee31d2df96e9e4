"""Drives one replicate that can be stopped at any time, read, and changed."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Positions
from recspread.engine.contagion import Contagion
from recspread.engine.driver import Affinity, Driver, Seeds
from recspread.engine.kernel.loop import PAUSED
from recspread.engine.kernel.queue import new_queue, reserve
from recspread.engine.kernel.requeue import requeue
from recspread.engine.kernel.resuming import resume_some
from recspread.engine.layout import incoming
from recspread.engine.log import EventLog
from recspread.engine.model import Item


class Steering(Driver):
    """Drives a replicate in stretches. Advance it to ``now`` before making a change at that time.

    Items are given by their index.
    """

    def __init__(
        self,
        contagion: Contagion,
        items: Sequence[Item],
        affinities: Sequence[Affinity],
        key: np.uint64,
        heartbeat: Callable[[], None],
    ) -> None:
        super().__init__(contagion, items, affinities, heartbeat)
        self._key = np.array([key])
        self._order(self._key, _seeds_at([], 0.0), self._start_up_time())
        self._counts = np.zeros((len(items), contagion.states.count), np.int64)
        self._counts[:, 0] = contagion.edges.users
        self._first_adoption = np.empty(len(items) * self.stride, np.int64)
        self._events_read = 0
        self._busy, self._busy_as_of = np.empty(0, np.int32), 0

    def advance(self, until: float, next_disturbance: Callable[[], float] | None = None) -> float:
        """Carry out every event up to and including ``until``. Returns the next one's time.

        ``next_disturbance`` gives a later time before which nobody will step in, if one is known.
        """
        while (time := self._loop(self.kernel, self._orders, until)) == PAUSED:
            self._make_room(max(until, next_disturbance()) if next_disturbance else until)
        return time

    def events(self) -> EventLog:
        return self._events(np.array([0, self.log.size]))

    def counts(self, item: int) -> NDArray[np.int64]:
        """Count the users in each state."""
        self._read_new_events()
        return np.asarray(self._counts[item])

    def first_adoption(self, node: int) -> int | None:
        """Return the place in the log of the node's first adoption, if it has adopted."""
        self._read_new_events()
        return self._first_adoption.item(node) if self.kernel.has_adopted[node] else None

    def _read_new_events(self) -> None:
        """Read only the new events, so that asking after each costs no more than asking once."""
        log, start, size = self.log, self._events_read, self.log.size
        if start == size:
            return
        self._events_read = size
        nodes = log.node[start:size]
        items, firsts = nodes // self.stride, log.is_first[start:size].nonzero()[0]
        np.add.at(self._counts, (items, log.state[start:size]), 1)
        np.add.at(self._counts, (items, log.previous[start:size]), -1)
        self._first_adoption[nodes[firsts]] = start + firsts

    def seed(self, nodes: Positions, now: float) -> None:
        self._order(self._key, _seeds_at(nodes, now), None)

    def rebuild(self, now: float) -> None:
        """Throw the queue away and fill it again, from the same draws, under the present rules."""
        self.kernel.clocks = self.rates.clocks()
        self.kernel.queue = new_queue(bool(self.contagion.step))
        if (
            self.kernel.keeps_since
            and self._start_up_time() is None
            and not self.kernel.pressure.active
        ):
            self._resume_the_busy(now)
        else:
            self.kernel.keeps_since = True  # The pass over all users supplies it for the past.
            self._order(self._key, _seeds_at([], now), now)
        self.advance(now)

    def _resume_the_busy(self, now: float) -> None:
        """Where nothing happens without a seed, only those who have moved have events queued."""
        moved = self.log.node[self._busy_as_of : self.log.size]
        busy, self._busy_as_of = np.union1d(self._busy, moved), self.log.size
        reserve(self.kernel.queue, 2 * len(busy))
        self._busy = busy[: resume_some(self.kernel, busy, float(now))]

    def block(
        self, item: int, users: Positions, arcs: Positions, blocked: bool, now: float
    ) -> bool:
        """Block or unblock. Says whether `rebuild` must follow."""
        kernel, thinning = self.kernel, self.kernel.thinning
        if not kernel.has_blocks:
            self._allow_blocks(now)
        users = _switch(kernel.blocked[item], users, blocked)
        arcs = _switch(kernel.cut[item], arcs, blocked)
        if len(users) == 0 and len(arcs) == 0:
            return False
        if kernel.pressure.active:
            return True
        if thinning.active:  # Each attempt checks the blocks as it comes up.
            return thinning.counts_friends or not blocked
        first = kernel.edges.first
        reserve(kernel.queue, int((first[users + 1] - first[users] + 1).sum()) + len(arcs))
        senders = first.searchsorted(arcs.astype(first.dtype), "right") - 1
        requeue(
            kernel, incoming(kernel.edges), item * self.stride, users, senders, arcs, float(now)
        )
        return False

    def _allow_blocks(self, now: float) -> None:
        """`requeue` needs what the loop records once its queue has been rebuilt."""
        kernel, items = self.kernel, len(self.items)
        kernel.blocked = np.zeros((items, self.stride), np.int8)
        kernel.cut = np.zeros((items, kernel.edges.count), np.int8)
        kernel.has_blocks = True
        self.rebuild(now)


def _switch(flags: NDArray[np.int8], places: Positions, value: bool) -> NDArray[np.int64]:
    """Set these flags, and give the places of those that changed."""
    changed: NDArray[np.int64] = places[flags[places] != value].astype(np.int64)
    flags[changed] = value
    return changed


def _seeds_at(nodes: Any, now: float) -> Seeds:
    return Seeds(np.array([0, len(nodes)]), np.asarray(nodes, np.int32), np.full(len(nodes), now))
