"""The row solver, against NumPy's least squares on the written-out problem."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from recspread.recommenders.ridge import solve_rows


@pytest.mark.parametrize("background", [0.0, 0.7])
def test_each_row_minimises_the_stated_loss(background):
    rng = np.random.default_rng(0)
    stored = rng.random((5, 300)) < np.array([0, 0.01, 0.2, 0.6, 1])[:, None]
    values, weights = rng.integers(0, 3, stored.shape), 2 * rng.random(stored.shape)
    targets = sparse.csr_array((values[stored], stored.nonzero()), stored.shape)
    factors, prior, penalty = rng.normal(size=(300, 7)), rng.normal(size=(5, 7)), rng.random(5)
    found = solve_rows(
        targets, factors, penalty, weights=weights[stored], prior=prior, background=background
    )
    for row in range(5):
        roots = np.sqrt([*np.where(stored[row], weights[row], background), *[penalty[row]] * 7])
        design = roots[:, None] * np.vstack([factors, np.eye(7)])
        wanted = roots * [*values[row] * stored[row], *prior[row]]
        assert_allclose(found[row], np.linalg.lstsq(design, wanted)[0], atol=1e-10)


def test_without_a_penalty_an_open_direction_keeps_its_prior():
    targets = sparse.csr_array([[6.0], [0.0]])
    assert_allclose(solve_rows(targets, np.array([[2.0, 0.0]]), 0, prior=[1, 5]), [[3, 5], [1, 5]])


def test_factors_must_match_the_columns():
    with pytest.raises(ValueError, match="3 columns, but factors for 2"):
        solve_rows(sparse.csr_array((1, 3)), np.ones((2, 2)), 1.0)
