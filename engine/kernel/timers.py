"""Transitions that happen by themselves, such as recovery. The earliest of a state's wins."""

import math

import numpy as np

from recspread.common.jit import hot
from recspread.engine.kernel.clock import (
    piece_at,
    step_wait,
    wait,
    was_changed,
    whole_steps,
)
from recspread.engine.kernel.draws import Purpose, exponential, fold, gamma, normal, stream, uniform
from recspread.engine.kernel.maths import later
from recspread.engine.kernel.state import (
    FIRST_TRANSITION,
    KernelState,
    States,
    Waiting,
    key_for,
    locate,
    own_mean,
)


@hot
def scaled_wait(states: States, transition: int, unit: float) -> float:
    return float(max(unit * states.scale[transition], 1e-300))


@hot
def duration(states: States, transition: int, key: np.uint64, user_hash: np.uint64) -> float:
    waiting, shape = states.waiting[transition], states.shape[transition]
    unit = 1.0
    if waiting == Waiting.EXPONENTIAL:
        unit = exponential(uniform(key, user_hash))
    elif waiting == Waiting.GAMMA:
        unit = gamma(key, user_hash, shape)
    elif waiting == Waiting.WEIBULL:
        unit = exponential(uniform(key, user_hash)) ** (1.0 / shape)
    elif waiting == Waiting.LOGNORMAL:
        unit = math.exp(shape * normal(key, user_hash))
    return scaled_wait(states, transition, unit)


@hot
def _expiry(kernel: KernelState, node: int, transition: int, key: np.uint64, since: float) -> float:
    states, clocks = kernel.states, kernel.clocks
    item, user = locate(kernel, node)
    clock = item * kernel.clocks_per_item + FIRST_TRANSITION + transition
    user_hash, own = kernel.edges.user_hash[user], own_mean(kernel, transition, user)
    if own == math.inf:
        return math.inf
    if clocks.step and states.waiting[transition] == Waiting.EXPONENTIAL:
        rate, draw = 1.0 / (states.scale[transition] * own), uniform(key, user_hash)
        return step_wait(clocks, clock, 0.0, since, math.inf, rate, draw)
    lasts = duration(states, transition, key, user_hash) * own
    time = since + lasts
    if was_changed(clocks, clock):
        time = wait(clocks, clock, 0.0, since, piece_at(clocks, clock, 0.0, since), lasts)
    return whole_steps(clocks, since, time) if clocks.step else later(time, since)


@hot
def timer_key(kernel: KernelState, item: int, episode: int, transition: int) -> np.uint64:
    return fold(key_for(kernel, item, Purpose.TIMER), episode << 32 | transition)


@hot
def start_timer(kernel: KernelState, node: int, since: float) -> bool:
    """Decide when and for which state a node will leave the one it has been in from ``since``.

    True if that is within the horizon.
    """
    states, state = kernel.states, kernel.state[node]
    item, user = locate(kernel, node)
    ends, winner, tied = math.inf, 0, 1
    for transition in range(states.first_transition[state], states.first_transition[state + 1]):
        key = timer_key(kernel, item, kernel.episode[node], transition)
        time = _expiry(kernel, node, transition, key, since)
        if time < ends:
            ends, winner, tied = time, transition, 1
        elif time == ends:
            tied += 1
            if uniform(stream(key, Purpose.TIE), kernel.edges.user_hash[user]) * tied < 1.0:
                winner = transition
    kernel.ends[node] = ends
    kernel.next_state[node] = states.to[winner]
    return bool(ends <= kernel.horizon)
