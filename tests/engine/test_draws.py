"""The counter-based draws are uniform, and independent wherever their counters are close."""

import numpy as np
import pytest
from numba import njit
from scipy import stats

from recspread.engine import chance
from recspread.engine.ids import hashes
from recspread.engine.kernel.draws import STRIDE, Purpose
from recspread.engine.kernel.maths import log

SIZE = 400_000
USERS = hashes(np.arange(SIZE + 1))


def edge_draws(source=USERS[:-1], target=USERS[1:], seed=0, replicate=0, item="1", attempt=0):
    key = (
        chance.keys(seed, replicate, hashes(item), Purpose.ATTEMPT)
        + np.array([attempt], np.uint64) * STRIDE
    )
    return chance.draws(key[0], chance.keys(source, target))


def assert_uniform(draws):
    assert 0 < draws.min() <= draws.max() < 1
    assert stats.kstest(draws, "uniform").pvalue > 0.001


def assert_independent(first, second):
    assert abs(np.corrcoef(first, second)[0, 1]) < 4 / np.sqrt(len(first))
    for scale in (1, 2**20):  # The high bits, and then lower ones.
        cells = np.histogram2d(first * scale % 1, second * scale % 1, 20, [[0, 1], [0, 1]])[0]
        assert stats.chisquare(cells.ravel()).pvalue > 0.0005


def test_neighbouring_edges():
    path, star = edge_draws(), edge_draws(source=USERS[0])
    for draws in (path, star):
        assert_uniform(draws)
        assert_independent(draws[::2], draws[1::2])
    assert_independent(path, edge_draws(source=USERS[1:], target=USERS[:-1]))


@pytest.mark.parametrize("change", [{"seed": 1}, {"replicate": 1}, {"item": "2"}, {"attempt": 1}])
def test_neighbouring_counters(change):
    assert_uniform(edge_draws(**change))
    assert_independent(edge_draws(), edge_draws(**change))


def test_seed_and_replicate_do_not_commute():
    assert_independent(edge_draws(seed=1), edge_draws(replicate=1))


def test_one_edge_across_replicates():
    keys = chance.keys(0, np.arange(SIZE), hashes("1"), Purpose.ATTEMPT)
    draws = chance.draws(chance.keys(USERS[0], USERS[1])[0], keys)  # Key and subject are XORed.
    assert_uniform(draws)
    assert_independent(draws[::2], draws[1::2])


def test_the_check_notices_dependence():
    with pytest.raises(AssertionError):
        assert_independent(edge_draws(), (edge_draws() * 7) % 1)


def test_draws_do_not_drift_between_versions():
    assert edge_draws()[:2].tolist() == [0.5811268335579446, 0.7563688053957719]


def test_the_vector_logarithm_is_accurate():
    values = np.concatenate([edge_draws(), 1 - edge_draws() * 1e-9, np.logspace(-300, 300, 9999)])
    ours = njit(lambda values: [log(value) for value in values])(values)
    np.testing.assert_allclose(ours, np.log(values), rtol=5e-16, atol=0)
