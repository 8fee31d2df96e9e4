"""When an infectious user's edges try to pass the item on.

In each of a sender's episodes an edge has a fixed series of attempts at its upper-bound rate,
given by its draws. Whoever asks for the first attempt after some time gets the same answer, which
is why the queue can be thrown away and rebuilt.
"""

import math

import numpy as np

from recspread.engine.kernel.clock import Piece, first_step, piece_at, step_time, step_wait, wait
from recspread.engine.kernel.draws import STRIDE, Purpose, exponential, fold, never_adopts, uniform
from recspread.engine.kernel.jit import hot, part
from recspread.engine.kernel.maths import later
from recspread.engine.kernel.state import (
    FROM_SEED,
    OUTSIDE,
    WORD_OF_MOUTH,
    Cascade,
    Sender,
    key_for,
    locate,
)


@hot
def sender_at(cascade: Cascade, node: int, start: float, now: float) -> Sender:
    item, user = locate(cascade, node)
    clock = item * cascade.clocks_per_item
    clock += OUTSIDE if user == cascade.edges.users else WORD_OF_MOUTH
    origin = cascade.adopted_at[node] if cascade.sender_clock else 0.0
    strength = cascade.states.infectious[cascade.state[node]] * cascade.thinning.bound[clock]
    limit, key = cascade.horizon, key_for(cascade, item, Purpose.ATTEMPT)
    if cascade.states.timed:
        limit = min(limit, cascade.ends[node])
        if cascade.episode[node]:
            key = fold(key, -1 - cascade.episode[node])
    if cascade.span < math.inf and user < cascade.edges.users:
        last = first_step(cascade.clocks, cascade.since[node] + cascade.span)
        limit = min(limit, step_time(cascade.clocks, last))
    level, end, stretch = piece_at(cascade.clocks, clock, origin, start)
    base = node - user
    return Sender(
        item, user, base, clock, origin, strength, limit, key, start, now, level, end, stretch
    )


@hot
def pull(cascade: Cascade, edge: int, node: int) -> float:
    """The edge's weight times its receiver's affinity."""
    weight = cascade.edges.weight[edge] if cascade.edges.weighted else 1.0
    return float(weight * cascade.affinity[node] if cascade.has_affinity else weight)


@hot
def is_shut(cascade: Cascade, sender: Sender, edge: int) -> bool:
    """Whether the edge or its receiver is blocked."""
    is_cut = cascade.cut[sender.item * cascade.edges.count + edge]
    return bool(is_cut or cascade.blocked[sender.base + cascade.edges.target[edge]])


@hot
def strength_of(cascade: Cascade, sender: Sender, edge: int) -> float:
    """What multiplies the clock's rate, or a contact's probability, on this edge."""
    edges = cascade.edges
    user = edges.target[edge]
    if cascade.has_blocks and is_shut(cascade, sender, edge):
        return 0.0
    if cascade.has_never and never_adopts(
        cascade.replicate_key, edges.user_hash[user], cascade.never[user]
    ):
        return 0.0
    return sender.strength * pull(cascade, edge, sender.base + user)


@hot
def _contact_time(
    cascade: Cascade, sender: Sender, contact: float, start: float, strength: float, draw: float
) -> float:
    """When a contact passes the item on, if it does: with fixed steps, at the end of its step."""
    clocks, time = cascade.clocks, contact
    is_ready = contact > start
    if clocks.step:
        time = step_time(clocks, first_step(clocks, contact))
        is_ready = first_step(clocks, contact) > first_step(clocks, start)
    # A seed is ready for the contacts of its own instant; those they reach are not.
    node = sender.base + sender.user
    if contact == start and cascade.source[node] == FROM_SEED and start == cascade.since[node]:
        is_ready = True
    level = piece_at(clocks, sender.clock, sender.origin, contact).level
    fires = draw < cascade.probability[sender.item] * strength * level
    return time if is_ready and fires else math.inf


@part
def _scheduled_time(
    cascade: Cascade, sender: Sender, edge: int, start: float, strength: float, draw: float
) -> float:
    """The next attempt on an edge that is bound to steps, a contact or an interval."""
    edges, clocks, clock = cascade.edges, cascade.clocks, sender.clock
    rate = cascade.rate[clock] * strength
    opens, closes = -math.inf, math.inf
    if edges.timed:
        opens, closes = edges.opens[edge], edges.closes[edge]
        if closes < start:
            return math.inf
        if opens == closes:
            return _contact_time(cascade, sender, opens, start, strength, draw)
        start = max(start, opens)
    if clocks.step:
        if cascade.thinning.has_thresholds:
            return step_time(clocks, first_step(clocks, start) + 1.0)
        limit = min(sender.limit, closes)
        if cascade.span == math.inf and not cascade.thinning.active:
            # Nothing after a queued adoption can matter, so a long wait need not be followed.
            limit = min(limit, cascade.due[sender.base + edges.target[edge]])
        return step_wait(clocks, clock, sender.origin, start, limit, rate, draw)
    piece = piece_at(clocks, clock, sender.origin, start)
    time = wait(clocks, clock, sender.origin, start, piece, exponential(draw) / rate)
    return time if time <= closes else math.inf


@hot
def attempt_time(cascade: Cascade, sender: Sender, edge: int, made: int) -> float:
    """The edge's first attempt after the sender's now, given that it had ``made`` by the start."""
    edges, clocks, thinning = cascade.edges, cascade.clocks, cascade.thinning
    node, now = sender.base + edges.target[edge], sender.now
    if thinning.active and cascade.states.susceptible[cascade.state[node]] == 0.0:
        now = max(now, cascade.ends[node])  # Nothing can reach the receiver before then.
    strength = strength_of(cascade, sender, edge)
    if strength == 0.0 or now >= sender.limit:
        return math.inf
    start, piece = sender.start, Piece(sender.level, sender.end, sender.stretch)
    while True:
        draw = uniform(sender.key + np.uint64(made) * STRIDE, edges.salt[edge])
        if clocks.step or edges.timed:
            time = _scheduled_time(cascade, sender, edge, start, strength, draw)
        else:
            amount = exponential(draw) / (cascade.rate[sender.clock] * strength)
            time = wait(clocks, sender.clock, sender.origin, start, piece, amount)
        time = later(time, start)
        made += 1
        if time > now:
            break
        start, piece = time, piece_at(clocks, sender.clock, sender.origin, time)
    if thinning.active:
        thinning.attempts[sender.item * edges.count + edge] = made
    return time
