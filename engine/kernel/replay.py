"""Every time that an edge fired in a finished replicate, found again from the same draws."""

import math

import numpy as np

from recspread.engine.kernel.attempts import attempt_time, sender_at
from recspread.engine.kernel.draws import Purpose, fold
from recspread.engine.kernel.jit import entry, part
from recspread.engine.kernel.loop import enter
from recspread.engine.kernel.state import Cascade, Log, set_keys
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
def _note_firings(cascade: Cascade, firings: Firings, user: int, since: float) -> None:
    for edge in range(cascade.edges.first[user], cascade.edges.first[user + 1]):
        time, made = since, 0
        while firings.size <= firings.most:
            sender = sender_at(cascade, user, time, time)
            time, made = attempt_time(cascade, sender, edge, made), made + 1
            if not time <= sender.limit:
                break
            if firings.size < firings.capacity:
                firings.time[firings.size], firings.edge[firings.size] = time, edge
            firings.size += 1


@entry
def replay(cascade: Cascade, firings: Firings) -> None:
    """``cascade`` must be unused, with one item, no thinning and room in its log."""
    set_keys(cascade, firings.key)
    if firings.is_independent:
        cascade.key[Purpose.ATTEMPT.value] = fold(cascade.key[Purpose.ATTEMPT.value], 0)
    events = firings.events
    for at in range(events.size):
        user, state, time = events.node[at], events.state[at], events.time[at]
        enter(cascade, user, state, events.source[at], time)
        cascade.due[user], cascade.source[user] = math.inf, events.source[at]
        if cascade.states.timed:
            start_timer(cascade, user, time)
        if cascade.states.infectious[state] > 0.0:
            _note_firings(cascade, firings, user, time)
