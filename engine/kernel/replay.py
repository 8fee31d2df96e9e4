"""Every time that an edge fired in a finished replicate, found again from the same draws."""

import math

import numpy as np

from recspread.common.jit import entry, part
from recspread.engine.kernel.attempts import attempt_time, sender_at
from recspread.engine.kernel.draws import Purpose, fold
from recspread.engine.kernel.loop import enter
from recspread.engine.kernel.state import KernelState, Log, set_keys
from recspread.engine.kernel.struct import Floats, Ints, Struct
from recspread.engine.kernel.timers import start_timer


class Firings(Struct):
    key: np.uint64
    is_independent: bool  # of the attempts that the replicate made
    events: Log
    capacity: int
    size: int  # goes on counting past the capacity...
    most: int  # ...up to here
    time: Floats
    edge: Ints


@part
def _note_firings(kernel: KernelState, firings: Firings, user: int, since: float) -> None:
    for edge in range(kernel.edges.first[user], kernel.edges.first[user + 1]):
        time, made = since, 0
        while firings.size <= firings.most:
            sender = sender_at(kernel, user, time, time)
            time, made = attempt_time(kernel, sender, edge, made), made + 1
            if not time <= sender.limit:
                break
            if firings.size < firings.capacity:
                firings.time[firings.size], firings.edge[firings.size] = time, edge
            firings.size += 1


@entry
def replay(kernel: KernelState, firings: Firings) -> None:
    """``kernel`` must be unused, with one item, no thinning and room in its log."""
    set_keys(kernel, firings.key)
    if firings.is_independent:
        kernel.key[Purpose.ATTEMPT.value] = fold(kernel.key[Purpose.ATTEMPT.value], 0)
    events = firings.events
    for at in range(events.size):
        user, state, time = events.node[at], events.state[at], events.time[at]
        enter(kernel, user, state, events.source[at], time)
        kernel.due[user], kernel.source[user] = math.inf, events.source[at]
        if kernel.states.timed:
            start_timer(kernel, user, time)
        if kernel.states.infectious[state] > 0.0:
            _note_firings(kernel, firings, user, time)
