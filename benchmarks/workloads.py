"""What is timed: each workload as a scenario, and as its peers are asked to compute it.

A contestant takes a number of replicates and returns each one's outcome, in users.
"""

import array
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import EoN
import numpy as np
from cynetdiff.models import IndependentCascadeModel, LinearThresholdModel
from graphs import Graph
from scipy.sparse.csgraph import dijkstra

import recspread

Contestant = Callable[[int], np.ndarray]


@dataclass(frozen=True)
class Workload:
    """Rates are for a mean degree of 6, and are scaled down on denser graphs."""

    kind: str
    peers: tuple[str, ...]
    rate: float = 1.0
    decay: float = 0.0
    recovery: float = 0.0
    horizon: float = math.inf
    is_varied: bool = False
    seeds: int | None = None
    settings: dict[str, Any] = field(default_factory=dict)

    def rate_on(self, graph: Graph) -> float:
        return self.rate * 6 / round(graph.mean_degree)

    def seeds_on(self, graph: Graph) -> int:
        return self.seeds or round(graph.users / 100)

    @property
    def total_hazard(self) -> float:
        """The time that would give as much hazard without decay."""
        return -math.expm1(-self.decay * self.horizon) / self.decay if self.decay else self.horizon


WORKLOADS = {
    "SI to the end": Workload("si", ("SciPy", "EoN")),
    "SI to t = 0.6": Workload("si", ("SciPy", "EoN"), horizon=0.6),
    "SI, decay, to the end": Workload("si", ("SciPy", "EoN"), decay=0.5),
    "SI, decay, to t = 0.7": Workload("si", ("SciPy", "EoN"), decay=0.5, horizon=0.7),
    "SI, decay, weights, affinities": Workload("si", ("SciPy",), decay=0.5, is_varied=True),
    "SIR": Workload("sir", ("SciPy", "EoN"), rate=0.3, recovery=1.0),
    "SIS to t = 20": Workload("sis", ("EoN",), rate=0.3, recovery=1.0, horizon=20.0),
    "Independent cascade": Workload("ic", ("CyNetDiff",), rate=0.1, seeds=50),
    "Weighted cascade": Workload("wc", ("CyNetDiff",), seeds=50),
    "Linear threshold": Workload("lt", ("CyNetDiff",), seeds=50),
    "SI, `dispatch: each`": Workload("si", ("EoN",), settings={"dispatch": "each"}),
}


def scenario_of(work: Workload, graph: Graph) -> dict[str, Any]:
    rate = {"ic": "probability", "wc": None, "lt": None}.get(work.kind, "beta0")
    model = {"kind": work.kind, rate: work.rate_on(graph), "decay": work.decay}
    model |= {"recovery": work.recovery, "receptiveness": work.is_varied and {"by": "affinity"}}
    return {
        "time": {"horizon": "end" if work.horizon == math.inf else work.horizon},
        "network": graph.varied_network if work.is_varied else graph.network,
        "model": {key: value for key, value in model.items() if key and value},
        "seeding": {"strategies": ["random"], "budget": work.seeds_on(graph), "accept": "always"},
        "keep_events": 0,
        **work.settings,
    }


def ours(work: Workload, graph: Graph, threads: int) -> Contestant:
    """The whole of `recspread.run`: checks, seeding, simulation, binning and tables."""
    scenario, seeds = scenario_of(work, graph), iter(range(1_000_000))

    def run(replicates: int) -> np.ndarray:
        varying = {"replicates": replicates, "seed": next(seeds)}
        runs = recspread.run(scenario | varying, threads=threads, progress=False).runs
        return runs["I" if work.kind == "sis" else "reach"].to_numpy()

    return run


def scipy_by_hand(work: Workload, graph: Graph, draws: np.random.Generator) -> Callable[..., int]:
    """Adoption times are shortest paths, over one exponential draw for each directed edge."""
    waits = (graph.varied_matrix if work.is_varied else graph.matrix).copy()
    mean_wait, degrees = 1 / (work.rate_on(graph) * waits.data), np.diff(waits.indptr)

    def cascade(seeds: np.ndarray) -> int:
        draws.standard_exponential(out=waits.data)
        waits.data *= mean_wait
        if work.recovery:
            infectious_for = draws.exponential(1 / work.recovery, graph.users)
            np.putmask(waits.data, waits.data > infectious_for.repeat(degrees), np.inf)
        times = dijkstra(waits, indices=seeds, min_only=True, limit=work.total_hazard)
        return int(np.isfinite(times).sum())

    return cascade


def eon(work: Workload, graph: Graph, draws: np.random.Generator) -> Callable[..., int]:
    simulate = EoN.fast_SIS if work.kind == "sis" else EoN.fast_SIR
    setting = graph.networkx, work.rate_on(graph), work.recovery

    def cascade(seeds: np.ndarray) -> int:
        counts = simulate(*setting, seeds.tolist(), tmax=work.total_hazard, rng=draws)
        return int(graph.users - counts[1][-1])

    return cascade


def cynetdiff(work: Workload, graph: Graph, draws: np.random.Generator) -> Callable[..., int]:
    matrix = graph.matrix
    rows = array.array("I", matrix.indptr[:-1].tolist()), array.array("I", matrix.indices.tolist())
    shares = array.array("f", (1 / np.diff(matrix.indptr)[matrix.indices]).tolist())
    if work.kind == "lt":
        model = LinearThresholdModel(*rows, influence=shares, rng=draws)
    elif work.kind == "wc":
        model = IndependentCascadeModel(*rows, activation_probs=shares, rng=draws)
    else:
        model = IndependentCascadeModel(*rows, activation_prob=work.rate_on(graph), rng=draws)

    def cascade(seeds: np.ndarray) -> int:
        model.set_seeds(seeds.tolist())
        model.advance_until_completion()
        return model.get_num_activated_nodes()

    return cascade


def peer(name: str, work: Workload, graph: Graph) -> Contestant:
    """Only the cascades and their sizes: a peer bins nothing and builds no tables."""
    draws, count = np.random.default_rng(2), work.seeds_on(graph)
    cascade = {"SciPy": scipy_by_hand, "EoN": eon, "CyNetDiff": cynetdiff}[name](work, graph, draws)
    return lambda replicates: np.array(
        [cascade(draws.choice(graph.users, count, replace=False)) for _ in range(replicates)]
    )
