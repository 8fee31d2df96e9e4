"""The verdict and the page claim only what the cascades show."""

import numpy as np
import pandas as pd
import pytest

import recspread
from recspread.studies.cascades.statistics.significance import pairs_of_distinct_size

from support import ROOT, edges, generated, scenario

IC = {"kind": "ic", "probability": 0.12}
EQUALS = ["random", {"kind": "random", "name": "again"}]


def page(result, folder):
    result.save(folder)
    return (folder / "report.html").read_text(encoding="utf-8")


def compared(strategies, **keys):
    seeding = {"strategies": strategies, "budget": 1}
    return recspread.cascades(generated(**{"model": IC, "seeding": seeding, **keys}))


@pytest.fixture(scope="module")
def blogs():
    return recspread.cascades("blogs")


@pytest.mark.slow
def test_the_best_lognormal_for_blogs_is_the_power_law_itself(blogs):
    lognormal = blogs.power_law.set_index("alternative").loc["lognormal"]
    assert lognormal[["log_ratio", "p_value"]].tolist() == [0, 1]
    assert "lognormal" not in blogs.verdict
    assert "exponent" not in blogs.verdict
    assert blogs.manifest["overview"][1][-1] == "–"
    assert blogs.verdict.endswith("for the best connected, which is within noise.")


@pytest.mark.slow
def test_blogs_say_that_they_are_simulated(blogs, tmp_path):
    assert blogs.verdict.startswith("These cascades are simulated.")
    assert blogs.manifest["simulated"] is True
    text = page(blogs, tmp_path)
    assert "simulated, and were not observed" in text
    assert "the log names" not in text


def test_a_runs_events_are_known_to_be_simulated_and_another_log_is_not(tmp_path):
    keys = generated(keep_events=2, model={"beta0": 0.3})
    events = recspread.run(keys, tmp_path).events
    ours = recspread.cascades(keys, log=tmp_path / "events.parquet")
    assert ours.manifest["simulated"] is True
    assert ours.verdict.startswith("These cascades are simulated.")
    fitted = recspread.fit(keys, log=tmp_path / "events.parquet")
    assert "The log is simulated" in " ".join(fitted.manifest["caveats"])
    other = recspread.cascades(keys, log=events.drop(columns="state"))
    assert other.manifest["simulated"] is False
    assert "simulated" not in other.verdict


def test_equal_strategies_are_not_ranked():
    verdict = compared(EQUALS, replicates=100).verdict
    assert "under the 2 strategies, and any difference is within noise." in verdict


def test_cascades_that_share_their_replicates_luck_raise_few_false_alarms():
    random, alarms = np.random.default_rng(0), []
    rows = pd.MultiIndex.from_product([["a", "b", "c"], range(20), range(10)]).to_frame(index=False)
    rows.columns = ["strategy", "replicate", "cascade"]
    for _ in range(400):
        sizes = random.geometric(random.uniform(0.1, 0.9, 60).repeat(10))
        alarms.append(bool(pairs_of_distinct_size(rows.assign(size=sizes), 20, 20)))
    assert np.mean(alarms) <= 0.06


def test_a_true_difference_is_named_with_the_strategies_that_tie():
    verdict = compared([*EQUALS, "degree"], replicates=200).verdict
    assert "Mean cascade size runs from" in verdict
    assert "under degree." in verdict
    assert "random ties with again." in verdict or "again ties with random." in verdict


@pytest.mark.parametrize(("seeds", "has_more_adopters"), [("uvwxyz", True), ("uv", False)])
def test_a_strategy_with_smaller_cascades_but_more_adopters_is_credited(seeds, has_more_adopters):
    # The hub's cascade has five users. The other strategy's seeds all stay alone.
    network = {"file": edges(" ".join(f"hub-{user}" for user in "uvwx") + " y-z"), "directed": True}
    strategies = [{"name": "hub", "users": ["hub"]}, {"name": "loners", "users": list(seeds)}]
    keys = scenario(
        network=network,
        model={"kind": "ic", "probability": 1},
        seeding={"strategies": strategies},
        replicates=200,
    )
    verdict = recspread.cascades(keys).verdict
    assert "from 1 users under loners to 5 under hub." in verdict
    assert ("The order by adopters is different" in verdict) == has_more_adopters
    assert ("1,200 under loners and 1,000 under hub." in verdict) == has_more_adopters


def test_one_replicate_ranks_nothing():
    assert "One replicate cannot tell" in compared(["random", "degree"], replicates=1).verdict


def test_without_contagion_nothing_is_claimed(tmp_path):
    result = compared(EQUALS, model={"beta0": 0, "outside": 0.01}, keep_exposures=True, report=True)
    assert result.verdict.endswith(
        "simulated. Nobody passed an item on: every adopter stands alone."
    )
    assert "Better fit" not in page(result, tmp_path)


@pytest.mark.parametrize("slope", [0, 0.5])
def test_rates_and_coefficients_within_noise_say_so(study, slope, tmp_path):
    items = pd.DataFrame({"item": range(20), "price": np.arange(1.0, 21)})
    item, user = np.indices((20, 300)).reshape(2, -1)
    exposures = pd.DataFrame({"item": item, "source": -1, "user": user, "time": 1})
    succeeds = np.random.default_rng(0).random(len(item)) < 0.15 * (item + 1) ** slope
    senders = pd.DataFrame({"item": range(20), "user": -1, "time": 0})
    adoptions = pd.concat([senders, exposures[succeeds].drop(columns="source")])
    text = page(study(adoptions, exposures, data={"items": items}), tmp_path)
    assert ("between the groups are within noise" in text) == (slope == 0)
    assert (">within noise<" in text) == (slope == 0)


def test_the_released_result_gets_a_page_that_says_it_is_simulated(tmp_path):
    result = recspread.load(ROOT / "tests/output/released/cd340e2/saved/cascades")
    result.scenario["report"] = True
    assert "simulated, and were not observed" in page(result, tmp_path)
