"""A network holds the users, and the edges along which content can flow."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.common.errors import InputError, some
from recspread.engine.foreign_graphs import parts_of, tidied
from recspread.engine.ids import as_ids, encoded, hashes, in_order, positions

if TYPE_CHECKING:
    import igraph

MOST_REPEATED_EDGES = 50_000_000
# What a column means for the edges of a layer that lacks it.
_ABSENT = {"weight": 1.0, "start": -np.inf, "end": np.inf}


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A checked network with no loops or repeats. Build one with `Network.of`.

    ``users`` are sorted ids. ``edges`` has ``source`` and ``target``, as positions in ``users``,
    and perhaps ``layer``, ``weight``, ``start`` and ``end``. An edge that ends as it starts is a
    contact. ``attributes`` is indexed by user id.
    """

    users: "pd.Index[str]"
    edges: pd.DataFrame
    directed: bool = False
    attributes: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()

    @staticmethod
    def of(graph: Any, *, directed: bool | None = None, weighted: bool = True) -> "Network":
        """Build a network from an igraph or NetworkX graph, a square matrix, or a table of edges.

        A table has ``source`` and ``target``, and perhaps ``weight``, ``layer``, and ``time`` or
        ``start`` and ``end``. It is undirected unless ``directed``; a matrix is directed unless it
        is symmetric. Unless ``weighted``, any weights are ignored.
        """

        def wanted(edges: pd.DataFrame) -> pd.DataFrame:
            return edges if weighted else edges.drop(columns="weight", errors="ignore")

        if isinstance(graph, Network):
            if directed not in (None, graph.directed):
                raise InputError("A Network's direction is fixed when it is built.")
            return graph if weighted else replace(graph, edges=wanted(graph.edges))
        if isinstance(graph, pd.DataFrame):
            return from_table(wanted(tidied(graph)), directed=bool(directed))
        parts = parts_of(graph, directed)
        network = from_positions(parts.users, wanted(parts.edges), parts.directed)
        return replace(network, attributes=parts.attributes)

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        return f"<Network: {len(self.users):,} users, {len(self.edges):,} {kind} edges>"

    @cached_property
    def user_hashes(self) -> NDArray[np.uint64]:
        return hashes(self.users)

    @cached_property
    def arcs(self) -> pd.DataFrame:
        """Return `edges` in each direction that content can take, sorted by source and target."""
        source, target = self.edges["source"].to_numpy(), self.edges["target"].to_numpy()
        if self.directed:
            return self.edges
        ends = np.concatenate([target, source]), np.concatenate([source, target])
        return _sorted_by_ends(self.edges, _packed(*ends), targets_rise=True)

    @cached_property
    def is_contact(self) -> NDArray[np.bool_]:
        """Say of each edge whether it is a single moment."""
        if "start" not in self.edges:
            return np.zeros(len(self.edges), dtype=bool)
        return (self.edges["start"] == self.edges["end"]).to_numpy()

    @cached_property
    def has_sender(self) -> NDArray[np.bool_]:
        """Say of each user whether any edge leads to them."""
        has_sender = np.zeros(len(self.users), bool)
        has_sender[self.arcs["target"].to_numpy()] = True
        return has_sender

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it without the cached layouts, which are quicker to make again than to send."""
        return Network, (self.users, self.edges, self.directed, self.attributes, self.notes)

    def find(self, users: Any) -> NDArray[np.int32]:
        """Return the positions of one id or many. A few are quick enough to ask at every event."""
        ids = [users] if isinstance(users, str | int) else users
        if isinstance(ids, list | tuple) and len(ids) <= 100:
            with suppress(KeyError):
                return np.array([self.users.get_loc(str(user)) for user in ids], np.int32)
        return positions(self.users, users, "These users are not in the network")

    def find_senders(self, sources: pd.Series) -> NDArray[np.int32]:
        """Return the senders' positions, with -1 where there is no sender."""
        found, is_given = np.full(len(sources), -1, np.int32), sources.notna()
        found[is_given] = self.find(sources[is_given])
        return found

    @cached_property
    def names(self) -> list[str]:
        return self.users.tolist()

    def find_arcs(self, pairs: Iterable[Any]) -> NDArray[np.intp]:
        """Return the rows of `arcs` for these pairs of users, in every layer."""
        pairs = [pair if isinstance(pair, tuple | list | np.ndarray) else () for pair in pairs]
        if not pairs:
            return np.empty(0, np.intp)
        if any(len(pair) != 2 for pair in pairs):
            raise InputError("Each edge must be a pair of users.")
        if not self.directed:
            pairs += [pair[::-1] for pair in pairs]
        wanted = _packed(*(self.find(ends) for ends in zip(*pairs, strict=True)))
        known = _packed(self.arcs["source"], self.arcs["target"])
        starts, ends = known.searchsorted(wanted), known.searchsorted(wanted, side="right")
        if (starts == ends).any():
            source, target = pairs[int((starts == ends).argmax())]
            raise InputError(f"There is no edge from {some([source])} to {some([target])}.")
        return np.concatenate([np.arange(*rows) for rows in zip(starts, ends, strict=True)])

    def per_user(self, values: Any, name: str, default: float = 1.0) -> NDArray[np.float64]:
        """Return a number in [0, 1] for each user, from one number or from a mapping by id."""
        numbers = np.full(len(self.users), default)
        if isinstance(values, Mapping | pd.Series):
            values = pd.Series(values)
            ids = as_ids(values.index)
            if ids.has_duplicates:
                raise InputError(f"{name} is given twice for {some(ids[ids.duplicated()])}.")
            numbers[self.find(ids)] = pd.to_numeric(values, errors="coerce").astype(float)
        elif isinstance(values, Real):
            numbers[:] = values
        else:
            raise InputError(f"Give {name} as one number, or as a dict or Series by user id.")
        is_valid = (numbers >= 0) & (numbers <= 1)
        if not is_valid.all():
            users = some(self.users[~is_valid], 3)
            raise InputError(f"Each user's {name} must be between 0 and 1, unlike that of {users}.")
        return numbers

    def out_degree(self) -> NDArray[np.int64]:
        """Count how many different users each one can reach directly."""
        source, target = self.arcs["source"].to_numpy(), self.arcs["target"].to_numpy()
        return np.bincount(source[~_equals_previous(source, target)], minlength=len(self.users))

    def including(self, users: "pd.Index[str]") -> "Network":
        """Return the network with these users too. The new ones are isolated."""
        everyone = in_order(self.users, users)
        if len(everyone) == len(self.users):
            return self
        moved = positions(everyone, self.users, "")
        ends = {end: moved[self.edges[end].to_numpy()] for end in ("source", "target")}
        return replace(self, users=everyone, edges=self.edges.assign(**ends))

    def repeated(self, period: float, until: float) -> "Network":
        """Return the network with its timed edges again after each ``period``, up to ``until``."""
        starts = self._starts()
        starts = starts[np.isfinite(starts)]
        if not until < np.inf:
            raise InputError("Edges that repeat need a horizon that is a time.")
        if not period >= np.ptp(starts) or period <= 0:
            raise InputError(
                f"The period must be at least the {np.ptp(starts):g} that the edges span."
            )
        copies = max((until - starts.min()) // period, 0) + 1
        if copies * len(self.edges) > MOST_REPEATED_EDGES:
            raise InputError(
                f"This would make over {MOST_REPEATED_EDGES:,} edges. Set a shorter horizon."
            )
        edges = self.edges.iloc[np.tile(np.arange(len(self.edges)), int(copies))]
        shifts = period * np.arange(copies).repeat(len(self.edges))
        edges = edges.assign(start=edges["start"] + shifts, end=edges["end"] + shifts)
        return replace(self, edges=_merged(self.users, edges.reset_index(drop=True)))

    def first_contacts(self, since: float = 0.0) -> "pd.Series[float]":
        """Give the first time from ``since`` on at which each user could send, or NaN if never."""
        self._starts()
        arcs = self.arcs[self.arcs["end"] >= since]
        times = arcs["start"].clip(lower=since).groupby(arcs["source"]).min()
        return times.reindex(range(len(self.users))).set_axis(self.users).rename("time")

    def _starts(self) -> NDArray[np.float64]:
        if "start" not in self.edges or not np.isfinite(self.edges["start"]).any():
            raise InputError("The network's edges have no times.")
        return self.edges["start"].to_numpy()

    def to_igraph(self) -> "igraph.Graph":
        """Return a graph with the ids as vertex names, and further columns as edge attributes."""
        import igraph

        graph = igraph.Graph(len(self.users), directed=self.directed)
        graph.add_edges(self.edges[["source", "target"]].to_numpy(np.int64))
        graph.vs["name"] = self.users.tolist()
        for name in self.edges.columns[2:]:
            graph.es[name] = self.edges[name].tolist()
        return graph


def from_table(
    table: pd.DataFrame, *, directed: bool, attributes: pd.DataFrame | None = None
) -> Network:
    """Build a network from edges between ids. Users who are only in ``attributes`` are isolated."""
    for end in ("source", "target"):
        if end not in table or table[end].isna().any():
            raise InputError(f"Every edge needs a {end}: a column of that name, with no gaps.")
    attributes = pd.DataFrame() if attributes is None else attributes
    users, (source, target, _) = encoded(table["source"], table["target"], attributes.index)
    table = table.assign(source=source, target=target)
    del source, target
    return replace(from_positions(users, table, directed), attributes=attributes)


def from_positions(users: "pd.Index[str]", table: pd.DataFrame, directed: bool) -> Network:
    """Build a network from edges between positions in the sorted ``users``."""
    if len(users) == 0:
        raise InputError("The network has no users.")
    edges = _checked(table)
    if not directed:
        ends = edges["source"].to_numpy(), edges["target"].to_numpy()
        edges = edges.assign(source=np.minimum(*ends), target=np.maximum(*ends))
    is_loop = edges["source"] == edges["target"]
    is_void = edges["start"] == edges["end"] if "start" in table else np.zeros(len(edges), bool)
    edges = edges[~(is_loop | is_void)]
    merged = _merged(users, edges)
    counts = {
        "Loops dropped": is_loop.sum(),
        "Edges dropped because they end as they start": (is_void & ~is_loop).sum(),
        "Repeated edges merged": len(edges) - len(merged),
    }
    notes = tuple(f"{what}: {count:,}." for what, count in counts.items() if count)
    return Network(users, merged, directed, notes=notes)


def without_edges(users: "pd.Index[str]") -> Network:
    return from_positions(users, pd.DataFrame(columns=["source", "target"]), directed=False)


def layered(layers: Mapping[str, tuple[Network, float]]) -> Network:
    """Join several named networks into one, each with a factor on its rate."""
    users = in_order(*(network.users for network, _ in layers.values()))
    directed = any(network.directed for network, _ in layers.values())
    tables, attributes, notes = [], pd.DataFrame(), list[str]()
    for name, (network, factor) in sorted(layers.items()):
        network = network.including(users)
        table = network.arcs if directed else network.edges
        if factor == 0.0:
            table = table.head(0)  # The layer carries nothing, but its columns still count.
        elif factor != 1.0:
            table = table.assign(weight=table.get("weight", 1.0) * factor)
        tables.append(table.assign(layer=name))
        attributes = attributes.combine_first(network.attributes)
        notes += [f"Layer {name}: {note}" for note in network.notes]
    edges = pd.concat(tables).fillna(_ABSENT).astype({"layer": "category"})
    edges = _sorted_by_ends(edges, _packed(edges["source"], edges["target"]))
    return Network(users, edges, directed, attributes, tuple(notes))


def _checked(table: pd.DataFrame) -> pd.DataFrame:
    edges = table[["source", "target"]].astype(np.int32).reset_index(drop=True)
    if "layer" in table:
        edges["layer"] = pd.Categorical(as_ids(table["layer"]).fillna(""))
    if ("start" in table) != ("end" in table) or ("time" in table and "start" in table):
        raise InputError("Timed edges have either a time, or both a start and an end.")
    if "time" in table:
        table = table.assign(start=table["time"], end=table["time"])
    for name in ("weight", "start", "end"):
        if name in table:
            if not pd.api.types.is_numeric_dtype(table[name]):
                raise InputError(f"Edge {name}s must be numbers, not {table[name].dtype}.")
            edges[name] = table[name].to_numpy(np.float64, na_value=np.nan)
    if "weight" in edges and not edges["weight"].between(0, np.inf, inclusive="left").all():
        raise InputError("Every edge weight must be a finite number, 0 or more.")
    if "start" in edges and not (edges["start"] <= edges["end"]).all():
        raise InputError("Every timed edge needs its times, and must not end before it starts.")
    return edges


def _merged(users: "pd.Index[str]", edges: pd.DataFrame) -> pd.DataFrame:
    """Sort the edges, and join repeats and overlapping intervals, which are not a double rate."""
    if details := [name for name in ("layer", "start", "end") if name in edges]:
        edges = edges.sort_values(details)
    edges = _sorted_by_ends(edges, _packed(edges["source"], edges["target"]))
    layer = [edges["layer"].cat.codes.to_numpy()] if "layer" in edges else []
    repeats = _equals_previous(edges["source"].to_numpy(), edges["target"].to_numpy(), *layer)
    if "start" in edges:
        start = edges["start"].to_numpy()
        open_until = edges["end"].groupby(np.cumsum(~repeats)).cummax().to_numpy()
        repeats &= (start < np.roll(open_until, 1)) | (start == np.roll(start, 1))
        edges = edges.assign(end=edges["end"].groupby(np.cumsum(~repeats)).transform("max"))
    if "weight" in edges:
        _refuse_clashing_weights(users, edges, repeats)
    return edges[~repeats].reset_index(drop=True)


def _refuse_clashing_weights(
    users: "pd.Index[str]", edges: pd.DataFrame, repeats: NDArray[np.bool_]
) -> None:
    clashes = repeats & ~_equals_previous(edges["weight"].to_numpy())
    if clashes.any():
        at = int(clashes.argmax())
        source, target = (users[edges[end].iloc[at]] for end in ("source", "target"))
        weights = " and ".join(f"{weight:g}" for weight in edges["weight"].iloc[at - 1 : at + 1])
        raise InputError(
            f"The edge between {source!r} and {target!r} is listed with weights {weights}. "
            "List it once, or make the network directed if each direction has its own weight."
        )


def _sorted_by_ends(
    edges: pd.DataFrame, ends: NDArray[np.int64], targets_rise: bool = False
) -> pd.DataFrame:
    """Sort the packed ends in place, and with them the rows' other columns, which may repeat.

    ``targets_rise`` says that each source's targets are in order already, which spares a pass.
    """
    others, columns = edges.drop(columns=["source", "target"]), {}
    if len(others.columns):
        if targets_rise:
            rows = _stable_order(ends >> 32)
        else:
            rows = _stable_order(ends.astype(np.int32))
            rows = rows[_stable_order((ends >> 32).astype(np.int32)[rows])]
        rows %= len(edges)
        columns = {name: others[name].array.take(rows) for name in others}
    ends.sort()
    target = ends.astype(np.int32)
    ends >>= 32
    return pd.DataFrame({"source": ends.astype(np.int32), "target": target, **columns}, copy=False)


def _stable_order(keys: NDArray[Any]) -> NDArray[np.uint32]:
    """Give what a stable argsort would. Sorting keys packed with their rows is much faster."""
    packed = _packed(keys, np.arange(len(keys), dtype=np.uint32))
    packed.sort()
    return packed.astype(np.uint32)


def _packed(source: Any, target: Any) -> NDArray[np.int64]:
    """Pack each source and target into one number, which sorts as the pair would."""
    packed = np.left_shift(np.asarray(source), 32, dtype=np.int64)
    packed |= np.asarray(target)
    return np.asarray(packed)


def _equals_previous(*columns: NDArray[Any]) -> NDArray[np.bool_]:
    """Say of each row whether it equals the row before."""
    same = np.zeros(len(columns[0]), dtype=bool)
    same[1:] = np.logical_and.reduce([column[1:] == column[:-1] for column in columns])
    return same
