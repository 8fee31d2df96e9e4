"""Scores users by their place in the network alone."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from recspread.engine import igraph_jobs, igraph_process
from recspread.engine.igraph_process import raw, raw_graph
from recspread.engine.network import Network


def degree(network: Network) -> NDArray[np.float64]:
    return network.out_degree().astype(np.float64)


def pagerank(network: Network) -> NDArray[np.float64]:
    """Return each user's PageRank against the flow of content, which credits their audience."""
    weights = raw(network.edges["weight"], np.float64) if "weight" in network.edges else None
    graph, directed = raw_graph(network), bool(network.directed)
    ranks = np.frombuffer(igraph_process.run(igraph_jobs.pagerank, *graph, directed, weights))
    # Rounding lets equals tie, whatever order the solver added things up in.
    return np.asarray(np.round(ranks * len(ranks), 7))


def kcore(network: Network) -> NDArray[np.float64]:
    """Return each user's core number. A core can hold most of a network, so degree settles ties."""
    graph, directed = raw_graph(network), bool(network.directed)
    cores = np.frombuffer(igraph_process.run(igraph_jobs.coreness, *graph, directed))
    degrees = degree(network)
    return np.asarray(cores + degrees / (degrees.max() + 1.0))


CENTRALITIES: dict[str, Callable[[Network], NDArray[np.float64]]] = {
    score.__name__: score for score in (degree, pagerank, kcore)
}
