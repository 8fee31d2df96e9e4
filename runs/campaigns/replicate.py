"""Presents one running replicate to the processes that take part in it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Numbers, Positions, Users
from recspread.engine.model import Item
from recspread.engine.simulation import Simulation
from recspread.runs.campaigns.launches import Launch
from recspread.runs.seeding.audiences import Audience


class Adoptions(NamedTuple):
    """Holds first adoptions. Items are positions among the replicate's launches."""

    items: Users
    users: Users
    times: Numbers


@dataclass
class Replicate:
    simulation: Simulation
    key: np.uint64
    launches: Sequence[Launch]
    always_accept: bool
    record_shown: Callable[[Any, Users, Any, NDArray[np.bool_]], None]
    """This takes the items, users and times of some showings, and who accepted."""
    heartbeat: Callable[[], None]
    """This is called between long pieces of work, and may raise to stop the run."""
    _read: dict[int, int] = field(default_factory=dict)

    def offer(self, item: Item, users: Users) -> None:
        """Show an item now to those of these users who did not have it before the run."""
        position = [launch.item.id for launch in self.launches].index(item.id)
        launch = self.launches[position]
        audience = Audience(np.setdiff1d(users, launch.history))
        contagion, keys = self.simulation.contagion, np.array([self.key])
        showing = launch.show(contagion, keys, self.always_accept, audience)
        self.seed(np.full(len(showing.user), position), showing.user, showing.accepted)

    def seed(self, items: Positions, users: Users, accepted: NDArray[np.bool_]) -> None:
        """Record that users were shown items now, and make seeds of those who accepted."""
        self.record_shown(items, users, self.simulation.env.now, accepted)
        self.simulation.seed_positions(users[accepted], items[accepted])

    def adoptions(self) -> Adoptions:
        """Give all first adoptions so far."""
        return self._adoptions_after({})

    def new_adoptions(self) -> Adoptions:
        """Give the first adoptions since this was last called."""
        return self._adoptions_after(self._read)

    def _adoptions_after(self, read: dict[int, int]) -> Adoptions:
        """Give the first adoptions beyond what was ``read``, and bring that up to date.

        ``read`` has each log's length as it was, by the position of its first item.
        """
        nodes, times, first_item = [], [], 0
        for items, log in self.simulation.logs():
            start = read.get(first_item, 0)
            read[first_item] = len(log.time)
            events = start + np.flatnonzero(log.is_first[start:])
            nodes.append(log.node[events] + first_item * log.stride)
            times.append(log.time[events])
            first_item += len(items)
        positions, users = np.divmod(np.concatenate(nodes), self.simulation.contagion.edges.stride)
        return Adoptions(positions, users, np.concatenate(times))


class Process(Protocol):
    """Acts during each replicate, as an intervention or a recommender does."""

    @property
    def runs_users_code(self) -> bool:
        """Say whether it calls the user's own Python, which may react to every event."""

    def start(self, replicate: Replicate) -> None:
        """Add SimPy processes to the replicate, before it runs."""


class Probe(Protocol):
    """Measures something in each finished replicate."""

    @property
    def times(self) -> Numbers:
        """Return the times at which it measures."""

    def measure(
        self, items: Positions, users: Positions, times: Numbers, shown: Positions
    ) -> Numbers:
        """Give measures × times, from first adoptions and how often items × times were shown."""
