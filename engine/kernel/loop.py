"""The event loop. It stops at any time it is told to, and resumes where it stopped."""

import math

from recspread.engine.kernel.accept import attempt, count_friend, cross_factor
from recspread.engine.kernel.jit import entry, hot, part
from recspread.engine.kernel.machine import float_of, prefetch
from recspread.engine.kernel.propose import propose, release
from recspread.engine.kernel.queue import extend_run, peek, pop, push, runs_low, take_bucket
from recspread.engine.kernel.state import (
    ADOPTION,
    ATTEMPT,
    FROM_OUTSIDE,
    FROM_SEED,
    FROM_TIMER,
    MOST_PROPOSALS,
    MOST_SENDERS,
    RESUME,
    SEED,
    TIMER,
    Cascade,
    code_of,
    decode,
    locate,
    set_keys,
)
from recspread.engine.kernel.struct import Floats, Hashes, Ints, Longs, Struct
from recspread.engine.kernel.timers import start_timer

PAUSED = -1.0
"""Returned in place of a time when the log or the queue is full, or the work allowed is done."""


@hot
def _needs_since(cascade: Cascade) -> bool:
    """Otherwise only resuming does, which can read the log and spare each event a cache miss."""
    return cascade.span < math.inf or cascade.edges.timed or cascade.has_blocks


@hot
def _record(cascade: Cascade, node: int, state: int, source: int, time: float) -> bool:
    """Log a move, and say whether it is the node's first adoption."""
    log, at = cascade.log, cascade.log.size
    is_first = source != FROM_TIMER and not cascade.has_adopted[node]
    log.size = at + 1
    log.time[at], log.node[at], log.source[at] = time, node, source
    log.state[at], log.previous[at], log.is_first[at] = state, cascade.state[node], is_first
    return is_first


@hot
def enter(cascade: Cascade, node: int, state: int, source: int, time: float) -> None:
    """Move a node to a state, and log it."""
    states, previous = cascade.states, cascade.state[node]
    is_first = _record(cascade, node, state, source, time)
    cascade.state[node] = state
    cascade.has_adopted[node] |= is_first
    cascade.reach[locate(cascade, node)[0]] += is_first
    if _needs_since(cascade):
        cascade.since[node] = time
    cascade.due[node] = states.idle_due[state]
    if cascade.sender_clock and source != FROM_TIMER:
        cascade.adopted_at[node] = time
    if states.timed and (states.infectious[previous] > 0.0 or state <= previous):
        cascade.episode[node] += 1  # So no draw is ever used twice.
    if cascade.thinning.counts_friends and states.infectious[previous] > 0.0:
        count_friend(cascade, node, -1)


@hot
def _take_adoption(cascade: Cascade, node: int, time: float) -> bool:
    thinning = cascade.thinning
    if thinning.crosses and cross_factor(cascade, node) == 0.0:
        cascade.due[node] = math.inf  # An exclusive rival won this instant's lot.
        return False
    if thinning.tires and cascade.source[node] < cascade.edges.users:
        thinning.wear[thinning.via[node]] *= 1.0 - thinning.fatigue
    return True


@hot
def _handle(cascade: Cascade, code: int, time: float) -> None:
    states = cascade.states
    kind, detail, node = decode(code)
    state, source, since = cascade.state[node], FROM_TIMER, time
    if kind == ADOPTION:
        if cascade.due[node] != time or not _take_adoption(cascade, node, time):
            return
        state, source = states.on_adoption, cascade.source[node]
        if source == cascade.edges.users:
            source = FROM_OUTSIDE
    elif kind == ATTEMPT:
        attempt(cascade, node, detail, time)
        return
    elif kind == TIMER:
        if cascade.ends[node] != time:
            return  # An adoption came first.
        state = cascade.next_state[node]
    elif kind == SEED:
        if states.susceptible[state] == 0.0 or (cascade.has_blocks and cascade.blocked[node]):
            return
        state, source = states.on_seed, FROM_SEED
        cascade.source[node] = FROM_SEED

    if kind == RESUME:
        since = cascade.since[node]
    else:
        enter(cascade, node, state, source, time)
        if states.timed and start_timer(cascade, node, time):
            following, ends = cascade.next_state[node], cascade.ends[node]
            if cascade.foretells and states.is_final[following]:
                _record(cascade, node, following, FROM_TIMER, ends)
            else:
                push(cascade.queue, ends, code_of(TIMER, 0, node))
    if states.infectious[state] > 0.0:
        if cascade.thinning.counts_friends:
            count_friend(cascade, node, 1)
        propose(cascade, node, since, time)


@hot
def _is_overtaken(cascade: Cascade, time: float, code: int) -> bool:
    kind, _, node = decode(code)
    return bool((kind == ADOPTION) & (cascade.due[node] != time))


@part
def _refill(cascade: Cascade) -> None:
    """Bring the next events to the front of the queue, without those that have been overtaken."""
    queue, taken = cascade.queue, cascade.queue.taken
    while runs_low(queue):
        take_bucket(queue)
        kept = 0
        for at in range(0, queue.taken_words, 2):
            key, code = taken[at], taken[at + 1]
            taken[kept], taken[kept + 1] = key, code
            kept += 0 if _is_overtaken(cascade, float_of(key), code) else 2
        queue.size -= (queue.taken_words - kept) // 2
        queue.taken_words = kept
        extend_run(queue)


@hot
def _warm_up(cascade: Cascade) -> None:
    """Start fetching what coming events will read, each step well before the next needs it."""
    queue, edges = cascade.queue, cascade.edges
    if queue.run_words - queue.run_at > 16:
        node = decode(queue.run[queue.run_at + 17])[2]
        prefetch(edges.first, locate(cascade, node)[1])
        prefetch(cascade.source, node)
        prefetch(cascade.state, node)
        prefetch(cascade.has_adopted, node)
        prefetch(cascade.due, node)
        if cascade.states.timed:
            prefetch(cascade.ends, node)
            prefetch(cascade.episode, node)
            prefetch(cascade.next_state, node)
            prefetch(edges.user_hash, locate(cascade, node)[1])
    if queue.run_words - queue.run_at > 8:
        first = edges.first[locate(cascade, decode(queue.run[queue.run_at + 9])[2])[1]]
        prefetch(edges.target, first)
        prefetch(edges.target, first + 6)
        prefetch(edges.salt, first)
        prefetch(edges.salt, first + 6)
        if edges.weighted:
            prefetch(edges.weight, first)
            prefetch(edges.weight, first + 6)


@part
def _advance(cascade: Cascade, until: float) -> float:
    queue, log, proposals = cascade.queue, cascade.log, cascade.proposals
    most_queued = queue.capacity - cascade.edges.widest - 2
    while True:
        if runs_low(queue):
            _refill(cascade)
        time, code = peek(queue) if queue.size else (math.inf, 0)
        is_full = log.size + 2 > log.capacity or queue.size + proposals.size > most_queued
        must_pause = is_full or cascade.work_left <= 0
        if proposals.senders and (
            time >= proposals.soonest
            or time > until
            or proposals.senders == MOST_SENDERS
            or proposals.size > MOST_PROPOSALS
            or must_pause
        ):
            release(cascade)
            continue
        if queue.size == 0:
            return time
        if time > until:
            # Overtaken adoptions are dropped, so that SimPy is not woken for them.
            if not _is_overtaken(cascade, time, code):
                return time
        elif must_pause:
            return PAUSED
        cascade.work_left -= 1
        pop(queue)
        _warm_up(cascade)
        _handle(cascade, code, time)


@part
def _resume(cascade: Cascade, now: float, first_event: int) -> None:
    """Queue afresh the timers and attempts of every node. The queue must be empty."""
    states = cascade.states
    for node in range(cascade.items * cascade.edges.stride):
        cascade.since[node] = 0.0
    for at in range(first_event, cascade.log.size):
        cascade.since[cascade.log.node[at]] = cascade.log.time[at]
    for node in range(cascade.items * cascade.edges.stride):
        state = cascade.state[node]
        cascade.due[node] = states.idle_due[state]
        if cascade.thinning.counts_friends:
            cascade.thinning.friends[node] = 0
        since = max(cascade.since[node], cascade.launch[locate(cascade, node)[0]])
        cascade.since[node] = since
        if states.timed and start_timer(cascade, node, since):
            push(cascade.queue, cascade.ends[node], code_of(TIMER, 0, node))
        if states.infectious[state] > 0.0 and since <= cascade.horizon:
            push(cascade.queue, max(now, since), code_of(RESUME, 0, node))


@part
def _forget(cascade: Cascade, first_event: int) -> None:
    """Undo a finished replicate, at a cost that follows its size rather than the network's."""
    edges, thinning = cascade.edges, cascade.thinning
    for at in range(first_event, cascade.log.size):
        node = cascade.log.node[at]
        cascade.state[node] = cascade.has_adopted[node] = 0
        cascade.due[node] = math.inf
        if cascade.states.timed:
            cascade.episode[node] = 0
        if thinning.counts_friends or thinning.has_thresholds or thinning.tires:
            user = locate(cascade, node)[1]
            for edge in range(edges.first[user], edges.first[user + 1]):
                if thinning.counts_friends:
                    thinning.friends[node - user + edges.target[edge]] = 0
                if thinning.has_thresholds:
                    thinning.pressure[node - user + edges.target[edge]] = 0.0
                if thinning.tires:
                    thinning.wear[edge] = 1.0


class Orders(Struct):
    """What Python asks of the loop: the seeds of some replicates, and how far to run each."""

    replicates: int
    key: Hashes
    first_seed: Longs
    seed_node: Ints
    seed_time: Floats
    resumes_at: float  # negative if nobody is waiting to be resumed
    forgets: bool  # each replicate runs to its end and makes way for the next
    started: int
    finished: int
    first_event: Longs  # for each replicate, closed by the log's size


@part
def _start(cascade: Cascade, orders: Orders) -> None:
    replicate = orders.started
    orders.started += 1
    set_keys(cascade, orders.key[replicate])
    cascade.foretells = orders.forgets and not cascade.thinning.active
    if cascade.queue.size == 0:
        cascade.queue.pivot = -1
    if orders.resumes_at >= 0.0:
        _resume(cascade, orders.resumes_at, orders.first_event[replicate])
    for seed in range(orders.first_seed[replicate], orders.first_seed[replicate + 1]):
        if orders.seed_time[seed] <= cascade.horizon:
            push(cascade.queue, orders.seed_time[seed], code_of(SEED, 0, orders.seed_node[seed]))


@entry
def advance(cascade: Cascade, orders: Orders, until: float) -> float:
    """Carry out the orders, and every event up to and including ``until``.

    Returns the time of the next pending event (infinity if there is none), or `PAUSED`.
    """
    while True:
        if orders.started == orders.finished:
            _start(cascade, orders)
        time = _advance(cascade, until)
        if time == PAUSED or not orders.forgets:
            return time
        _forget(cascade, orders.first_event[orders.finished])
        orders.finished += 1
        orders.first_event[orders.finished] = cascade.log.size
        if orders.finished == orders.replicates:
            return time
