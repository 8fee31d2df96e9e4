"""Small inputs and helpers that several test files share."""

import os
from pathlib import Path

import pandas as pd
import pytest

import recspread

ROOT = Path(__file__).parents[2]

EFFORT = int(os.environ.get("RECSPREAD_EFFORT", "1"))
"""A factor on the samples of statistical tests. Their limits tighten with its root."""


def public_data(name):
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the public data set {name} is not in ../shared/data")
    return path


def edges(text, **columns):
    """A table from "a-b b-c"."""
    pairs = [pair.split("-") for pair in text.split()]
    return pd.DataFrame(pairs, columns=["source", "target"]).assign(**columns)


def scenario(**changes):
    """One edge and one seed, to be varied."""
    return {
        "replicates": 1,
        "time": {"horizon": 2},
        "network": edges("a-b"),
        "model": {"beta0": 0.5},
        "seeding": {"users": ["a"]},
        "report": False,
    } | changes


def run(**changes):
    return recspread.run(scenario(**changes))


def generated(**changes):
    """A few hundred users and two strategies."""
    return (
        scenario(
            replicates=6,
            time={"horizon": 6},
            network={"generator": "barabasi_albert", "users": 300},
            model={"beta0": 0.15, "decay": 0.1},
            seeding={"strategies": ["random", "degree"], "budget": 5},
        )
        | changes
    )


def platform(**changes):
    """A small synthetic platform."""
    return (
        generated(
            network={"generator": "barabasi_albert"},
            data={"synthetic": {"users": 400, "items": 100, "views": 20}},
            items={"top": 3},
            seeding={"strategies": ["popularity", "collaborative", "content"], "budget": "3%"},
        )
        | changes
    )


def changing_lead(first="pairs", second="hub"):
    """Ten seeds who reach nobody else, against one with 60 friends. They tie at beta0 = 0.01625."""
    links = [f"hub-f{at}" for at in range(60)] + [f"a{at}-b{at}" for at in range(5)]
    paired = [f"{side}{at}" for side in "ab" for at in range(5)]
    strategies = [{"users": paired, "name": first}, {"users": ["hub"], "name": second}]
    return scenario(
        replicates=20,
        time={"horizon": 10},
        network=edges(" ".join(links)),
        model={"beta0": 0.01625},
        seeding={"strategies": strategies},
        report=True,
    )


def curve(result, measure="adopted", **where):
    """The mean of one curve, by time."""
    rows = result.curves
    for column, value in ({"measure": measure, "by": "all"} | where).items():
        rows = rows[rows[column] == value]
    return rows.set_index("time")["mean"]


def assert_same_tables(first, second, names=None):
    for name in names or first.tables:
        pd.testing.assert_frame_equal(first.tables[name], second.tables[name], check_exact=True)


def listing(folder):
    """The content of each file in a folder or below it."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def adoptions(data):
    """The distinct pairs that a reader counted as adoptions."""
    return data.pairs.loc[data.pairs["adopted"], ["user", "item"]].astype("str").drop_duplicates()
