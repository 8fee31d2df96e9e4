"""Reverse sampling for `ic` and `wc` whose chances never change, at a cost that follows the hits.

A sample needs the right distribution, and not the forward run's draws. So instead of drawing for
each of a user's incoming edges, one draw says how many fail before the next one fires, as in
SUBSIM. Every step takes one round, so those found are searched in order, with no queue.
"""

import numpy as np

from recspread.common.jit import entry, hot, part
from recspread.engine.kernel.attempts import is_deaf
from recspread.engine.kernel.draws import STRIDE, Purpose, exponential, fold, stream, uniform
from recspread.engine.kernel.reverse import NEVER, Search, has_room, store_sample
from recspread.engine.kernel.state import KernelState

DRAWN_AHEAD = 512


@part
def _refill(search: Search) -> None:
    """Draw ahead, four at a time, so that no step of the search waits for a logarithm."""
    key = fold(stream(search.key, Purpose.ATTEMPT), search.refills)
    for at in range(DRAWN_AHEAD):
        search.drawn[at] = exponential(uniform(key, np.uint64(at) * STRIDE))
    search.refills, search.draws_left = search.refills + 1, DRAWN_AHEAD


@hot
def _exponential(search: Search) -> float:
    if not search.draws_left:
        _refill(search)
    search.draws_left -= 1
    return float(search.drawn[search.draws_left])


@hot
def _follow_edges(search: Search, user: int, found: int) -> int:
    """Add the senders whose edges to this user fire. Returns how many have been found."""
    incoming = search.incoming
    at, end = incoming.first[user] - 1, incoming.first[user + 1]
    while True:
        failures = _exponential(search) * search.edges_per_hazard[user]
        if not failures < end - at - 1:
            return found
        at += 1 + int(failures)
        if search.chances_differ and _exponential(search) < search.handicap[at]:
            continue  # The edges were tried at their highest chance.
        source = search.found[found] = incoming.source[at]
        found += search.latest[source] == NEVER
        search.latest[source] = 0.0


@hot
def _sample(kernel: KernelState, search: Search) -> None:
    key = kernel.replicate_key = fold(search.key, search.samples)
    root = int(uniform(stream(key, Purpose.PICK), key) * kernel.edges.users)
    search.found[0], search.latest[root] = root, 0.0
    at, found, round_end, rounds_left, is_open = 0, 1, 1, search.rounds, True
    while at < found and is_open:
        if at == round_end:
            round_end, rounds_left = found, rounds_left - 1.0
        user = search.found[at]
        is_open = not search.is_given[user]
        if rounds_left > 0.0 and not is_deaf(kernel, user):
            found = _follow_edges(search, user, found)
        at += 1
    store_sample(kernel, search, found, is_open)


@entry
def sample_in_rounds(kernel: KernelState, search: Search, samples: float) -> None:
    """Go on to this many samples, unless the buffer fills or a moment's work is done first."""
    most_visits = search.visits + kernel.work_left
    while search.samples < samples and search.visits < most_visits and has_room(kernel, search):
        _sample(kernel, search)
