"""Transitions that happen by themselves, such as recovery. The earliest of a state's wins."""

import math

import numpy as np

from recspread.engine.kernel.clock import first_step, piece_at, step_time, step_wait, wait
from recspread.engine.kernel.draws import Purpose, fold, gamma, normal, stream, uniform
from recspread.engine.kernel.jit import hot, part
from recspread.engine.kernel.machine import bits_of, float_of
from recspread.engine.kernel.queue import push
from recspread.engine.kernel.state import (
    FIRST_TRANSITION,
    TIMER,
    Cascade,
    States,
    Waiting,
    code_of,
    locate,
)


@hot
def _duration(states: States, transition: int, key: np.uint64, user_hash: np.uint64) -> float:
    waiting, shape = states.waiting[transition], states.shape[transition]
    unit = 1.0
    if waiting == Waiting.EXPONENTIAL:
        unit = -math.log(1.0 - uniform(key, user_hash))
    elif waiting == Waiting.GAMMA:
        unit = gamma(key, user_hash, shape)
    elif waiting == Waiting.WEIBULL:
        unit = (-math.log(1.0 - uniform(key, user_hash))) ** (1.0 / shape)
    elif waiting == Waiting.LOGNORMAL:
        unit = math.exp(shape * normal(key, user_hash))
    return float(max(unit * states.scale[transition], 1e-300))


@part
def start_timer(cascade: Cascade, node: int, since: float) -> None:
    """Decide when and for which state a node will leave the one it has been in from ``since``."""
    states, clocks, state = cascade.states, cascade.clocks, cascade.state[node]
    item, user = locate(cascade, node)
    ends, winner, best_lot = math.inf, 0, 0.0
    for transition in range(states.first_transition[state], states.first_transition[state + 1]):
        clock = item * cascade.clocks_per_item + FIRST_TRANSITION + transition
        key = stream(cascade.key[item], Purpose.TIMER)
        key = fold(fold(key, cascade.episode[node]), transition)
        user_hash = cascade.edges.user_hash[user]
        if clocks.step and states.waiting[transition] == Waiting.EXPONENTIAL:
            rate, draw = 1.0 / states.scale[transition], uniform(key, user_hash)
            time = step_wait(clocks, clock, 0.0, since, math.inf, rate, draw)
        else:
            duration = _duration(states, transition, key, user_hash)
            time = wait(clocks, clock, 0.0, since, piece_at(clocks, clock, 0.0, since), duration)
            if clocks.step:
                index = max(first_step(clocks, time), first_step(clocks, since) + 1.0)
                time = step_time(clocks, index)
        lot = uniform(stream(key, Purpose.TIE), user_hash)
        if time < ends or (time == ends and lot > best_lot):
            ends, winner, best_lot = time, transition, lot
    ends = cascade.ends[node] = max(ends, float_of(bits_of(since) + 1))
    if ends <= cascade.horizon:
        cascade.next_state[node] = states.to[winner]
        push(cascade.queue, ends, code_of(TIMER, 0, node))
