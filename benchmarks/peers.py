"""Time `recspread.run` beside SciPy by hand, EoN and CyNetDiff, and print Markdown tables.

Contestants take turns, so that a machine whose speed drifts affects all alike. Each ratio is the
median over those rounds. The run fails if two contestants disagree on the mean outcome.
"""

import argparse
import gc
import math
import sys
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

import numpy as np
from graphs import Graph, graphs
from machine import describe_machine, print_table, two_core_ceiling
from workloads import WORKLOADS, Contestant, Workload, ours, peer

MOST_ERRORS = 4.5  # standard errors; chance alone exceeds it in fewer than 1 run of 1,000
MOST_EDGES_FOR_EON = 150_000  # beyond this one of its replicates takes minutes


@dataclass
class Entrant:
    contestant: Contestant
    replicates: int = 1
    seconds: list[float] = field(default_factory=list)
    """For one replicate, in each round."""
    outcomes: list[int] = field(default_factory=list)

    def calibrate(self, seconds: float) -> "Entrant":
        """Warm up, and find how many replicates take about this long."""
        self.contestant(1)
        while (spent := self._time()[0]) < seconds / 3:
            self.replicates *= 4
        self.replicates = math.ceil(self.replicates * seconds / spent)
        return self

    def take_turn(self) -> None:
        spent, outcomes = self._time()
        self.seconds.append(spent / self.replicates)
        self.outcomes += outcomes.tolist()

    def _time(self) -> tuple[float, np.ndarray]:
        started = perf_counter()
        outcomes = self.contestant(self.replicates)
        return perf_counter() - started, outcomes

    def times_faster_than(self, other: "Entrant") -> float:
        return float(np.median(np.divide(other.seconds, self.seconds)))

    def errors_from(self, other: "Entrant") -> float:
        """How many standard errors the mean outcomes differ by, if both have our spread."""
        difference = abs(np.mean(self.outcomes) - np.mean(other.outcomes))
        spread = max(np.std(self.outcomes), 1.0)
        return difference / (spread * math.sqrt(1 / len(self.outcomes) + 1 / len(other.outcomes)))

    def __str__(self) -> str:
        return f"{float(f'{1000 * np.median(self.seconds):.3g}'):,g}"


def race(work: Workload, graph: Graph, seconds: float, rounds: int) -> tuple[list[str], bool]:
    """One row of a table, and whether all outcomes agree."""
    names = [n for n in work.peers if n != "EoN" or graph.plain.ecount() < MOST_EDGES_FOR_EON]
    peers = {name: Entrant(peer(name, work, graph)) for name in names}
    gc.freeze()  # Or whoever allocates would pay for scanning the graphs.
    one = Entrant(ours(work, graph, threads=1)).calibrate(seconds * (1 + graph.users / 500_000))
    one.replicates += one.replicates % 2
    two = Entrant(ours(work, graph, threads=2), one.replicates)
    for name, entrant in peers.items():
        if name != "EoN":
            entrant.calibrate(seconds / 2)
    for _ in range(rounds):
        for entrant in (one, *peers.values(), two):
            entrant.take_turn()

    def cell(name: str) -> str:
        return f"{name} {peers[name]}: **{one.times_faster_than(peers[name]):.3g}×**"

    outcomes = " / ".join(f"{np.mean(e.outcomes):,.0f}" for e in (one, *peers.values()))
    agrees = all(one.errors_from(entrant) < MOST_ERRORS for entrant in peers.values())
    row = [str(one), "; ".join(map(cell, peers)) or "–", f"{two.times_faster_than(one):.2f}×"]
    return [*row, outcomes + " DIFFER" * (not agrees)], agrees


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edge_lists", nargs="*", type=Path, help="further graphs, ids from 0")
    parser.add_argument("--graph", default="", help="only graphs with this in their name")
    parser.add_argument("--work", default="", help="only workloads with this in their name")
    parser.add_argument("--seconds", type=float, default=0.8, help="for each of our turns")
    parser.add_argument("--rounds", type=int, default=5)
    options, all_agree = parser.parse_args(), True
    print(describe_machine("scipy", "EoN", "cynetdiff"), two_core_ceiling())
    remaining = {n: g for n, g in graphs(options.edge_lists).items() if options.graph in n}
    for name in list(remaining):
        graph, rows = remaining.pop(name), []
        for label, work in WORKLOADS.items():
            if options.work in label:
                row, agrees = race(work, graph, options.seconds, options.rounds)
                rows.append([label, *row])
                all_agree &= agrees
        print(f"\n### {name}: {graph.users:,} users, {graph.plain.ecount():,} edges\n")
        print_table(["work", "ms", "peer, ms: our speed", "two cores", "mean outcomes"], rows)
    sys.exit(None if all_agree else "Some outcomes differ.")


if __name__ == "__main__":
    main()
