"""The solver: finds each user's time of adoption as a shortest path, in no particular order.

Adopters try their edges roughly in the order of time, and one whose time then improves simply
tries again. That ends with the loop's times wherever an earlier start never makes an edge fire
later, which `engine/solvable.py` decides.
"""

import math

from recspread.common.jit import entry, hot, part
from recspread.engine.kernel.buckets import rewind, take_senders
from recspread.engine.kernel.frontier import send_in_round
from recspread.engine.kernel.paths import send_in_time, time_transitions
from recspread.engine.kernel.solving import MOST_EDGES, Solving, add_adopter, drop_stale
from recspread.engine.kernel.state import (
    FROM_FRIEND,
    FROM_SEED,
    FROM_TIMER,
    KernelState,
    Log,
    set_keys,
)


@hot
def _place(solving: Solving, stage: int) -> int:
    """Where the present replicate is, in `first_seed` and `first_event`."""
    return stage * (solving.replicates + 1) + solving.replicate


@part
def _forget(kernel: KernelState, solving: Solving) -> None:
    """Undo a solution, at a cost that follows its size rather than the network's."""
    if 4 * solving.size > kernel.edges.users:  # A sweep through memory beats that many jumps.
        for user in range(kernel.edges.users):
            kernel.due[user] = math.inf
    else:
        for at in range(solving.size):
            kernel.due[solving.user[at]] = math.inf
    for at in range(solving.touches):
        kernel.thinning.pressure[solving.touched[at]] = 0.0
    solving.size = solving.sent = solving.touches = 0


@hot
def _keeps_last_seeds(solving: Solving) -> bool:
    """Whether this stage has all the seeds of the one before it."""
    first, keeps_all = solving.first_seed, True
    own, last = _place(solving, solving.stage), _place(solving, solving.stage - 1)
    for at in range(first[own], first[own + 1]):
        solving.is_seed[solving.seed[at]] = 1
    for at in range(first[last], first[last + 1]):
        keeps_all &= solving.is_seed[solving.seed[at]] == 1
    for at in range(first[own], first[own + 1]):
        solving.is_seed[solving.seed[at]] = 0
    return keeps_all


@hot
def _seed(kernel: KernelState, solving: Solving) -> None:
    if not (solving.stage and solving.continues and _keeps_last_seeds(solving)):
        _forget(kernel, solving)
    if not solving.stage:
        set_keys(kernel, solving.key[solving.replicate])
    rewind(kernel.queue)
    place, launch = _place(solving, solving.stage), kernel.launch[0]
    for at in range(solving.first_seed[place], solving.first_seed[place + 1]):
        user = solving.seed[at]
        if launch < kernel.due[user]:
            kernel.due[user] = launch
            add_adopter(solving, user, launch)
    solving.round_end = solving.size
    if kernel.states.timed:
        time_transitions(kernel, solving)


@hot
def _spread(kernel: KernelState, solving: Solving) -> bool:
    """Go on until no time can improve. False if a pause must come first."""
    queue = kernel.queue
    while kernel.work_left > 0:
        if solving.in_rounds:
            if solving.sent == solving.size:
                return True
            send_in_round(kernel, solving)
        elif solving.sent < solving.size:
            if queue.size + MOST_EDGES + kernel.edges.widest > queue.capacity:
                return False
            send_in_time(kernel, solving)
        elif queue.size == 0:
            return True
        else:
            if solving.size > 2 * kernel.edges.users:  # So the list never outgrows its memory.
                drop_stale(kernel, solving)
            take_senders(kernel, solving)
            if kernel.states.timed:
                time_transitions(kernel, solving)
    return False


@hot
def _write(log: Log, at: int, time: float, user: int, source: int, move: tuple[int, int]) -> None:
    log.time[at], log.node[at], log.source[at] = time, user, source
    log.previous[at], log.state[at] = move
    log.is_first[at] = source != FROM_TIMER


@hot
def _log(kernel: KernelState, solving: Solving) -> None:
    """Write the stage's events, with the adoptions before the transitions."""
    log, states, launch = kernel.log, kernel.states, kernel.launch[0]
    place = _place(solving, solving.stage)
    end = solving.first_event[place]
    for at in range(solving.size):
        time = solving.adopted[at]
        source = FROM_SEED if time == launch else FROM_FRIEND
        state = states.on_seed if time == launch else states.on_adoption
        _write(log, end + at, time, solving.user[at], source, (0, state))
    end += solving.size
    if states.timed:
        incubation = states.on_adoption, states.on_seed
        recovery = states.on_seed, states.to[states.first_transition[states.on_seed]]
        if states.on_adoption != states.on_seed:
            for at in range(solving.size):
                _write(log, end, solving.starts[at], solving.user[at], FROM_TIMER, incubation)
                end += (launch < solving.starts[at]) & (solving.starts[at] <= kernel.horizon)
        for at in range(solving.size):
            _write(log, end, solving.stops[at], solving.user[at], FROM_TIMER, recovery)
            end += solving.stops[at] <= kernel.horizon
    solving.first_event[place + 1] = end
    solving.logged += end - solving.first_event[place]


@entry
def solve(kernel: KernelState, solving: Solving, enough: float) -> None:
    """Solve replicates until ``enough`` events are logged, all are done, or a pause is needed."""
    while solving.replicate < solving.replicates:
        if not solving.is_seeded:
            _seed(kernel, solving)
            solving.is_seeded = True
        if not _spread(kernel, solving):
            return
        if solving.stage or not solving.in_rounds:
            drop_stale(kernel, solving)
        _log(kernel, solving)
        solving.is_seeded, solving.stage = False, solving.stage + 1
        if solving.stage == solving.stages:
            solving.replicate, solving.stage = solving.replicate + 1, 0
            if solving.logged >= enough:
                return
