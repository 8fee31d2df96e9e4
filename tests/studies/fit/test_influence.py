"""Word of mouth is claimed where there is some, and not for what only passes for it."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import recspread

from support import EFFORT

WORLDS = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/fit_worlds.py"))


def fitted(fit, world, seed, **settings):
    keys, share = WORLDS["simulate"](world, seed)
    return fit({"network": keys["network"]}, keys["log"]["file"], **settings), share


@pytest.mark.slow
@pytest.mark.statistical
def test_common_causes_rarely_pass_for_word_of_mouth(fit):
    found = [
        fitted(fit, world, seed, clock="launch")[0].fit_influence["claimed"].item()
        for world in WORLDS["WITHOUT"].values()
        for seed in range(2 * EFFORT)
    ]
    assert np.mean(found) <= 0.04 + 0.06 / EFFORT**0.5


@pytest.mark.slow
@pytest.mark.parametrize("name", ["from the launch", "from the adoption"])
def test_a_quarter_of_the_adoptions_is_found_with_its_clock(fit, name):
    world = WORLDS["WITH"][name]
    for seed in range(2):
        result, share = fitted(fit, world, seed)
        found = result.fit_influence.iloc[0]
        assert found["claimed"]
        assert found["plain_share"] == pytest.approx(share, abs=0.04)
        assert result.manifest["clock"] == world.clock
        assert "bears out word of mouth" in result.verdict


@pytest.mark.slow
def test_the_controlled_share_is_not_raised_by_shared_tastes(fit):
    world = WORLDS["WITH"]["from the adoption, confounded"]
    results, shares = zip(*(fitted(fit, world, seed) for seed in range(3)), strict=True)
    found = pd.concat(result.fit_influence for result in results)
    assert found["controlled_share"].mean() == pytest.approx(np.mean(shares), abs=0.06)
    assert found["plain_share"].mean() > np.mean(shares) + 0.08
    assert results[0].fit["low"][0] <= found["controlled"].iloc[0]


def test_an_unproven_rate_is_no_finding_and_its_doubt_reaches_the_run(fit, tmp_path):
    result, _ = fitted(fit, replace(WORLDS["CONFOUNDED"], items=10), 0)
    assert result.fit["low"][0] == 0
    assert "cannot tell word of mouth from common causes" in result.verdict
    assert result.manifest["overview"][1][:2] == ["beta0", "not established"]
    result.save(tmp_path)
    run = recspread.run(tmp_path / "fitted.yaml", overrides={"replicates": 2})
    assert "Word of mouth is not established" in " ".join(run.manifest["caveats"])


def test_covariates_find_the_attribute_that_matters_and_not_the_other(world, log_of, fit):
    random = np.random.default_rng(0)
    users = pd.DataFrame({"user": range(1000), "age": random.integers(18, 70, 1000)})
    users["plan"] = np.where(random.random(1000) < 0.7, "free", "paid")
    receptiveness = {"by": "user.plan", "values": {"free": 0.5}}
    model = {"beta0": 0.1, "decay": 0.1, "outside": 0.01, "receptiveness": receptiveness}
    keys = world(data={"users": users}, model=model)
    bare = {key: keys[key] for key in ("network", "data")}
    table = fit(bare, log_of(keys), covariates=["user.plan", "user.age"]).fit_covariates
    free, paid, age = table.itertuples()
    assert (free.group, free.factor, paid.group) == ("free", 1, "paid")
    assert 1.6 < paid.low < 2 < paid.high < 2.5
    assert 0.9 < age.low < 1 < age.high < 1.1


def test_each_layer_gets_its_own_rate_and_an_idle_one_is_not_claimed(world, log_of, fit):
    layer = {"generator": "erdos_renyi", "users": 1000, "mean_degree": 5}
    layers = {"home": layer | {"seed": 1}, "work": layer | {"seed": 2}}
    keys = world(network={"layers": layers | {"work": layers["work"] | {"rate": 1e-9}}})
    result = fit(world(network={"layers": layers}), log := log_of(keys), per_layer=True)
    home, work = (result.fit.set_index("parameter").loc[f"beta0[{name}]"] for name in layers)
    assert 0.04 < home["low"] < 0.08 < home["high"] < 0.1
    assert work["low"] == 0
    assert not work["high"] > 0.01
    again = recspread.run(result.manifest["compare"] | {"replicates": 20})
    assert again.runs["reach"].mean() == pytest.approx(len(log) / 6, rel=0.2)
