"""The laws of cascade sizes are fitted and judged rightly on samples whose law is known."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from recspread.studies.cascades.statistics.size_laws import (
    Alternative,
    Tail,
    fit_alternatives,
    fit_power_law,
)
from recspread.studies.cascades.statistics.sizes import fit_tail, tail_table
from recspread.studies.cascades.verdict import describe_tail

SIZES = np.arange(1.0, 20_001)
DENSITIES = {
    "exponential": np.exp(-SIZES / 10),
    "lognormal": stats.lognorm.pdf(SIZES, 1.2, scale=3),
    "truncated_power_law": SIZES**-1.5 * np.exp(-SIZES / 100),
}


def sample(name, count, seed):
    chances = DENSITIES[name] / DENSITIES[name].sum()
    return np.random.default_rng(seed).choice(SIZES, count, p=chances).astype(np.int64)


def whole_tail(sizes):
    return Tail(*np.unique(sizes, return_counts=True))


@pytest.mark.parametrize("exponent", [1.6, 2.0, 5.0])
def test_a_known_power_law_is_recovered_in_silence(exponent, capfd, recwarn):
    fit = fit_tail(np.random.default_rng(1).zipf(exponent, 20_000))
    law = tail_table(fit).iloc[0]
    assert abs(law["exponent"] - exponent) < 3 * law["se"] < 0.1 * exponent
    assert f"agree with a power law of exponent {law['exponent']:.2f}" in describe_tail(fit)
    assert capfd.readouterr() == ("", "")
    assert not recwarn


def test_the_standard_error_is_the_spread_of_the_exponent():
    samples = np.random.default_rng(2).zipf(2.5, (500, 1000))
    laws = [fit_power_law(whole_tail(sizes)) for sizes in samples]
    exponents = [law.exponent for law in laws]
    assert np.mean(exponents) == pytest.approx(2.5, abs=0.01)
    errors = [law.standard_error for law in laws]
    assert np.mean(errors) == pytest.approx(np.std(exponents), rel=0.1)


def test_the_distance_is_the_largest_gap_at_any_whole_number():
    sizes = sample("lognormal", 300, 0)
    law, points = fit_power_law(whole_tail(sizes)), np.arange(1, sizes.max() + 1)
    gaps = stats.ecdf(sizes).cdf.evaluate(points) - stats.zipf.cdf(points, law.exponent)
    assert law.distance == pytest.approx(np.abs(gaps).max())


@pytest.mark.slow
def test_a_true_power_law_is_rarely_given_a_rival():
    random = np.random.default_rng(3)
    fits = [fit_tail(random.zipf(exponent, 1000)) for exponent in [1.5, 2.0, 2.5, 3.0] * 150]
    assert np.mean([bool(fit.rivals) for fit in fits]) <= 0.05
    assert np.mean([fit.is_misfit for fit in fits]) <= 0.02


@pytest.mark.parametrize(
    ("exponent", "cutoff", "start", "total"),
    [
        (1.2, 0, 3, special.zeta(1.2, 3)),
        (6, 0, 40_000, special.zeta(6, 40_000)),
        (1, 1e-5, 1, -np.log(-np.expm1(-1e-5))),
        (0, 1e-4, 5, np.exp(-5e-4) / -np.expm1(-1e-4)),
        (2, 3, 1, special.spence(1 - np.exp(-3))),
    ],
)
def test_laws_sum_to_their_closed_forms(exponent, cutoff, start, total):
    law = Alternative(whole_tail([start]), lambda n: -exponent * np.log(n) - cutoff * n)
    first = start**-exponent * np.exp(-cutoff * start)
    assert np.exp(law.log_chances[0]) == pytest.approx(first / total, rel=1e-7)


@pytest.mark.parametrize(
    ("name", "log_density", "guess"),
    [
        ("exponential", lambda n, scale: stats.expon.logpdf(n, scale=scale), [10]),
        ("lognormal", lambda n, shape, scale: stats.lognorm.logpdf(n, shape, 0, scale), [1, 3]),
        ("truncated_power_law", lambda n, a, scale: -a * np.log(n) - n / scale, [1.5, 100]),
    ],
)
def test_each_alternative_is_as_likely_as_a_plain_search_finds(name, log_density, guess):
    sizes = sample(name, 3000, 4)
    tail = whole_tail(sizes := sizes[sizes >= 2])

    def cost(parameters):
        total = special.logsumexp(log_density(SIZES[1:], *parameters))
        return len(sizes) * total - log_density(sizes, *parameters).sum()

    best = optimize.minimize(cost, guess, method="Nelder-Mead")
    found = fit_alternatives(fit_power_law(tail))[name]
    assert tail.counts @ found.log_chances == pytest.approx(-best.fun, abs=1e-3)


@pytest.mark.parametrize("name", DENSITIES)
def test_other_laws_are_recognised_and_given_no_exponent(name):
    fits = [fit_tail(sample(name, 5000, seed)) for seed in range(10)]
    assert sum(name in fit.rivals for fit in fits) >= 9
    assert not any("exponent " in describe_tail(fit) for fit in fits)


@pytest.mark.parametrize("name", ["lognormal", "truncated_power_law"])
def test_one_rival_is_named_only_if_the_data_tells_them_apart(name):
    many = describe_tail(fit_tail(sample(name, 50_000, 0)))
    assert many.endswith(f"no power law: the {name.replace('_', ' ')} fits better.")
    few = [fit_tail(sample(name, 500, seed)) for seed in range(10)]
    tied = [fit for fit in few if fit.rivals == ["lognormal", "truncated_power_law"]]
    assert len(tied) >= 4
    assert describe_tail(tied[0]).endswith("fit better, and cannot be told apart.")


def test_a_hump_that_no_alternative_has_is_no_power_law():
    random = np.random.default_rng(5)
    fit = fit_tail(np.append(random.zipf(2.5, 2000), random.integers(900, 950, 30)))
    assert "stray from a power law" in describe_tail(fit)


@pytest.mark.parametrize("start", [1, 300, 100_000])
def test_a_narrow_heap_of_sizes_is_no_power_law(start):
    sizes = np.random.default_rng(6).normal(20 * start, 3 * start, 1000).astype(np.int64)
    fit = fit_tail(np.append(sizes, [1] * 50))
    assert not fit.is_supported
    assert np.isfinite(tail_table(fit)[["log_ratio", "p_value"]]).all(axis=None)


@pytest.mark.parametrize("sizes", [[1], range(1, 40), [1, 2, 3, 4] * 100])
def test_too_little_data_gives_no_fit(sizes):
    assert tail_table(fit_tail(np.array(sizes))).empty
