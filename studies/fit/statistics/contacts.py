"""Holds a log's adoptions, and finds which of them the network links."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recspread.common.arrays import Numbers, Positions
from recspread.common.jit import entry
from recspread.engine.network import Network


@dataclass(frozen=True)
class AdoptionHistory:
    """A history has a row for each adoption, sorted by item. Ages count from the item's launch.

    Each item has an adopter, and was watched from the age ``start`` until its ``end``. Its seeds
    have the age ``start``. Where times were rounded, the others have the middle of their
    ``resolution``.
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
    """Contacts hold what a fit needs of the network and the users, whatever the adoptions' ages."""

    edges: sparse.csr_array
    """Senders by receivers, with an entry for each layer that joins them."""
    layer: Positions
    """The layer of each entry of ``edges``."""
    links: sparse.csr_array
    """Rows by rows of the history: the edges between two adopters of the same item."""
    link_layer: Positions
    affinity: Numbers
    """Groups of items by users: the factors on the hazard that were known before the fit."""
    group: Positions
    """The group of each item."""

    @cached_property
    def link_sender(self) -> Positions:
        rows = np.arange(self.links.shape[0], dtype=np.int32)
        return rows.repeat(np.diff(self.links.indptr))

    def weighted(self, factors: Numbers) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Give the edges and the links, with each layer's weights times its factor."""
        if (factors == 1).all():
            return self.edges, self.links
        return _scaled(self.edges, factors[self.layer]), _scaled(
            self.links, factors[self.link_layer]
        )


def _scaled(matrix: sparse.csr_array, factors: Numbers) -> sparse.csr_array:
    return sparse.csr_array((matrix.data * factors, matrix.indices, matrix.indptr), matrix.shape)


def contacts_of(
    history: AdoptionHistory, network: Network, affinity: Numbers, group: Positions
) -> Contacts:
    arcs, users, rows = network.arcs, len(network.users), len(history.age)
    first_arc = arcs["source"].to_numpy().searchsorted(np.arange(users + 1)).astype(np.int32)
    target = np.array(arcs["target"], np.int32)
    weight = np.array(arcs["weight"]) if "weight" in arcs else np.ones(len(arcs))
    layer = np.array(arcs["layer"].cat.codes) if "layer" in arcs else np.zeros(len(arcs), np.int8)
    user = np.array(history.user, np.int32)
    first_link, receiver, arc = _scan(history.first, user, first_arc, target)
    edges = sparse.csr_array((weight, target, first_arc), (users, users))
    links = sparse.csr_array((weight[arc], receiver, first_link), (rows, rows))
    return Contacts(edges, layer, links, layer[arc], affinity, group)


@entry
def _scan(
    first_row: Positions, user: Positions, first_arc: Positions, target: Positions
) -> tuple[Positions, Positions, Positions]:
    """Give each row's first link, and each link's receiving row and arc."""
    row_of = np.full(len(first_arc), -1, np.int32)
    first_link, receivers, arcs = np.zeros(len(user) + 1, np.int32), [], []
    for item in range(len(first_row) - 1):
        for row in range(first_row[item], first_row[item + 1]):
            row_of[user[row]] = row
        for row in range(first_row[item], first_row[item + 1]):
            for arc in range(first_arc[user[row]], first_arc[user[row] + 1]):
                if row_of[target[arc]] >= 0:
                    receivers.append(row_of[target[arc]])
                    arcs.append(arc)
            first_link[row + 1] = len(arcs)
        for row in range(first_row[item], first_row[item + 1]):
            row_of[user[row]] = -1
    return first_link, np.array(receivers, np.int32), np.array(arcs, np.int32)
