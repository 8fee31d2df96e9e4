"""Cuts one cascade down to few enough users to draw."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.sparse import csgraph

from recspread.analysis.figures.axes import rows_with
from recspread.analysis.figures.layout import layout, spanning_links
from recspread.common.arrays import Positions
from recspread.engine.network import Network

MOST_USERS, MOST_LINKS = 240, 900


@dataclass(frozen=True)
class Sample:
    """Holds the users to draw. ``events`` and ``links`` number them by their place in ``users``."""

    users: list[str]
    points: NDArray[np.float64]
    """Where each user is drawn, within the unit square."""
    links: Positions
    """Pairs of users: at most `MOST_LINKS` of the ``link_count`` that there are."""
    link_count: int
    events: pd.DataFrame
    """``time, user, source, state``. ``source`` is -1 unless the sender is in the sample."""
    adoption_times: NDArray[np.float64]
    """Of all adopters in the whole network, sorted."""
    population: int
    span: tuple[float, float]
    """The times of the first and last event in the whole network."""

    @property
    def is_whole(self) -> bool:
        return len(self.users) == self.population

    @cached_property
    def passes(self) -> pd.DataFrame:
        """Return the first adoptions that came from a user in the sample."""
        return _passes(self.events)

    def states_at(self, times: ArrayLike, states: Sequence[str]) -> Positions:
        """Return times × users: each one's place in ``states`` at each of the rising times."""
        times = np.atleast_1d(times)
        latest = np.full((len(times) + 1, len(self.users)), -1)
        cells = times.searchsorted(self.events["time"].to_numpy()), self.events["user"].to_numpy()
        np.maximum.at(latest, cells, np.arange(len(self.events)))
        codes = pd.Index(states).get_indexer(pd.Index(self.events["state"]))
        # Users with no event yet have -1, which reads the appended first state.
        return np.append(codes, 0)[np.maximum.accumulate(latest[:-1])]

    def adopted_at(self, time: float) -> float:
        """Return the share of the whole network that has adopted by this time."""
        return int(self.adoption_times.searchsorted(time, side="right")) / self.population


def sample_spread(
    events: pd.DataFrame,
    network: Network,
    *,
    most: int = MOST_USERS,
    adopted: Collection[str] | None = None,
) -> Sample:
    """Sample the first cascade in ``events``. A network of at most ``most`` users stays whole.

    Otherwise up to half are random adopters from the largest trees of who passed the item to whom,
    with their chains of senders, and the rest are random neighbours. The choice is repeatable.
    Entering a state in ``adopted``, by default any, counts as adopting.
    """
    log = _first_cascade(events, network)
    entries = log if adopted is None else log[log["state"].isin(adopted)]
    adoptions = entries.drop_duplicates("user")
    size, random = len(network.users), np.random.default_rng(0)
    edges = network.edges[["source", "target"]].to_numpy()
    chosen: Positions = np.arange(size)
    if size > most:
        chosen = _with_neighbours(_chains(adoptions, size, most // 2, random), edges, most, random)
    span = log["time"].min(), log["time"].max()
    place = np.full(size + 1, -1)  # The extra entry keeps a missing source at -1.
    place[chosen] = np.arange(len(chosen))
    log = log.assign(user=place[log["user"]], source=place[log["source"]])
    is_inside = np.logical_and(*(place >= 0)[edges.T])
    links = random.permutation(np.unique(np.sort(place[edges[is_inside]]), axis=0))
    log = log[log["user"] >= 0]
    skeleton = links
    if size > most:  # A sample has no shape of its own to keep, so it is laid out along the spread.
        skeleton = spanning_links(_passes(log)[["source", "user"]].to_numpy(), links)
    return Sample(
        users=network.users[chosen].tolist(),
        points=layout(len(chosen), skeleton, random),
        links=links[:MOST_LINKS],
        link_count=len(links),
        events=log,
        adoption_times=adoptions["time"].to_numpy(),
        population=size,
        span=span,
    )


def _passes(log: pd.DataFrame) -> pd.DataFrame:
    first = log.drop_duplicates("user")
    return first[first["source"] >= 0]


def _first_cascade(events: pd.DataFrame, network: Network) -> pd.DataFrame:
    """Return the first cascade's events, with users as positions in the network."""
    labels = [name for name in ("strategy", "item", "replicate") if name in events]
    events = rows_with(events, **dict.fromkeys(labels))
    source, has_source = np.full(len(events), -1), events["source"].notna().to_numpy()
    # One look-up, since each indexes the whole network.
    found = network.find(pd.concat([events["user"], events["source"][has_source]]))
    source[has_source] = found[len(events) :]
    return events[["time", "state"]].assign(user=found[: len(events)], source=source)


def _chains(adoptions: pd.DataFrame, size: int, most: int, random: Generator) -> Positions:
    """Pick adopters at random, so that some are early and some late, and add their senders."""
    users, senders = adoptions["user"].to_numpy(), np.full(size, -1)
    senders[users] = adoptions["source"]
    reached = users[senders[users] >= 0]
    forest = sparse.coo_array((np.ones(len(reached)), (reached, senders[reached])), (size, size))
    tree = csgraph.connected_components(forest, directed=False)[1][users]
    sizes = np.bincount(tree)
    order = np.argsort(-sizes, kind="stable")
    largest = order[sizes[order].cumsum() - sizes[order] < most]
    chosen = set[int]()
    for user in random.permutation(users[np.isin(tree, largest)])[:most]:
        chain: list[int] = []
        while user >= 0 and user not in chosen and len(chosen) < most and len(chain) < size:
            chain.append(user)
            user = senders[user]
        chosen.update(chain[::-1][: most - len(chosen)])
    return np.array(sorted(chosen), np.intp)


def _with_neighbours(
    chosen: Positions, edges: Positions, most: int, random: Generator
) -> Positions:
    neighbours = np.setdiff1d(edges[np.logical_or(*np.isin(edges.T, chosen))], chosen)
    return np.union1d(chosen, random.permutation(neighbours)[: most - len(chosen)])
