"""Fills an empty queue from the present states and the same draws."""

import math

import numpy as np
from numpy.typing import NDArray

from recspread.common.jit import entry, hot, part
from recspread.engine.kernel.pressure import resume_pressure
from recspread.engine.kernel.queue import push
from recspread.engine.kernel.starting import queue_starts
from recspread.engine.kernel.state import RESUME, TIMER, KernelState, code_of, locate
from recspread.engine.kernel.timers import start_timer


@hot
def _reset(kernel: KernelState, node: int) -> None:
    """Drop what senders have told the node, since each will do so again."""
    kernel.due[node] = kernel.states.idle_due[kernel.state[node]]
    if kernel.thinning.counts_friends:
        kernel.thinning.friends[node] = 0


@hot
def _queue_again(kernel: KernelState, node: int, now: float) -> None:
    since = kernel.since[node] = max(kernel.since[node], kernel.launch[locate(kernel, node)[0]])
    if kernel.states.timed and start_timer(kernel, node, since):
        push(kernel.queue, kernel.ends[node], code_of(TIMER, 0, node))
    if kernel.pressure.active:
        resume_pressure(kernel, node, now)
    elif kernel.states.infectious[kernel.state[node]] > 0.0 and since <= kernel.horizon:
        push(kernel.queue, max(now, since), code_of(RESUME, 0, node))


@part
def resume_all(kernel: KernelState, now: float, first_event: int) -> None:
    """Queue afresh the timers and attempts of every node."""
    for node in range(kernel.items * kernel.edges.stride):
        kernel.since[node] = 0.0
    for at in range(first_event, kernel.log.size):
        kernel.since[kernel.log.node[at]] = kernel.log.time[at]
    for node in range(kernel.items * kernel.edges.stride):
        if not kernel.pressure.active:
            _reset(kernel, node)
        _queue_again(kernel, node, now)
    for item in range(kernel.items if kernel.start.active else 0):
        if kernel.launch[item] > now or kernel.log.size == first_event:
            queue_starts(kernel, item)


@entry
def resume_some(kernel: KernelState, nodes: NDArray[np.int32], now: float) -> int:
    """Do the same where only these nodes can have anything queued, at a cost that follows theirs.

    Those that may yet do something are moved to the front, and their number is returned.
    """
    edges, states, kept = kernel.edges, kernel.states, 0
    for node in nodes:
        user, state, has_audience = locate(kernel, node)[1], kernel.state[node], False
        if states.infectious[state] > 0.0:
            for edge in range(edges.first[user], edges.first[user + 1]):
                _reset(kernel, node - user + edges.target[edge])
                has_audience |= kernel.due[node - user + edges.target[edge]] == math.inf
        is_sending = has_audience and now <= kernel.since[node] + 2.0 * kernel.span
        if is_sending or states.first_transition[state] < states.first_transition[state + 1]:
            nodes[kept] = node
            kept += 1
    for at in range(kept):
        _queue_again(kernel, nodes[at], now)
    return kept
