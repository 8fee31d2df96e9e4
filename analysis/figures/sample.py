"""One cascade on few enough users to draw."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import csgraph

from recspread.analysis.figures.axes import rows_with
from recspread.analysis.figures.layout import Positions, layout, spanning_links
from recspread.engine.network import Network

MOST_USERS, MOST_LINKS = 240, 900


@dataclass(frozen=True)
class Sample:
    """Users are numbered by their place in ``users``, here and in ``events`` and ``links``."""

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

    @property
    def is_whole(self) -> bool:
        return len(self.users) == self.population

    @property
    def passes(self) -> pd.DataFrame:
        """The first adoptions that came from a user in the sample."""
        return _passes(self.events)

    def states_at(self, time: float, states: Sequence[str]) -> Positions:
        """Each user's place in ``states`` once every event up to ``time`` has happened."""
        latest = self.events[self.events["time"] <= time].drop_duplicates("user", keep="last")
        codes = np.zeros(len(self.users), np.intp)
        codes[latest["user"].to_numpy()] = pd.Index(states).get_indexer(pd.Index(latest["state"]))
        return codes

    def adopted_at(self, time: float) -> float:
        """The share of the whole network."""
        return int(self.adoption_times.searchsorted(time, side="right")) / self.population


def sample_spread(
    events: pd.DataFrame,
    network: Network,
    *,
    most: int = MOST_USERS,
    adopted: Collection[str] | None = None,
) -> Sample:
    """The first cascade in ``events``, on the whole network if it has at most ``most`` users.

    Otherwise up to half are random adopters from the largest trees of who passed the item to whom,
    with their chains of senders, and the rest are random neighbours. The choice is repeatable.
    Entering a state in ``adopted``, by default any, counts as adopting.
    """
    log = _first_cascade(events, network)
    adoptions = (log if adopted is None else log[log["state"].isin(adopted)]).drop_duplicates(
        "user"
    )
    size, random = len(network.users), np.random.default_rng(0)
    edges = network.edges[["source", "target"]].to_numpy()
    chosen = np.arange(size)
    if size > most:
        chosen = _with_neighbours(_chains(adoptions, size, most // 2, random), edges, most, random)
    place = np.full(size + 1, -1)  # The extra entry keeps a missing source at -1.
    place[chosen] = np.arange(len(chosen))
    log = log.assign(user=place[log["user"]], source=place[log["source"]])
    links = np.unique(np.sort(place[edges[(place >= 0)[edges].all(axis=1)]]), axis=0)
    links, log = random.permutation(links), log[log["user"] >= 0]
    # A sample has no shape of its own to keep, so it is laid out along the spread.
    skeleton = (
        spanning_links(_passes(log)[["source", "user"]].to_numpy(), links) if size > most else links
    )
    return Sample(
        users=network.users[chosen].tolist(),
        points=layout(len(chosen), skeleton, random),
        links=links[:MOST_LINKS],
        link_count=len(links),
        events=log,
        adoption_times=adoptions["time"].to_numpy(),
        population=size,
    )


def _passes(log: pd.DataFrame) -> pd.DataFrame:
    first = log.drop_duplicates("user")
    return first[first["source"] >= 0]


def _first_cascade(events: pd.DataFrame, network: Network) -> pd.DataFrame:
    """With users as positions in the network."""
    labels = [name for name in ("strategy", "item", "replicate") if name in events]
    events = rows_with(events, **dict.fromkeys(labels))
    source, has_source = np.full(len(events), -1), events["source"].notna().to_numpy()
    source[has_source] = network.find(events["source"][has_source])
    return events[["time", "state"]].assign(user=network.find(events["user"]), source=source)


def _chains(adoptions: pd.DataFrame, size: int, most: int, random: Generator) -> Positions:
    """Adopters picked at random, so that early and late ones are both there, and their senders."""
    users, senders = adoptions["user"].to_numpy(), np.full(size, -1)
    senders[users] = adoptions["source"]
    reached = users[senders[users] >= 0]
    forest = sparse.coo_array((np.ones(len(reached)), (reached, senders[reached])), (size, size))
    tree = pd.Series(csgraph.connected_components(forest, directed=False)[1][users])
    sizes = tree.value_counts()
    largest = sizes.index[sizes.cumsum() - sizes < most]
    chosen = set[int]()
    for user in random.permutation(users[tree.isin(largest)])[:most]:
        chain: list[int] = []
        while user >= 0 and user not in chosen and len(chosen) < most and len(chain) < size:
            chain.append(user)
            user = senders[user]
        chosen.update(chain[::-1][: most - len(chosen)])
    return np.array(sorted(chosen), np.intp)


def _with_neighbours(
    chosen: Positions, edges: Positions, most: int, random: Generator
) -> Positions:
    neighbours = np.setdiff1d(edges[np.isin(edges, chosen).any(axis=1)], chosen)
    return np.union1d(chosen, random.permutation(neighbours)[: most - len(chosen)])
