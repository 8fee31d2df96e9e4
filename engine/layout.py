"""Lays a network's edges out for the kernel."""

from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from recspread.common.errors import InputError
from recspread.engine import chance
from recspread.engine.ids import blocks, hashes
from recspread.engine.kernel.state import Edges, Incoming
from recspread.engine.network import Network

# Laying a network out costs more than many replicates, and most models lay it out alike.
_outgoing_cache: WeakKeyDictionary[Network, dict[tuple[str, bool], Edges]] = WeakKeyDictionary()
_outgoing_lock = Lock()
_incoming_cache: WeakKeyDictionary[Edges, Incoming] = WeakKeyDictionary()


def outgoing(network: Network, kind: str, has_outside: bool) -> Edges:
    """Return the edges by sender, with the weights of a model's kind, or `count` for 1 a friend."""
    layout = (kind if kind in ("wc", "lt", "count") else "", has_outside)
    with _outgoing_lock:
        layouts = _outgoing_cache.setdefault(network, {})
        if layout not in layouts:
            layouts[layout] = _edges(network, *layout)
        return layouts[layout]


def _edges(network: Network, kind: str, has_outside: bool) -> Edges:
    """Lay the edges out. ``kind`` is empty if their weights are the network's own."""
    arcs, users, user_hash = network.arcs, len(network.users), network.user_hashes
    source, target = arcs["source"].to_numpy(), arcs["target"].to_numpy()
    salt_parts = []
    columns = {"target": target}
    if "layer" in arcs:
        salt_parts.append(hashes(arcs["layer"].cat.categories)[arcs["layer"].cat.codes])
    if "start" in arcs:
        columns |= {"opens": arcs["start"].to_numpy(), "closes": arcs["end"].to_numpy()}
        salt_parts.append(columns["opens"].view(np.uint64))
    if kind == "count":
        is_real = arcs.get("weight", 1.0) > 0  # A friend in several layers counts once.
        is_repeat = arcs[["source", "target"]].assign(is_real=is_real).duplicated()
        columns["weight"] = np.asarray(is_real & ~is_repeat)
    elif kind:
        columns["weight"] = _incoming_shares(network, kind)
    elif "weight" in arcs:
        columns["weight"] = arcs["weight"].to_numpy()
    columns["salt"] = salt = np.empty(len(arcs), np.uint64)
    for rows in blocks(len(arcs)):
        ends = user_hash[source[rows]], user_hash[target[rows]]
        salt[rows] = chance.keys(*ends, *(part[rows] for part in salt_parts))
    lengths = np.diff(source.searchsorted(np.arange(users + 1, dtype=np.int32)))
    if has_outside:  # Outside exposure is one more sender, who has an edge to everyone.
        outside = {
            "target": np.arange(users),
            "salt": chance.keys(user_hash),
            "weight": np.ones(users),
            "opens": np.full(users, -np.inf),
            "closes": np.full(users, np.inf),
        }
        for name, column in columns.items():
            columns[name] = np.concatenate([column, outside[name]])
        lengths = np.append(lengths, users)
        user_hash = np.append(user_hash, np.uint64(0))
    return Edges(
        users=users,
        stride=len(lengths),
        count=lengths.sum(),
        widest=lengths.max(),
        first=np.concatenate([[0], lengths.cumsum()]),
        user_hash=user_hash,
        weighted="weight" in columns,
        heaviest=columns["weight"].max(initial=0.0) if "weight" in columns else 1.0,
        total_weight=columns["weight"].sum() if "weight" in columns else lengths.sum(),
        timed="opens" in columns,
        **columns,
    )


def _incoming_shares(network: Network, kind: str) -> NDArray[np.float64]:
    """Return the weights of `wc` and `lt`, which add up to at most 1 for each receiver."""
    arcs = network.arcs
    target = arcs["target"].to_numpy()
    weight = arcs["weight"].to_numpy() if "weight" in arcs else np.ones(len(arcs))
    incoming = np.bincount(target, weight, minlength=len(network.users))
    if kind == "wc" or "weight" not in arcs:
        return np.divide(weight, incoming[target], out=np.zeros(len(arcs)), where=weight > 0)
    if incoming.max() > 1.0 + 1e-9:
        raise InputError(
            f"Model kind lt needs each user's incoming weights to add up to at most 1, but those "
            f"of {network.users[int(incoming.argmax())]!r} add up to {incoming.max():g}."
        )
    return weight


def incoming(edges: Edges) -> Incoming:
    """Return the same edges by receiver, without those of outside exposure."""
    if edges not in _incoming_cache:
        rows = edges.first[: edges.users + 1]
        target = edges.target[: rows[-1]]
        edge = np.argsort(target, kind="stable")
        _incoming_cache[edges] = Incoming(
            first=np.append(0, np.bincount(target, minlength=edges.users).cumsum()),
            source=np.repeat(np.arange(edges.users, dtype=np.int32), np.diff(rows))[edge],
            edge=edge,
            salt=edges.salt[edge],
            weight=edges.weight[edge] if edges.weighted else [],
        )
    return _incoming_cache[edges]
