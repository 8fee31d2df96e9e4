"""The cocoon's measures, against their definitions worked out one user at a time."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import recspread

from support import generated, platform

RNG, WINDOW = np.random.default_rng(5), 4
LABELS = [*"wxyz", "w|x", "x|w", "x|y|z", None]
GENRE = {f"i{item:02}": genre for item, genre in enumerate(RNG.choice(LABELS, 40))}
SPREAD = list(GENRE)[:15]
LOG = pd.DataFrame(np.argwhere(RNG.random((50, 40)) < RNG.random((50, 1)) / 2 + 0.05))
LOG = pd.DataFrame({"user": LOG[0].map("u{:02}".format), "item": LOG[1].map("i{:02}".format)})
LOG["time"] = RNG.permutation(len(LOG))


@pytest.fixture(scope="module")
def result():
    seeding = {"strategies": ["collaborative"], "lists": 1, "rounds": 2, "affinity": "uniform"}
    return recspread.run(
        generated(
            replicates=1,
            network={"generator": "barabasi_albert"},
            data={"path": LOG, "items": pd.DataFrame(GENRE.items(), columns=["item", "genre"])},
            items=SPREAD,
            model={"beta0": 0.1, "receptiveness": 0.6, "outside": 0.02},
            seeding=seeding | {"history": "spreading"},
            cocoon={"window": WINDOW},
        )
    )


def pairwise_gini(counts):
    return np.abs(np.subtract.outer(counts, counts)).mean() / (2 * np.mean(counts))


def by_definition(before, after, shown):
    def mix(items):
        has = np.array([[genre in GENRE[item] for genre in "wxyz"] for item in items])
        return (has / has.sum(axis=1, keepdims=True)).mean(axis=0)

    def jaccard(user):
        ids = [other for other in before if other > user] + [o for o in before if o < user]
        cosines = [len({*before[user]} & {*before[o]}) / len(before[o]) ** 0.5 for o in ids]
        ours, theirs = set(after[user]), set(after[ids[np.argmax(np.round(cosines, 9))]])
        return len(ours & theirs) / len(ours | theirs) if max(cosines) else np.nan

    narrowing = []
    for user in before:
        old, new = ([i for i in items[user] if GENRE[i]] for items in (before, after))
        if len(old) >= WINDOW:
            usual, recent = mix(old), mix(new[-WINDOW:])
            smoothed = 0.99 * recent + 0.01 * usual
            narrowing.append([stats.entropy(recent), stats.entropy(usual, smoothed)])
    adopters = [sum(item in items for items in after.values()) for item in SPREAD]
    exposure = [shown.count(item) for item in SPREAD]
    found = dict(zip(["entropy", "miscalibration"], np.mean(narrowing, axis=0), strict=True))
    found["homogenisation"] = np.nanmean([*map(jaccard, before)])
    found |= {"gini_adoption": pairwise_gini(adopters), "coverage": len(set(shown)) / len(SPREAD)}
    return found | ({"gini_exposure": pairwise_gini(exposure)} if shown else {})


@pytest.mark.parametrize("time", [0, 3, 6])
@pytest.mark.parametrize("strategy", ["collaborative", "none"])
def test_the_measures_are_their_definitions(result, strategy, time):
    so_far = "strategy == @strategy and time <= @time"
    events = result.events.query(so_far).sort_values(["time", "item"])
    history = LOG.sort_values("time")[["user", "item"]]
    whole = pd.concat([history, events[["user", "item"]]]).drop_duplicates()
    before, after = (rows.groupby("user")["item"].agg(list).to_dict() for rows in (history, whole))
    expected = by_definition(before, after, result.seeds.query(so_far)["item"].tolist())
    found = result.cocoon.query("strategy == @strategy and time == @time")
    assert found.set_index("measure")["mean"].to_dict() == pytest.approx(expected)


def test_differences_are_from_no_recommender(result):
    table = result.cocoon.query("measure == 'entropy'").set_index(["strategy", "time"])
    gaps = table["mean"]["collaborative"] - table["mean"]["none"]
    assert gaps.abs().max() > 0.01
    assert table["difference"]["collaborative"].tolist() == pytest.approx(gaps.tolist())


@pytest.mark.slow
def test_matching_content_narrows_tastes_and_popularity_concentrates_exposure(tmp_path):
    seeding = {"strategies": ["content", "popularity", "random"], "lists": 1, "rounds": "day"}
    scenario = platform(seeding=seeding, items={"top": 80}, model={"beta0": 0.01}, report=True)
    recspread.run(scenario, tmp_path / "out")
    last = recspread.load(tmp_path / "out").cocoon.query("time == 6")
    last = last.pivot(index="strategy", columns="measure", values="mean")
    assert last["entropy"]["content"] < last["entropy"]["random"] - 0.1
    assert last["gini_exposure"]["popularity"] > 0.8 > 0.2 > last["gini_exposure"]["random"]
    assert "Category entropy" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_without_categories_the_other_measures_remain():
    scenario = generated(network={"generator": "barabasi_albert"}, data=LOG, cocoon=True)
    result = recspread.run(scenario)
    assert "entropy" not in set(result.cocoon["measure"])
    assert "homogenisation" in set(result.cocoon["measure"])
    assert any("cocoon.categories" in caveat for caveat in result.manifest["caveats"])


def test_users_can_be_grouped_by_taste_and_cold_ones_have_no_history():
    data = {"synthetic": {"users": 400, "items": 100, "source": {}}, "cold": "25%"}
    keys = {"group_by": ["user.cluster", "user.cold"], "clusters": 3, "data": data}
    result = recspread.run(platform(**keys))
    groups = result.groups.query("strategy == 'content'").set_index(["by", "group"])
    assert set(groups.loc["user.cluster"].index) - {"(unknown)"} == {"1", "2", "3"}
    assert groups["users"]["user.cluster"].sum() == 400
    warm = recspread.run(platform(data=data | {"cold": None}))
    had = [400 - found.runs["eligible"].mean() for found in (result, warm)]
    assert had[0] / had[1] == pytest.approx(1 - groups["users"]["user.cold", "yes"] / 400, abs=0.07)


def test_the_baseline_is_drawn_however_many_strategies_beat_it(tmp_path):
    seeding = {"strategies": ["random"] * 9, "budget": 20}
    recspread.run(platform(seeding=seeding, cocoon=True, report=True), tmp_path)
    assert "none" in re.findall(r">([^<>]+)</text>", (tmp_path / "figures/cocoon.svg").read_text())
