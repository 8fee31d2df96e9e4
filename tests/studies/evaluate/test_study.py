import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from typer.testing import CliRunner

import recspread
from recspread import InputError
from recspread.cli import app
from recspread.studies.evaluate.described import TABLES

from support import assert_same_tables, platform, public_data


class Guess:
    """Fixed scores, which are also its ratings and run beyond the scale."""

    table = np.random.default_rng(0).uniform(0, 6, (120, 60))

    def fit(self, data):
        pass

    def score(self, item):
        return self.table[:, item]

    def predict(self, users, items):
        return self.table[users, items]


def values(result, name):
    rows = result.evaluation[result.evaluation["recommender"] == name]
    return dict(zip(rows["metric"], rows["value"], strict=True))


def test_every_metric_agrees_with_a_plain_calculation(evaluate, log):
    genres = pd.DataFrame({"item": range(60), "genre": [*"abc"] * 20})
    result = evaluate(Guess(), split="time", data={"items": genres, "features": "genre"})
    histories = log.sort_values(["time", "item"]).groupby("user")
    test = pd.concat(rows.tail(len(rows) // 5) for _, rows in histories)
    training, liked = log.drop(test.index), test[test["rating"] > 3]
    scores, truth = Guess.table.copy(), np.zeros((120, 60))
    scores[training["user"], training["item"]] = -1
    truth[liked["user"], liked["item"]] = 1
    scores, truth = scores[truth.any(axis=1)], truth[truth.any(axis=1)]
    lists = np.argsort(-scores)[:, :10]
    counts = np.bincount(lists.ravel(), minlength=60)
    ratings = test["rating"], Guess.table[test["user"], test["item"]].clip(1, 5)
    assert values(result, "Guess") == pytest.approx(
        {
            "mae": metrics.mean_absolute_error(*ratings),
            "rmse": metrics.root_mean_squared_error(*ratings),
            "ndcg@10": metrics.ndcg_score(truth, scores, k=10),
            "recall@10": np.mean(np.take_along_axis(truth, lists, 1).sum(1) / truth.sum(1)),
            "coverage@10": np.mean(counts > 0),
            "diversity@10": np.mean(lists[:, :, None] % 3 != lists[:, None] % 3) * 10 / 9,
            "gini@10": np.abs(counts[:, None] - counts).mean() / (2 * counts.mean()),
        }
    )
    assert list(result.evaluation) == ["recommender", "metric", "value", "se"]


def test_metrics_that_cannot_be_measured_are_left_out(evaluate, log):
    result = evaluate(Guess(), k=3, data={"path": log[["user", "item"]]})
    assert list(values(result, "Guess")) == ["ndcg@3", "recall@3", "coverage@3", "gini@3"]
    assert any("Diversity needs item features" in line for line in result.manifest["caveats"])


def test_a_clear_lead_wins_and_an_equal_does_not(evaluate):
    result = evaluate("random", "collaborative", "degree")
    assert result.verdict.startswith("collaborative ranks best")
    assert set(result.evaluation["recommender"]) == {"random", "collaborative"}
    assert any("do not rank items" in note and "degree" in note for note in result.notes)
    for pair in [("random", "random"), ("collaborative", "collaborative")]:
        tied = evaluate(*pair)
        assert tied.manifest["winner"] is None
        assert tied.verdict.startswith("No recommender clearly ranks best")
        assert tied.tables["evaluation_comparison"]["difference"].any() == (pair[0] == "random")


def test_the_lower_error_wins(evaluate):
    assert "bias predicts ratings best" in evaluate(Guess(), "bias").verdict


def test_each_point_of_the_curves_is_an_evaluation_with_that_setting(evaluate):
    tables = evaluate("collaborative", "popularity", lengths=[3, 70], neighbours=[2, 20]).tables
    lengths = tables["evaluation_lengths"].query("recommender == 'collaborative' and length == 3")
    assert lengths["value"].tolist() == [
        *values(evaluate("collaborative", k=3), "collaborative").values()
    ]
    assert set(
        tables["evaluation_lengths"].query("length == 70 and metric == 'recall'")["value"]
    ) == {1}
    curve = tables["evaluation_neighbours"].query("metric == 'ndcg@10'")
    alone = [evaluate({"kind": "collaborative", "options": {"neighbours": n}}) for n in (2, 20)]
    assert curve["value"].tolist() == [values(r, "collaborative")["ndcg@10"] for r in alone]
    assert curve["value"].nunique() == 2


def test_reach_is_that_of_a_run_and_needs_what_a_run_needs():
    scenario = platform(evaluation={"neighbours": []})
    assert_same_tables(recspread.evaluate(scenario), recspread.run(scenario), ["summary"])
    for overrides, reason in [
        ({"model": None, "time.horizon": None}, "add: model, time.horizon."),
        ({"seeding.budget": None}, "add: seeding.budget or seeding.lists."),
        ({"evaluation.validation": True}, "would see the test part"),
        ({"evaluation.reach": False}, "evaluation.reach"),
    ]:
        result = recspread.evaluate(scenario, overrides=overrides)
        assert "summary" not in result.tables
        assert any(reason in line for line in result.manifest["caveats"])


def test_schedules_and_none_are_simulated_but_not_tested():
    schedule = {"schedule": ["collaborative", {"kind": "popularity", "from": 2}], "name": "both"}
    seeding = {"strategies": ["popularity", schedule, "none"], "lists": 1, "rounds": 1}
    result = recspread.evaluate(platform(seeding=seeding))
    assert set(result.evaluation["recommender"]) == {"popularity"}
    assert set(result.summary["strategy"]) == {"popularity", "both", "none"}
    assert any("'both', 'none'" in note for note in result.notes)


def test_the_manual_lists_every_table(evaluate):
    for name, table in evaluate("popularity").tables.items():
        assert TABLES[name].column_names() == set(table), name


def test_the_command_writes_a_folder_that_replays(tmp_path):
    name = "<b>$x$ [/red] {0}"
    strategies = [{"kind": "collaborative", "name": name}, "bias", "random", "degree"]
    scenario = platform(report=True, seeding={"strategies": strategies, "budget": 9})
    first = recspread.evaluate(scenario, tmp_path / "first")
    drawn = {path.stem for path in (tmp_path / "first/figures").glob("*.png")}
    assert drawn == {"evaluate", "lengths", "neighbours"}
    page = (tmp_path / "first/report.html").read_text()
    assert "&lt;b&gt;$x$" in page
    assert name not in page
    words = ["evaluate", f"{tmp_path}/first/scenario.yaml", "--out", f"{tmp_path}/second"]
    output = CliRunner().invoke(app, [*words, "--set", "report=false"], catch_exceptions=False)
    assert all(text in output.stdout for text in (name, "NDCG@10", "MAE", "Reach"))
    second = recspread.load(tmp_path / "second")
    assert_same_tables(first, second, set(first.tables) - {"evaluation_times"})


@pytest.mark.parametrize(
    "settings",
    [{"max_users": 1, "k": 1, "split": "cold"}, {"max_users": 2, "split": "folds", "folds": 30}],
)
def test_one_or_two_users_give_a_report_and_no_winner(evaluate, settings, tmp_path):
    result = evaluate("popularity", "bias", Guess(), **settings)
    result.save(tmp_path)
    assert result.evaluation["value"].notna().all()
    assert result.manifest["winner"] is None


def broken(**methods):
    return type("Broken", (Guess,), methods)()


@pytest.mark.parametrize(
    ("strategy", "settings", "message"),
    [
        ("degree", {}, "None of these ranks items"),
        ("colaborative", {}, "strategies.0: Unknown strategy.*collaborative"),
        ("content", {}, "Strategy content: .*no item features"),
        ("popularity", {"neighbours": 5}, "evaluation.neighbours: No strategy has"),
        ("popularity", {"folds": 3}, "evaluation.folds: This key needs"),
        ("popularity", {"split": "folds", "held_out": 0.1}, "evaluation.held_out"),
        ("popularity", {"split": "folds", "validation": True}, "none is left to validate on"),
        ("popularity", {"split": "cold", "held_out": 0.001}, "nothing to test"),
        (broken(score=lambda self, item: np.zeros(121)), {}, "120 scores for an item"),
        (broken(score=lambda self, item: np.full(120, np.nan)), {}, "finite score.*item '0'"),
        (broken(scores=lambda self, users, items: np.zeros(3)), {}, "array of users by items"),
        (broken(predict=lambda self, users, items: 3.0), {}, "finite rating for each pair"),
    ],
)
def test_mistakes_are_named(evaluate, strategy, settings, message):
    with pytest.raises(InputError, match=message):
        evaluate(strategy, **settings)


def test_a_scenario_without_interactions_is_refused():
    with pytest.raises(InputError, match="data: This key is needed"):
        recspread.evaluate(platform(data=None))


def test_on_lastfm_random_is_at_chance_and_popularity_far_above(evaluate):
    result = evaluate("random", "popularity", data={"path": public_data("lastfm-2k")})
    assert values(result, "random")["recall@10"] == pytest.approx(10 / 17_632, abs=0.0005)
    assert values(result, "popularity")["recall@10"] > 0.05
