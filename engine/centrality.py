"""Scores that rank users by their place in the network alone."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from recspread.engine.network import Network


def degree(network: Network) -> NDArray[np.float64]:
    return network.out_degree().astype(np.float64)


def pagerank(network: Network) -> NDArray[np.float64]:
    """Against the flow of content, so that a user is credited with their audience."""
    graph = network.to_igraph()
    if network.directed:
        graph.reverse_edges()
    ranks = graph.pagerank(weights="weight" if "weight" in network.edges else None)
    # Rounding lets equals tie, whatever order the solver added things up in.
    return np.asarray(np.round(np.array(ranks) * len(ranks), 7))


def kcore(network: Network) -> NDArray[np.float64]:
    """A core can hold most of a network, so degree settles ties."""
    cores, degrees = network.to_igraph().simplify().coreness("out"), degree(network)
    return np.asarray(np.array(cores) + degrees / (degrees.max() + 1.0))


CENTRALITIES: dict[str, Callable[[Network], NDArray[np.float64]]] = {
    score.__name__: score for score in (degree, pagerank, kcore)
}
