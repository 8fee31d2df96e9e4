"""Time the solver where its buckets could go wrong, beside SciPy by hand and the bare loop."""

from collections.abc import Callable
from functools import cached_property
from unittest import mock

import igraph
import numpy as np
from graphs import Graph
from machine import describe_machine, print_table
from peers import Entrant
from workloads import Workload, ours, peer

MILLION = 1_000_000


class Uneven(Graph):
    """Its weights span twelve orders of magnitude."""

    @cached_property
    def varied(self) -> igraph.Graph:
        graph = self.plain.copy()
        graph.es["weight"] = 10 ** np.random.default_rng(1).uniform(-6, 6, graph.ecount())
        graph.vs["affinity"] = 1.0
        return graph


def scale_free(users: int) -> Callable[[], igraph.Graph]:
    return lambda: igraph.Graph.Barabasi(users, 3)


def si(**settings: object) -> Workload:
    one_bin = {"time": {"horizon": settings.get("horizon", "end"), "bin": "1e9"}}
    return Workload("si", ("SciPy",), settings=one_bin, **{"seeds": 1, **settings})


CASES = {
    "a path of 1,000,000 users": (Graph(lambda: igraph.Graph.Ring(MILLION, circular=False)), si()),
    "a ring of 1,000,000, each with 10 neighbours": (
        Graph(lambda: igraph.Graph.Watts_Strogatz(1, MILLION, 5, 0.0)),
        si(),
    ),
    "a grid of 1,000 × 1,000": (Graph(lambda: igraph.Graph.Lattice([1000, 1000])), si()),
    "a star of 1,000,000": (Graph(lambda: igraph.Graph.Star(MILLION)), si()),
    "weights over 12 orders, 27,244 users": (Uneven(scale_free(27_244)), si(is_varied=True)),
    "weights over 12 orders, 1,000,000": (Uneven(scale_free(MILLION)), si(is_varied=True)),
    "about ten adopters among 1,000,000": (Graph(scale_free(MILLION)), si(horizon=0.24)),
}


def row(graph: Graph, work: Workload) -> list[str]:
    run = ours(work, graph, threads=1)

    def without_solver(replicates: int) -> np.ndarray:
        with mock.patch("recspread.engine.replicates.is_solvable", return_value=False):
            return run(replicates)

    solver, loop = Entrant(run).calibrate(1.5), Entrant(without_solver).calibrate(1.5)
    scipy = Entrant(peer("SciPy", work, graph)).calibrate(0.5)
    for _ in range(3):
        for entrant in solver, loop, scipy:
            entrant.take_turn()
    leads = (f"{solver.times_faster_than(other):,.1f}×" for other in (scipy, loop))
    return [f"{np.mean(solver.outcomes):,.0f}", str(solver), *leads]


def main() -> None:
    print(describe_machine("scipy"), end="\n\n")
    rows = [[name, *row(*CASES.pop(name))] for name in list(CASES)]
    print_table(["SI from one seed on", "reach", "ms", "over SciPy", "over the loop"], rows)


if __name__ == "__main__":
    main()
