"""Reverse sampling: who could have caused a random user's adoption, had they been a seed.

The search goes back from that user along incoming edges. For each sender it keeps the latest time
at which becoming infectious is still of use. It asks the forward code when an edge would fire, so
it holds for any model in which starting earlier never makes an edge fire later.
"""

import math

import numpy as np

from recspread.engine.kernel.attempts import attempt_time, sender_at
from recspread.engine.kernel.clock import first_step, step_time
from recspread.engine.kernel.draws import Purpose, at_least, fold, never_adopts, stream, uniform
from recspread.engine.kernel.jit import entry, hot, part
from recspread.engine.kernel.machine import bits_of, float_of
from recspread.engine.kernel.queue import LAST, peek, pop, push
from recspread.engine.kernel.state import FROM_SEED, Cascade, Incoming, key_for, set_keys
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
    heeds_never: bool
    is_given: Bytes  # an adopter from the start

    latest: Floats
    found: Ints
    samples: int
    visits: int
    capacity: int
    size: int
    members: Ints  # each sample's last is stored as its complement


@part
def _arrival(cascade: Cascade, user: int, edge: int, since: float) -> float:
    """When the edge would first fire, were its sender infectious from ``since``."""
    if cascade.clocks.step:
        since = step_time(cascade.clocks, first_step(cascade.clocks, since))
    cascade.since[user] = cascade.adopted_at[user] = since
    if cascade.edges.timed:
        cascade.source[user] = FROM_SEED if since == cascade.launch[0] else user
    if cascade.states.timed:
        start_timer(cascade, user, since)
    sender = sender_at(cascade, user, since, since)
    time = attempt_time(cascade, sender, edge, 0)
    return time if time <= sender.limit else math.inf


@hot
def _latest(cascade: Cascade, search: Search, user: int, edge: int, deadline: float) -> float:
    """The last start from which the edge fires by the deadline, or `NEVER`."""
    start, limit = search.start, deadline + cascade.clocks.slack
    first = _arrival(cascade, user, edge, start)
    if first > limit:
        return NEVER
    if search.is_steady:
        return max(deadline - (first - start), start)
    if search.only_decays:
        decay = cascade.clocks.decay[0]
        spare = math.expm1(-decay * (deadline - start)) - math.expm1(-decay * (first - start))
        return min(start - math.log1p(spare) / decay, deadline)
    early, late = bits_of(start), bits_of(deadline)
    while late - early > 1:
        middle = early + (late - early) // 2
        is_in_time = _arrival(cascade, user, edge, float_of(middle)) <= limit
        early, late = (middle, late) if is_in_time else (early, middle)
    return float_of(early)


@part
def _incubation(cascade: Cascade, user: int, start: float) -> float:
    """Seeds skip it, but those who get the item from a friend do not."""
    states = cascade.states
    if not states.timed:
        return math.inf
    cascade.state[user] = states.on_adoption
    start_timer(cascade, user, start)
    cascade.state[user] = states.on_seed
    return float(cascade.ends[user] - start)


@hot
def _reach(cascade: Cascade, search: Search, user: int, latest: float, found: int) -> int:
    """Note that a user is of use up to ``latest``. Returns how many have been found."""
    if latest <= search.latest[user]:
        return found
    search.found[found], is_new = user, search.latest[user] == NEVER
    search.latest[user] = latest
    push(cascade.queue, float_of(bits_of(cascade.horizon) - bits_of(latest)), user)  # latest first
    return found + int(is_new)


@hot
def _is_deaf(cascade: Cascade, user: int) -> bool:
    return cascade.has_never and never_adopts(
        cascade.replicate_key, cascade.edges.user_hash[user], cascade.never[user]
    )


@hot
def _follow_edges(cascade: Cascade, search: Search, user: int, deadline: float, found: int) -> int:
    incoming, key = search.incoming, key_for(cascade, 0, Purpose.ATTEMPT)
    affinity = cascade.affinity[user] if cascade.has_affinity else 1.0
    window = min(deadline + cascade.clocks.slack - search.start, search.window)
    most = math.inf if cascade.edges.timed else search.peak * affinity * window * (1.0 + 1e-9)
    for at in range(incoming.first[user], incoming.first[user + 1] if most > 0.0 else 0):
        source = incoming.source[at]
        weight = incoming.weight[at] if cascade.edges.weighted else 1.0
        may_fire = at_least(key, incoming.salt[at], 1.0) <= most * weight
        if may_fire and search.latest[source] < deadline:
            latest = _latest(cascade, search, source, incoming.edge[at], deadline)
            found = _reach(cascade, search, source, latest, found)
    return found


@hot
def _follow_one(cascade: Cascade, search: Search, user: int, deadline: float, found: int) -> int:
    """Thresholds spread as if each user heeded one friend, drawn by the weights."""
    incoming, latest = search.incoming, deadline - cascade.clocks.step
    affinity = cascade.affinity[user] if cascade.has_affinity else 1.0
    draw = uniform(key_for(cascade, 0, Purpose.THRESHOLD), cascade.edges.user_hash[user])
    if latest + cascade.clocks.slack >= search.start and not _is_deaf(cascade, user):
        for at in range(incoming.first[user], incoming.first[user + 1]):
            draw -= affinity * incoming.weight[at]
            if draw <= 0.0:
                return _reach(cascade, search, incoming.source[at], max(latest, 0.0), found)
    return found


@hot
def _is_won_anyway(cascade: Cascade, search: Search, user: int, deadline: float) -> bool:
    edges = cascade.edges
    if edges.stride == edges.users:
        return bool(search.is_given[user])
    outside = _arrival(cascade, edges.users, edges.first[edges.users] + user, search.start)
    return bool(search.is_given[user] or outside <= deadline + cascade.clocks.slack)


@part
def _sample(cascade: Cascade, search: Search) -> None:
    """Store those who, if shown the item, would win one random user who is not won anyway."""
    key, queue, states = fold(search.key, search.samples), cascade.queue, cascade.states
    set_keys(cascade, key)
    root = int(uniform(stream(key, Purpose.PICK), key) * cascade.edges.users)
    found, is_open = _reach(cascade, search, root, cascade.horizon, 0), True
    while queue.size and is_open:
        place, user = peek(queue)
        pop(queue)
        deadline = search.latest[user]
        if bits_of(place) != bits_of(cascade.horizon) - bits_of(deadline):
            continue
        if states.on_adoption != states.on_seed and user != root:
            deadline -= _incubation(cascade, user, search.start)
        is_open = not _is_won_anyway(cascade, search, user, deadline)
        if cascade.thinning.has_thresholds:
            found = _follow_one(cascade, search, user, deadline, found)
        elif deadline >= search.start:
            found = _follow_edges(cascade, search, user, deadline, found)

    queue.size = queue.heap_words = 0
    size, taking_up = search.size, stream(key, Purpose.TAKE_UP)
    for at in range(found):
        user = search.members[size] = search.found[at]
        search.latest[user] = NEVER
        accepts = uniform(taking_up, cascade.edges.user_hash[user]) < search.accepts[user]
        size += is_open and accepts and not (search.heeds_never and _is_deaf(cascade, user))
    if size > search.size:
        search.members[size - 1] = ~search.members[size - 1]
    search.size, search.samples, search.visits = size, search.samples + 1, search.visits + found


@entry
def sample(cascade: Cascade, search: Search, samples: float) -> None:
    """Go on to this many samples, unless the buffer fills or a moment's work is done first."""
    cascade.queue.pivot, most_visits = LAST, search.visits + cascade.work_left  # only the heap
    while search.samples < samples and search.visits < most_visits:
        if search.size + cascade.edges.users > search.capacity:
            return
        _sample(cascade, search)
