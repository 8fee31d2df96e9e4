"""Reverse sampling: who could have caused a random user's adoption, had they been a seed.

The search goes back from that user along incoming edges. For each sender it keeps the latest time
at which becoming infectious is still of use. It asks the forward code when an edge would fire, so
it holds for any model in which starting earlier never makes an edge fire later.
"""

import math

import numpy as np

from recspread.common.jit import entry, hot, part
from recspread.engine.kernel.accept import threshold_of
from recspread.engine.kernel.attempts import attempt_time, is_deaf, sender_at
from recspread.engine.kernel.clock import first_step, step_time
from recspread.engine.kernel.draws import Purpose, at_least, fold, stream, uniform
from recspread.engine.kernel.machine import bits_of, float_of
from recspread.engine.kernel.queue import LAST, peek, pop, push
from recspread.engine.kernel.state import FROM_SEED, Incoming, KernelState, key_for, set_keys
from recspread.engine.kernel.struct import Bytes, Floats, Ints, Struct
from recspread.engine.kernel.timers import start_timer

NEVER = -1.0


class Search(Struct):
    incoming: Incoming
    key: np.uint64
    start: float  # of the seeds
    is_steady: bool  # an edge's wait does not depend on when it starts
    only_decays: bool  # it does through exponential decay alone
    peak: float  # no hazard along an edge of weight 1 is higher...
    window: float  # ...or adds up to more than it would in this time
    accepts: Floats  # the chance that a shown user becomes a seed
    all_accept: bool
    heeds_never: bool
    is_given: Bytes  # an adopter from the start

    # Only for the search in rounds.
    rounds: float  # that end by the horizon
    edges_per_hazard: Floats  # for each user, -1 / log(1 - the highest chance of an edge to them)
    chances_differ: bool
    handicap: Floats  # for each incoming edge, the logarithm of that highest chance over its own
    drawn: Floats
    draws_left: int
    refills: int

    latest: Floats
    found: Ints
    samples: int
    visits: int
    capacity: int
    size: int
    members: Ints  # each sample's last is stored as its complement


@part
def _arrival(kernel: KernelState, user: int, edge: int, since: float) -> float:
    """When the edge would first fire, were its sender infectious from ``since``."""
    if kernel.clocks.step:
        since = step_time(kernel.clocks, first_step(kernel.clocks, since))
    kernel.since[user] = kernel.adopted_at[user] = since
    if kernel.edges.timed:
        kernel.source[user] = FROM_SEED if since == kernel.launch[0] else user
    if kernel.states.timed:
        start_timer(kernel, user, since)
    sender = sender_at(kernel, user, since, since)
    time = attempt_time(kernel, sender, edge, 0)
    return time if time <= sender.limit else math.inf


@hot
def _latest(kernel: KernelState, search: Search, user: int, edge: int, deadline: float) -> float:
    """The last start from which the edge fires by the deadline, or `NEVER`."""
    start, limit = search.start, deadline + kernel.clocks.slack
    first = _arrival(kernel, user, edge, start)
    if first > limit:
        return NEVER
    if search.is_steady:
        return max(deadline - (first - start), start)
    if search.only_decays:
        decay = kernel.clocks.decay[0]
        spare = math.expm1(-decay * (deadline - start)) - math.expm1(-decay * (first - start))
        return min(start - math.log1p(spare) / decay, deadline)
    early, late = bits_of(start), bits_of(deadline)
    while late - early > 1:
        middle = early + (late - early) // 2
        is_in_time = _arrival(kernel, user, edge, float_of(middle)) <= limit
        early, late = (middle, late) if is_in_time else (early, middle)
    return float_of(early)


@part
def _incubation(kernel: KernelState, user: int, start: float) -> float:
    """Seeds skip it, but those who get the item from a friend do not."""
    states = kernel.states
    if not states.timed:
        return math.inf
    kernel.state[user] = states.on_adoption
    start_timer(kernel, user, start)
    kernel.state[user] = states.on_seed
    return float(kernel.ends[user] - start)


@hot
def _reach(kernel: KernelState, search: Search, user: int, latest: float, found: int) -> int:
    """Note that a user is of use up to ``latest``. Returns how many have been found."""
    if latest <= search.latest[user]:
        return found
    search.found[found], is_new = user, search.latest[user] == NEVER
    search.latest[user] = latest
    push(kernel.queue, float_of(bits_of(kernel.horizon) - bits_of(latest)), user)  # latest first
    return found + int(is_new)


@hot
def _follow_edges(
    kernel: KernelState, search: Search, user: int, deadline: float, found: int
) -> int:
    incoming, key = search.incoming, key_for(kernel, 0, Purpose.ATTEMPT)
    affinity = kernel.affinity[user] if kernel.has_affinity else 1.0
    window = min(deadline + kernel.clocks.slack - search.start, search.window)
    most = math.inf if kernel.edges.timed else search.peak * affinity * window * (1.0 + 1e-9)
    for at in range(incoming.first[user], incoming.first[user + 1] if most > 0.0 else 0):
        source = incoming.source[at]
        weight = incoming.weight[at] if kernel.edges.weighted else 1.0
        may_fire = at_least(key, incoming.salt[at], 1.0) <= most * weight
        if may_fire and search.latest[source] < deadline:
            latest = _latest(kernel, search, source, incoming.edge[at], deadline)
            found = _reach(kernel, search, source, latest, found)
    return found


@hot
def _follow_one(kernel: KernelState, search: Search, user: int, deadline: float, found: int) -> int:
    """Thresholds spread as if each user heeded one friend, drawn by the weights."""
    incoming, latest = search.incoming, deadline - kernel.clocks.step
    affinity = kernel.affinity[user] if kernel.has_affinity else 1.0
    draw = threshold_of(kernel, 0, user)
    if latest + kernel.clocks.slack >= search.start and not is_deaf(kernel, user):
        for at in range(incoming.first[user], incoming.first[user + 1]):
            draw -= affinity * incoming.weight[at]
            if draw <= 0.0:
                return _reach(kernel, search, incoming.source[at], max(latest, 0.0), found)
    return found


@hot
def _is_won_anyway(kernel: KernelState, search: Search, user: int, deadline: float) -> bool:
    edges = kernel.edges
    if edges.stride == edges.users:
        return bool(search.is_given[user])
    outside = _arrival(kernel, edges.users, edges.first[edges.users] + user, search.start)
    return bool(search.is_given[user] or outside <= deadline + kernel.clocks.slack)


@part
def _sample(kernel: KernelState, search: Search) -> None:
    """Store those who, if shown the item, would win one random user who is not won anyway."""
    key, queue, states = fold(search.key, search.samples), kernel.queue, kernel.states
    set_keys(kernel, key)
    root = int(uniform(stream(key, Purpose.PICK), key) * kernel.edges.users)
    found, is_open = _reach(kernel, search, root, kernel.horizon, 0), True
    while queue.size and is_open:
        place, user = peek(queue)
        pop(queue)
        deadline = search.latest[user]
        if bits_of(place) != bits_of(kernel.horizon) - bits_of(deadline):
            continue
        if states.on_adoption != states.on_seed and user != root:
            deadline -= _incubation(kernel, user, search.start)
        is_open = not _is_won_anyway(kernel, search, user, deadline)
        if kernel.thinning.has_thresholds:
            found = _follow_one(kernel, search, user, deadline, found)
        elif deadline >= search.start:
            found = _follow_edges(kernel, search, user, deadline, found)

    queue.size = queue.heap_words = 0
    store_sample(kernel, search, found, is_open)


@hot
def store_sample(kernel: KernelState, search: Search, found: int, is_open: bool) -> None:
    """Keep those found who would take the item up, unless the sample's user is won anyway."""
    size, taking_up = search.size, stream(kernel.replicate_key, Purpose.TAKE_UP)
    for at in range(found):
        user = search.members[size] = search.found[at]
        search.latest[user] = NEVER
        accepts = search.all_accept or (
            uniform(taking_up, kernel.edges.user_hash[user]) < search.accepts[user]
        )
        size += is_open and accepts and not (search.heeds_never and is_deaf(kernel, user))
    if size > search.size:
        search.members[size - 1] = ~search.members[size - 1]
    search.size, search.samples, search.visits = size, search.samples + 1, search.visits + found


@hot
def has_room(kernel: KernelState, search: Search) -> bool:
    return search.size + kernel.edges.users <= search.capacity


@entry
def sample(kernel: KernelState, search: Search, samples: float) -> None:
    """Go on to this many samples, unless the buffer fills or a moment's work is done first."""
    kernel.queue.pivot, most_visits = LAST, search.visits + kernel.work_left  # only the heap
    while search.samples < samples and search.visits < most_visits and has_room(kernel, search):
        _sample(kernel, search)
