"""What a campaign adds, and which budget pays, where both can be worked out by hand."""

import math

import pandas as pd
import pytest
from matplotlib.figure import Figure

import recspread
from recspread.analysis.figures import plot_sweep

from support import generated, scenario
from support.tastes import dated, means


def test_the_parts_of_reach_on_one_edge():
    """a is shown the item. Otherwise each user adopts from outside with chance 1 - e^-1."""
    keys = scenario(model={"beta0": 1e6, "outside": 0.5}, replicates=4000)
    parts = recspread.run(keys).summary.set_index("measure")["mean"]
    neither = math.exp(-2)
    assert parts["anyway"] == pytest.approx(2 * (1 - neither), abs=0.03)
    assert parts["direct"] == pytest.approx(neither, abs=0.015)
    assert parts["word_of_mouth"] == pytest.approx(neither, abs=0.015)


@pytest.mark.parametrize(
    "changes",
    [
        {"model.outside": 0.02},
        {"seeding.history": "spreading"},
        {"model.outside": 0.02, "model.cross_effect": 0.5},
        {
            "seeding.history": "spreading",
            "sweep": {"seeding.budget": [5, 30], "model.beta0": [0.01, 0.03]},
        },
    ],
)
def test_the_extra_is_the_paired_difference_from_no_campaign(changes):
    result = recspread.run(dated(["degree", "none"], 0.02, splits=4), overrides=changes)
    summary = result.summary[result.summary["strategy"] == "degree"]
    parts = {name: rows.reset_index() for name, rows in summary.groupby("measure")}
    paired = result.comparison[result.comparison["measure"] == "reach"].reset_index()
    assert parts["extra"]["mean"].tolist() == pytest.approx(paired["difference"].tolist())
    assert parts["extra"]["se"].tolist() == pytest.approx(paired["se"].tolist())
    whole = sum(parts[name]["mean"] for name in ("anyway", "direct", "word_of_mouth"))
    assert whole.tolist() == pytest.approx(parts["reach"]["mean"].tolist())
    assert (parts["direct"]["mean"] < parts["seeds"]["mean"]).all()


def test_without_contagion_word_of_mouth_adds_nothing():
    result = recspread.run(generated(model={"beta0": 0, "outside": 0.1}))
    assert means(result, "word_of_mouth").tolist() == [0, 0]
    assert "would have adopted anyway" in result.verdict


def stars(value, **changes):
    """Centres with 9, 4 and 1 leaves, all surely won: showings add 10, 5, 2 and then 0."""
    pairs = [(f"c{size}", f"{size}-{leaf}") for size in (9, 4, 1) for leaf in range(size)]
    return (
        scenario(
            network={"file": pd.DataFrame(pairs, columns=["source", "target"]), "directed": True},
            model={"beta0": 1e6},
            replicates=4,
            seeding={"strategies": "degree", "budget": 1, "value": value, "cost": 3},
            sweep={"seeding.budget": [5, 1, 2, 3]},
        )
        | changes
    )


def test_each_further_showing_and_the_best_budget(tmp_path):
    result = recspread.run(stars(1, report=True), out=tmp_path)
    assert result.budgets["seeding.budget"].tolist() == [1, 2, 3, 5]
    assert result.budgets["marginal"].tolist() == [10, 5, 2, 0]
    assert result.budgets["profit"].tolist() == [7, 9, 8, 2]
    assert "degree at a budget of 2 pays best: it earns 9" in result.verdict
    assert "without word of mouth, nothing would pay" in result.verdict
    assert (tmp_path / "figures/budgets.png").exists()


def test_no_budget_pays_or_the_largest_may_not_be_the_best():
    assert "none of these budgets pays" in recspread.run(stars(0.2)).verdict
    assert (
        "a larger one may pay more"
        in recspread.run(stars(1, sweep={"seeding.budget": [1, 2]})).verdict
    )
    assert "degree pays: it earns 7" in recspread.run(stars(1, sweep=None)).verdict


def test_budgets_in_percent_are_drawn_on_a_true_axis():
    result = recspread.run(generated(sweep={"seeding.budget": ["0.5%", "1%", "25%"]}))
    ax = plot_sweep(result.summary, Figure().add_subplot())
    assert ax.get_xscale() == "linear"
    assert list(ax.lines[0].get_xdata()) == [0.005, 0.01, 0.25]
