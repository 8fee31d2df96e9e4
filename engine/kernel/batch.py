"""Lays the edges of some senders side by side, for the solver.

One row of edges after another, the processor would spend its time waiting: for memory, for a
logarithm, or on a row's end, which it cannot guess. Side by side, the edges go through each step
together, in long loops without branches that take four at a time.
"""

import numpy as np

from recspread.common.jit import hot
from recspread.engine.kernel.attempts import is_deaf
from recspread.engine.kernel.draws import Purpose, uniform
from recspread.engine.kernel.lanes import FLAGS, LANES, copy_lanes, fill_lanes, flags_from
from recspread.engine.kernel.machine import opaque, prefetch, trailing_zeros
from recspread.engine.kernel.solving import MOST_EDGES, Batch, Solving, limit_of, start_of
from recspread.engine.kernel.state import KernelState, key_for

AHEAD = 16
"""The list of adopters is read this far past its end, where any user will do."""


@hot
def _fetch_ahead(kernel: KernelState, solving: Solving, sender: int) -> None:
    """Start fetching where a coming sender's row begins, and the row of a nearer one."""
    edges = kernel.edges
    prefetch(edges.first, solving.user[sender + AHEAD])
    edge = np.int64(edges.first[solving.user[sender + AHEAD // 2]])
    end = edge + solving.usual_row
    while edge < end:
        prefetch(edges.target, edge)
        prefetch(edges.salt, edge)
        if edges.weighted:
            prefetch(edges.weight, edge)
        edge = opaque(edge + LANES)


@hot
def _copy_row(kernel: KernelState, solving: Solving, sender: int, size: int) -> int:
    """Copy a sender's edges in whole lanes. What spills over is overwritten by the next row."""
    edges, batch, user = kernel.edges, solving.batch, solving.user[sender]
    edge, end = np.int64(edges.first[user]), edges.first[user + 1]
    start, limit = start_of(kernel, solving, sender), limit_of(kernel, solving, sender)
    while edge < end:
        copy_lanes(batch.salt, size, edges.salt, edge)
        copy_lanes(batch.friend, size, edges.target, edge)
        if edges.weighted:
            copy_lanes(batch.pull, size, edges.weight, edge)
        if not solving.in_rounds:
            fill_lanes(batch.start, size, start)
            if kernel.states.timed:
                fill_lanes(batch.limit, size, limit)
            if solving.ages:
                fill_lanes(batch.sender, size, sender)
        edge, size = opaque(edge + LANES), size + LANES
    return int(size - (edge - end))


@hot
def fill_batch(kernel: KernelState, solving: Solving, last: int) -> int:
    """Take the edges of the next senders, up to ``last``, and return how many they are."""
    batch, sender, size = solving.batch, solving.sent, 0
    while sender < last and size < MOST_EDGES:
        _fetch_ahead(kernel, solving, sender)
        size = _copy_row(kernel, solving, sender, size)
        sender += 1
    kernel.work_left -= size // LANES + sender - solving.sent
    solving.sent = sender
    if solving.pulls_differ and not kernel.edges.weighted:
        for at in range(size):
            batch.pull[at] = 1.0
    if kernel.has_affinity:
        for at in range(size):
            batch.pull[at] *= kernel.affinity[batch.friend[at]]
    if kernel.has_never:
        for at in range(size):
            batch.pull[at] *= 0.0 if is_deaf(kernel, batch.friend[at]) else 1.0
    return size


@hot
def pull_at(solving: Solving, at: int) -> float:
    return float(solving.batch.pull[at]) if solving.pulls_differ else 1.0


@hot
def draw_at(kernel: KernelState, batch: Batch, at: int) -> float:
    """The draw for an edge's first attempt."""
    return uniform(key_for(kernel, 0, Purpose.ATTEMPT), batch.salt[at])


@hot
def choose_marked(batch: Batch, size: int) -> int:
    """List the places that are marked, and return how many they are.

    In one loop with the marking, each write would wait for the reads that decide its place.
    """
    chosen = 0
    for first in range(0, size, FLAGS):
        marks = flags_from(batch.is_marked, first)
        if size - first < FLAGS:
            marks &= (1 << (size - first)) - 1
        while marks:
            batch.chosen[chosen] = first + trailing_zeros(marks)
            marks, chosen = marks & (marks - 1), chosen + 1
    return chosen
