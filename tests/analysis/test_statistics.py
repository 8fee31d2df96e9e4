"""Errors, paired differences and verdicts, against SciPy and sums done by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from recspread.analysis.columns import frame
from recspread.analysis.comparison import MEASURES, comparison_table, summary_table
from recspread.analysis.uncertainty import interval, ratio_interval, standard_error
from recspread.common.wording import amount
from recspread.studies.run.verdict.reach import Contest, reach_verdict
from recspread.studies.run.verdict.sweep import sweep_verdict

NOISE = np.array([-3.0, -1.0, 1.0, 3.0])


def runs(**reach):
    """From each strategy's replicates × items, which serve for every measure."""
    names = ["eligible", "shown", *MEASURES]
    return {
        strategy: np.rec.fromarrays([np.reshape(values, (len(values), -1))] * 6, names=names)
        for strategy, values in reach.items()
    }


def differences(clusters, **reach):
    return frame(comparison_table(runs(**reach), clusters, 1000, np.inf)).query(
        "measure == 'reach'"
    )


def judge(within_reach=1000, same_world=True, **reach):
    replicates = len(next(iter(reach.values())))
    contest = Contest(
        summary=summary_table(runs(**reach), [], replicates, 1000, np.inf),
        comparison=comparison_table(runs(**reach), replicates, 1000, np.inf),
        users=1000,
        within_reach=within_reach,
        noise="4 replicates",
        clusters=replicates,
        same_world=same_world,
    )
    return reach_verdict(contest)


def test_a_ratios_interval_ends_where_the_paired_test_against_that_ratio_turns():
    below = np.random.default_rng(0).normal(10, 3, 12)
    above = 1.4 * below + np.random.default_rng(1).normal(0, 2, 12)
    ends = ratio_interval(interval(above, 12), interval(below, 12), stats.sem(above - below), 12)
    assert [stats.ttest_1samp(above - end * below, 0).pvalue for end in ends] == pytest.approx(
        [0.05] * 2
    )


@pytest.mark.parametrize("clusters", [30, 5])
def test_an_interval_is_students_on_the_means_of_the_clusters(clusters):
    values = np.random.default_rng(1).normal(0.3, 1, 30)
    means = values.reshape(-1, clusters).mean(axis=0)
    test = stats.ttest_1samp(means, 0)
    expected = values.mean(), stats.sem(means), *test.confidence_interval(), test.pvalue
    assert tuple(interval(values, clusters).values()) == pytest.approx(expected)


def test_unequal_clusters_count_by_their_size():
    # The mean is 4, and the residuals of the clusters (1, 4) and (7) add up to -3 and 3.
    assert standard_error(np.array([1, 7, 4]), 2) == pytest.approx((18 * 2) ** 0.5 / 3)


def test_missing_values_are_left_out_and_one_value_has_no_error():
    assert interval(np.array([1, np.nan, 2, 6]), 4) == interval(np.array([1, 2, 6]), 3)
    for values, clusters in ([5.0], 1), ([4.0, 6.0], 1), ([5.0, np.nan], 2):
        mean, *rest = interval(np.array(values), clusters).values()
        assert mean == 5
        assert np.isnan(rest).all()


def test_differences_are_a_paired_t_test_on_the_mean_item():
    rng = np.random.default_rng(2)
    a = rng.normal(100, 30, (12, 3))
    b = a + rng.normal(-1, 1, a.shape)
    (row,) = differences(12, a=a, b=b).itertuples()
    test = stats.ttest_rel(a.mean(axis=1), b.mean(axis=1))
    assert (row.strategy, row.versus, row.significant) == ("a", "b", True)
    assert (row.difference, row.low, row.high, row.p_value) == pytest.approx(
        ((a - b).mean(), *test.confidence_interval(), test.pvalue)
    )


def test_equal_strategies_do_not_differ():
    (row,) = differences(4, a=NOISE, b=NOISE).itertuples()
    assert (row.difference, row.se, row.p_value, row.significant) == (0, 0, 1, False)


def test_significance_allows_for_the_number_of_pairs():
    a, b = 5 + NOISE, np.zeros(4)  # p = 0.03
    assert differences(4, a=a, b=b)["significant"].tolist() == [True]
    assert differences(4, a=a, b=b, c=b)["significant"].tolist() == [False] * 3
    # Once the two clear pairs have passed, Holm's method asks no more of the last.
    assert differences(4, a=a, b=b, c=b + 100)["significant"].tolist() == [True] * 3


def test_the_winner_is_measured_against_the_runner_up():
    assert judge(worst=np.full(4, 10), second=np.full(4, 180), best=200 + NOISE) == (
        "best wins: it reached 200 users per item (20.0%), 20 more than second (95% interval 15.9 "
        "to 24.1). That is beyond the noise of 4 replicates.",
        "best",
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"a": 201 + NOISE, "b": [200] * 4, "c": [9] * 4}, "it ties with b, and beats c."),
        ({"a": [200], "b": [100]}, "100 more than b. One replicate cannot tell"),
        ({"a": [0] * 4, "b": [0] * 4}, "no seeds"),
        ({"a": [500] * 4, "b": [495] * 4, "within_reach": 500}, "cannot separate"),
        ({"a": [500] * 4, "b": [9] * 4, "same_world": False}, "Reach ran from 9 to 500"),
        ({"a": 50 + NOISE}, "50 users per item (5.0%), with a 95% interval of 45.9 to 54.1."),
    ],
)
def test_no_winner_is_named_without_the_evidence(arguments, words):
    text, winner = judge(**arguments)
    assert words in text
    assert winner is None


def test_a_sweep_names_its_extremes_and_counts_the_wins():
    summary = pd.DataFrame(
        {"strategy": list("abab"), "measure": "reach", "mean": [5, 4, 70, 90], "m": [1, 1, 2, 2]}
    )
    summary = summary.assign(low=summary["mean"] - 1, high=summary["mean"] + 1)
    summary = pd.concat([summary, summary.assign(measure="seeds", mean=1)], ignore_index=True)
    tables = {"summary": summary, "points": pd.DataFrame({"winner": ["", "b"]})}
    assert sweep_verdict(tables, ["m"], None, []) == (
        "Over 2 points, reach per item runs from 4 (b, m 1) to 90 (b, m 2). "
        "Beyond the noise, b wins at 1 point, and there is no clear winner at 1."
    )


def test_amounts_have_about_three_figures():
    amounts = map(amount, [0, 0.12345, 99.96, 12345.6, -250.2, np.nan])
    assert list(amounts) == ["0", "0.123", "100", "12,346", "-250", "–"]
