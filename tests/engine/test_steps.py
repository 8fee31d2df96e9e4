"""Fixed steps, cascades in rounds and timed contacts, against exact enumeration."""

import itertools
import math
from collections import defaultdict
from functools import cache

import numpy as np
import pandas as pd
import pytest

from recspread import InputError, Simulation

from support import edges, run
from support.oracles import (
    COPIES,
    PLANTED,
    Z_LIMIT,
    copies_of,
    largest_z,
    markov_chain,
    per_copy,
    sampled_states,
    side_by_side,
)

pytestmark = pytest.mark.statistical

EDGES = [(0, 1, 1.0), (0, 2, 0.4), (1, 2, 3.5), (3, 1, 0.7), (2, 3, 2.0)]
ARCS = EDGES + [(b, a, weight) for a, b, weight in EDGES]
AFFINITY = [0.9, 1.0, 0.6, 0.8]
START = {tuple("ISSS"): 1.0}


@cache
def network():
    return side_by_side(pd.DataFrame(EDGES, columns=["source", "target", "weight"]))


def sample(model, horizon, graph=None, steer=None, **options):
    options = {"affinity": per_copy(AFFINITY), "dispatch": "batch", "seed": 3} | options
    simulation = Simulation(graph or network(), model, horizon=horizon, **options)
    simulation.seed(copies_of([0]))
    for time, act in (steer or {}).items():
        act(simulation.run(time))
    return sampled_states(simulation.run(), 4)


def equation_2(step, hazard, timers, adoption="I", per_friend=lambda k: 1, outside=None):
    def outcomes(state, index, user):
        if state[user] != "S":
            to, rate = timers.get(state[user], ("gone", 0))
            return {to: rate * step, state[user]: 1 - rate * step}
        weights = [w for a, b, w in ARCS if b == user and state[a] == "I"]
        rates = [hazard(index * step) * weight for weight in weights]
        escape = math.prod(1 - min(1, rate * AFFINITY[user] * step) for rate in rates)
        escape **= per_friend(len(weights)) if weights else 1
        escape *= 1 - (outside(index * step) if outside else 0) * AFFINITY[user] * step
        return {"S": escape, adoption: 1 - escape}

    return lambda *where: {state: p for state, p in outcomes(*where).items() if p}


STEPPED = {
    "si": ({}, lambda t: 1, {}),
    "decay": ({"decay": 0.6}, lambda t: math.exp(-0.6 * t), {}),
    "power law": ({"power_law": {"exponent": 2}}, lambda t: (1 + t) ** -2, {}),
    "table": (
        {"table": {0: 0.3, 0.6: 0, 0.9: 2}},
        lambda t: 0.3 if t < 0.59 else 2 if t > 0.89 else 0,
        {},
    ),
    "cycle": (
        {"table": {0: 0.2, 0.3: 3}, "repeat": 0.6},
        lambda t: 3 if round(t / 0.3) % 2 else 0.2,
        {},
    ),
    "sir": ({"kind": "sir", "recovery": 0.9}, lambda t: 1, {"I": ("R", 0.9)}),
    "sis": (
        {"kind": "sis", "recovery": 1.5, "decay": 0.6},
        lambda t: math.exp(-0.6 * t),
        {"I": ("S", 1.5)},
    ),
    "sirs": (
        {"kind": "sirs", "recovery": 1.5, "waning": 2},
        lambda t: 1,
        {"I": ("R", 1.5), "R": ("S", 2)},
    ),
    "seir": (
        {"kind": "seir", "incubation": 2, "recovery": 1},
        lambda t: 1,
        {"E": ("I", 2), "I": ("R", 1)},
        "E",
    ),
    "friends": ({"friends": {"exponent": 2}}, lambda t: 1, {}, "I", lambda k: k),
    "few friends count": ({"friends": {"table": [0.5]}}, lambda t: 1, {}, "I", lambda k: 0.5 / k),
    "outside": ({"outside": 0.2}, lambda t: 1, {}, "I", lambda k: 1, lambda t: 0.2),
    "rising outside": (
        {"outside": 0.1, "outside_shape": {"growth": 1.5}},
        lambda t: 1,
        {},
        "I",
        lambda k: 1,
        lambda t: 0.1 * math.exp(1.5 * t),
    ),
}


def stepped_z(name, error=1.0):
    model, level, *rest = STEPPED[name]
    exact = markov_chain(START, equation_2(0.3, lambda t: 1.1 * level(t), *rest), 6)
    return largest_z(sample(model | {"beta0": 1.1 * error}, 1.8, step=0.3), exact)


@pytest.mark.parametrize("name", STEPPED)
def test_fixed_steps_match_equation_2(name):
    assert stepped_z(name) < Z_LIMIT


@pytest.mark.parametrize("model", [{"beta0": 0.85}, {"kind": "ic", "probability": 0.85}])
def test_four_friends_who_count_as_one_have_the_chance_of_one(model):
    result = run(
        replicates=20_000,
        time={"horizon": 1, "step": 1},
        network=edges("a-z b-z c-z d-z"),
        model=model | {"friends": {"table": [1]}},
        seeding={"users": [*"abcd"]},
    )
    assert result.runs["reach"].mean() - 4 == pytest.approx(0.85, abs=0.009)


def test_a_planted_five_percent_error_is_caught():
    assert stepped_z("sis", error=PLANTED) > Z_LIMIT


@pytest.mark.parametrize("scaled_at", [0.6, 0.45])
def test_scaling_counts_from_the_next_step_to_start(scaled_at):
    exact = markov_chain(START, equation_2(0.3, lambda t: 0.3 if t < 0.59 else 1.5, {}), 4)
    steer = {scaled_at: lambda simulation: simulation.scale("beta0", 5)}
    assert largest_z(sample({"beta0": 0.3}, 1.2, steer=steer, step=0.3), exact) < Z_LIMIT


def live_edge_distribution(worlds, rounds):
    """Who is within ``rounds`` hops of user 0, over (probability, live arcs)."""
    exact = defaultdict(float)
    for probability, live in worlds:
        reached = {0}
        for _ in range(rounds):
            reached |= {b for a, b in live if a in reached}
        exact[tuple("I" if user in reached else "S" for user in range(4))] += probability
    return exact


def incoming(user):
    return sum(weight for _, b, weight in ARCS if b == user)


@pytest.mark.parametrize("rounds", [1, 2, 5])
@pytest.mark.parametrize(
    ("model", "chance"),
    [
        ({"kind": "ic", "probability": 0.5}, lambda b, w: 0.5 * w),
        ({"kind": "wc"}, lambda b, w: w / incoming(b)),
    ],
)
def test_cascades_match_their_live_edge_form(model, chance, rounds):
    chances = [min(1, chance(b, weight) * AFFINITY[b]) for _, b, weight in ARCS]
    worlds = (
        (
            math.prod(p if is_live else 1 - p for p, is_live in zip(chances, lives, strict=True)),
            [arc[:2] for arc in itertools.compress(ARCS, lives)],
        )
        for lives in itertools.product([False, True], repeat=len(ARCS))
    )
    assert largest_z(sample(model, rounds), live_edge_distribution(worlds, rounds)) < Z_LIMIT


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rounds", [2, 5])
def test_linear_threshold_matches_its_live_edge_form(weighted, rounds):
    degree = np.bincount([b for _, b, _ in ARCS])
    arcs = [(a, b, weight / 6 if weighted else 1 / degree[b]) for a, b, weight in ARCS]
    choices = [[(w * AFFINITY[b], (a, b)) for a, b, w in arcs if b == user] for user in range(4)]
    choices = [[*options, (1 - sum(p for p, _ in options), (9, 9))] for options in choices]
    worlds = (
        (math.prod(p for p, _ in pick), [arc for _, arc in pick])
        for pick in itertools.product(*choices)
    )
    table = pd.DataFrame(arcs, columns=["source", "target", "weight"]).iloc[:, : 2 + weighted]
    counts = sample({"kind": "lt"}, rounds, side_by_side(table, directed=True))
    assert largest_z(counts, live_edge_distribution(worlds, rounds)) < Z_LIMIT


def test_linear_threshold_refuses_incoming_weights_above_one():
    with pytest.raises(InputError, match=r"'b' add up to 1\.2"):
        Simulation(edges("a-b c-b", weight=0.6), {"kind": "lt"})


def test_timed_contacts_each_transmit_with_a_probability():
    contacts = [
        (0, 1, 0),
        (1, 2, 0),
        (0, 1, 1),
        (1, 2, 1),
        (0, 2, 1),
        (2, 3, 2),
        (1, 3, 2),
        (2, 3, 3),
    ]

    def outcomes(state, time, user):
        met = [a + b - user for a, b, when in contacts if when == time and user in (a, b)]
        chance = 0.6 * AFFINITY[user] * math.exp(-0.2 * time)
        senders = sum(state[other] == "I" for other in met)
        escape = (1 - chance) ** senders if state[user] == "S" else 0
        return {state: p for state, p in {"S": escape, "I": 1 - escape}.items() if p}

    graph = side_by_side(pd.DataFrame(contacts, columns=["source", "target", "time"]))
    counts = sample({"probability": 0.6, "decay": 0.2}, 5, graph)
    assert largest_z(counts, markov_chain(START, outcomes, 4)) < Z_LIMIT


def test_exclusive_items_that_arrive_together_take_turns_by_lot():
    model = {"kind": "ic", "probability": 1, "cross_effect": 0}
    graph = side_by_side(pd.DataFrame({"source": [0, 2], "target": 1}))
    simulation = Simulation(graph, model, items=["x", "y"], dispatch="batch")
    simulation.seed(copies_of([0]), "x")
    simulation.seed(copies_of([2]), "y")
    exact = {tuple("IISSSI"): 0.5, tuple("ISSSII"): 0.5}
    assert largest_z(sampled_states(simulation.run(), 3, ("x", "y")), exact) < Z_LIMIT


def test_two_senders_in_one_instant_give_one_adoption_and_a_fair_source():
    graph = side_by_side(pd.DataFrame({"source": [0, 2], "target": 1}))
    simulation = Simulation(graph, {"kind": "ic", "probability": 1}, dispatch="batch")
    simulation.seed(copies_of([0, 2]))
    passed = simulation.run().events().dropna()
    assert len(passed) == passed["user"].nunique() == COPIES
    assert passed["source"].str.endswith("0").mean() == pytest.approx(0.5, abs=0.008)


def test_steps_land_on_the_numbers_people_write():
    simulation = Simulation(edges("a-b b-c c-d"), {"beta0": 100}, step=0.1, horizon=0.3)
    simulation.seed("a")
    assert simulation.run().events()["time"].tolist() == [0, 0.1, 0.2, 0.3]
