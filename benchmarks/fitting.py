"""Measures the intervals of `recspread fit`, its speed, and its forecasts on real cascades.

python benchmarks/fitting.py [FOLDER] [--only coverage|curves|speed|backtests] [--trials N]

FOLDER holds stackexchange-android and ciaodvd. Without it, only simulated logs are backtested.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import yaml
from machine import describe_machine, print_table

import recspread

RATES = {"beta0": 0.06, "decay": 0.1, "outside": 0.001}
FAST = {name: 4 * rate for name, rate in RATES.items()}
QUICK = {"backtest": False, "compare": [], "work": 1}


def scenario(seed, items, users=2000, **rates):
    return {
        "seed": seed,
        "replicates": 1,
        "report": False,
        "time": {"horizon": 28},
        "network": {"generator": "barabasi_albert", "users": users},
        "model": RATES | rates,
        "items": [f"item {number}" for number in range(items)],
        "seeding": {"strategies": "random", "budget": "1%"},
    }


def adoptions(result):
    return result.events[["item", "user", "time"]]


def in_days(result):
    return adoptions(result).assign(time=np.floor(result.events["time"]))


def daily_totals(result):
    curve = result.curves.query("measure == 'adopted'")
    return pd.DataFrame({"time": curve["time"], "share": curve["mean"]})


def coverage_row(name, trials, log_of, settings, **changes):
    tables = []
    for seed in range(trials):
        keys = scenario(seed, **changes)
        tables.append(recspread.fit(keys | {"fit": settings}, log=log_of(recspread.run(keys))).fit)
    table, cells = pd.concat(tables), [name]
    for parameter, truth in keys["model"].items():
        rows = table[table["parameter"] == parameter]
        covered = ((rows["low"] <= truth) & (truth <= rows["high"])).mean()
        bias = f" ({rows['estimate'].mean() / truth - 1:+.1%})" if truth else ""
        cells.append(f"{covered:.1%}{bias}")
    return cells


def coverage(trials):
    print(f"\nCoverage of 95% intervals over {trials} trials (and the mean estimate's bias)\n")
    cases = [
        ("1 item", adoptions, {"items": 1}),
        ("3 items", adoptions, {"items": 3}),
        ("10 items", adoptions, {"items": 10}),
        ("1 item, no decay", adoptions, {"items": 1, "beta0": 0.02, "decay": 0}),
        ("1 item, whole days", in_days, {"items": 1}),
        ("10 items, whole days", in_days, {"items": 10}),
        ("1 item, whole days, four times as fast", in_days, {"items": 1} | FAST),
    ]
    rows = [coverage_row(name, trials, log_of, QUICK, **keys) for name, log_of, keys in cases]
    print_table(["log", *RATES], rows)


def curves(trials):
    print(f"\nThe same for aggregate curves, over {trials} trials\n")
    row = coverage_row("daily totals of 1 item", trials, daily_totals, {"backtest": False}, items=1)
    print_table(["log", *RATES], [row])


def children_seconds(times):
    return times.children_user + times.children_system


def speed():
    print("\nThe whole command, with its backtest and report\n")
    rows = []
    for items, users, log_of in (
        (110, 20_000, adoptions),
        (110, 20_000, in_days),
        (1, 2_000_000, adoptions),
    ):
        keys = scenario(0, items, users)
        log = log_of(recspread.run(keys))
        with tempfile.TemporaryDirectory() as folder:
            log.to_csv(Path(folder, "log.csv"), index=False)
            Path(folder, "s.yaml").write_text(yaml.safe_dump(keys | {"report": True}))
            command = [sys.executable, "-m", "recspread", "fit", "s.yaml", "--log", "log.csv"]
            started, before = perf_counter(), os.times()
            subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            seconds, after = perf_counter() - started, os.times()
        cpu = children_seconds(after) - children_seconds(before)
        times = "whole days" if log_of is in_days else "exact"
        sizes = [f"{size:,}" for size in (len(log), items, users)]
        rows.append([*sizes, times, f"{seconds:.1f}", f"{cpu:.1f}"])
    print_table(["adoptions", "items", "users", "times", "seconds", "CPU seconds"], rows)


def stack_exchange(folder):
    """Read a log in which a line is a seed, then pairs of a user and the seconds since the seed."""
    files = (folder / f"{part}.txt" for part in ("train", "val", "test"))
    rows = []
    for item, line in enumerate(line for file in files for line in file.read_text().splitlines()):
        seed, *rest = line.split()
        rows.append((item, seed, 0.0))
        for user, seconds in zip(rest[::2], rest[1::2], strict=True):
            rows.append((item, user, float(seconds)))
    log = {"file": pd.DataFrame(rows, columns=["item", "user", "time"]), "time_unit": "second"}
    return {"network": {"file": folder / "graph.txt", "directed": False}, "log": log}


def ciao(folder):
    """Every review counts as an adoption, whatever its rating."""
    trusts = {"file": folder / "trusts.txt", "reverse": True}
    log = {"file": folder / "movie-ratings.txt", "columns": {"user": 1, "item": 2, "time": 6}}
    return {"network": trusts, "log": log}


def backtest_row(name, label, results):
    tables = pd.concat(result.tables["backtest"] for result in results)
    scores = tables.groupby("method", sort=False).mean()
    model = scores.loc["model"]
    cells = [f"{model['cut']:,.0f}", f"{model['items'] * len(results):,.0f}"]
    cells += [f"{value:.1f}" for value in (model["actual"], model["forecast"], *scores["error"])]
    return [name, label, *cells, f"{model['coverage']:.0%}"]


def backtests(folder, trials):
    print("\nBacktests: adoptions per item after the cut\n")
    worlds = (scenario(seed, items=5) for seed in range(trials))
    fits = [recspread.fit(keys, log=adoptions(recspread.run(keys))) for keys in worlds]
    rows = [backtest_row(f"{trials} simulated logs", "default", fits)]
    for name, read, label, settings in PUBLIC if folder else ():
        keys = read(folder / name) | {"fit": settings | {"work": 100_000_000}}
        rows.append(backtest_row(name, label, [recspread.fit(keys)]))
    header = ["log", "settings", "cut (day)", "items", "actual", "forecast"]
    print_table([*header, "model's error", "Bass's", "no more's", "within the band"], rows)


PUBLIC = [
    ("stackexchange-android", stack_exchange, "default", {}),
    ("stackexchange-android", stack_exchange, "`per_item: true`", {"per_item": True}),
    ("ciaodvd", ciao, "default", {}),
    ("ciaodvd", ciao, "`shape: power_law`", {"shape": "power_law"}),
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--only", choices=["coverage", "curves", "speed", "backtests"])
    parser.add_argument("--trials", type=int, default=200)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(describe_machine("scipy"))
    parts = {"coverage": lambda: coverage(arguments.trials), "speed": speed}
    parts["curves"] = lambda: curves(arguments.trials // 4)
    parts["backtests"] = lambda: backtests(arguments.folder, arguments.trials // 5)
    for name, part in parts.items():
        if arguments.only in (None, name):
            part()


if __name__ == "__main__":
    main()
