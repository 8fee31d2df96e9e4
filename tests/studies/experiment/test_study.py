"""Experiments give known answers, agree with plain runs, and refuse what they cannot do."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from typer.testing import CliRunner

import recspread
from recspread import InputError
from recspread.analysis.figures import plot_experiment
from recspread.cli import app
from recspread.studies.experiment import simulating
from recspread.studies.experiment.described import TABLES

from support import EFFORT, assert_same_tables, edges, generated, platform, scenario

CIRCLES = {"generator": "communities", "users": 600, "groups": 30, "mean_degree": 6}
TWO = {"strategies": ["popularity", "collaborative"], "budget": "5%"}


def in_pairs(pairs=300, **changes):
    """All of the treated are shown the item, 40% accept, and a partner surely follows."""
    first = np.arange(0, 2 * pairs, 2)
    keys = {
        "replicates": 200,
        "network": pd.DataFrame({"source": first, "target": first + 1}),
        "model": {"beta0": 1000, "receptiveness": 0.4},
        "seeding": {"strategies": ["random", "none"], "budget": "100%"},
    }
    return scenario(**keys | changes)


def cliques(sizes):
    ends = np.cumsum(sizes)
    pairs = [
        (one, other)
        for size, end in zip(sizes, ends, strict=True)
        for one in range(end - size, end)
        for other in range(one + 1, end)
    ]
    return pd.DataFrame(pairs, columns=["source", "target"])


def by_design(keys):
    return recspread.experiment(keys).experiment.set_index("assign")


def test_pairs_give_the_known_answer():
    result = recspread.experiment(in_pairs())
    user, cluster = result.experiment.to_dict("records")
    assert user["true_effect"] == cluster["true_effect"] == pytest.approx(0.64, abs=0.006)
    assert user["measured_effect"] == pytest.approx(0.32, abs=0.008)
    assert cluster["measured_effect"] == pytest.approx(0.64, abs=0.008)
    assert user["bias_low"] < -0.32 < user["bias_high"] < -0.3
    assert cluster["spillover"] == 0
    assert cluster["spread"] == pytest.approx((0.64 * 0.36 / 150) ** 0.5, rel=0.15)
    assert (cluster["units"], cluster["edges_within"]) == (300, 1)
    assert result.manifest["design"] == "cluster"
    assert re.search(r"by user measures \S+, which misses about (49|50|51)%", result.verdict)
    assert "assumed" in result.verdict


def test_the_share_treated_and_the_order_of_the_arms_are_followed():
    seeding = {"strategies": ["none", "random"], "budget": "100%"}
    result = recspread.experiment(in_pairs(seeding=seeding, experiment={"treated": "20%"}))
    assert (result.experiment_trials["treated_share"] == 0.2).all()
    # A user who is shown nothing has a partner who is shown the item four times in five.
    by_user = 0.8 * 0.4 - (0.4 + 0.6 * 0.8 * 0.4)
    assert list(result.experiment["measured_effect"]) == pytest.approx([by_user, -0.64], abs=0.01)


@pytest.mark.statistical
def test_power_is_that_of_two_binomial_samples():
    """Half of 100 users are shown the item, and nobody else adopts: t² = 49 k / (50 − k)."""
    model, replicates = {"beta0": 0, "receptiveness": 0.08}, 1000 * EFFORT
    table = by_design(in_pairs(50, model=model, replicates=replicates))
    at_least_four = 0.5747  # Three adopters give t = 1.77, and four give 2.06.
    assert table["power"]["user"] == pytest.approx(at_least_four, abs=1.6 / replicates**0.5)


@pytest.mark.statistical
@pytest.mark.parametrize("network", [CIRCLES, cliques([2, 3, 5, 8] * 20)], ids=["even", "uneven"])
def test_without_word_of_mouth_both_designs_are_unbiased(network):
    seeding, replicates = {"strategies": ["degree", "none"], "budget": "20%"}, 400 * EFFORT
    keys = scenario(network=network, model={"beta0": 0}, seeding=seeding, replicates=replicates)
    table = by_design(keys)
    assert list(table["true_effect"]) == pytest.approx([0.2, 0.2])
    assert (table["spillover"] == 0).all()
    assert (table["bias"].abs() < 0.002 + 3 * table["spread"] / replicates**0.5).all()


@pytest.mark.statistical
@pytest.mark.parametrize("network", [CIRCLES, cliques([2, 3, 5, 8] * 20)], ids=["even", "uneven"])
def test_equal_arms_are_significant_one_time_in_twenty(network):
    seeding, replicates = {"strategies": ["degree", "degree"], "budget": "20%"}, 1000 * EFFORT
    model = {"beta0": 0.3, "receptiveness": 0.5}
    keys = scenario(network=network, model=model, seeding=seeding, replicates=replicates)
    result = recspread.experiment(keys)
    table = result.experiment
    assert list(table["power"]) == pytest.approx([0.05, 0.05], abs=0.01 + 0.5 / replicates**0.5)
    assert table["power"].equals(table["false_alarms"])
    assert result.verdict.startswith("There is no effect to find")
    assert result.manifest["design"] is None


def real_data(**changes):
    random = np.random.default_rng(0)
    rows = {"user": random.integers(1, 200, 2500), "item": random.integers(30, size=2500)}
    network = {"generator": "barabasi_albert"}
    keys = {"network": network, "data": {"path": pd.DataFrame(rows)}, "seeding": TWO}
    return platform(**keys | changes)


LATER = pd.DataFrame({"user": ["5", "9", "20"], "time": [0, 1, 3]})
WORLDS = {
    "synthetic": platform(seeding=TWO),
    "hold-outs": real_data(seeding=TWO | {"splits": 3}),
    "prior adopters": real_data(seeding=TWO | {"history": "spreading"}),
    "a network for each hold-out": real_data(
        network={"generator": "taste"}, seeding=TWO | {"splits": 2}, experiment={"resolution": 3}
    ),
    "lists": platform(seeding={"strategies": ["collaborative", "random"], "lists": 1}),
    "rivals": generated(items=["a", "b"], model={"beta0": 0.2, "cross_effect": 0.5}),
    "second adoptions": generated(
        model={"kind": "sis", "beta0": 0.2, "recovery": 1, "outside": 0.01}
    ),
    "later seeds": generated(seeding={"strategies": ["degree", {"file": LATER}], "budget": 5}),
}


@pytest.mark.parametrize("keys", WORLDS.values(), ids=WORLDS)
def test_the_true_effect_is_the_difference_that_a_run_finds(keys):
    found, run = recspread.experiment(keys), recspread.run(keys)
    (gap,) = run.comparison.query("measure == 'reach'").to_dict("records")
    effect = found.experiment.loc[0, ["true_effect", "true_low", "true_high"]]
    assert gap["difference"] != 0
    assert list(effect * run.manifest["users"]) == pytest.approx(
        [gap["difference"], gap["low"], gap["high"]]
    )


def test_adoptions_from_before_the_test_are_no_outcome():
    seeding = {"strategies": ["none", "none"], "history": "spreading"}
    trials = recspread.experiment(real_data(seeding=seeding, model={"beta0": 0})).experiment_trials
    assert not trials[["measured_effect", "se"]].any(axis=None)


def test_threads_batches_and_other_designs_change_nothing(monkeypatch):
    keys = real_data(seeding=TWO | {"splits": 2}, replicates=9)
    whole = recspread.experiment(keys, threads=1)
    alone = recspread.experiment(keys | {"experiment": {"assign": "cluster"}})
    assert alone.experiment.iloc[0].equals(whole.experiment.iloc[1])
    monkeypatch.setattr(simulating, "MOST_COUNTS", 1)
    assert_same_tables(recspread.experiment(keys, threads=3), whole)


def test_an_attribute_gives_the_clusters_and_the_page_names_nobody(tmp_path):
    names = [f"member{number:02}x" for number in range(40)]
    homes = [f"house-of-{names[at // 2 * 2]}" for at in range(38)] + [None, None]
    keys = in_pairs(
        replicates=5,
        network=pd.DataFrame({"source": names[::2], "target": names[1::2]}),
        data={"users": pd.DataFrame({"user": names, "home": homes})},
        seeding={"strategies": [{"users": names[:30]}, "none"]},
        experiment={"clusters": "user.home"},
        report=True,
    )
    result = recspread.experiment(keys, tmp_path)
    assert list(result.experiment["units"]) == [40, 21]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "each a cluster of their own: 2" in page
    assert not re.search(r"member\d\dx", page)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"seeding": {"users": ["1"]}}, "needs two strategies.*has 1"),
        ({"seeding": {"strategies": ["none"] * 3}}, "needs two strategies.*has 3"),
        ({"seeding": {"strategies": ["optimal", "none"], "budget": 2}}, "optimal"),
        ({"seeding": TWO | {"affinity": "own"}}, "seeding.affinity"),
        ({"seeding": TWO | {"rounds": 1}}, "seeding.rounds"),
        ({"interventions": [{"at": 1, "revive": True}]}, "interventions: An experiment"),
        ({"cocoon": True}, "cocoon: An experiment"),
        ({"sweep": {"seed": [1, 2]}}, "sweep"),
        ({"replicates": 1}, "at least 2"),
        ({"network": edges("a-b c-d e-f")}, "too few clusters: of 3 clusters"),
        ({"experiment": {"treated": 0.001}}, "experiment.treated: There are too few users"),
        ({"experiment": {"clusters": "user.city"}}, "experiment.clusters: There is no user attr"),
        ({"experiment": {"assign": ["user", "user"]}}, "each design once"),
    ],
)
def test_what_cannot_be_tested_is_refused_by_name(changes, message):
    with pytest.raises(InputError, match=message):
        recspread.experiment(in_pairs(**changes))


def test_the_bundled_scenario_shows_the_bias_and_is_documented(tmp_path):
    words = ["experiment", "ab-test", "--out", str(tmp_path), "--set", "replicates=40"]
    assert "Assign by cluster" in CliRunner().invoke(app, words).stdout
    result = recspread.load(tmp_path)
    user, cluster = result.experiment["measured_effect"] / result.experiment["true_effect"]
    assert user < 0.3 < 0.7 < cluster < 1
    assert [path.name for path in tmp_path.glob("figures/*.png")] == ["experiment.png"]

    dots = plot_experiment(result.experiment_trials, Figure().add_subplot()).collections
    means = [row.get_offsets()[:, 0].mean() for row in dots]
    assert means == pytest.approx(list(100 * result.experiment["measured_effect"]))

    for name, table in result.tables.items():
        assert TABLES[name].column_names() == set(table), name
