"""Keeps the kernel in step with a SimPy clock: never ahead of it, and caught up on demand.

Dispatch
--------

The two modes give the same events, bit for bit. With ``each``, the default for a ``Simulation``,
SimPy has an event at every instant at which the kernel has one. With ``batch``, the default for a
scenario, it lets the kernel run a stretch at a time, which is faster.

While a process waits on adoptions, changes or ``reached``, ``batch`` also goes instant by instant.
With no horizon, a batched run may leave ``env.now`` later than its last event.
"""

import math
from collections.abc import Callable, Sequence
from threading import RLock
from typing import Literal

import simpy
from simpy.events import URGENT

from recspread.engine.steering import Steering

Dispatch = Literal["each", "batch"]

ONE_AT_A_TIME = RLock()
"""Held while Python runs for every event. Threads that traded the GIL at each would be slower."""


def delay_towards(now: float, time: float) -> float:
    """Return a delay that lands exactly on ``time``, or near enough that the next one will."""
    delay = time - now
    return delay if now + delay == time else 0.75 * delay


class _Wake(simpy.Event):
    """Comes before the ordinary events of its instant, so that they see the instant complete."""

    _ok, _value = True, None  # Like SimPy's Timeout, it is triggered from the start.

    def __init__(
        self, env: simpy.Environment, delay: float, callback: Callable[[simpy.Event], None]
    ) -> None:
        self.env = env
        self.callbacks = [callback]
        env.schedule(self, URGENT, delay)


class Pacer:
    """Schedules a SimPy event for each of the kernel's first ``single_events``, and then one for
    the end of each stretch. Events of the same instant share one.

    While there is a ``listener``, it is called after every instant, in either dispatch mode.
    """

    def __init__(self, env: simpy.Environment, drivers: Sequence[Steering], single_events: float):
        self.env, self.drivers = env, drivers
        self.listener: Callable[[], None] | None = None
        self.single_events = single_events
        self._started = env.now
        self._wake: simpy.Event | None = None
        self._wake_time = math.inf

    def catch_up(self, next_disturbance: Callable[[], float] | None = None) -> None:
        """Carry out every event up to now, and see to it that SimPy wakes us for the next."""
        now, soonest = self.env.now, math.inf
        for driver in self.drivers:
            next_event = driver.advance(now, next_disturbance)
            if next_event < soonest:
                soonest = next_event
        if self.listener:
            self.listener()
        if self.single_events <= 0 and not self.listener and soonest < math.inf:
            horizon = self.drivers[0].contagion.horizon
            # With no horizon, each stretch doubles the time covered, so a long run needs few.
            soonest = horizon if horizon < math.inf else max(soonest, 2 * now - self._started)
        if soonest < self._wake_time:
            self._wake_time = soonest
            self._wake = _Wake(self.env, delay_towards(now, soonest), self._on_wake)

    def _on_wake(self, wake: simpy.Event) -> None:
        if wake is self._wake:  # SimPy cannot cancel one that an earlier has replaced.
            self._wake_time = math.inf
            self.single_events -= len(self.drivers)  # Each wake costs that much.
            self.catch_up(None if self.listener else self.env.peek)
