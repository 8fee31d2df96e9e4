"""Cross-domain recommenders on Douban, in both directions: the table of the findings page.

    python benchmarks/douban.py FOLDER [STRATEGY ...]

FOLDER holds book.dat and music.dat: user, item and rating, separated by tabs.
"""

import sys
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from machine import describe_machine, print_table

import recspread

METHODS = "emcdr sscdr tmcdr cmf cst kerkt conet ppgn shared_dnn cdl dmf_cdr"
ALS_CHOICES = [
    {"kind": "als", "options": {"factors": factors, "penalty": penalty, "confidence": confidence}}
    for factors, penalty, confidence in product([16, 32, 64], [15, 30, 60], [4, 9])
]
LAUNCH = {
    "replicates": 30,
    "time": {"horizon": "4 weeks"},
    "network": {"generator": "barabasi_albert", "m": 3},
    "model": {"beta0": "0.1/day", "decay": "0.1/day"},
    "items": {"top": 200},
    "group_by": "user.cold",
    "keep_events": 0,
}
COLUMNS = [
    *("cold NDCG", "warm NDCG", "cold MAE", "warm MAE"),
    *("seconds", "cold reach", "coverage", "diversity"),
]


def with_error(value: pd.Series, error: pd.Series, decimals: int = 3) -> pd.Series:
    shown = f"{{:.{decimals}f}}".format
    return value.map(shown) + " ± " + error.map(shown)


def metric(result: recspread.Result, name: str) -> pd.Series:
    rows = result.evaluation[result.evaluation["metric"] == name].set_index("recommender")
    return with_error(rows["value"], rows["se"])


def audiences(log: Path) -> pd.DataFrame:
    """Douban has no categories, so two items count as alike if the same users rated them."""
    rows = pd.read_csv(log, sep="\t", names=["user", "item", "rating"], dtype=str)
    return rows.groupby("item")["user"].agg("|".join).rename("audience").reset_index()


def evaluate(data: dict[str, Any], strategies: list[Any], **settings: Any) -> recspread.Result:
    scenario = {"data": data, "seeding": {"strategies": strategies}}
    return recspread.evaluate(scenario | {"evaluation": {"neighbours": [], **settings}})


def tuned_als(data: dict[str, Any]) -> dict[str, Any]:
    trial = evaluate(data, ALS_CHOICES, split="random", validation=True)
    return ALS_CHOICES[trial.evaluation.query("metric == 'ndcg@10'")["value"].argmax()]


def cold_reach(data: dict[str, Any], strategies: list[Any]) -> pd.Series:
    """Adoptions for each cold user, when everyone is shown five of the 200 items."""
    seeding = {"strategies": strategies, "lists": 5, "splits": 3}
    groups = recspread.run(LAUNCH | {"data": data, "seeding": seeding}).groups
    cold = groups[groups["group"] == "yes"].set_index("strategy")
    return with_error(cold["adopted"] * cold["items"], cold["se"] * cold["items"], 2)


def direction(source: Path, target: Path, methods: list[str]) -> list[list[str]]:
    data = {"path": target, "source": source, "cold": 0.2}
    strategies = ["popularity", "source_bias", tuned_als(data), *methods]
    described = data | {"items": audiences(target), "features": "audience"}
    cold = evaluate(described, strategies, split="cold")
    warm = evaluate(data, strategies, split="random")
    times = cold.tables["evaluation_times"].set_index("recommender")
    cells = [
        *(metric(result, name) for name in ("ndcg@10", "mae") for result in (cold, warm)),
        (times["fit_seconds"] + times["test_seconds"]).map("{:.1f}".format),
        cold_reach(data, strategies),
        metric(cold, "coverage@10"),
        metric(cold, "diversity@10"),
    ]
    print(f"{target.stem}: als has {strategies[2]['options']}. Tested users: ", end="")
    print(f"{cold.manifest['tested_users']} cold, {warm.manifest['tested_users']} warm.")
    print(f"Cold: {cold.verdict}\nWarm: {warm.verdict}\n")
    table = pd.concat(cells, axis=1).fillna("")
    heading = [f"**{source.stem} → {target.stem}**", *[""] * len(COLUMNS)]
    return [heading, *([f"`{name}`", *row] for name, row in table.iterrows())]


def main() -> None:
    print(describe_machine("torch"), end="\n\n")
    folder, methods = Path(sys.argv[1]), sys.argv[2:] or METHODS.split()
    books, music = folder / "book.dat", folder / "music.dat"
    rows = [*direction(books, music, methods), *direction(music, books, methods)]
    print_table(["method", *COLUMNS], rows)


if __name__ == "__main__":
    main()
