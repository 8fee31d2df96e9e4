"""Time whole commands in fresh processes: start-up, large inputs and their peak memory."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
import yaml
from machine import describe_machine, print_table

COMMAND = Path(sys.executable).with_name("recspread")
QUIET: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SCENARIO = {
    "replicates": 10,
    "time": {"horizon": 5},
    "model": {"beta0": 1, "decay": 0.5},
    "seeding": {"strategies": ["random"], "budget": "1%"},
    "report": False,
}


def measure(*arguments: Any, repeats: int = 1, **environment: str) -> list[str]:
    """The median wall time and the peak memory."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment
    seconds = []
    for _ in range(repeats):
        started = perf_counter()
        child = subprocess.Popen([COMMAND, *arguments], env=environment, **QUIET)
        _, status, usage = os.wait4(child.pid, 0)
        seconds.append(perf_counter() - started)
        if status:
            sys.exit(f"recspread {' '.join(map(str, arguments))} failed.")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return [f"{median(seconds):.3g}", f"{peak / 1e9:.2f}"]


def run(name: str = "", **changes: Any) -> list[str]:
    if not name:
        Path(name := "scenario.yaml").write_text(yaml.safe_dump(SCENARIO | changes))
    return ["run", name, "--out", "result", "--force", "--threads", "2"]


def generated(users: int) -> dict[str, Any]:
    return {"generator": "barabasi_albert", "users": users, "m": 3}


def edge_file(edges: int) -> dict[str, Any]:
    draws = np.random.default_rng(0)
    for start in range(0, edges, 1_000_000):  # A child's peak memory starts from its parent's.
        pairs = pd.DataFrame(draws.integers(edges // 3, size=(1_000_000, 2)))
        pairs.to_csv("edges.csv", index=False, header=False, mode="a" if start else "w")
    return {"file": "edges.csv"}


def rows() -> dict[str, list[str]]:
    tiny, cache = run(network=generated(200)), str(Path("cache").absolute())
    found = {
        "`--help`": measure("--help", repeats=5),
        "200 users, first use (compiles)": measure(*tiny, NUMBA_CACHE_DIR=cache),
        "200 users": measure(*tiny, repeats=5),
        "200 users, with the report": measure(*tiny, "--set", "report=true", repeats=3),
    }
    for name in ("demo", "paper-daily", "paper-weekly", "paper-yearly", "paper-comparison"):
        found[f"`run {name}`"] = measure(*run(name), repeats=3)
    found["`fidelity demo`"] = measure("fidelity", *run("demo")[1:], repeats=3)
    for edges in (1_000_000, 10_000_000):
        found[f"A file of {edges:,} edges"] = measure(*run(network=edge_file(edges), replicates=2))
    for count in (10, 100):
        found[f"1,000,000 generated users, {count} replicates"] = measure(
            *run(network=generated(1_000_000), replicates=count)
        )
    found["10,000,000 generated users"] = measure(*run(network=generated(10_000_000)))
    found["A file of 30,000,000 edges, 10,000,000 users"] = measure(
        *run(network=edge_file(30_000_000))
    )
    return found


def main() -> None:
    print(describe_machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print_table(["command", "seconds", "GB"], [[name, *row] for name, row in rows().items()])


if __name__ == "__main__":
    main()
