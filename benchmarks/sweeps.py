"""Time whole sweeps beside their largest point alone, through `recspread.run` on one core."""

from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
from graphs import graphs
from machine import describe_machine, print_table

import recspread

ROUNDS = 3
RATES = {"model.beta0": np.linspace(0.02, 0.2, 10), "model.decay": np.linspace(0.05, 0.5, 10)}
BUDGETS = {"seeding.budget": [f"{tenths / 10}%" for tenths in range(1, 11)]}
SWEEPS = {
    "100 points of `beta0` × `decay`": ({"beta0": 0.2, "decay": 0.05}, RATES),
    "10 budgets, reaching a sixth of the users": ({"beta0": 0.04, "decay": 0.1}, BUDGETS),
    "10 budgets, reaching nearly all": ({"beta0": 0.2, "decay": 0.05}, BUDGETS),
    "10 budgets under `wc`": ({"kind": "wc"}, BUDGETS),
}


def seconds(scenario: dict[str, Any]) -> float:
    started = perf_counter()
    recspread.run(scenario, threads=1, progress=False)
    return perf_counter() - started


def cell(network: recspread.Network, replicates: int, model: Any, sweep: Any) -> str:
    largest = {
        "replicates": replicates,
        "keep_events": 0,
        "time": {"horizon": 28},
        "network": network,
        "model": model,
        "seeding": {"strategies": ["degree", "random"], "budget": "1%"},
    }
    seconds(largest | {"replicates": 1})
    turns = [(seconds(largest | {"sweep": sweep}), seconds(largest)) for _ in range(ROUNDS)]
    whole = median(swept for swept, _ in turns)
    return f"**{median(swept / alone for swept, alone in turns):.1f}×** {whole:.2f} s"


def main() -> None:
    print(describe_machine(), end="\n\n")
    known = graphs([])
    cases = {
        f"{known[name].users:,} users, {replicates:,} replicates": (known[name].network, replicates)
        for name, replicates in (("scale-free", 100), ("scale-free", 1000), ("million", 10))
    }
    rows = [[name, *(cell(*case, *own) for case in cases.values())] for name, own in SWEEPS.items()]
    print_table(["sweep", *cases], rows)


if __name__ == "__main__":
    main()
