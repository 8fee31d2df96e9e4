"""Triggers the SimPy events that wait for adoptions, and for other changes of state."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import simpy

from recspread.engine.log import FROM_TIMER
from recspread.engine.pacer import Pacer
from recspread.engine.steering import Steering

Place = tuple[Steering, int]
"""An item's driver, and its index there."""


class Adoption(NamedTuple):
    """Says when a user took an item up, and from whom."""

    time: float
    user: Any
    source: Any
    """None for a seed, or after outside exposure."""
    item: str


class Change(NamedTuple):
    """Says when a user left the ``previous`` state for another."""

    time: float
    user: Any
    previous: str
    state: str
    item: str


class _Wish(NamedTuple):
    """Says which of the log's events are wanted, and in what form."""

    as_adoption: bool
    state: int | None = None
    """Only moves into this state are wanted."""

    def fits(self, driver: Steering, at: int) -> bool:
        is_adoption = bool(driver.log.source.item(at) != FROM_TIMER)
        if self.as_adoption:
            return is_adoption
        is_starting_state = not is_adoption and driver.log.time.item(at) == 0
        return not is_starting_state and self.state in (None, driver.log.state.item(at))


_ADOPTIONS = _Wish(as_adoption=True)


class Watchers:
    """Holds what waits for events. While anything does, the pacer goes instant by instant.

    ``ids`` turns a user's id into what processes are given.
    """

    def __init__(self, pacer: Pacer, ids: Callable[[str], Any]) -> None:
        self._pacer, self._env, self._ids = pacer, pacer.env, ids
        self._awaited: defaultdict[Place, list[tuple[_Wish, simpy.Event]]] = defaultdict(list)
        self._goals: list[tuple[Place, int, simpy.Event]] = []
        self._feeds: list[tuple[_Wish, set[str], simpy.Store]] = []
        self._announced = dict.fromkeys(pacer.drivers, 0)

    def adoption(self, driver: Steering, node: int) -> simpy.Event:
        self._catch_up()
        at = driver.first_adoption(node)
        if at is not None:
            return self._env.event().succeed(self._described(_ADOPTIONS, driver, at))
        return self._next(_ADOPTIONS, driver, node)

    def change(self, driver: Steering, node: int, state: int | None) -> simpy.Event:
        self._catch_up()
        return self._next(_Wish(False, state), driver, node)

    def _next(self, wish: _Wish, driver: Steering, node: int) -> simpy.Event:
        event = self._env.event()
        self._awaited[driver, node].append((wish, event))
        self._listen()
        return event

    def adoptions(self, places: Sequence[Place]) -> simpy.Store:
        return self._feed(_ADOPTIONS, places)

    def changes(self, places: Sequence[Place], state: int | None) -> simpy.Store:
        return self._feed(_Wish(False, state), places)

    def _feed(self, wish: _Wish, places: Sequence[Place]) -> simpy.Store:
        """Return a store of these items' events.

        It starts with those of the present instant, so that seeding may come before or after.
        """
        feed = wish, {driver.items[index].id for driver, index in places}, simpy.Store(self._env)
        self._catch_up()
        for driver, announced in self._announced.items():
            for at in range(driver.log.time[:announced].searchsorted(self._env.now), announced):
                self._offer(feed, driver, at)
        self._feeds.append(feed)
        self._listen()
        return feed[-1]

    def goal(self, place: Place, users: int) -> simpy.Event:
        self._catch_up()
        event = self._env.event()
        self._goals.append((place, users, event))
        self._listen()
        return event

    def _catch_up(self) -> None:
        self._pacer.catch_up()
        self._announced = {driver: driver.log.size for driver in self._announced}

    def _listen(self) -> None:
        self._pacer.listener = self._announce_new_events
        self._pacer.catch_up()

    def _announce_new_events(self) -> None:
        """Trigger whatever the latest events were awaited for."""
        if self._awaited or self._feeds:
            for driver in self._pacer.drivers:
                self._announce(driver)
        for goal in self._goals.copy():
            (driver, index), users, event = goal
            if driver.kernel.reach.item(index) >= users:
                self._goals.remove(goal)
                event.succeed()
        if not (self._awaited or self._feeds or self._goals):
            self._pacer.listener = None

    def _announce(self, driver: Steering) -> None:
        log, announced = driver.log, self._announced[driver]
        self._announced[driver] = size = log.size
        for at in range(announced, size):
            node = driver, log.node.item(at)
            for wish, event in self._awaited.pop(node, ()):
                if wish.fits(driver, at):
                    event.succeed(self._described(wish, driver, at))
                else:
                    self._awaited[node].append((wish, event))
            for feed in self._feeds:
                self._offer(feed, driver, at)

    def _offer(self, feed: tuple[_Wish, set[str], simpy.Store], driver: Steering, at: int) -> None:
        wish, items, store = feed
        if wish.fits(driver, at) and (event := self._described(wish, driver, at)).item in items:
            store.put(event)

    def _described(self, wish: _Wish, driver: Steering, at: int) -> Adoption | Change:
        log, names = driver.log, driver.contagion.network.names
        index, position = divmod(log.node.item(at), driver.stride)
        time, user, item = log.time.item(at), self._ids(names[position]), driver.items[index].id
        if wish.as_adoption:
            source = log.source.item(at)
            return Adoption(time, user, self._ids(names[source]) if source >= 0 else None, item)
        states = driver.contagion.scheme.states
        return Change(time, user, states[log.previous.item(at)], states[log.state.item(at)], item)
