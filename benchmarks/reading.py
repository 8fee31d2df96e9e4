"""Times reading a CSV of edges into a network, beside pandas and SciPy by hand.

python benchmarks/reading.py [EDGES]

Both sides end with each user's neighbours in sorted rows, with repeats merged. They take turns
in one process, and each figure is the median of three.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import pandas as pd
from machine import describe_machine, print_table
from scipy import sparse

from recspread.engine.network import from_table
from recspread.inputs.readers import read_edges

EDGES_PER_USER, TURNS = 10, 3


def write_edges(path: Path, edges: int, prefix: str, is_weighted: bool) -> None:
    ends = np.random.default_rng(0).integers(0, edges // EDGES_PER_USER, (edges, 2))
    table = pd.DataFrame(ends, columns=["source", "target"])
    weights = {"weight": (ends.sum(axis=1) % 100 + 1) / 100} if is_weighted else {}
    if prefix:
        table = prefix + table.astype("str")
    table.assign(**weights).to_csv(path, index=False)


def by_hand(path: Path) -> int:
    table = pd.read_csv(path)
    ends = pd.concat([table["source"], table["target"]])
    codes = ends.to_numpy() if ends.dtype.kind == "i" else pd.factorize(ends)[0]
    users, weights = codes.max() + 1, table.get("weight", np.ones(len(table)))
    matrix = sparse.csr_array((weights, np.split(codes, 2)), shape=(users, users))
    both_ways = matrix + matrix.T
    return both_ways.nnz - np.count_nonzero(both_ways.diagonal())


def by_recspread(path: Path) -> int:
    return len(from_table(read_edges(path).edges, directed=False).arcs)


def compare(path: Path) -> list[str]:
    seconds, arcs = {by_hand: [], by_recspread: []}, set()
    for _ in range(TURNS):
        for read, times in seconds.items():
            started = perf_counter()
            arcs.add(read(path))
            times.append(perf_counter() - started)
    assert len(arcs) == 1, f"The two networks differ: {arcs}"
    theirs, ours = map(median, seconds.values())
    return [f"{theirs:.2f} s", f"{ours:.2f} s", f"{ours / theirs:.2f}"]


def main(edges: int) -> None:
    cases = {
        "numbered users": ("", False),
        "numbered users, with weights": ("", True),
        "named users": ("user_", False),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.csv")
        for name, form in cases.items():
            write_edges(path, edges, *form)
            rows.append([name, *compare(path)])
    print(describe_machine("pandas", "scipy"))
    print_table([f"{edges:,} edges", "by hand", "recspread", "ratio"], rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
