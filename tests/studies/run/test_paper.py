"""The synthetic platform's shape, and the paper's four scenarios."""

import runpy

import numpy as np
import pandas as pd
import pytest

import recspread
from recspread.inputs.synthetic import music_platform, platform_with_views
from recspread.scenarios.loading import load_scenario
from recspread.scenarios.schema.sources import Synthetic

from support import ROOT, curve

HORIZONS = ["paper-daily", "paper-weekly", "paper-yearly"]
SCENARIOS = [*HORIZONS, "paper-comparison"]

# KKBox's published counts.
ROWS, MEMBERS = 7_377_418, 34_403
ROWS_BY_LANGUAGE = {"3": 4_044_643, "52": 1_864_789, "31": 656_623, "-1": 308_752, "17": 245_136}
MEMBERS_BY_CITY = {"1": 19_445, "13": 3_395, "5": 2_634, "4": 1_732, "15": 1_525, "22": 1_467}
CLICK_RATES = {"3": 0.53, "52": 0.48, "31": 0.52, "-1": 0.42, "17": 0.40}


@pytest.fixture(scope="module")
def platform():
    size = Synthetic()
    return platform_with_views(size.users, size.items, size.views, seed=1)


def largest_miss(values, counts, total):
    shares = values.value_counts(normalize=True)
    return max(abs(shares[group] - count / total) for group, count in counts.items())


def test_users_and_cities(platform):
    data, _, _ = platform
    assert len(data.users) == 27_244
    assert data.user_attributes["city"].nunique() == 21
    assert largest_miss(data.user_attributes["city"], MEMBERS_BY_CITY, MEMBERS) < 0.01


def test_languages(platform):
    data, _, views = platform
    assert data.item_attributes["language"].nunique() == 10
    assert largest_miss(views["language"], ROWS_BY_LANGUAGE, ROWS) < 0.01


def test_click_rates(platform):
    _, _, views = platform
    assert views["clicked"].mean() == pytest.approx(0.5035, abs=0.005)
    rates = views.groupby("language")["clicked"].mean()
    assert rates[list(CLICK_RATES)].to_dict() == pytest.approx(CLICK_RATES, abs=0.01)


def test_the_seed_fixes_the_platform():
    (first, tastes), (again, same), (other, _) = (
        music_platform(300, 80, 20, seed) for seed in (4, 4, 5)
    )
    assert (first.matrix != again.matrix).nnz == 0
    pd.testing.assert_frame_equal(first.user_attributes, again.user_attributes)
    pd.testing.assert_frame_equal(first.item_attributes, again.item_attributes)
    np.testing.assert_array_equal(tastes.affinity(3), same.affinity(3))
    assert (first.matrix != other.matrix).nnz > 0


def test_the_horizons_differ_only_in_time_and_decay():
    settings = [load_scenario(name).scenario.as_dict() for name in SCENARIOS]
    assert [one["model"].pop("decay") for one in settings] == [0.1, 0.1, 0.2, 0.1]
    *horizons, comparison = settings
    times = [(one["time"]["horizon"], one["time"]["unit"]) for one in horizons]
    assert times == [(5, "day"), (12, "week"), (5, "year")]
    daily, weekly, yearly = (one | {"time": None, "description": None} for one in horizons)
    assert daily == weekly == yearly
    assert comparison["model"] == daily["model"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("paper-daily", 0.576, 0.584), ("paper-weekly", 0.581, 0.589), ("paper-yearly", 0.56, 0.58)],
)
def test_plateaus(name, low, high):
    result = recspread.run(name, overrides={"replicates": 8}, threads=1)
    shares = curve(result)
    assert low < shares.iloc[-1] < high
    assert shares.iloc[0] < 0.25  # The plateau comes from the spread, not from the seeds.
    assert result.manifest["synthetic"]


@pytest.fixture(scope="module")
def kkbox():
    return runpy.run_path(str(ROOT / "benchmarks" / "kkbox.py"))


@pytest.fixture(scope="module", params=[None, 500], ids=["whole", "first rows"])
def folder(request, kkbox, tmp_path_factory):
    """The path, and each file's number of rows."""
    path = tmp_path_factory.mktemp("kkbox")
    size = kkbox["Size"](rows=6000, listeners=550, played=600, members=600, songs=2000, titles=2010)
    return path, kkbox["generate"](path, size, request.param)


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenarios_run_on_the_kkbox_layout(kkbox, folder, name):
    path, rows = folder
    result = recspread.run(name, overrides={"data.path": path, "replicates": 2}, threads=1)
    assert kkbox["unconfirmed"](result.notes, rows, kkbox["clicks_in"](path)) == []
    assert not result.manifest["synthetic"]
    assert set(result.curves["by"]) == {"all", *result.scenario["group_by"]}
    assert {"3", "52"} <= set(result.curves.query("by == 'item.language'")["group"])
    assert result.runs["reach"].sum() > result.runs["seeds"].sum() > 0


def test_the_benchmark_notices_a_lost_row(kkbox):
    notes = ["Read 9 rows in train.csv.", "Values above 0.5 count as adoptions: 4 of 9 rows."]
    assert kkbox["unconfirmed"](notes, {"train.csv": 9}, 4) == []
    assert kkbox["unconfirmed"](notes, {"train.csv": 10}, 4)
    assert kkbox["unconfirmed"](notes, {"train.csv": 9}, 5)
