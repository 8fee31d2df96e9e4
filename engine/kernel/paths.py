"""The solver's step in continuous time: some adopters try to improve their friends' times."""

import math

from recspread.common.jit import hot, part
from recspread.engine.kernel.batch import choose_marked, draw_at, fill_batch, pull_at
from recspread.engine.kernel.buckets import wait_to_send
from recspread.engine.kernel.clock import Piece, piece_at, wait
from recspread.engine.kernel.draws import exponential, uniform
from recspread.engine.kernel.maths import later
from recspread.engine.kernel.solving import Solving
from recspread.engine.kernel.state import WORD_OF_MOUTH, KernelState, Waiting
from recspread.engine.kernel.timers import duration, scaled_wait, timer_key


@part
def _time_leaving(kernel: KernelState, solving: Solving, state: int) -> None:
    """Find when those who are yet to send stop being in a state that they enter at their start."""
    states, starts, stops = kernel.states, solving.starts, solving.stops
    transition = states.first_transition[state]
    key, first = timer_key(kernel, 0, 0, transition), solving.sent
    if states.waiting[transition] == Waiting.EXPONENTIAL:  # Four at a time.
        for at in range(first, solving.size):
            stops[at] = uniform(key, kernel.edges.user_hash[solving.user[at]])
        for at in range(first, solving.size):
            stops[at] = scaled_wait(states, transition, exponential(stops[at]))
    else:
        for at in range(first, solving.size):
            stops[at] = duration(states, transition, key, kernel.edges.user_hash[solving.user[at]])
    for at in range(first, solving.size):
        stops[at] = later(starts[at] + stops[at], starts[at])


@hot
def time_transitions(kernel: KernelState, solving: Solving) -> None:
    """Find when those who are yet to send start and stop. Seeds skip any incubation."""
    states, starts = kernel.states, solving.starts
    for at in range(solving.sent, solving.size):
        starts[at] = solving.adopted[at]
    if states.on_adoption != states.on_seed:
        _time_leaving(kernel, solving, states.on_adoption)
        for at in range(solving.sent, solving.size):
            starts[at] = solving.stops[at] if starts[at] > kernel.launch[0] else starts[at]
    _time_leaving(kernel, solving, states.on_seed)


@hot
def _limit_at(kernel: KernelState, solving: Solving, at: int) -> float:
    return float(solving.batch.limit[at]) if kernel.states.timed else kernel.horizon


@hot
def _origin_at(kernel: KernelState, solving: Solving, at: int) -> float:
    return float(solving.adopted[solving.batch.sender[at]]) if kernel.sender_clock else 0.0


@hot
def _piece_at(kernel: KernelState, solving: Solving, at: int) -> Piece:
    origin = _origin_at(kernel, solving, at)
    return piece_at(kernel.clocks, WORD_OF_MOUTH, origin, solving.batch.start[at])


@hot
def _choose(kernel: KernelState, solving: Solving, size: int) -> int:
    """Choose the edges that could improve a time, and return how many they are.

    A wait is at least its uniform draw over the peak hazard, which rules most edges out.
    """
    batch, slowness = solving.batch, (1.0 - 1e-9) / solving.peak_rate
    for at in range(size):
        due, limit = kernel.due[batch.friend[at]], _limit_at(kernel, solving, at)
        spare = ((due if due < limit else limit) - batch.start[at]) * pull_at(solving, at)
        batch.draw[at] = draw = draw_at(kernel, batch, at)
        batch.is_marked[at] = draw * slowness <= spare
    return choose_marked(batch, size)


@hot
def _time(kernel: KernelState, solving: Solving, chosen: int) -> None:
    """Find when the chosen edges fire, as `attempt_time` would, but four at a time."""
    batch, times, rate = solving.batch, solving.batch.time, kernel.rate[WORD_OF_MOUTH]
    for place in range(chosen):
        at = batch.chosen[place]
        times[place] = exponential(batch.draw[at]) / (rate * pull_at(solving, at))
    if solving.ages:
        piece, sender = Piece(0.0, 0.0, 0.0), -1
        for place in range(chosen):
            at = batch.chosen[place]
            start, origin = batch.start[at], _origin_at(kernel, solving, at)
            if batch.sender[at] != sender:
                piece, sender = _piece_at(kernel, solving, at), batch.sender[at]
            times[place] = wait(kernel.clocks, WORD_OF_MOUTH, origin, start, piece, times[place])


@hot
def _improve(kernel: KernelState, solving: Solving, chosen: int) -> None:
    batch = solving.batch
    for place in range(chosen):
        at = batch.chosen[place]
        start, friend = batch.start[at], batch.friend[at]
        time = later(batch.time[place] + (0.0 if solving.ages else start), start)
        batch.time[place] = time if time <= _limit_at(kernel, solving, at) else math.inf
        batch.winner[place] = friend
    for place in range(chosen):
        time, due = batch.time[place], kernel.due[batch.winner[place]]
        kernel.due[batch.winner[place]] = time if time < due else due
        batch.is_marked[place] = time < due
    winners = choose_marked(batch, chosen)
    for rank in range(winners):
        place = batch.chosen[rank]
        batch.winner[rank], batch.time[rank] = batch.winner[place], batch.time[place]
    wait_to_send(kernel, solving, winners)


@part
def send_in_time(kernel: KernelState, solving: Solving) -> None:
    """Let the next batch of adopters try their edges."""
    chosen = _choose(kernel, solving, fill_batch(kernel, solving, solving.size))
    _time(kernel, solving, chosen)
    _improve(kernel, solving, chosen)
