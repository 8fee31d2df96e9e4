"""The solver's step for `ic`, `wc` and `lt`: some adopters of one round win those of the next.

The list of adopters is the frontier, so there is no queue.
"""

from recspread.common.jit import hot, part
from recspread.engine.kernel.accept import threshold_of
from recspread.engine.kernel.batch import choose_marked, draw_at, fill_batch, pull_at
from recspread.engine.kernel.clock import first_step, piece_at, step_time
from recspread.engine.kernel.solving import Solving, add_adopter
from recspread.engine.kernel.state import WORD_OF_MOUTH, KernelState


@hot
def _press(kernel: KernelState, solving: Solving, size: int) -> None:
    """Add each edge's pull to its receiver's pressure, and mark those who have felt enough."""
    batch, pressure = solving.batch, kernel.thinning.pressure
    for at in range(size):
        before = pressure[batch.friend[at]]
        pressure[batch.friend[at]] = batch.time[at] = before + batch.pull[at]
        batch.is_marked[at] = (before == 0.0) & (batch.pull[at] > 0.0)
    for place in range(choose_marked(batch, size)):
        solving.touched[solving.touches] = batch.friend[batch.chosen[place]]
        solving.touches += 1
    for at in range(size):
        batch.is_marked[at] = batch.time[at] >= threshold_of(kernel, 0, batch.friend[at])


@hot
def _try_once(kernel: KernelState, solving: Solving, size: int, chance: float) -> None:
    """Mark the edges that fire."""
    batch = solving.batch
    for at in range(size):
        batch.is_marked[at] = draw_at(kernel, batch, at) <= chance * pull_at(solving, at)


@hot
def _win(kernel: KernelState, solving: Solving, size: int, time: float) -> None:
    """Win the receivers of the marked edges. Only those are looked at."""
    batch = solving.batch
    chosen = choose_marked(batch, size)
    for place in range(chosen):
        friend = batch.winner[place] = batch.friend[batch.chosen[place]]
        due = kernel.due[friend]
        kernel.due[friend], batch.is_marked[place] = time if time < due else due, time < due
    for rank in range(choose_marked(batch, chosen)):
        add_adopter(solving, batch.winner[batch.chosen[rank]], time)


@part
def send_in_round(kernel: KernelState, solving: Solving) -> None:
    """Let the next batch of adopters try their edges."""
    clocks, since = kernel.clocks, solving.adopted[solving.sent]
    if solving.sent >= solving.round_end:
        solving.round_end = solving.size
    step = first_step(clocks, since)
    time = step_time(clocks, step + 1.0)
    if time > kernel.horizon:
        solving.sent = solving.size
        return
    size = fill_batch(kernel, solving, solving.round_end)
    if kernel.thinning.has_thresholds:
        _press(kernel, solving, size)
    else:
        origin = since if kernel.sender_clock else 0.0
        level = piece_at(clocks, WORD_OF_MOUTH, origin, step_time(clocks, step)).level
        _try_once(kernel, solving, size, kernel.rate[WORD_OF_MOUTH] * level * clocks.step)
    _win(kernel, solving, size, time)
