"""Strategy `optimal` beside the baselines and PyNetIM's IMM: 50 seeds under weighted cascade.

PyNetIM takes minutes to build, so it is no development dependency: `pip install pynetim`.
"""

import sys
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from graphs import graphs
from machine import describe_machine, print_table
from pynetim import IMGraph, IMMAlgorithm

import recspread

BUDGET, ROUNDS = 50, 5


def run(network: Any, strategies: list[Any], **keys: Any) -> recspread.Result:
    ranks = any(isinstance(strategy, str) for strategy in strategies)
    scenario = {
        "time": {"horizon": "end"},
        "network": network,
        "model": {"kind": "wc"},
        "seeding": {"strategies": strategies, "budget": BUDGET if ranks else None},
    }
    return recspread.run(scenario | keys, threads=1, progress=False)


def ours(network: recspread.Network, seed: int) -> tuple[float, list[str]]:
    started = perf_counter()
    result = run(network, ["optimal"], replicates=1, seed=seed)
    return perf_counter() - started, result.seeds["user"].tolist()


def imm(network: recspread.Network, seed: int) -> tuple[float, list[str]]:
    arcs = network.arcs[["source", "target"]].to_numpy()
    chances = 1 / np.bincount(arcs[:, 1])[arcs[:, 1]]
    graph = IMGraph([*map(tuple, arcs.tolist())], weights=chances.tolist(), renumber=False)
    started = perf_counter()
    chosen = IMMAlgorithm(graph, model="IC", epsilon=0.1, random_seed=seed).run(k=BUDGET)
    return perf_counter() - started, network.users[list(chosen)].tolist()


def row(network: recspread.Network) -> list[str]:
    ours(network, 0)
    turns = [(ours(network, seed), imm(network, seed)) for seed in range(ROUNDS)]
    listed = [
        {"name": f"{name} {seed}", "users": users}
        for seed, turn in enumerate(turns)
        for name, (_, users) in zip(("optimal", "IMM"), turn, strict=True)
    ]
    scoring = {"replicates": 5000, "seed": ROUNDS, "keep_events": 0}
    runs = run(network, [*listed, "degree", "pagerank", "kcore"], **scoring).runs
    reach = runs.groupby(runs["strategy"].str.split().str[0], sort=False)["reach"].mean()
    seconds = [median(spent for spent, _ in side) for side in zip(*turns, strict=True)]
    return [*(f"{mean:,.0f}" for mean in reach), *(f"{spent:.2f}" for spent in seconds)]


def main() -> None:
    print(describe_machine("pynetim"), end="\n\n")
    networks = {"scale-free": graphs([])["scale-free"].network}
    for path in map(Path, sys.argv[1:]):
        networks[path.parent.name] = run(path, ["degree"], replicates=1).network
    header = ["network", "`optimal`", "IMM", "`degree`", "`pagerank`", "`kcore`"]
    rows = [[name, *row(network)] for name, network in networks.items()]
    print_table([*header, "`optimal`, s", "IMM, s"], rows)


if __name__ == "__main__":
    main()
