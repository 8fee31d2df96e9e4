"""The sliders' tables give what a run at other rates gives, and cost nothing without a page."""

import pickle
import re

import numpy as np
import pytest

import recspread
from recspread.studies.run import other_rates, study
from recspread.studies.run.other_rates import FACTORS

from support import assert_same_tables, changing_lead, generated, platform
from support.tastes import SPLIT, dated

BAND = ["mean", "low", "high"]


def with_page(keys):
    return recspread.run(keys | {"report": True})


def at_the_horizon(result, factor):
    """The rows of `by_hazard` at this multiple of beta0, and the scenario's own decay."""
    tables = result.page_tables()
    ends = tables["clocks"].groupby("decay")["hazard"].last()
    rows = tables["by_hazard"]
    return rows[np.isclose(rows["hazard"], factor * ends.iloc[len(ends) // 2], rtol=1e-8)]


def final_curves(result):
    rows = result.curves.query("by == 'all' and measure == 'adopted'")
    return rows.groupby("strategy", sort=False)[BAND].last().to_numpy()


def sliders_text(folder):
    page = (folder / "report.html").read_text()
    return "".join(re.findall(r'<section id="other-rates">.*?</section>', page, re.DOTALL))


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        platform(),
        generated(model={"beta0": 0.1, "power_law": {"exponent": 1.5, "timescale": 2}}),
        generated(model={"beta0": 0.1, "table": {0: 0, 2: 1, 4: 0.2}}),
        generated(seeding={"strategies": ["none", "degree"], "budget": 5}),
        dated(["collaborative", "degree"], 0.02, history="spreading"),
        dated(["collaborative", "degree"], 0.02, split=SPLIT),
    ],
    ids=["recommenders", "power law", "table", "baseline", "hold-outs", "split in time"],
)
def test_the_horizon_is_exact_at_another_rate(keys):
    faster = keys | {"model": keys["model"] | {"beta0": 2 * keys["model"]["beta0"]}}
    found = at_the_horizon(with_page(keys), 2)[BAND]
    np.testing.assert_allclose(found, final_curves(recspread.run(faster)), rtol=1e-9)


def test_a_lead_is_claimed_just_where_a_run_would_name_a_winner():
    keys = changing_lead()
    result, winners = recspread.run(keys), []
    for factor in FACTORS:
        real = recspread.run(keys | {"model": {"beta0": factor * keys["model"]["beta0"]}})
        winners.append(real.manifest["winner"])
        claimed = at_the_horizon(result, factor).query("leads")["strategy"]
        assert next(iter(claimed), None) == winners[-1]
    assert set(winners) == {"pairs", None, "hub"}


def test_strategies_in_worlds_of_their_own_have_no_leader():
    keys = platform(replicates=20)
    own = keys | {"seeding": keys["seeding"] | {"affinity": "own"}}
    assert with_page(keys).page_tables()["by_hazard"]["leads"].any()
    assert not with_page(own).page_tables()["by_hazard"]["leads"].any()


@pytest.mark.parametrize(
    "changes",
    [
        {"model": {"kind": "sir", "beta0": 0.2, "recovery": 0.1}},
        {"model": {"beta0": 0.2, "outside": 0.01}},
        {"model": {"beta0": 0.2, "decay": 0.1, "clock": "adoption"}},
        {"model": {"beta0": 0}},
        {"time": {"horizon": 6, "step": 1}},
        {"time": {"horizon": "end"}},
        {"items": [{"id": "a", "beta0": 0.3}, {"id": "b"}]},
        {"sweep": {"seed": [1, 2]}},
        {"report": False},
    ],
    ids=str,
)
def test_there_are_no_sliders_where_they_would_be_wrong_or_unseen(changes):
    assert recspread.run(generated(report=True) | changes).page_tables() == {}


def test_a_large_run_uses_fewer_replicates_and_says_so_or_has_no_sliders(monkeypatch, tmp_path):
    keys = changing_lead() | {"replicates": 50}
    per_replicate = 2 * (71 + 2 * 65)
    monkeypatch.setattr(other_rates, "MOST_WORK", 25 * per_replicate)
    result = recspread.run(keys, tmp_path)
    shorter = recspread.run(keys | {"replicates": 25})
    np.testing.assert_allclose(at_the_horizon(result, 1)[BAND], final_curves(shorter))
    assert "the first 25 of the 50 replicates" in sliders_text(tmp_path)
    monkeypatch.setattr(other_rates, "MOST_WORK", 19 * per_replicate)
    assert recspread.run(keys).page_tables() == {}


def test_the_work_waits_for_a_page_and_a_loaded_result_gives_the_same_one(monkeypatch, tmp_path):
    calls = []

    def counted(*arguments):
        calls.append(arguments)
        return other_rates.slider_tables(*arguments)

    monkeypatch.setattr(study, "slider_tables", counted)
    result = recspread.run(changing_lead())
    assert pickle.loads(pickle.dumps(result)).page_tables() == {}
    assert not calls
    result.save(tmp_path / "first")
    (loaded := recspread.load(tmp_path / "first")).save(tmp_path / "second")
    assert sliders_text(tmp_path / "second") == sliders_text(tmp_path / "first")
    assert "changes hands: pairs leads from 0.00406/day to" in sliders_text(tmp_path / "second")
    assert list(pickle.loads(pickle.dumps(result)).page_tables()) == ["clocks", "by_hazard"]
    assert len(calls) == 1
    without = recspread.run(changing_lead() | {"report": False})
    assert list(loaded.tables) == list(result.tables) == list(without.tables)
    assert_same_tables(loaded, without)


def test_a_later_save_does_not_fit_the_users_recommender_again():
    class Once:
        fits = 0

        def fit(self, data):
            Once.fits, self.users = Once.fits + 1, len(data.users)

        def score(self, item):
            return np.arange(self.users)

    result = with_page(platform(seeding={"strategies": [Once(), "random"], "budget": 5}))
    fits = Once.fits
    assert result.page_tables()
    assert Once.fits == fits > 0
