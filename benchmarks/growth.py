"""Each command at one size and at ten times that: time and memory should grow tenfold at most.

python benchmarks/growth.py [WORD]    # only the rows with this word
"""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml
from machine import describe_machine, print_table
from scale import measure

SIZES = 10_000, 100_000
ROUNDS = "seeding.rounds=week seeding.lists=1 items.top=50 replicates=2 keep_events=0"
COLD = "data.synthetic.source.overlap=0.7 data.cold=20% evaluation.reach=false"
JOBS = {
    "`check`": ("check", ""),
    "`run`": ("run", ""),
    "`run`, `optimal`": ("run", "seeding.strategies=[optimal] items.top=1"),
    "`run`, five learners": ("run", "seeding.strategies=[als,ease,mf,user_knn,cluster]"),
    "`run`, rounds": ("run", ROUNDS),
    "`run`, a sweep": ("run", "sweep.model.beta0=[0.02,0.04,0.06,0.08]"),
    "`fidelity`": ("fidelity", ""),
    "`cascades`": ("cascades", "replicates=2 keep_exposures=true"),
    "`fit`": ("fit", "log.file=log/events.parquet"),
    "`evaluate`": ("evaluate", ""),
    "`evaluate`, cross-domain": ("evaluate", f"{COLD} seeding.strategies=[emcdr,cmf,kerkt]"),
}


def scenario(users: int) -> dict[str, Any]:
    return {
        "replicates": 20,
        "time": {"horizon": "4 weeks"},
        "network": {"generator": "watts_strogatz", "mean_degree": 12, "rewire": 0.2},
        "data": {"synthetic": {"users": users, "items": 2000, "views": 40}},
        "model": {"beta0": "0.06/day", "decay": "0.1/day"},
        "items": {"top": 5},
        "seeding": {"strategies": ["collaborative", "content"], "budget": "1%"},
        "group_by": "user.city",
    }


def timed(command: str, changes: str, out: str = "result") -> list[str]:
    settings = [word for change in changes.split() for word in ("--set", change)]
    writing = [] if command == "check" else ["--out", out, "--force"]
    return measure(command, "scenario.yaml", *settings, *writing)


def main() -> None:
    print(describe_machine(), end="\n\n")
    rows = {name: [name] for name in JOBS if "".join(sys.argv[1:]) in name}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for users in SIZES:
            Path("scenario.yaml").write_text(yaml.safe_dump(scenario(users)))
            timed("run", "replicates=1 report=false", out="log")
            for name, row in rows.items():
                if users == SIZES[0]:
                    timed(*JOBS[name])  # The first run may have to compile.
                row += timed(*JOBS[name])
    header = [f"{users:,} users, {unit}" for users in SIZES for unit in ("s", "GB")]
    print_table(["command", *header], list(rows.values()))


if __name__ == "__main__":
    main()
