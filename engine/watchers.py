"""Triggers the SimPy events that wait for adoptions."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import simpy

from recspread.engine.log import FROM_TIMER
from recspread.engine.pacer import Pacer
from recspread.engine.steering import Steering

Place = tuple[Steering, int]
"""An item's driver, and its index there."""


class Adoption(NamedTuple):
    time: float
    user: str
    source: str | None
    """None for a seed, or after outside exposure."""
    item: str


class Watchers:
    """Holds what waits for adoptions. While anything does, the pacer goes instant by instant."""

    def __init__(self, pacer: Pacer) -> None:
        self._pacer, self._env = pacer, pacer.env
        self._awaited: defaultdict[tuple[Steering, int], list[simpy.Event]] = defaultdict(list)
        self._goals: list[tuple[Place, int, simpy.Event]] = []
        self._feeds: list[tuple[set[str], simpy.Store]] = []
        self._announced = dict.fromkeys(pacer.drivers, 0)

    def adoption(self, driver: Steering, node: int) -> simpy.Event:
        event = self._env.event()
        self._catch_up()
        at = driver.first_adoption(node)
        if at is not None:
            return event.succeed(_adoption(driver, at))
        self._awaited[driver, node].append(event)
        self._listen()
        return event

    def feed(self, places: Sequence[Place]) -> simpy.Store:
        """Return a store of these items' adoptions.

        It starts with those of the present instant, so that seeding may come before or after.
        """
        items = {driver.items[index].id for driver, index in places}
        feed = simpy.Store(self._env)
        self._catch_up()
        for driver, announced in self._announced.items():
            first_of_instant = driver.log.time[:announced].searchsorted(self._env.now)
            for at in range(first_of_instant, announced):
                if driver.log.source[at] == FROM_TIMER:
                    continue
                adoption = _adoption(driver, at)
                if adoption.item in items:
                    feed.put(adoption)
        self._feeds.append((items, feed))
        self._listen()
        return feed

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
                self._announce_adoptions(driver)
        for goal in self._goals.copy():
            (driver, index), users, event = goal
            if driver.kernel.reach.item(index) >= users:
                self._goals.remove(goal)
                event.succeed()
        if not (self._awaited or self._feeds or self._goals):
            self._pacer.listener = None

    def _announce_adoptions(self, driver: Steering) -> None:
        log, announced = driver.log, self._announced[driver]
        self._announced[driver] = size = log.size
        for at in range(announced, size):
            awaited = (driver, log.node.item(at))
            if log.source.item(at) != FROM_TIMER and (self._feeds or awaited in self._awaited):
                self._announce(_adoption(driver, at), self._awaited.pop(awaited, []))

    def _announce(self, adoption: Adoption, events: list[simpy.Event]) -> None:
        for event in events:
            event.succeed(adoption)
        for items, feed in self._feeds:
            if adoption.item in items:
                feed.put(adoption)


def _adoption(driver: Steering, at: int) -> Adoption:
    log, names = driver.log, driver.contagion.network.names
    index, user = divmod(log.node.item(at), driver.stride)
    source = log.source.item(at)
    sender = names[source] if source >= 0 else None
    return Adoption(log.time.item(at), names[user], sender, driver.items[index].id)
