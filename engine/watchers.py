"""The SimPy events that wait for adoptions."""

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
    """While anything waits, it has the pacer go instant by instant."""

    def __init__(self, pacer: Pacer) -> None:
        self._pacer, self._env = pacer, pacer.env
        self._awaited: defaultdict[tuple[Steering, int], list[simpy.Event]] = defaultdict(list)
        self._goals: list[tuple[Place, int, simpy.Event]] = []
        self._feeds: list[tuple[set[str], simpy.Store]] = []
        self._told = dict.fromkeys(pacer.drivers, 0)

    def adoption(self, driver: Steering, node: int) -> simpy.Event:
        event = self._env.event()
        self._catch_up()
        if (at := driver.first_adoption(node)) is not None:
            return event.succeed(_adoption(driver, at))
        self._awaited[driver, node].append(event)
        self._listen()
        return event

    def feed(self, places: Sequence[Place]) -> simpy.Store:
        """It starts with the present instant's, so seeding may come before or after."""
        items, feed = {driver.items[index].id for driver, index in places}, simpy.Store(self._env)
        self._catch_up()
        for driver, told in self._told.items():
            for at in range(driver.log.time[:told].searchsorted(self._env.now), told):
                if (
                    driver.log.source[at] != FROM_TIMER
                    and (new := _adoption(driver, at)).item in items
                ):
                    feed.put(new)
        self._feeds.append((items, feed))
        self._listen()
        return feed

    def goal(self, place: Place, users: int) -> simpy.Event:
        self._catch_up()
        self._goals.append((place, users, event := self._env.event()))
        self._listen()
        return event

    def _catch_up(self) -> None:
        self._pacer.catch_up()
        self._told = {driver: driver.log.size for driver in self._told}

    def _listen(self) -> None:
        self._pacer.listener = self._tell
        self._pacer.catch_up()

    def _tell(self) -> None:
        """Trigger whatever the latest events were awaited for."""
        for driver in self._pacer.drivers if self._awaited or self._feeds else ():
            log, told = driver.log, self._told[driver]
            self._told[driver] = size = log.size
            for at in range(told, size):
                awaited = (driver, log.node.item(at))
                if log.source.item(at) != FROM_TIMER and (self._feeds or awaited in self._awaited):
                    self._announce(_adoption(driver, at), self._awaited.pop(awaited, []))
        for goal in self._goals.copy():
            (driver, index), users, event = goal
            if driver.kernel.reach.item(index) >= users:
                self._goals.remove(goal)
                event.succeed()
        if not (self._awaited or self._feeds or self._goals):
            self._pacer.listener = None

    def _announce(self, adoption: Adoption, events: list[simpy.Event]) -> None:
        for event in events:
            event.succeed(adoption)
        for items, feed in self._feeds:
            if adoption.item in items:
                feed.put(adoption)


def _adoption(driver: Steering, at: int) -> Adoption:
    log, names = driver.log, driver.contagion.network.names
    (index, user), source = divmod(log.node.item(at), driver.stride), log.source.item(at)
    sender = names[source] if source >= 0 else None
    return Adoption(log.time.item(at), names[user], sender, driver.items[index].id)
