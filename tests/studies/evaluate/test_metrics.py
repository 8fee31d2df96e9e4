import numpy as np
import pytest
from scipy import sparse
from sklearn import metrics

from recspread.analysis import diversity
from recspread.studies.evaluate import accuracy
from recspread.studies.evaluate.accuracy import differences, jackknife, pooled_mean


def test_ndcg_and_recall_of_worked_cases():
    hits = np.array([[0, 1, 0], [1, 0, 1], [1, 1, 1], [0, 0, 0]], bool)
    relevant = np.array([1, 2, 6, 2])
    assert accuracy.ndcg(hits, relevant) == pytest.approx([0.63093, 1.5 / 1.63093, 1, 0], abs=1e-5)
    assert accuracy.recall(hits, relevant).tolist() == [1, 1, 0.5, 0]


@pytest.mark.parametrize("length", [1, 5, 30])
def test_ndcg_is_scikit_learns(length):
    random = np.random.default_rng(0)
    truth, scores = random.random((40, 30)) < 0.2, random.random((40, 30))
    truth[:, 0] = True
    hits = np.take_along_axis(truth, np.argsort(-scores)[:, :length], axis=1)
    expected = metrics.ndcg_score(truth, scores, k=length)
    assert accuracy.ndcg(hits, truth.sum(axis=1)).mean() == pytest.approx(expected)


def test_a_users_rows_are_one_piece_of_evidence():
    values = np.array([1.0, 2.0, 4.0, 9.0])
    once = pooled_mean(values, np.arange(4))
    repeated = pooled_mean(values.repeat(50), np.arange(4).repeat(50))
    assert (once.value, once.se) == pytest.approx((4, values.std(ddof=1) / 2))
    assert (repeated.value, repeated.se) == pytest.approx((once.value, once.se))


@pytest.mark.parametrize("metric", [accuracy.mae, accuracy.rmse])
def test_errors_of_ratings_match_the_spread_over_samples_of_users(metric):
    random, found = np.random.default_rng(1), []
    for _ in range(600):
        users = np.arange(200).repeat(random.integers(1, 20, 200))
        errors = random.normal(size=200)[users] + 0.3 * random.normal(size=len(users))
        found.append(metric(errors, users))
    spread = np.std([measure.value for measure in found])
    assert np.mean([measure.se for measure in found]) == pytest.approx(spread, rel=0.1)


def test_the_jackknife_of_a_mean_is_its_standard_error():
    values = np.random.default_rng(2).normal(size=40)
    found = jackknife(lambda kept: values[kept].mean(), np.arange(40))
    assert (found.value, found.se) == pytest.approx((values.mean(), values.std(ddof=1) / 40**0.5))


@pytest.mark.parametrize("statistic", [diversity.coverage, diversity.exposure_gini])
def test_the_jackknife_of_exposure_is_near_the_spread_and_not_under_it(statistic):
    random, found = np.random.default_rng(3), []
    for _ in range(120):
        lists = (400 * random.random((150, 5)) ** 3).astype(int)
        found.append(
            jackknife(
                lambda kept, lists=lists: statistic(diversity.exposure(lists[kept], 400)),
                np.arange(150),
            )
        )
    spread = np.std([measure.value for measure in found])
    assert 0.9 < np.mean([measure.se for measure in found]) / spread < 1.6


def test_coverage_and_gini_of_worked_cases():
    counts = diversity.exposure(np.array([[3, 1], [3, 2], [3, -1]]), 5)
    assert counts.tolist() == [0, 1, 1, 3, 0]
    assert diversity.coverage(counts) == 0.6
    assert diversity.exposure_gini(counts) == pytest.approx((0 * 1 + 2 * 1 + 4 * 3) / (5 * 5))
    assert diversity.exposure_gini(np.array([0, 0, 0, 7])) == pytest.approx(0.75)
    assert diversity.exposure_gini(np.array([2, 2, 2])) == pytest.approx(0)


def test_diversity_is_the_mean_cosine_distance_of_described_items():
    features = np.random.default_rng(4).random((6, 4))
    features[4] = 0
    lists = np.array([[3, 0, 5, 1], [2, 4, 0, -1], [4, 1, -1, -1]])
    distances = metrics.pairwise.cosine_distances(features)
    expected = [distances[np.ix_(lists[0], lists[0])].sum() / 12, distances[2, 0], np.nan]
    found = diversity.intra_list_diversity(lists, sparse.csr_array(features))
    assert found == pytest.approx(expected, nan_ok=True)


def test_differences_are_paired_and_allow_for_the_number_of_pairs():
    random, users = np.random.default_rng(5), np.arange(100)

    def compared(*leads):
        ease = 10 * random.normal(size=100)
        values = [ease + lead + random.normal(size=100) for lead in leads]
        measures = {str(at): {"m": pooled_mean(own, users)} for at, own in enumerate(values)}
        return differences(measures, ["m"])

    clear = compared(1, 0).iloc[0]
    assert clear["significant"]
    assert clear["se"] == pytest.approx(2**0.5 / 10, rel=0.2)
    false_alarms = np.mean([compared(0, 0, 0, 0)["significant"].any() for _ in range(300)])
    assert 0.01 < false_alarms < 0.08
