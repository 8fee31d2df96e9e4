"""A model on a network, checked as a whole and laid out for the kernel."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from recspread.engine import chance
from recspread.engine.compatibility import check_combination
from recspread.engine.errors import InputError
from recspread.engine.ids import blocks, hashes
from recspread.engine.kernel.state import DETAIL_BITS, NODE_BITS, Edges, States, Waiting
from recspread.engine.model import STEPPED, Item, Model
from recspread.engine.network import Network

MOST_EVENTS = 100_000_000

# Laying a network out costs more than many replicates, and most models lay it out alike.
_laid_out: WeakKeyDictionary[Network, dict[tuple[str, bool], Edges]] = WeakKeyDictionary()
_laying_out = Lock()


class Contagion:
    """What all replicates of a campaign share. It never changes, so threads may share it too.

    ``never`` gives each user's chance of being someone who never adopts. ``one_queue`` runs even
    independent items together, which changes no event, and is faster if all are steered often.
    """

    def __init__(
        self,
        network: Network,
        model: Model,
        items: Sequence[Item] = (Item(),),
        *,
        horizon: float = math.inf,
        step: float | None = None,
        never: NDArray[np.float64] | None = None,
        one_queue: bool = False,
    ) -> None:
        self.network, self.model, self.items = network, model, list(items)
        self.horizon, self.never, self.one_queue = horizon, never, one_queue
        self.step = 1.0 if step is None and model.kind in STEPPED else step
        self.scheme = model.scheme
        check_combination(network, model, self.items, horizon, self.step)
        self.item_hashes = dict(zip(self.item_ids, hashes(self.item_ids), strict=True))
        self.transitions = sorted(
            (name for name, move in self.scheme.transitions.items() if move.wait.scale < math.inf),
            key=lambda name: self.scheme.states.index(self.scheme.transitions[name].source),
        )
        self.columns = {item: column for column, item in enumerate(self.item_ids)}
        layout = (model.kind if model.kind in ("wc", "lt") else "", bool(model.outside))
        with _laying_out:
            layouts = _laid_out.setdefault(network, {})
            if layout not in layouts:
                layouts[layout] = _edges(network, *layout)
        self.edges = layouts[layout]
        together = max(map(len, self.queues()))
        if together * self.edges.stride >= 1 << NODE_BITS or self.edges.count >= 1 << DETAIL_BITS:
            raise InputError(
                f"The limits are {1 << DETAIL_BITS:,} directed edges, and {1 << NODE_BITS:,} "
                "for users times items that interact."
            )

    @property
    def recipe(self) -> dict[str, Any]:
        """The arguments that, with the network, make this contagion again."""
        names = "model", "items", "horizon", "step", "never", "one_queue"
        return {name: getattr(self, name) for name in names}

    @property
    def item_ids(self) -> list[str]:
        return [item.id for item in self.items]

    def queues(self, ids: Iterable[str] | None = None) -> list[list[Item]]:
        """All items, or these, in groups that must run together because they affect each other."""
        items = self.items if ids is None else [self.items[self.columns[item]] for item in ids]
        interact = self.model.cross_effect is not None or self.model.fatigue is not None
        return [items] if interact or self.one_queue else [[item] for item in items]

    def rate(self, item: Item) -> float:
        """The item's word-of-mouth hazard at age 0."""
        if self.step and self.model.kind in STEPPED:
            return (self.probability(item) if self.model.kind == "ic" else 1.0) / self.step
        return (self.model.beta0 or 0.0) if item.beta0 is None else item.beta0

    def probability(self, item: Item) -> float:
        return (self.model.probability or 0.0) if item.probability is None else item.probability

    def decay(self, item: Item) -> float:
        return (self.model.decay or 0.0) if item.decay is None else item.decay

    def ages(self, item: Item) -> bool:
        model = self.model
        return bool(self.decay(item) or model.power_law or (model.table and not model.repeat))

    def within_reach(self, affinity: NDArray[np.float64] | None) -> NDArray[np.float64]:
        """Each user's chance of being someone whom the spread could ever win."""
        able = self._has_sender if affinity is None else self._has_sender & (affinity > 0)
        return np.where(able, 1.0 if self.never is None else 1.0 - self.never, 0.0)

    @cached_property
    def _has_sender(self) -> NDArray[np.bool_]:
        return self.network.has_sender | bool(self.model.outside)

    def clipped_share(self, item: Item, affinity: NDArray[np.float64] | None) -> float:
        """The share of edges whose probability in a step exceeds 1 at the hazard's peak."""
        if not self.step or self.model.kind == "lt":
            return 0.0
        arcs = len(self.network.arcs)
        peak = max((self.model.table or {0.0: 1.0}).values()) * max(self.scheme.infectious.values())
        plain, most = self.rate(item) * peak * self.step, 1.0 + 1e-12
        if plain * self.edges.heaviest * (1.0 if affinity is None else affinity.max()) <= most:
            return 0.0
        chances = np.full(arcs, plain)
        if self.edges.weighted:
            chances *= self.edges.weight[:arcs]
        if affinity is not None:
            chances *= affinity[self.edges.target[:arcs]]
        return np.count_nonzero(chances > most) / max(arcs, 1)

    @cached_property
    def states(self) -> States:
        scheme, names = self.scheme, self.scheme.states
        moves = [scheme.transitions[name] for name in self.transitions]
        sources = [names.index(move.source) for move in moves]
        busy = {*scheme.infectious, *scheme.susceptibility, *(move.source for move in moves)}
        return States(
            count=len(names),
            infectious=[*(scheme.infectious.get(name, 0.0) for name in names), 1.0],
            susceptible=[*(scheme.susceptibility.get(name, 0.0) for name in names), 0.0],
            idle_due=np.where([*map(scheme.may_adopt, names), False], math.inf, -math.inf),
            is_final=[name not in busy for name in names],
            on_adoption=names.index(scheme.on_adoption),
            on_seed=names.index(next(name for name in names if scheme.infectious.get(name))),
            timed=bool(moves),
            first_transition=np.searchsorted(sources, np.arange(len(names) + 2)),
            to=[names.index(move.to) for move in moves],
            waiting=[Waiting[move.wait.distribution.upper()] for move in moves],
            scale=[move.wait.scale for move in moves],
            shape=[move.wait.shape or 1.0 for move in moves],
        )


def _edges(network: Network, kind: str, has_outside: bool) -> Edges:
    arcs, users, user_hash = network.arcs, len(network.users), network.user_hashes
    source, target = arcs["source"].to_numpy(), arcs["target"].to_numpy()
    details = []
    columns = {"target": target}
    if "layer" in arcs:
        details.append(hashes(arcs["layer"].cat.categories)[arcs["layer"].cat.codes])
    if "start" in arcs:
        columns |= {"opens": arcs["start"].to_numpy(), "closes": arcs["end"].to_numpy()}
        details.append(columns["opens"].view(np.uint64))
    if kind:
        columns["weight"] = _incoming_shares(network, kind)
    elif "weight" in arcs:
        columns["weight"] = arcs["weight"].to_numpy()
    columns["salt"] = salt = np.empty(len(arcs), np.uint64)
    for rows in blocks(len(arcs)):
        ends = user_hash[source[rows]], user_hash[target[rows]]
        salt[rows] = chance.keys(*ends, *(detail[rows] for detail in details))
    lengths = np.diff(source.searchsorted(np.arange(users + 1, dtype=np.int32)))
    if has_outside:
        row = {"target": np.arange(users), "salt": chance.keys(user_hash)}
        row |= {"weight": np.ones(users), "closes": np.full(users, np.inf)}
        row["opens"] = -row["closes"]
        columns = {name: np.concatenate([column, row[name]]) for name, column in columns.items()}
        lengths, user_hash = np.append(lengths, users), np.append(user_hash, np.uint64(0))
    return Edges(
        users=users,
        stride=len(lengths),
        count=lengths.sum(),
        widest=lengths.max(),
        first=np.concatenate([[0], lengths.cumsum()]),
        user_hash=user_hash,
        weighted="weight" in columns,
        heaviest=columns["weight"].max(initial=0.0) if "weight" in columns else 1.0,
        timed="opens" in columns,
        **columns,
    )


def _incoming_shares(network: Network, kind: str) -> NDArray[np.float64]:
    """The weights of `wc` and `lt`, which add up to at most 1 for each receiver."""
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
