"""A team's own model is judged as a built-in one is, however it is passed in, or is refused."""

import numpy as np
import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

import recspread
from recspread.cli import app
from recspread.recommenders.als import Als
from recspread.recommenders.interactions import Interactions, indicator

from support import EFFORT
from support.tastes import GROUPS, ITEMS, SPLIT, USERS, dated, friends, likes, means, scores

TASTES = scores(lambda user, item: 1.0 * (user % GROUPS == item % GROUPS) + user / 1e6)


class Exported:
    def fit(self, data):
        self.data = data

    def score(self, item):
        return self.data.users.astype(int) % GROUPS == int(self.data.items[item]) % GROUPS


def als_scores(training):
    """Fit outside any run, on exported rows."""
    users, items = (
        pd.DataFrame(index=pd.RangeIndex(size).astype("str")) for size in (USERS, ITEMS)
    )
    matrix = indicator(training["user"].astype(int), training["item"].astype(int), (USERS, ITEMS))
    model = Als(factors=4)
    model.fit(Interactions(matrix, indicator([], [], (ITEMS, 0)), users, items))
    return scores(lambda user, item: model.scores(np.arange(USERS), np.arange(ITEMS)).ravel())


@pytest.mark.parametrize("split", [None, SPLIT])
def test_one_model_reaches_as_far_as_an_object_and_as_exported_scores(split):
    folds = recspread.split(dated(["random"], split=split))
    if split:
        table = als_scores(folds)
    else:
        table = pd.concat(als_scores(rows).assign(split=at) for at, rows in folds.groupby("split"))
    keys = dated([Als(factors=4), {"scores": table, "name": "ours"}], 0.01, split=split)
    result = recspread.run(keys | {"seed": 7})  # Another seed must not change the folds.
    assert means(result, "reach")["ours"] == pytest.approx(means(result, "reach")["Als"], rel=0.02)
    assert means(result, "shown").tolist() == [12, 12]
    assert result.manifest["winner"] is None


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        (
            {"file": TASTES[["item", "user"]][:500]},
            "picks of file are fixed.*seeding.split.*recspread split",
        ),
        ({"users": [1, 2]}, "picks of users are fixed"),
        ({"file": TASTES}, "has scores.*scores: FILE"),
        ({"scores": TASTES}, "scores are fixed.*seeding.split.*recspread split"),
        ({"scores": pd.concat(TASTES.assign(split=at) for at in range(3))}, "same in different"),
        ({"scores": TASTES.assign(split=1)}, "no split 0"),
        ({"scores": TASTES.rename(columns={"score": "rank"})}, "rank"),
        ({"scores": TASTES.assign(score=TASTES["score"].mask(TASTES.index == 4))}, "row 5.*empty"),
        ({"scores": pd.concat([TASTES, TASTES[:1].assign(score=9)])}, "another score"),
        ({"scores": TASTES.assign(user=TASTES["user"] + 1000)}, "not in the network"),
        (Exported(), "do not change with the data.*uses_interactions"),
    ],
)
def test_what_a_random_hold_out_cannot_judge_is_refused(strategy, message):
    with pytest.raises(recspread.InputError, match=message):
        recspread.run(dated([strategy, "random"]))


@pytest.mark.slow
@pytest.mark.parametrize("leak", ["noise on top", "other folds", "one fold"])
def test_scores_that_do_not_follow_their_folds_cannot_win(leak):
    folds = [rows for _, rows in recspread.split(dated(["random"], splits=4)).groupby("split")]
    noise, whole = np.random.default_rng(0).normal(0, 0.02, (4, len(TASTES))), als_scores(likes())
    parts = {
        "noise on top": [whole.assign(score=whole["score"] + own) for own in noise],
        "other folds": [
            als_scores(rows.sample(frac=0.8, random_state=at))
            for at, rows in enumerate([likes()] * 4)
        ],
        "one fold": [whole],
        "honest": [*map(als_scores, folds)],
    }

    def compared(tables):
        table = pd.concat(part.assign(split=at) for at, part in enumerate(tables))
        return recspread.run(dated([{"scores": table}, "random"], 1e-4) | {"report": True})

    leaked = compared(parts[leak])
    assert leaked.manifest["winner"] is None
    assert "may have seen the held-out adoptions" in leaked.verdict
    assert not leaked.page_tables()["by_hazard"]["leads"].any()
    honest = compared(parts["honest"])
    assert honest.manifest["winner"] == "scores"
    assert honest.page_tables()["by_hazard"]["leads"].any()


def test_an_experiment_allows_for_one_split_in_time_as_a_run_does():
    keys = dated([{"scores": TASTES}, "random"], split=SPLIT, budget=60)
    row = recspread.experiment(keys | {"experiment": {"assign": "user"}}).experiment.iloc[0]
    paired = recspread.run(keys).comparison.set_index("measure").loc["reach"]
    ends = [USERS * row["true_low"], USERS * row["true_high"]]
    assert ends == pytest.approx([paired["low"], paired["high"]])


@pytest.mark.slow
def test_a_fit_predicts_what_followed_its_split_and_not_another_date(tmp_path):
    friends().to_csv(tmp_path / "friends.csv", index=False)
    likes().to_csv(tmp_path / "likes.csv", index=False)
    keys = dated(["degree", "random"], split=SPLIT, take_up=0.02) | {
        "model": None,
        "replicates": 40,
    }
    keys |= {"network": tmp_path / "friends.csv", "data": tmp_path / "likes.csv"}
    recspread.fit(
        keys | {"fit": {"backtest": False, "ahead": 0}}, tmp_path / "fit", log=keys["data"]
    )
    result = recspread.run(tmp_path / "fit/compare.yaml")
    assert result.actual["predicted"].sum() == pytest.approx(result.actual["actual"].sum(), rel=0.4)
    assert "are those of" not in " ".join(result.manifest["caveats"])
    changes = {"seeding.split": "2024-02-01", "model.receptiveness": 0.1}
    caveats = " ".join(
        recspread.run(tmp_path / "fit/compare.yaml", overrides=changes).manifest["caveats"]
    )
    assert "are those of 2024-03-01" in caveats
    assert "Distrust the counts" in caveats


def test_a_lone_list_and_a_model_without_interactions_need_no_cure():
    assert recspread.run(dated([{"users": [1, 2]}, "none"], budget=None)).runs["shown"].max() == 2
    model = Exported()
    model.uses_interactions = False
    assert recspread.run(dated([model, "random"])).manifest["winner"] == "Exported"


def test_a_split_in_time_judges_by_exactly_what_came_after():
    rows = likes().query("item < 6")
    later = rows[rows["time"] >= SPLIT["at"]]
    everyone = {"scores": TASTES, "name": "all"}
    result = recspread.run(dated([everyone], split=SPLIT, background=0, budget="100%"))
    assert means(result, "seeds").item() == pytest.approx(len(later) / 6)
    assert means(result, "shown").item() == pytest.approx(USERS - (len(rows) - len(later)) / 6)
    in_march = later[later["time"] < "2024-03-31"].groupby("item").size()
    assert result.actual["actual"].tolist() == in_march.tolist()
    assert f"really got {in_march.mean():.3g}" in result.verdict
    # The count of each item is about Poisson, and items share their users.
    error = result.summary.set_index("measure")["se"]["seeds"]
    assert 0.5 < error / (len(later) ** 0.5 / 6) < 2


def test_the_top_items_are_those_from_before_the_split():
    hit = pd.DataFrame({"user": range(USERS), "item": 99, "time": pd.Timestamp("2024-04-01")})
    keys = dated(["random"], split=SPLIT) | {"data": pd.concat([likes(), hit]), "items": {"top": 3}}
    assert "99" not in recspread.run(keys).manifest["items"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seeding.split": 2024}, "runs from day 19,723"),
        ({"seeding.split": "2025-01-01"}, "runs from 2024-01-01 to 2024-04-30"),
        ({"seeding.split": "01/03/2024"}, "no date"),
        ({"seeding.splits": 3}, "single one"),
        ({"data": likes()[["user", "item"]]}, "no times"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(change, message):
    with pytest.raises(recspread.InputError, match=message):
        recspread.run(dated(["random"], split=SPLIT), overrides=change)


@pytest.mark.slow
@pytest.mark.statistical
@pytest.mark.parametrize("case", ["random hold-outs", "split in time", "fixed scores"])
def test_equal_strategies_rarely_have_a_winner(case):
    def has_winner(seed):
        strategies, random = ["random", "random"], np.random.default_rng(1000 + seed)
        if case == "fixed scores":  # One of two such tables is lucky in every replicate.
            strategies = [
                {"scores": scores(lambda user, _: random.random(len(user)))} for _ in "ab"
            ]
        split = None if case == "random hold-outs" else SPLIT
        keys = dated(strategies, seed=seed, split=split, budget=40, background=0)
        return recspread.run(keys | {"replicates": 10, "items": [0, 1]}).manifest["winner"]

    winners = [has_winner(seed) is not None for seed in range(20 * EFFORT)]
    assert np.mean(winners) <= 0.05 + 0.1 / EFFORT**0.5


def test_better_scores_win_under_a_split_in_time():
    result = recspread.run(
        dated([{"scores": TASTES, "name": "ours"}, "random"], 0.003, split=SPLIT)
    )
    assert result.manifest["winner"] == "ours"
    assert "taken on trust" in " ".join(result.manifest["caveats"])


@pytest.mark.parametrize("rounds", [None, "10 days"])
def test_nobody_is_shown_or_picked_for_an_item_that_they_have_rated(rounds):
    rated = likes().assign(rating=lambda rows: np.where(rows.index % 2, 5, 1))
    keys = dated(["collaborative", "degree", "random"], budget=40, rounds=rounds)
    keys |= {"data": rated, "replicates": 3, "keep_events": 3, "keep_picks": not rounds}
    result, ids = recspread.run(keys), rated[["user", "item"]].astype("str")
    assert result.seeds.merge(ids[rated["rating"] == 1]).empty
    assert len(result.seeds.merge(ids)) > 0  # Held-out adopters are there to be found.
    if not rounds:
        assert result.picks.merge(ids).empty
        assert (result.picks.groupby(["strategy", "item"]).size() == 40).all()


def test_picks_are_the_best_scores_among_those_who_have_not_met_the_item():
    keys = dated([{"scores": TASTES}], split=SPLIT, budget=5) | {"keep_picks": True}
    picks = recspread.run(keys).picks.query("item == '2'")
    new = TASTES[~TASTES["user"].isin(likes().query("item == 2")["user"])].query("item == 2")
    assert picks["user"].astype(int).tolist() == new.nlargest(5, "score")["user"].tolist()
    assert picks["rank"].tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("ratings", [{}, {"rating": lambda rows: 1 + 4 * (rows["user"] % 3 > 0)}])
def test_the_rows_before_a_date_can_be_fitted_as_they_were_exported(ratings, tmp_path):
    keys = dated(["random"], split=SPLIT) | {"data": likes().assign(**ratings)}
    folds = recspread.split(keys, tmp_path / "folds.csv")
    quick = {"backtest": False, "compare": [], "work": 1, "ahead": 0}
    result = recspread.fit({"network": friends(), "fit": quick}, log=tmp_path / "folds.csv")
    assert f"{folds['adopted'].sum():,} of {len(folds):,} rows" in " ".join(result.notes)


def test_exported_folds_come_back_through_files_with_ids_like_formulas(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    likes().assign(user=lambda rows: "+" + rows["user"].astype("str") + "u").to_csv(
        "likes.csv", index=False
    )
    keys = dated([{"scores": "scores.csv"}, "random"], splits=3)
    keys |= {
        "data": {"path": "likes.csv"},
        "network": {"generator": "barabasi_albert"},
        "report": True,
    }
    (tmp_path / "s.yaml").write_text(yaml.safe_dump(keys))
    assert "folds.csv" in CliRunner().invoke(app, ["split", "s.yaml"]).stdout
    with pytest.raises(recspread.InputError, match="exists already"):
        recspread.split("s.yaml", "folds.csv")
    activity = pd.read_csv("folds.csv").groupby(["split", "user"]).size().rename("score")
    table = activity.reset_index().merge(pd.DataFrame({"item": range(6)}), "cross")
    table.to_csv("scores.csv", index=False)
    result = recspread.run("s.yaml", out="out")
    assert means(result, "shown").tolist() == [12, 12]
    assert str(tmp_path) not in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert recspread.run("out/scenario.yaml").verdict == result.verdict
