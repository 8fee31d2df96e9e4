"""Makes the one pass over the adopters' edges that the likelihood needs of the network."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.common.arrays import Numbers, Positions
from recspread.common.jit import entry
from recspread.engine.network import Network


@dataclass(frozen=True)
class AdoptionHistory:
    """A history has a row for each adoption, sorted by item. Ages count from the item's launch.

    Each item was watched from the age ``start`` until its ``end``. Its seeds have the age
    ``start``. Where times were rounded, the others have the middle of their ``resolution``.
    """

    item: Positions
    user: Positions
    age: Numbers
    start: float
    end: Numbers
    resolution: float = 0.0

    @cached_property
    def first(self) -> Positions:
        """The rows of item ``k`` are ``first[k]:first[k + 1]``."""
        return self.item.searchsorted(np.arange(len(self.end) + 1))

    @cached_property
    def is_seed(self) -> NDArray[np.bool_]:
        return self.age <= self.start

    def rows(self, item: int) -> slice:
        return slice(*self.first[item : item + 2])


@dataclass(frozen=True)
class Contacts:
    """Contacts say what each adoption met and changed, apart from friends of the very same age."""

    friends: Numbers
    """The summed weight of the edges from earlier adopters."""
    pull: Numbers
    """The change in weight × affinity, summed over the edges from adopters to everyone else."""
    affinity: Numbers
    """The adopter's own."""
    audience: Numbers
    """For each item, the summed affinity of all users."""
    ties: sparse.csr_array
    """Rows by rows: the edges between adopters of the same age, whose order is not known."""


def contacts_of(
    history: AdoptionHistory, network: Network, affinities: Iterable[tuple[Positions, Numbers]]
) -> Contacts:
    """Find each adoption's contacts in the network.

    ``affinities`` gives groups of items, each with every user's affinity for them.
    """
    arcs, users, rows = network.arcs, len(network.users), len(history.age)
    first_arc = arcs["source"].to_numpy().searchsorted(np.arange(users + 1))
    weight = np.array(arcs["weight"]) if "weight" in arcs else np.ones(len(arcs))
    edges = first_arc, np.array(arcs["target"], np.int32), weight
    log = history.first, np.array(history.user, np.int32), np.array(history.age), history.is_seed
    friends, pull, own_affinity = np.zeros((3, rows))
    audience, tie_lists = np.zeros(len(history.end)), []
    for items, affinity in affinities:
        affinity = np.array(affinity, np.float64)
        audience[items] = affinity.sum()
        tie_lists.append(
            _scan(np.array(items, np.int64), log, edges, affinity, friends, pull, own_affinity)
        )
    sender, receiver, arc = np.concatenate(tie_lists).reshape(-1, 3).T
    ties = sparse.csr_array((weight[arc], (sender, receiver)), shape=(rows, rows))
    return Contacts(friends, pull, own_affinity, audience, ties)


@entry
def _scan(
    items: Positions,
    log: Any,
    edges: Any,
    affinity: Numbers,
    friends: Numbers,
    pull: Numbers,
    own_affinity: Numbers,
) -> Positions:
    """Fill the last three arrays. Returns each tie's sender, receiver and arc, in a row."""
    (first, user, age, is_seed), (first_arc, target, weight) = log, edges
    row_of, ties = np.full(len(affinity), -1), []
    for item in items:
        for row in range(first[item], first[item + 1]):
            row_of[user[row]], own_affinity[row] = row, affinity[user[row]]
        for row in range(first[item], first[item + 1]):
            for arc in range(first_arc[user[row]], first_arc[user[row] + 1]):
                other, strength = row_of[target[arc]], weight[arc] * affinity[target[arc]]
                if other < 0:
                    pull[row] += strength
                elif age[other] > age[row]:
                    pull[row] += strength
                    pull[other] -= strength
                    friends[other] += weight[arc]
                elif age[other] == age[row] and not is_seed[row]:
                    ties.append(row)
                    ties.append(other)
                    ties.append(arc)
        for row in range(first[item], first[item + 1]):
            row_of[user[row]] = -1
    return np.array(ties, np.int64)
