"""Moves that depend on all of a user's friends together: thresholds, and what friends cause.

Senders may stop at any moment in these models, and receivers come and go, so attempts along edges
would mostly be in vain. Instead each node keeps the sum over its friends for each way out of its
state. Whenever a rate changes, the node's next move is drawn afresh, which is exact since the
waits have no memory. The draw is a hash of that time, so a rebuilt queue finds it again.
"""

import math

from recspread.common.jit import hot, part
from recspread.engine.kernel.attempts import is_deaf
from recspread.engine.kernel.clock import first_step, piece_at, step_time, step_wait, wait
from recspread.engine.kernel.draws import Purpose, exponential, fold, normal, stream, uniform
from recspread.engine.kernel.machine import bits_of
from recspread.engine.kernel.maths import later
from recspread.engine.kernel.queue import push
from recspread.engine.kernel.state import (
    ADOPTION,
    FIRST_TRANSITION,
    FROM_OUTSIDE,
    FROM_TIMER,
    OUTSIDE,
    KernelState,
    Law,
    code_of,
    key_for,
    locate,
    own_mean,
)

ROUNDING = 1e-9
CANCELLED = 1e-6  # If less than this share of a sum is left, it is added up again.


@hot
def _weight(kernel: KernelState, item: int, friend: int, edge: int) -> float:
    """A blocked friend or edge counts for nothing."""
    edges = kernel.edges
    if kernel.has_blocks and (
        kernel.blocked[item * edges.stride + friend] or kernel.cut[item * edges.count + edge]
    ):
        return 0.0
    return float(edges.weight[edge]) if edges.weighted else 1.0


@hot
def _push(kernel: KernelState, channel: int, state: int) -> float:
    return float(kernel.pressure.push[channel * kernel.states.count + state])


@part
def _add_up(kernel: KernelState, node: int) -> None:
    pressure, incoming = kernel.pressure, kernel.pressure.incoming
    (item, user), first = locate(kernel, node), pressure.first[kernel.state[node]]
    for channel in range(first, pressure.first[kernel.state[node] + 1]):
        felt = 0.0
        for at in range(incoming.first[user], incoming.first[user + 1]):
            friend = incoming.source[at]
            weight = _weight(kernel, item, friend, incoming.edge[at])
            felt += weight * _push(kernel, channel, kernel.state[node - user + friend])
        pressure.felt[node * pressure.slots + channel - first] = felt


@hot
def _threshold(kernel: KernelState, item: int, user: int) -> float:
    pressure = kernel.pressure
    if pressure.threshold_law == Law.GIVEN:
        return float(pressure.threshold[user])
    key, user_hash = key_for(kernel, item, Purpose.THRESHOLD), kernel.edges.user_hash[user]
    draw = (
        normal(key, user_hash) if pressure.threshold_law == Law.NORMAL else uniform(key, user_hash)
    )
    return float(pressure.threshold[0] + pressure.threshold[1] * draw)


@hot
def _strength(kernel: KernelState, node: int, channel: int, felt: float) -> float:
    pressure, (item, user) = kernel.pressure, locate(kernel, node)
    if pressure.clock[channel] == OUTSIDE:
        felt = 1.0
    elif pressure.has_threshold:
        felt = 1.0 if felt >= _threshold(kernel, item, user) * (1.0 - ROUNDING) else 0.0
    elif pressure.clock[channel] >= FIRST_TRANSITION:
        felt /= own_mean(kernel, pressure.clock[channel] - FIRST_TRANSITION, user)
    if felt > 0.0 and pressure.is_adoption[channel]:
        if is_deaf(kernel, user) or (kernel.has_blocks and kernel.blocked[node]):
            return 0.0
        felt *= kernel.affinity[node] if kernel.has_affinity else 1.0
    return float(felt * pressure.factor[channel])


@part
def _schedule(kernel: KernelState, node: int) -> None:
    """Queue the node's earliest move. Moves that fall due in the same step tie, and draw lots."""
    pressure, clocks, (item, user) = kernel.pressure, kernel.clocks, locate(kernel, node)
    start, first = pressure.steady_since[node], pressure.first[kernel.state[node]]
    user_hash, due, tied = kernel.edges.user_hash[user], math.inf, 1
    for channel in range(first, pressure.first[kernel.state[node] + 1]):
        clock = item * kernel.clocks_per_item + pressure.clock[channel]
        rate = kernel.rate[clock] * pressure.strength[node * pressure.slots + channel - first]
        if rate <= 0.0:
            continue
        key = fold(fold(key_for(kernel, item, Purpose.ATTEMPT), bits_of(start)), channel)
        draw = uniform(key, user_hash)
        if clocks.step:
            time = step_wait(clocks, clock, 0.0, start, kernel.horizon, rate, draw)
        else:
            piece = piece_at(clocks, clock, 0.0, start)
            time = later(wait(clocks, clock, 0.0, start, piece, exponential(draw) / rate), start)
        tied = 1 if time < due else tied + (time == due)
        if time < due or (
            time == due and uniform(stream(key, Purpose.TIE), user_hash) * tied < 1.0
        ):
            due, pressure.winner[node] = time, channel
    kernel.due[node] = due
    if due <= kernel.horizon:
        push(kernel.queue, due, code_of(ADOPTION, 0, node))


@hot
def _is_settled(kernel: KernelState, node: int, now: float) -> bool:
    """Whether the node's move was decided by the state before this instant, or this step."""
    clocks = kernel.clocks
    is_due = kernel.due[node] <= (
        step_time(clocks, first_step(clocks, now)) if clocks.step else now
    )
    return bool(is_due and not (kernel.has_blocks and kernel.blocked[node]))


@part
def _revise(kernel: KernelState, node: int, now: float) -> bool:
    """Bring the node's strengths up to date, and say whether any changed."""
    pressure, has_changed = kernel.pressure, False
    first = pressure.first[kernel.state[node]]
    for channel in range(first, pressure.first[kernel.state[node] + 1]):
        slot = node * pressure.slots + channel - first
        strength = _strength(kernel, node, channel, pressure.felt[slot])
        if abs(strength - pressure.strength[slot]) > ROUNDING * strength:
            pressure.strength[slot], has_changed = strength, True
    if has_changed:
        pressure.steady_since[node] = max(now, kernel.launch[locate(kernel, node)[0]])
    return has_changed


@part
def resume_pressure(kernel: KernelState, node: int, now: float) -> None:
    """Queue the node's next move again, from the friends that it has now."""
    _add_up(kernel, node)
    if _is_settled(kernel, node, now):
        push(kernel.queue, kernel.due[node], code_of(ADOPTION, 0, node))
    else:
        _revise(kernel, node, now)
        _schedule(kernel, node)


@hot
def _clear(kernel: KernelState, node: int) -> None:
    pressure, kernel.due[node] = kernel.pressure, math.inf
    for slot in range(node * pressure.slots, (node + 1) * pressure.slots):
        pressure.felt[slot] = pressure.strength[slot] = 0.0


@part
def tell_friends(kernel: KernelState, node: int, previous: int, now: float) -> None:
    """After a node has moved, time its next move, and those of the friends who feel it."""
    pressure, edges, state = kernel.pressure, kernel.edges, kernel.state[node]
    pressure.previous[node], pressure.moved_at[node] = previous, now
    _clear(kernel, node)
    if pressure.first[state] < pressure.first[state + 1]:
        resume_pressure(kernel, node, now)
    (item, user), added_up = locate(kernel, node), -1
    for edge in range(edges.first[user], edges.first[user + 1]):
        other = node - user + edges.target[edge]
        first, stop = pressure.first[kernel.state[other]], pressure.first[kernel.state[other] + 1]
        if first == stop or other == added_up:  # Layers repeat a friend.
            continue
        weight, is_felt = _weight(kernel, item, user, edge), False
        for channel in range(first, stop):
            slot = other * pressure.slots + channel - first
            change = weight * (_push(kernel, channel, state) - _push(kernel, channel, previous))
            pressure.felt[slot] += change
            is_felt |= change != 0.0
            added_up = other if pressure.felt[slot] < -CANCELLED * change else added_up
        if added_up == other:
            _add_up(kernel, other)
        if is_felt and not _is_settled(kernel, other, now) and _revise(kernel, other, now):
            _schedule(kernel, other)
    kernel.work_left -= edges.first[user + 1] - edges.first[user]


@hot
def _push_before(kernel: KernelState, node: int, channel: int, at: int, time: float) -> float:
    """What one of the node's incoming edges added just before this instant."""
    pressure, (item, user) = kernel.pressure, locate(kernel, node)
    friend = node - user + pressure.incoming.source[at]
    state = pressure.previous[friend] if pressure.moved_at[friend] == time else kernel.state[friend]
    weight = _weight(kernel, item, pressure.incoming.source[at], pressure.incoming.edge[at])
    return weight * _push(kernel, channel, state)


@part
def source_of(kernel: KernelState, node: int, time: float) -> int:
    """Draw the friend to credit with the node's move, in proportion to what each adds."""
    pressure, (item, user), channel = (
        kernel.pressure,
        locate(kernel, node),
        kernel.pressure.winner[node],
    )
    if not pressure.is_adoption[channel]:
        return FROM_TIMER
    first, stop, total = pressure.incoming.first[user], pressure.incoming.first[user + 1], 0.0
    for at in range(first, stop):
        total += _push_before(kernel, node, channel, at, time)
    key = fold(key_for(kernel, item, Purpose.TIE), bits_of(time))
    left = total * uniform(key, kernel.edges.user_hash[user])
    for at in range(first, stop):
        left -= _push_before(kernel, node, channel, at, time)
        if left < 0.0:
            return int(pressure.incoming.source[at])
    return FROM_OUTSIDE


@part
def forget_pressure(kernel: KernelState, node: int) -> None:
    """Undo what a node's moves did to itself and its friends."""
    edges, user = kernel.edges, locate(kernel, node)[1]
    if kernel.pressure.moved_at[node] < 0.0:
        return  # It has moved before.
    kernel.pressure.moved_at[node] = -1.0
    _clear(kernel, node)
    for edge in range(edges.first[user], edges.first[user + 1]):
        _clear(kernel, node - user + edges.target[edge])
