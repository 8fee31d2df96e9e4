"""When an infectious user's edges try to pass the item on.

In each of a sender's episodes an edge has a fixed series of attempts at its upper-bound rate,
given by its draws. Whoever asks for the first attempt after some time gets the same answer, which
is why the queue can be thrown away and rebuilt.
"""

import math

import numpy as np

from recspread.common.jit import hot, part
from recspread.engine.kernel.clock import (
    Piece,
    first_step,
    piece_at,
    step_time,
    step_wait,
    wait,
    whole_steps,
)
from recspread.engine.kernel.draws import STRIDE, Purpose, exponential, fold, never_adopts, uniform
from recspread.engine.kernel.maths import later
from recspread.engine.kernel.state import (
    FROM_SEED,
    OUTSIDE,
    WORD_OF_MOUTH,
    KernelState,
    Sender,
    key_for,
    locate,
    own_mean,
)
from recspread.engine.kernel.timers import duration

MOST_SKIPPED = 100_000
"""How many attempts in a row an edge may make while its receiver cannot be reached."""


@hot
def sender_at(kernel: KernelState, node: int, start: float, now: float) -> Sender:
    item, user = locate(kernel, node)
    clock = item * kernel.clocks_per_item
    clock += OUTSIDE if user == kernel.edges.users else WORD_OF_MOUTH
    origin = kernel.adopted_at[node] if kernel.sender_clock else 0.0
    strength = kernel.states.infectious[kernel.state[node]] * kernel.thinning.bound[clock]
    limit, key = kernel.horizon, key_for(kernel, item, Purpose.ATTEMPT)
    if kernel.states.timed:
        limit = min(limit, kernel.ends[node])
        if kernel.episode[node]:
            key = fold(key, -1 - kernel.episode[node])
    if kernel.span < math.inf and user < kernel.edges.users:
        last = first_step(kernel.clocks, kernel.since[node] + kernel.span)
        limit = min(limit, step_time(kernel.clocks, last))
    level, end, stretch = piece_at(kernel.clocks, clock, origin, start)
    base = node - user
    return Sender(
        item, user, base, clock, origin, strength, limit, key, start, now, level, end, stretch
    )


@hot
def pull(kernel: KernelState, edge: int, node: int) -> float:
    """The edge's weight times its receiver's affinity."""
    weight = kernel.edges.weight[edge] if kernel.edges.weighted else 1.0
    return float(weight * kernel.affinity[node] if kernel.has_affinity else weight)


@hot
def is_deaf(kernel: KernelState, user: int) -> bool:
    """Whether the user is one of those who never adopt in this replicate."""
    return kernel.has_never and never_adopts(
        kernel.replicate_key, kernel.edges.user_hash[user], kernel.never[user]
    )


@hot
def is_shut(kernel: KernelState, sender: Sender, edge: int) -> bool:
    """Whether the edge or its receiver is blocked."""
    is_cut = kernel.cut[sender.item * kernel.edges.count + edge]
    return bool(is_cut or kernel.blocked[sender.base + kernel.edges.target[edge]])


@hot
def strength_of(kernel: KernelState, sender: Sender, edge: int) -> float:
    """What multiplies the clock's rate, or a contact's probability, on this edge."""
    user = kernel.edges.target[edge]
    if is_deaf(kernel, user) or (kernel.has_blocks and is_shut(kernel, sender, edge)):
        return 0.0
    return sender.strength * pull(kernel, edge, sender.base + user)


@hot
def _contact_time(
    kernel: KernelState, sender: Sender, contact: float, start: float, strength: float, draw: float
) -> float:
    """When a contact passes the item on, if it does: with fixed steps, at the end of its step."""
    clocks, time = kernel.clocks, contact
    is_ready = contact > start
    if clocks.step:
        time = step_time(clocks, first_step(clocks, contact))
        is_ready = first_step(clocks, contact) > first_step(clocks, start)
    # A seed is ready for the contacts of its own instant; those they reach are not.
    node = sender.base + sender.user
    if contact == start and kernel.source[node] == FROM_SEED and start == kernel.since[node]:
        is_ready = True
    level = piece_at(clocks, sender.clock, sender.origin, contact).level
    fires = draw < kernel.probability[sender.item] * strength * level
    return time if is_ready and fires else math.inf


@part
def _scheduled_time(
    kernel: KernelState, sender: Sender, edge: int, start: float, strength: float, draw: float
) -> float:
    """The next attempt on an edge that is bound to steps, a contact or an interval."""
    edges, clocks, clock = kernel.edges, kernel.clocks, sender.clock
    rate = kernel.rate[clock] * strength
    opens, closes = -math.inf, math.inf
    if edges.timed:
        opens, closes = edges.opens[edge], edges.closes[edge]
        if closes < start:
            return math.inf
        if opens == closes:
            return _contact_time(kernel, sender, opens, start, strength, draw)
        start = max(start, opens)
    if clocks.step:
        if kernel.thinning.has_thresholds:
            return step_time(clocks, first_step(clocks, start) + 1.0)
        limit = min(sender.limit, closes)
        if kernel.span == math.inf and not kernel.thinning.active:
            # Nothing after a queued adoption can matter, so a long wait need not be followed.
            limit = min(limit, kernel.due[sender.base + edges.target[edge]])
        return step_wait(clocks, clock, sender.origin, start, limit, rate, draw)
    piece = piece_at(clocks, clock, sender.origin, start)
    time = wait(clocks, clock, sender.origin, start, piece, exponential(draw) / rate)
    return time if time <= closes else math.inf


@part
def _after_the_delay(
    kernel: KernelState, sender: Sender, edge: int, start: float, strength: float, made: int
) -> float:
    """A stronger edge has a shorter delay. With fixed steps, it is rounded up to whole ones."""
    states, clocks, key = kernel.states, kernel.clocks, sender.key + np.uint64(made) * STRIDE
    lasts = duration(states, states.delay, key, kernel.edges.salt[edge])
    lasts *= own_mean(kernel, states.delay, sender.user) / strength
    time = wait(clocks, sender.clock, 0.0, start, piece_at(clocks, sender.clock, 0.0, start), lasts)
    return whole_steps(clocks, start, time) if clocks.step else time


@hot
def attempt_time(kernel: KernelState, sender: Sender, edge: int, made: int) -> float:
    """The edge's first attempt after the sender's now, given that it had ``made`` by the start."""
    edges, clocks, thinning = kernel.edges, kernel.clocks, kernel.thinning
    node, now = sender.base + edges.target[edge], sender.now
    if thinning.active and kernel.states.susceptible[kernel.state[node]] == 0.0:
        now = max(now, kernel.ends[node])  # Nothing can reach the receiver before then.
    strength = strength_of(kernel, sender, edge)
    if strength == 0.0 or now >= sender.limit:
        return math.inf
    start, piece = sender.start, Piece(sender.level, sender.end, sender.stretch)
    gives_up_at = made + MOST_SKIPPED
    while True:
        draw = uniform(sender.key + np.uint64(made) * STRIDE, edges.salt[edge])
        if kernel.states.has_delay and sender.user < edges.users:
            time = _after_the_delay(kernel, sender, edge, start, strength, made)
        elif clocks.step or edges.timed:
            time = _scheduled_time(kernel, sender, edge, start, strength, draw)
        else:
            amount = exponential(draw) / (kernel.rate[sender.clock] * strength)
            time = wait(clocks, sender.clock, sender.origin, start, piece, amount)
        time = later(time, start)
        made += 1
        if time > now:
            break
        if thinning.active and (made == gives_up_at or kernel.has_given_up):
            kernel.has_given_up, kernel.work_left = True, 0
            return math.inf
        start, piece = time, piece_at(clocks, sender.clock, sender.origin, time)
    if thinning.active:
        thinning.attempts[sender.item * edges.count + edge] = made
    return time
