"""A small platform with real-looking interactions, whose tastes and friendships are known."""

import igraph
import numpy as np
import pandas as pd

USERS, GROUPS, ITEMS = 400, 4, 40
SPLIT = {"at": "2024-03-01"}


def likes(seed=0):
    """Users mostly adopt the items of their own group, on days from January to April."""
    random = np.random.default_rng(seed)
    is_own = np.arange(USERS)[:, None] % GROUPS == np.arange(ITEMS) % GROUPS
    user, item = np.nonzero(random.random(is_own.shape) < np.where(is_own, 0.7, 0.02))
    time = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 121, len(user)), "D")
    return pd.DataFrame({"user": user, "item": item, "time": time})


def friends():
    """Every 25th user has about 100 friends, and the others are on a ring."""
    random = np.random.default_rng(0)
    hubs = np.arange(0, USERS, 25).repeat(120)
    pairs = [
        *igraph.Graph.Ring(USERS).get_edgelist(),
        *zip(hubs, random.integers(USERS, size=len(hubs)), strict=True),
    ]
    return pd.DataFrame(pairs, columns=["source", "target"]).query("source != target")


def scores(of):
    """A table of every pair, from a function of users and items."""
    user, item = np.indices((USERS, ITEMS)).reshape(2, -1)
    return pd.DataFrame({"user": user, "item": item, "score": of(user, item)})


def dated(strategies, beta0=0.0, seed=0, **seeding):
    return {
        "seed": seed,
        "replicates": 20,
        "report": False,
        "time": {"horizon": 30},
        "network": friends(),
        "data": likes(seed),
        "model": {"beta0": beta0},
        "items": list(range(6)),
        "seeding": {"strategies": strategies, "budget": 12, **seeding},
    }


def means(result, measure):
    rows = result.summary[result.summary["measure"] == measure]
    return rows.set_index("strategy")["mean"]
