"""After a block or an unblock, put right the few queued adoptions that it affects.

This is for models that queue only each node's earliest adoption. It gives what a rebuilt queue
would, at a cost that follows the degrees of those involved.
"""

import math

import numpy as np
from numpy.typing import NDArray

from recspread.common.jit import entry, part
from recspread.engine.kernel.attempts import attempt_time, sender_at
from recspread.engine.kernel.claims import claim
from recspread.engine.kernel.queue import push
from recspread.engine.kernel.state import ADOPTION, Incoming, KernelState, code_of, locate


@part
def _offer(kernel: KernelState, sender_node: int, edge: int, now: float) -> None:
    """Let an edge claim its receiver with its next attempt."""
    if kernel.states.infectious[kernel.state[sender_node]] == 0.0 or kernel.blocked[sender_node]:
        return
    since = kernel.since[sender_node]
    sender = sender_at(kernel, sender_node, since, max(now, since))
    time = attempt_time(kernel, sender, edge, 0)
    if time <= sender.limit:
        claim(kernel, sender.base + kernel.edges.target[edge], sender.user, time)


@part
def _claim_afresh(kernel: KernelState, incoming: Incoming, node: int, now: float) -> None:
    edges, user = kernel.edges, locate(kernel, node)[1]
    kernel.due[node] = math.inf
    for at in range(incoming.first[user], incoming.first[user + 1]):
        _offer(kernel, node - user + incoming.source[at], incoming.edge[at], now)
    if edges.stride > edges.users:
        _offer(kernel, node - user + edges.users, edges.first[edges.users] + user, now)


@part
def _revise(
    kernel: KernelState, incoming: Incoming, node: int, sender: int, edge: int, now: float
) -> None:
    """Settle a node's claim again after a change to one of its edges, or with edge -1 to any."""
    before, base = kernel.due[node], node - locate(kernel, node)[1]
    if before < now:
        return  # It is out of reach for good.
    if edge < 0 or kernel.source[node] == sender:
        _claim_afresh(kernel, incoming, node, now)
    else:
        _offer(kernel, base + sender, edge, now)
    if before != kernel.due[node] and kernel.due[node] < math.inf:
        push(kernel.queue, kernel.due[node], code_of(ADOPTION, 0, node))


@entry
def requeue(
    kernel: KernelState,
    incoming: Incoming,
    base: int,
    users: NDArray[np.int64],
    senders: NDArray[np.int64],
    arcs: NDArray[np.int64],
    now: float,
) -> None:
    """For these users and these arcs of these senders, of the item whose nodes start at ``base``.

    The queue needs room for an event for each user, each of their edges, and each arc.
    """
    edges = kernel.edges
    for user in users:
        _revise(kernel, incoming, base + user, user, -1, now)
        for edge in range(edges.first[user], edges.first[user + 1]):
            _revise(kernel, incoming, base + edges.target[edge], user, edge, now)
    for at, edge in enumerate(arcs):
        _revise(kernel, incoming, base + edges.target[edge], senders[at], edge, now)
