"""Measures a network's size, clustering, components and epidemic threshold."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from recspread.engine import igraph_jobs, igraph_process
from recspread.engine.network import Network


@dataclass(frozen=True)
class Structure:
    users: int
    edges: int
    """Linked pairs: layers and repeated contacts count once."""
    mean_degree: float
    density: float
    clustering: float
    """The mean local coefficient, ignoring direction; 0 for a user with under two friends."""
    components: int
    largest_component: int
    isolated: int
    largest_eigenvalue: float | None
    """Of the weighted adjacency matrix. None for timed edges, or if it did not converge."""

    @property
    def threshold(self) -> float | None:
        """An SIS epidemic dies out when beta0 / recovery is below this."""
        return 1.0 / self.largest_eigenvalue if self.largest_eigenvalue else None


def adjacency(network: Network) -> sparse.csr_array:
    """Return the matrix of weights from row to column, summed over layers."""
    arcs, size = network.arcs, len(network.users)
    weights = arcs["weight"].to_numpy() if "weight" in arcs else np.ones(len(arcs))
    return sparse.csr_array((weights, (arcs["source"], arcs["target"])), shape=(size, size))


def describe(network: Network) -> Structure:
    users, arcs = len(network.users), int(network.out_degree().sum())
    graph = igraph_process.raw_graph(network)
    sizes, clustering = igraph_process.run(igraph_jobs.components_and_clustering, *graph)
    return Structure(
        users=users,
        edges=arcs if network.directed else arcs // 2,
        mean_degree=arcs / users,
        density=arcs / max(users * (users - 1), 1),
        clustering=clustering,
        components=len(sizes),
        largest_component=max(sizes),
        isolated=sizes.count(1),
        largest_eigenvalue=None if "start" in network.edges else largest_eigenvalue(network),
    )


def largest_eigenvalue(network: Network) -> float | None:
    """Return the adjacency matrix's largest eigenvalue, or None if the solver does not converge."""
    matrix = adjacency(network)
    matrix.eliminate_zeros()
    if network.directed:  # Only cycles count, and ARPACK cannot tell that the rest gives 0.
        _, component = csgraph.connected_components(matrix, connection="strong")
        entries = matrix.tocoo()
        matrix.data[component[entries.row] != component[entries.col]] = 0.0
    if not matrix.data.any():
        return 0.0
    if matrix.shape[0] < 200:
        return float(np.linalg.eigvals(matrix.toarray()).real.max())
    # By largest magnitude, a bipartite network may give the negative twin.
    solve, which = (linalg.eigs, "LR") if network.directed else (linalg.eigsh, "LA")
    start = np.ones(matrix.shape[0])
    try:  # The error is about the square of the tolerance; a tighter one stalls on lattices.
        values = solve(matrix, 1, which=which, v0=start, tol=1e-4, maxiter=300)[0]
    except linalg.ArpackNoConvergence:
        return None
    return float(values[0].real)
