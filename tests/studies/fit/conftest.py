import pytest

import recspread

QUICK = {"backtest": False, "compare": [], "work": 1, "ahead": 0}


@pytest.fixture(scope="session")
def world():
    """A scenario whose rates are to be found again."""

    def keys(**changes):
        return {
            "replicates": 1,
            "report": False,
            "time": {"horizon": 21},
            "network": {"generator": "barabasi_albert", "users": 1000},
            "model": {"beta0": 0.08, "decay": 0.1, "outside": 0.002},
            "items": list("abcdef"),
            "seeding": {"strategies": "random", "budget": 10},
        } | changes

    return keys


@pytest.fixture(scope="session")
def log_of():
    return lambda keys: recspread.run(keys).events[["item", "user", "time"]]


@pytest.fixture(scope="session")
def fit():
    """With no more work than the estimates need, unless the settings ask for it."""
    return lambda keys, log, **settings: recspread.fit(keys | {"fit": QUICK | settings}, log=log)
