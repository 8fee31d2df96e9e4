"""The test of two arms agrees with textbook formulas, and keeps its level."""

import numpy as np
import pytest
from scipy import linalg, stats

from recspread.studies.experiment.significance import compare_arms


def test_single_users_get_welchs_test():
    random = np.random.default_rng(1)
    is_treated = np.arange(40) < 12
    outcomes = random.poisson(np.where(is_treated, 3.0, 1.5)).astype(float)
    found = compare_arms(outcomes, np.ones(40), is_treated)
    expected = stats.ttest_ind(outcomes[is_treated], outcomes[~is_treated], equal_var=False)
    assert found.difference / found.error == pytest.approx(expected.statistic)
    assert found.p_value == pytest.approx(expected.pvalue)


def test_unequal_clusters_get_the_robust_error_of_a_regression_on_users():
    sizes, is_treated = np.array([1, 2, 9, 4, 3, 14, 2]), np.arange(7) < 3
    cluster = np.repeat(np.arange(7), sizes)
    outcomes = np.random.default_rng(2).poisson(1.0 + cluster).astype(float)
    predictors = np.column_stack([np.ones(len(cluster)), is_treated[cluster]])
    solver = np.linalg.pinv(predictors)
    to_residuals = np.eye(len(cluster)) - predictors @ solver
    residuals, variance = to_residuals @ outcomes, 0.0
    for rows in (cluster == at for at in range(7)):
        correction = linalg.inv(linalg.sqrtm(to_residuals[rows][:, rows]))
        variance += (solver[1, rows] @ correction @ residuals[rows]) ** 2
    found = compare_arms(np.bincount(cluster, outcomes), sizes.astype(float), is_treated)
    assert found.difference == pytest.approx((solver @ outcomes)[1])
    assert found.error**2 == pytest.approx(variance)


def test_a_few_large_clusters_do_not_make_false_alarms_common():
    random = np.random.default_rng(3)
    sizes, alarms = np.array([400, 300, 200, 100, 100, 50] + [5.0] * 14), []
    for _ in range(3000):
        totals = random.binomial(sizes.astype(int), random.beta(5, 20, 20)).astype(float)
        alarms.append(compare_arms(totals, sizes, random.permutation(20) < 10).p_value < 0.05)
    assert 0.02 < np.mean(alarms) < 0.07
