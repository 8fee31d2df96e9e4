"""A year of daily rounds for 27,244 users and 200 items, through the whole of `recspread.run`."""

import sys
import warnings
from time import perf_counter

from machine import describe_machine, print_table

import recspread

STRATEGIES = "popularity collaborative content als ease cluster mf user_knn hybrid"
YEAR = {
    "replicates": 1,
    "time": {"horizon": "365 days", "bin": "week"},
    "network": {"generator": "barabasi_albert", "m": 3},
    "data": {"synthetic": {}},
    "model": {"beta0": "0.01/day", "decay": "0.01/day"},
    "items": {"top": 200},
    "keep_events": 0,
}


def seconds(strategy: str, active: str, days: int = 365) -> str:
    rounds = {"every": "day", "active": active, "until": days}
    seeding = {"strategies": strategy, "lists": 1, "rounds": rounds}
    started = perf_counter()
    recspread.run(YEAR | {"seeding": seeding}, threads=1, progress=False)
    return f"{perf_counter() - started:.0f}"


def main() -> None:
    print(describe_machine(), end="\n\n")
    warnings.filterwarnings("ignore", "These rounds can show everyone")
    rows = []
    for strategy in sys.argv[1:] or STRATEGIES.split():
        seconds(strategy, "10%", days=2)  # compiles
        rows.append([f"`{strategy}`", seconds(strategy, "100%"), seconds(strategy, "10%")])
    print_table(["strategy", "all users every day, s", "a tenth of them, s"], rows)


if __name__ == "__main__":
    main()
