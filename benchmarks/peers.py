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
from typing import NamedTuple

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


class Race(NamedTuple):
    work: Workload
    milliseconds: str
    leads: dict[str, float]
    """How many times as fast as each peer."""
    second_core: float
    agrees: bool

    @property
    def lead(self) -> float | None:
        """Over the fastest peer, which a workload lists first."""
        return self.leads.get(self.work.peers[0])


def race(work: Workload, graph: Graph, seconds: float, rounds: int) -> Race:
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

    leads = {name: one.times_faster_than(entrant) for name, entrant in peers.items()}
    agrees = all(one.errors_from(entrant) < MOST_ERRORS for entrant in peers.values())
    return Race(work, str(one), leads, two.times_faster_than(one), agrees)


def summary(races: list[Race]) -> list[list[str]]:
    by_peer = {
        name: [race for race in races if race.work.peers[0] == name and race.lead]
        for name in ("SciPy", "EoN", "CyNetDiff")
    }
    exact, others, stepped = by_peer.values()
    aims = [
        ("SI and SIR, over SciPy", 3, [race.lead for race in exact]),
        ("the same, over EoN", None, [race.leads["EoN"] for race in exact if "EoN" in race.leads]),
        ("the same on two cores, over our one", 1.8, [race.second_core for race in exact]),
        ("SIS, over EoN", 40, [race.lead for race in others if not race.work.settings]),
        ("`ic`, `wc` and `lt`, over CyNetDiff", 1.5, [race.lead for race in stepped]),
        ("`dispatch: each`, over EoN", 8, [race.lead for race in others if race.work.settings]),
    ]
    return [
        [
            label,
            f"{np.median(ratios):.3g}×",
            f"{min(ratios):.3g} to {max(ratios):.3g}",
            f"{aim}×: {sum(ratio >= aim for ratio in ratios)} of {len(ratios)}" if aim else "",
        ]
        for label, aim, ratios in aims
        if ratios
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("edge_lists", nargs="*", type=Path, help="further graphs, ids from 0")
    parser.add_argument("--graph", default="", help="only graphs with this in their name")
    parser.add_argument("--work", default="", help="only workloads with this in their name")
    parser.add_argument("--seconds", type=float, default=0.8, help="for each of our turns")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    print(describe_machine("scipy", "EoN", "cynetdiff"), two_core_ceiling())
    remaining = {n: g for n, g in graphs(options.edge_lists).items() if options.graph in n}
    rows = {label: [label] for label in WORKLOADS if options.work in label}
    header, races, differing = ["work"], [], []
    for name in list(remaining):
        graph = remaining.pop(name)
        header.append(f"{name}: {graph.users:,} users, {graph.plain.ecount():,} edges")
        for label, row in rows.items():
            races.append(found := race(WORKLOADS[label], graph, options.seconds, options.rounds))
            row.append(
                f"**{found.lead:.3g}×** {found.milliseconds}" if found.lead else found.milliseconds
            )
            differing += [f"{label} on {name}"] * (not found.agrees)
            print(name, label, row[-1], f"two cores {found.second_core:.2f}×", file=sys.stderr)
    print_table(["work", "median", "range", "aim: rows that meet it"], summary(races))
    print()
    print_table(header, list(rows.values()))
    sys.exit(f"The mean outcomes differ: {differing}" if differing else None)


if __name__ == "__main__":
    main()
