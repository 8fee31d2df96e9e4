"""The event loop. It stops at any time it is told to, and resumes where it stopped."""

import math

from recspread.common.jit import entry, hot, part
from recspread.engine.kernel.accept import attempt, count_friend, cross_factor
from recspread.engine.kernel.machine import float_of, prefetch
from recspread.engine.kernel.pressure import forget_pressure, source_of, tell_friends
from recspread.engine.kernel.propose import propose, release
from recspread.engine.kernel.queue import extend_run, peek, pop, push, runs_low, take_bucket
from recspread.engine.kernel.resuming import resume_all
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
    KernelState,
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
def _needs_since(kernel: KernelState) -> bool:
    """Otherwise only resuming does, which can read the log and spare each event a cache miss."""
    return kernel.span < math.inf or kernel.edges.timed or kernel.keeps_since


@hot
def enter(kernel: KernelState, node: int, state: int, source: int, time: float) -> None:
    """Move a node to a state, and log it."""
    states, previous, log, at = kernel.states, kernel.state[node], kernel.log, kernel.log.size
    is_first = source != FROM_TIMER and not kernel.has_adopted[node]
    log.size = at + 1
    log.time[at], log.node[at], log.source[at] = time, node, source
    log.state[at], log.previous[at], log.is_first[at] = state, previous, is_first
    kernel.state[node] = state
    kernel.has_adopted[node] |= is_first
    kernel.reach[locate(kernel, node)[0]] += is_first
    if _needs_since(kernel):
        kernel.since[node] = time
    kernel.due[node] = states.idle_due[state]
    if kernel.sender_clock and source != FROM_TIMER:
        kernel.adopted_at[node] = time
    if states.timed and (states.infectious[previous] > 0.0 or state <= previous):
        kernel.episode[node] += 1  # So no draw is ever used twice.
    if kernel.thinning.counts_friends and states.infectious[previous] > 0.0:
        count_friend(kernel, node, -1)


@hot
def _take_adoption(kernel: KernelState, node: int, time: float) -> bool:
    thinning = kernel.thinning
    if kernel.thinning.crosses and cross_factor(kernel, node) == 0.0:
        kernel.due[node] = math.inf  # An exclusive rival won this instant's lot.
        return False
    if thinning.tires and kernel.source[node] < kernel.edges.users:
        thinning.wear[thinning.via[node]] *= 1.0 - thinning.fatigue
    return True


@hot
def _handle(kernel: KernelState, code: int, time: float) -> None:
    states = kernel.states
    kind, detail, node = decode(code)
    state, source, since = kernel.state[node], FROM_TIMER, time
    if kind == ADOPTION:
        if kernel.due[node] != time or not _take_adoption(kernel, node, time):
            return
        state, source = states.on_adoption, kernel.source[node]
        if kernel.pressure.active:
            state = kernel.pressure.to[kernel.pressure.winner[node]]
            source = source_of(kernel, node, time)
        elif source == kernel.edges.users:
            source = FROM_OUTSIDE
    elif kernel.thinning.active and kind == ATTEMPT:
        attempt(kernel, node, detail, time)
        return
    elif kernel.start.active and kind == TIMER and detail:
        state = detail
        source = kernel.source[node] = (
            FROM_SEED if kernel.start.holds_the_item[state] else FROM_TIMER
        )
    elif kind == TIMER:
        if kernel.ends[node] != time:
            return  # An adoption came first.
        state = kernel.next_state[node]
    elif kind == SEED:
        if states.susceptible[state] == 0.0 or (kernel.has_blocks and kernel.blocked[node]):
            return
        state, source = states.on_seed, FROM_SEED
        kernel.source[node] = FROM_SEED

    previous = kernel.state[node]
    if kind == RESUME:
        since = kernel.since[node]
    else:
        enter(kernel, node, state, source, time)
        if states.timed and start_timer(kernel, node, time):
            push(kernel.queue, kernel.ends[node], code_of(TIMER, 0, node))
    if kernel.pressure.active:
        tell_friends(kernel, node, previous, time)
    elif states.infectious[state] > 0.0:
        if kernel.thinning.counts_friends:
            count_friend(kernel, node, 1)
        propose(kernel, node, since, time)


@hot
def _is_overtaken(kernel: KernelState, time: float, code: int) -> bool:
    kind, _, node = decode(code)
    return bool((kind == ADOPTION) & (kernel.due[node] != time))


@part
def _refill(kernel: KernelState) -> None:
    """Bring the next events to the front of the queue, without those that have been overtaken."""
    queue, taken = kernel.queue, kernel.queue.taken
    while runs_low(queue):
        take_bucket(queue)
        kept = 0
        for at in range(0, queue.taken_words, 2):
            key, code = taken[at], taken[at + 1]
            taken[kept], taken[kept + 1] = key, code
            kept += 0 if _is_overtaken(kernel, float_of(key), code) else 2
        queue.size -= (queue.taken_words - kept) // 2
        queue.taken_words = kept
        extend_run(queue)


@hot
def _warm_up(kernel: KernelState) -> None:
    """Start fetching what coming events will read, each step well before the next needs it."""
    queue, edges = kernel.queue, kernel.edges
    if queue.run_words - queue.run_at > 16:
        node = decode(queue.run[queue.run_at + 17])[2]
        prefetch(edges.first, locate(kernel, node)[1])
        prefetch(kernel.source, node)
        prefetch(kernel.state, node)
        prefetch(kernel.has_adopted, node)
        prefetch(kernel.due, node)
        if kernel.states.timed:
            prefetch(kernel.ends, node)
            prefetch(kernel.episode, node)
            prefetch(kernel.next_state, node)
            prefetch(edges.user_hash, locate(kernel, node)[1])
    if queue.run_words - queue.run_at > 8:
        first = edges.first[locate(kernel, decode(queue.run[queue.run_at + 9])[2])[1]]
        prefetch(edges.target, first)
        prefetch(edges.target, first + 6)
        prefetch(edges.salt, first)
        prefetch(edges.salt, first + 6)
        if edges.weighted:
            prefetch(edges.weight, first)
            prefetch(edges.weight, first + 6)


@part
def _advance(kernel: KernelState, until: float) -> float:
    queue, log, proposals = kernel.queue, kernel.log, kernel.proposals
    most_queued = queue.capacity - kernel.edges.widest - 2
    while True:
        if runs_low(queue):
            _refill(kernel)
        time, code = peek(queue) if queue.size else (math.inf, 0)
        is_full = log.size + 2 > log.capacity or queue.size + proposals.size > most_queued
        must_pause = is_full or kernel.work_left <= 0
        if proposals.senders and (
            time >= proposals.soonest
            or time > until
            or proposals.senders == MOST_SENDERS
            or proposals.size > MOST_PROPOSALS
            or must_pause
        ):
            release(kernel)
            continue
        if queue.size == 0:
            return time
        if time > until:
            # Overtaken adoptions are dropped, so that SimPy is not woken for them.
            if not _is_overtaken(kernel, time, code):
                return time
        elif must_pause:
            return PAUSED
        kernel.work_left -= 1
        pop(queue)
        _warm_up(kernel)
        _handle(kernel, code, time)


@part
def _forget(kernel: KernelState, first_event: int) -> None:
    """Undo a finished replicate, at a cost that follows its size rather than the network's."""
    edges, thinning = kernel.edges, kernel.thinning
    for at in range(first_event, kernel.log.size):
        node = kernel.log.node[at]
        kernel.state[node] = kernel.has_adopted[node] = 0
        kernel.due[node] = math.inf
        if kernel.states.timed:
            kernel.episode[node] = 0
        if kernel.pressure.active:
            forget_pressure(kernel, node)
        if thinning.counts_friends or thinning.has_thresholds or thinning.tires:
            user = locate(kernel, node)[1]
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
def _start(kernel: KernelState, orders: Orders) -> None:
    replicate = orders.started
    orders.started += 1
    set_keys(kernel, orders.key[replicate])
    if kernel.queue.size == 0:
        kernel.queue.pivot = -1
    if orders.resumes_at >= 0.0:
        resume_all(kernel, orders.resumes_at, orders.first_event[replicate])
    for seed in range(orders.first_seed[replicate], orders.first_seed[replicate + 1]):
        if orders.seed_time[seed] <= kernel.horizon:
            push(kernel.queue, orders.seed_time[seed], code_of(SEED, 0, orders.seed_node[seed]))


@entry
def advance(kernel: KernelState, orders: Orders, until: float) -> float:
    """Carry out the orders, and every event up to and including ``until``.

    Returns the time of the next pending event (infinity if there is none), or `PAUSED`.
    """
    while True:
        if orders.started == orders.finished:
            _start(kernel, orders)
        time = _advance(kernel, until)
        time = PAUSED if kernel.has_given_up else time
        if time == PAUSED or not orders.forgets:
            return time
        _forget(kernel, orders.first_event[orders.finished])
        orders.finished += 1
        orders.first_event[orders.finished] = kernel.log.size
        if orders.finished == orders.replicates:
            return time
