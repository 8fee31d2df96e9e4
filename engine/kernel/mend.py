"""After a block or an unblock, put right the few queued adoptions that it affects.

This is for models that queue only each node's earliest adoption. It gives what a rebuilt queue
would, at a cost that follows the degrees of those involved.
"""

import math

import numpy as np
from numpy.typing import NDArray

from recspread.engine.kernel.attempts import attempt_time, sender_at
from recspread.engine.kernel.claims import claim
from recspread.engine.kernel.jit import entry, part
from recspread.engine.kernel.queue import push
from recspread.engine.kernel.state import ADOPTION, Cascade, Incoming, code_of, locate


@part
def _offer(cascade: Cascade, sender_node: int, edge: int, now: float) -> None:
    """Let an edge claim its receiver with its next attempt."""
    if cascade.states.infectious[cascade.state[sender_node]] == 0.0 or cascade.blocked[sender_node]:
        return
    since = cascade.since[sender_node]
    sender = sender_at(cascade, sender_node, since, max(now, since))
    time = attempt_time(cascade, sender, edge, 0)
    if time <= sender.limit:
        claim(cascade, sender.base + cascade.edges.target[edge], sender.user, time)


@part
def _claim_afresh(cascade: Cascade, incoming: Incoming, node: int, now: float) -> None:
    edges, user = cascade.edges, locate(cascade, node)[1]
    cascade.due[node] = math.inf
    for at in range(incoming.first[user], incoming.first[user + 1]):
        _offer(cascade, node - user + incoming.source[at], incoming.edge[at], now)
    if edges.stride > edges.users:
        _offer(cascade, node - user + edges.users, edges.first[edges.users] + user, now)


@part
def _revise(
    cascade: Cascade, incoming: Incoming, node: int, sender: int, edge: int, now: float
) -> None:
    """Settle a node's claim again after a change to one of its edges, or with edge -1 to any."""
    before, base = cascade.due[node], node - locate(cascade, node)[1]
    if before < now:
        return  # It is out of reach for good.
    if edge < 0 or cascade.source[node] == sender:
        _claim_afresh(cascade, incoming, node, now)
    else:
        _offer(cascade, base + sender, edge, now)
    if before != cascade.due[node] and cascade.due[node] < math.inf:
        push(cascade.queue, cascade.due[node], code_of(ADOPTION, 0, node))


@entry
def mend(
    cascade: Cascade,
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
    edges = cascade.edges
    for user in users:
        _revise(cascade, incoming, base + user, user, -1, now)
        for edge in range(edges.first[user], edges.first[user + 1]):
            _revise(cascade, incoming, base + edges.target[edge], user, edge, now)
    for at, edge in enumerate(arcs):
        _revise(cascade, incoming, base + edges.target[edge], senders[at], edge, now)
