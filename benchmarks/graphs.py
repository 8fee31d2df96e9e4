"""The networks that are timed, in the forms that recspread and its peers take."""

import random
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
from scipy import sparse

import recspread

USERS = 27_244


class Graph:
    """Built on first use, outside any timing. Weights and affinities both have a mean of 1."""

    def __init__(self, build: Callable[[], igraph.Graph]) -> None:
        self._build = build

    @cached_property
    def plain(self) -> igraph.Graph:
        igraph.set_random_number_generator(random.Random(1))
        return self._build()

    @cached_property
    def varied(self) -> igraph.Graph:
        graph, draws = self.plain.copy(), np.random.default_rng(1)
        graph.es["weight"] = draws.uniform(0.5, 1.5, graph.ecount())
        graph.vs["affinity"] = draws.uniform(0.2, 1.8, graph.vcount())
        return graph

    @property
    def users(self) -> int:
        return self.plain.vcount()

    @property
    def mean_degree(self) -> float:
        return 2 * self.plain.ecount() / self.users

    @cached_property
    def network(self) -> recspread.Network:
        return recspread.Network.of(self.plain)

    @cached_property
    def varied_network(self) -> recspread.Network:
        return recspread.Network.of(self.varied)

    @cached_property
    def matrix(self) -> sparse.csr_array:
        return sparse.csr_array(self.plain.get_adjacency_sparse(), dtype=float)

    @cached_property
    def varied_matrix(self) -> sparse.csr_array:
        """Each edge's weight times its receiver's affinity."""
        matrix = sparse.csr_array(self.varied.get_adjacency_sparse("weight"))
        matrix.data *= np.array(self.varied.vs["affinity"])[matrix.indices]
        return matrix

    @cached_property
    def networkx(self) -> nx.Graph:
        return self.plain.to_networkx()


def _communities() -> igraph.Graph:
    """A hundred groups, with about 30 friends inside and 3 outside."""
    size = USERS // 100
    chances = np.where(np.eye(100), 30 / size, 3 / USERS)
    return igraph.Graph.SBM(chances.tolist(), [size] * 100)


def graphs(edge_lists: list[Path]) -> dict[str, Graph]:
    return {
        "scale-free": Graph(lambda: igraph.Graph.Barabasi(USERS, 3)),
        "small-world": Graph(lambda: igraph.Graph.Watts_Strogatz(1, USERS, 5, 0.05)),
        "communities": Graph(_communities),
        **{
            path.parent.name: Graph(lambda path=path: igraph.Graph.Read_Edgelist(str(path), False))
            for path in edge_lists
        },
        "million": Graph(lambda: igraph.Graph.Barabasi(1_000_000, 3)),
    }
