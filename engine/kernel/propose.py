"""How an infectious user's edges emit attempts.

In each of a sender's episodes an edge has a fixed series of attempts at its upper-bound rate,
given by its draws. Whoever asks for the first attempt after some time gets the same answer, which
is why the queue can be thrown away and rebuilt.
"""

import math
from typing import NamedTuple

import numpy as np

from recspread.engine.kernel.clock import Piece, first_step, piece_at, step_time, step_wait, wait
from recspread.engine.kernel.draws import Purpose, fold, stream, uniform
from recspread.engine.kernel.jit import hot, part
from recspread.engine.kernel.machine import bits_of, float_of
from recspread.engine.kernel.queue import push
from recspread.engine.kernel.state import (
    ADOPTION,
    ATTEMPT,
    FROM_SEED,
    OUTSIDE,
    WORD_OF_MOUTH,
    Cascade,
    code_of,
    locate,
)


class Sender(NamedTuple):
    item: int
    user: int
    base: int  # the item's first node
    clock: int
    origin: float
    strength: float  # multiplies the clock's rate or a contact's probability
    limit: float  # the last moment for an attempt
    key: np.uint64


@hot
def sender_at(cascade: Cascade, node: int) -> Sender:
    item, user = locate(cascade, node)
    clock = item * cascade.clocks_per_item
    clock += OUTSIDE if user == cascade.edges.users else WORD_OF_MOUTH
    origin = cascade.adopted_at[node] if cascade.sender_clock else 0.0
    strength = cascade.states.infectious[cascade.state[node]] * cascade.thinning.bound[clock]
    limit, episode = cascade.horizon, 0
    if cascade.states.timed:
        limit, episode = min(limit, cascade.ends[node]), cascade.episode[node]
    if cascade.span < math.inf and user < cascade.edges.users:
        last = first_step(cascade.clocks, cascade.since[node] + cascade.span)
        limit = min(limit, step_time(cascade.clocks, last))
    key = fold(stream(cascade.key[item], Purpose.ATTEMPT), episode)
    return Sender(item, user, node - user, clock, origin, strength, limit, key)


@hot
def pull(cascade: Cascade, edge: int, node: int) -> float:
    """The edge's weight times its receiver's affinity."""
    weight = cascade.edges.weight[edge] if cascade.edges.weighted else 1.0
    return weight * cascade.affinity[node] if cascade.has_affinity else weight


@hot
def _later(time: float, start: float) -> float:
    """An effect follows its cause, even when the wait is lost in rounding."""
    return max(time, float_of(bits_of(start) + 1))


@part
def _scheduled_time(
    cascade: Cascade, sender: Sender, edge: int, start: float, strength: float, draw: float
) -> float:
    """The next attempt on an edge that is bound to steps, a contact or an interval."""
    edges, clocks, clock = cascade.edges, cascade.clocks, sender.clock
    rate = cascade.rate[clock] * strength
    if clocks.step:
        if cascade.thinning.has_thresholds:
            return step_time(clocks, first_step(clocks, start) + 1.0)
        limit = min(sender.limit, cascade.due[sender.base + edges.target[edge]])
        return step_wait(clocks, clock, sender.origin, start, limit, rate, draw)
    opens, closes = edges.opens[edge], edges.closes[edge]
    if closes < start:
        return math.inf
    piece = piece_at(clocks, clock, sender.origin, max(start, opens))
    if opens < closes:
        amount = -math.log(1.0 - draw) / rate
        time = wait(clocks, clock, sender.origin, max(start, opens), piece, amount)
        return time if time <= closes else math.inf
    # A seed is ready for the contacts of its own instant; those they reach are not.
    node = sender.base + sender.user
    ready = opens > start or (cascade.source[node] == FROM_SEED and start == cascade.since[node])
    fires = draw < cascade.probability[sender.item] * strength * piece.level
    return opens if ready and fires else math.inf


@part
def _is_barred(cascade: Cascade, sender: Sender, edge: int) -> bool:
    user = cascade.edges.target[edge]
    if cascade.has_blocks and (
        cascade.blocked[sender.base + user] or cascade.cut[sender.item * cascade.edges.count + edge]
    ):
        return True
    return cascade.has_never and never_adopts(
        cascade.replicate_key, cascade.edges.user_hash[user], cascade.never[user]
    )


@hot
def never_adopts(replicate_key: np.uint64, user_hash: np.uint64, chance: float) -> bool:
    return uniform(stream(replicate_key, Purpose.NEVER), user_hash) < chance


@part
def _tie_draw(cascade: Cascade, node: int, source: int, time: float) -> float:
    item, user = locate(cascade, node)
    key = fold(stream(cascade.key[item], Purpose.TIE), bits_of(time))
    return uniform(fold(key, cascade.edges.user_hash[source]), cascade.edges.user_hash[user])


@part
def _wins_tie(cascade: Cascade, node: int, source: int, time: float) -> bool:
    rival = cascade.source[node]
    return _tie_draw(cascade, node, source, time) < _tie_draw(cascade, node, rival, time)


@hot
def claim(cascade: Cascade, node: int, source: int, time: float, order: int) -> bool:
    """Queue an adoption unless an earlier one is due. Says whether ``source`` now holds it."""
    if time < cascade.due[node]:
        cascade.due[node] = time
        push(cascade.queue, time, code_of(ADOPTION, order, node))
    elif time > cascade.due[node] or not _wins_tie(cascade, node, source, time):
        return False
    cascade.source[node] = source
    return True


@hot
def offer(
    cascade: Cascade, sender: Sender, edge: int, made: int, start: float, piece: Piece, now: float
) -> None:
    """Queue the edge's first attempt after ``now``, given that it had ``made`` by ``start``."""
    edges, clocks = cascade.edges, cascade.clocks
    node = sender.base + edges.target[edge]
    if (cascade.has_blocks or cascade.has_never) and _is_barred(cascade, sender, edge):
        return
    if cascade.thinning.active and cascade.states.susceptible[cascade.state[node]] == 0.0:
        now = max(now, cascade.ends[node])  # Nothing can reach the receiver before then.
        if now >= sender.limit:
            return
    strength = sender.strength * pull(cascade, edge, node)
    while True:
        draw = uniform(fold(sender.key, made), edges.salt[edge])
        if clocks.step or edges.timed:
            time = _scheduled_time(cascade, sender, edge, start, strength, draw)
        else:
            amount = -math.log(1.0 - draw) / (cascade.rate[sender.clock] * strength)
            time = wait(clocks, sender.clock, sender.origin, start, piece, amount)
        time = _later(time, start)
        made += 1
        if time > sender.limit:
            return
        if time > now:
            break
        start, piece = time, piece_at(clocks, sender.clock, sender.origin, time)
    if cascade.thinning.active:
        cascade.thinning.attempts[sender.item * edges.count + edge] = made
        push(cascade.queue, time, code_of(ATTEMPT, edge, sender.base + sender.user))
    else:
        claim(cascade, node, sender.user, time, 0)


@hot
def propose(cascade: Cascade, node: int, since: float, now: float) -> None:
    """Offer the item along every edge of a node that has been infectious from ``since``."""
    if cascade.has_blocks and cascade.blocked[node]:
        return
    edges, clocks = cascade.edges, cascade.clocks
    sender = sender_at(cascade, node)
    piece = piece_at(clocks, sender.clock, sender.origin, since)

    # An edge fires within a time with at most the probability peak hazard × time. That rules most
    # edges out from the uniform draw alone, in a loop with no logarithm and no branch.
    peak, longest = math.inf, math.inf
    if piece.end == math.inf and not (edges.timed or cascade.thinning.has_thresholds):
        peak = cascade.rate[sender.clock] * sender.strength * piece.level
        longest = sender.limit - since
        if piece.stretch == 0.0:
            longest = min(longest, 1.0 / clocks.decay[sender.clock] + clocks.step)
    key, picks, picked = fold(sender.key, 0), cascade.picks, 0
    for edge in range(edges.first[sender.user], edges.first[sender.user + 1]):
        receiver = sender.base + edges.target[edge]
        chance = peak * pull(cascade, edge, receiver) * min(longest, cascade.due[receiver] - since)
        picks[picked] = edge
        picked += uniform(key, edges.salt[edge]) < chance
    for pick in range(picked):
        offer(cascade, sender, picks[pick], 0, since, piece, now)
    cascade.work_left -= picked
