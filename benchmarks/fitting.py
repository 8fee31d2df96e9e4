"""Measures the intervals of `recspread fit`, its claims of word of mouth, and its speed.

python benchmarks/fitting.py [--only coverage|curves|claims|speed] [--trials N] [--against PYTHON]

PYTHON has another version of recspread, whose command is then timed in turn with this one's.
"""

import argparse
import subprocess
import sys
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from time import perf_counter

import fit_worlds
import numpy as np
import pandas as pd
import yaml
from machine import describe_machine, print_table

import recspread

RATES = {"beta0": 0.06, "decay": 0.1, "outside": 0.001}
FAST = {name: 4 * rate for name, rate in RATES.items()}
FROM_ADOPTION = {"clock": "adoption", "decay": 0.4, "beta0": 0.08}
FADING_INTEREST = {"outside": 0.02, "outside_shape": {"exponent": 1, "timescale": 5}}
QUICK = {"backtest": False, "compare": [], "work": 1, "ahead": 0}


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


def estimates(log_of, settings, changes, seed):
    keys = scenario(seed, **changes)
    log = log_of(recspread.run(keys, threads=1))
    bare = {"network": keys["network"], "time": keys["time"], "seed": seed, "report": False}
    asked = keys if log_of is daily_totals else bare
    return recspread.fit(asked | {"fit": settings}, log=log, threads=1).fit


def coverage_row(name, trials, log_of, settings, **changes):
    with ProcessPoolExecutor() as pool:
        table = pd.concat(pool.map(partial(estimates, log_of, settings, changes), range(trials)))
    cells = [name]
    for parameter in RATES:
        rows, truth = table[table["parameter"] == parameter], (RATES | changes)[parameter]
        given, rows = rows["identified"].mean(), rows[rows["identified"]]
        covered = ((rows["low"] <= truth) & (truth <= rows["high"])).mean()
        bias = f" ({rows['estimate'].mean() / truth - 1:+.1%})" if truth else ""
        cells.append(f"{covered:.1%}{bias}" + f", given in {given:.0%}" * bool(given < 0.995))
    return cells


def coverage(trials):
    print(f"\nCoverage of 95% intervals over {trials} trials (and the mean estimate's bias)\n")
    cases = [
        ("1 item", adoptions, {"items": 1}),
        ("3 items", adoptions, {"items": 3}),
        ("10 items", adoptions, {"items": 10}),
        ("1 item, no decay", adoptions, {"items": 1, "beta0": 0.02, "decay": 0}),
        ("3 items, fading from the adoption", adoptions, {"items": 3} | FROM_ADOPTION),
        ("3 items, fading interest", adoptions, {"items": 3} | FADING_INTEREST),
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


def claim(world, seed):
    keys, share = fit_worlds.simulate(world, seed)
    found = recspread.fit(keys | {"fit": QUICK}, threads=1).fit_influence.iloc[0]
    return {"share": share, **found}


def claims(trials):
    print(f"\nClaims of word of mouth in {trials} logs each, and the shares of adoptions\n")
    rows = []
    with ProcessPoolExecutor() as pool:
        for name, world in (fit_worlds.WITHOUT | fit_worlds.WITH).items():
            found = pd.DataFrame(pool.map(partial(claim, world), range(1000, 1000 + trials)))
            claimed = found[found["claimed"]] if world.strength else found
            controlled = f"{claimed['controlled_share'].mean():.0%}" if world.strength else ""
            shares = [
                f"{found['share'].mean():.0%}",
                controlled,
                f"{claimed['plain_share'].mean():.0%}",
            ]
            rows.append([name, f"{found['claimed'].mean():.1%}", *shares])
    print_table(["log", "claimed in", "true share", "controlled", "plain"], rows)


def seconds_to_fit(python, folder):
    command = [python, "-m", "recspread", "fit", "s.yaml", "--log", "log.csv", "--force"]
    started = perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return perf_counter() - started


def speed(pythons):
    print("\nSeconds for the whole command, with its backtest and report; the best of two\n")
    unequal = {"beta0": 0.02, "outside": 0.02, "outside_shape": {"exponent": 1, "timescale": 10}}
    appeals = np.random.default_rng(0).lognormal(-0.5, 1, 250)
    items = [{"id": at, "outside": 0.02 * appeal} for at, appeal in enumerate(appeals.tolist())]
    cases = {
        "alike": (scenario(0, 110, 20_000), adoptions),
        "alike, in whole days": (scenario(0, 110, 20_000), in_days),
        "unequal and fading": (scenario(0, 1, 20_000, **unequal) | {"items": items}, adoptions),
        "one": (scenario(0, 1, 2_000_000), adoptions),
    }
    rows = []
    for name, (keys, log_of) in cases.items():
        log = log_of(recspread.run(keys))
        with tempfile.TemporaryDirectory() as folder:
            log.to_csv(Path(folder, "log.csv"), index=False)
            bare = {"network": keys["network"], "time": keys["time"]}
            Path(folder, "s.yaml").write_text(yaml.safe_dump(bare))
            times = np.min([[seconds_to_fit(one, folder) for one in pythons] for _ in range(2)], 0)
        sizes = [f"{size:,}" for size in (len(log), len(keys["items"]), keys["network"]["users"])]
        rows.append([name, *sizes, *(f"{seconds:.1f}" for seconds in times)])
    print_table(["items", "adoptions", "count", "users", "this", "other"][: len(rows[0])], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["coverage", "curves", "claims", "speed"])
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--against", nargs=1, default=[])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    print(describe_machine("scipy"))
    parts = {
        "coverage": lambda: coverage(arguments.trials),
        "curves": lambda: curves(arguments.trials // 4),
        "claims": lambda: claims(arguments.trials),
        "speed": lambda: speed([sys.executable, *arguments.against]),
    }
    for name, part in parts.items():
        if arguments.only in (None, name):
            part()


if __name__ == "__main__":
    main()
