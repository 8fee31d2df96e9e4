"""The likelihood against one written out user by user, and estimates with known answers."""

import math
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy import integrate, optimize, special

from recspread.engine.network import Network
from recspread.studies.fit.statistics.contacts import AdoptionHistory, contacts_of
from recspread.studies.fit.statistics.exact_times import AgeChain
from recspread.studies.fit.statistics.hazards import Factors, Hazards
from recspread.studies.fit.statistics.timeline import Timeline

from support import edges

END = 6.0


def by_brute_force(weights, affinity, times, rates, clock, appeal=1.0):
    """``times`` is infinite for those who never adopt."""
    times = np.asarray(times)

    def hazard(time, user):
        senders = np.flatnonzero(times < time)
        ages = time - times[senders] * (clock == "adoption")
        fading = np.exp(-rates.get("decay", 0) * ages)
        fading *= (1 + ages / rates.get("timescale", 1)) ** -rates.get("exponent", 0)
        interest = (1 + time / rates.get("outside_timescale", 1)) ** -rates.get(
            "outside_exponent", 0
        )
        friends = rates["beta0"] * weights[senders, user] @ fading
        return affinity[user] * (friends + appeal * rates["outside"] * interest)

    total = 0.0
    for user in np.flatnonzero(times > 0):
        stops = np.unique(times.clip(max=min(times[user], END)))
        total -= sum(integrate.quad(hazard, *span, args=(user,))[0] for span in pairwise(stops))
        if times[user] < END:
            total += math.log(hazard(times[user], user))
    return total


@pytest.mark.parametrize("clock", ["launch", "adoption"])
@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"decay": 0.4},
        {"decay": 1e-13},
        {"exponent": 1.0, "timescale": 2},
        {"exponent": 2.5, "timescale": 0.3},
        {"decay": 0.4, "outside_exponent": 1.5, "outside_timescale": 2},
        {"outside_exponent": -1.0, "outside_timescale": 2},
    ],
)
def test_the_likelihood_is_the_sum_over_every_user(shape, clock):
    """Hazards are held over stretches of 3% in age, which is all that the tolerance allows for."""
    random, users = np.random.default_rng(1), 9
    weights = random.random((users, users)) * (random.random((users, users)) < 0.4)
    np.fill_diagonal(weights, 0)
    affinities, appeal, activity = random.random((3, users)), random.random(3), random.random(users)
    times = np.where(random.random((3, users)) < 0.7, random.uniform(0, 4, (3, users)), np.inf)
    times[:, :2] = 0
    item, user = np.nonzero(times < END)
    history = AdoptionHistory(item, user, times[item, user], 0.0, np.full(3, END))
    contacts = contacts_of(history, Network.of(weights, directed=True), affinities, np.arange(3))
    hazards = Hazards(
        Timeline(history, contacts, clock, True), Factors(appeal, activity, np.ones(1))
    )
    rates = {"beta0": 0.7, "outside": 0.05, **shape}
    expected = sum(
        by_brute_force(weights, affinities[at] * activity, times[at], rates, clock, appeal[at])
        for at in range(3)
    )
    constant = np.log(affinities[item, user][~history.is_seed]).sum()
    assert hazards.log_likelihood(rates) + constant == pytest.approx(expected, abs=0.08)
    levels = hazards.levels(rates)
    assert hazards.expected_by_user(levels) @ activity == pytest.approx(
        hazards.expected_by_item(levels).sum()
    )


@pytest.mark.parametrize("clock", ["launch", "adoption"])
def test_drawn_times_follow_the_likelihood(clock):
    """Users 1 and 2 adopt between ages 1 and 2, in an order that is not known."""
    weights = np.array([[0, 1, 0.2, 0], [0, 0, 2, 1], [0, 0.5, 0, 0], [0, 0, 0, 0]])
    affinity, rates = np.array([1, 0.5, 1, 0.8]), {"beta0": 2.0, "decay": 0.5, "outside": 0.1}
    # Gauss's rule over each order's triangle, since the likelihood jumps between them.
    nodes = list(zip(*special.roots_sh_legendre(5), strict=True))
    points = np.array([(1 + u * v, 1 + u, u * a * b) for u, a in nodes for v, b in nodes])
    grid, sizes = np.vstack([points[:, :2], points[:, 1::-1]]), np.tile(points[:, 2], 2)
    logs = [by_brute_force(weights, affinity, [0, *ages, np.inf], rates, clock) for ages in grid]
    chances = sizes * np.exp(logs)

    copies = 10_000
    item, user = np.repeat(np.arange(copies), 3), np.tile(np.arange(3), copies)
    history = AdoptionHistory(item, user, np.where(user, 1.5, 0.0), 0.0, np.full(copies, END), 1.0)
    network = Network.of(weights, directed=True)
    contacts = contacts_of(history, network, affinity[None], np.zeros(copies, int))
    chain, alike = AgeChain(history, 0), Factors(np.ones(copies), np.ones(4), np.ones(1))
    hazards = Hazards(Timeline(chain.uniform(), contacts, clock, True), alike)
    ages = chain.ages_after(30, hazards, rates).reshape(-1, 3)[:, 1:]
    assert ages.mean(axis=0) == pytest.approx(np.average(grid, 0, chances), abs=0.01)
    assert np.mean(ages[:, 0] < ages[:, 1]) == pytest.approx(
        chances[:25].sum() / chances.sum(), abs=0.015
    )


def test_a_star_gives_the_rate_and_interval_of_censored_exponential_waits(fit):
    keys = {"network": edges("a-b a-c a-d a-e"), "time": {"horizon": 10}}
    log = pd.DataFrame({"user": list("abcd"), "time": [0, 1, 2, 3]})
    (row,) = fit(keys, log, shape="constant", outside=False, resolution=0).fit.itertuples()

    def excess(rate):
        return 2 * (3 * math.log(3 / 16 / rate) - 3 + 16 * rate) - 3.841459

    assert row.estimate == pytest.approx(3 / 16)
    assert row.low == 0  # Three adoptions cannot pass the shuffle test.
    assert row.high == pytest.approx(optimize.brentq(excess, 3 / 16, 9), rel=2e-3)


@pytest.mark.parametrize(
    ("changes", "end", "exposure"),
    [
        ({}, "log", 16),
        ({}, "item", 12),
        ({"time": {"horizon": 9}}, None, 24),
        ({"time": {"horizon": 9}}, "log", 16),
    ],
)
def test_the_end_is_the_horizon_or_the_logs_or_each_items(fit, changes, end, exposure):
    """Both items start at 0, and c never adopts."""
    log = pd.DataFrame({"item": list("xxyy"), "user": list("abab"), "time": [0, 1, 0, 5]})
    keys = {"network": edges("a-b a-c"), **changes}
    result = fit(keys, log, shape="constant", outside=False, resolution=0, end=end)
    assert result.fit["estimate"][0] == pytest.approx(2 / exposure)


def test_merging_a_large_logs_rows_leaves_the_estimates(world, log_of, fit, monkeypatch):
    log = log_of(world())
    exact = fit(world(), log).fit
    monkeypatch.setattr("recspread.studies.fit.statistics.risks.MOST_UNMERGED", 100)
    pd.testing.assert_frame_equal(fit(world(), log).fit, exact, rtol=3e-3, atol=0)
