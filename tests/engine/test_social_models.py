"""Thresholds, moves that friends cause, delays and people who differ, against exact answers."""

import math
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from recspread import Simulation

from support.oracles import (
    COPIES,
    EDGES,
    PLANTED,
    Z_LIMIT,
    changed,
    copies_of,
    largest_z,
    markov_chain,
    master_equation,
    per_copy,
    sampled_states,
    side_by_side,
)

pytestmark = pytest.mark.statistical

WEIGHT = np.zeros((4, 4))
WEIGHT[EDGES["source"], EDGES["target"]] = WEIGHT[EDGES["target"], EDGES["source"]] = EDGES[
    "weight"
]
AFFINITY = [0.9, 1.0, 0.6, 0.8]
TRAITS = {"gamma": [0.3, 1.5, 0, 0.8], "phi": [0.5, 0.3, 0.45, 0.9], "state": ["I", "S", "R", None]}
RATE, END = 0.7, 2.5


@cache
def network():
    traits = {name: per_copy(np.array(values)) for name, values in TRAITS.items()}
    attributes = pd.DataFrame(traits).astype("str").rename(index=str)
    return replace(side_by_side(EDGES), attributes=attributes)


def felt(state, user, *names):
    return sum(WEIGHT[user, friend] for friend, own in enumerate(state) if own in names)


def custom(states, infectious, **moves):
    transitions = {
        name: dict(zip(["from", "to", "wait", "friend"], move, strict=False))
        for name, move in moves.items()
    }
    compartments = {"states": list(states), "infectious": infectious, "transitions": transitions}
    return {"kind": "custom", "compartments": compartments}


@dataclass
class Case:
    model: dict
    rates: callable  # of a state, a user and the time: the rate of each move, by where it leads
    seeds: tuple = (0,)
    start: str = "ISSS"
    steer: dict = field(default_factory=dict)

    def simulated(self, error=1.0, step=None):
        model = {"beta0": RATE * error} | self.model
        settings = {"affinity": per_copy(AFFINITY), "horizon": END, "step": step, "seed": 1}
        simulation = Simulation(network(), model, dispatch="batch", **settings)
        simulation.seed(copies_of(self.seeds))
        for time, act in self.steer.items():
            act(simulation.run(time))
        return sampled_states(simulation.run(), 4)

    def exact(self):
        def moves(state, time):
            for user in range(4):
                for to, rate in self.rates(state, user, time).items():
                    yield rate, changed(state, user, to)

        return master_equation({tuple(self.start): 1.0}, moves, END, sorted(self.steer))


def adopting(state, user, time):
    return {"I": RATE * AFFINITY[user] * felt(state, user, "I")} if state[user] == "S" else {}


def rumour(state, user, time, stifling=0.5):
    told = {"R": stifling * felt(state, user, "I", "R")} if state[user] == "I" else {}
    return adopting(state, user, time) | told


def voter(state, user, time):
    back = {"S": 0.6 * felt(state, user, "S") + 0.1} if state[user] == "I" else {}
    return adopting(state, user, time) | back


def competing(state, user, time):
    """A second contagion J arises from I, spreads among the susceptible, and displaces I."""
    own, rival = state[user], AFFINITY[user] * felt(state, user, "J")
    if own == "S":
        return {
            "I": adopting(state, user, time)["I"] * math.exp(-0.4 * time) + 0.1 * AFFINITY[user],
            "J": rival,
        }
    return {"J": 0.3 * rival + 0.5} if own == "I" else {"S": 0.4}


def tipping(is_met):
    def rates(state, user, time):
        return {"I": RATE * AFFINITY[user] * is_met(state, user)} if state[user] == "S" else {}

    return rates


def share(state, user):
    return felt(state, user, "I") / WEIGHT[user].sum()


def recovering(rate):
    def rates(state, user, time):
        return {"R": rate(user, time)} if state[user] == "I" else adopting(state, user, time)

    return rates


def blocked_for_a_while(state, user, time):
    if 0.5 < time < 1.5:
        rates = rumour(changed(state, 1, "-") if user != 1 else state, user, time)
        return {to: rate * (user != 1 or to == "R") for to, rate in rates.items()}
    return rumour(state, user, time)


def locked_down(state, user, time):
    rates = recovering(lambda user, time: 0.5 if time < 1 else 0.1)(state, user, time)
    factor = 0 if 0.5 < time < 1 else 1.3 if time > 1 else 1
    return {to: rate * (factor if to == "I" else 1) for to, rate in rates.items()}


def end_the_lockdown(simulation):
    simulation.set("beta0", 1.3 * simulation.contagion.model.beta0)
    simulation.set("recovery", "0.7/week")


RUMOUR = custom("SIR", "I", stifling=("I", "R", 0.5, ["I", "R"]))
THRESHOLD = {"kind": "threshold"}
CASES = {
    "rumour": Case(RUMOUR, rumour),
    "voter": Case(custom("SI", "I", back=("I", "S", 0.6, "S"), noise=("I", "S", 0.1)), voter),
    "competing": Case(
        custom(
            "SIJ",
            {"I": 1, "J": 0},
            spread=("S", "J", 1, "J"),
            displace=("I", "J", 0.15, {"J": 2}),
            mutate=("I", "J", 0.5),
            recover=("J", "S", 0.4),
        )
        | {"decay": 0.4, "outside": 0.1},
        competing,
    ),
    "a rumour that is scaled": Case(
        RUMOUR,
        lambda state, user, time: rumour(state, user, time, 0.5 if time < 1 else 1.5),
        steer={1: lambda simulation: simulation.scale("stifling", 3)},
    ),
    "a rumour that is blocked": Case(
        RUMOUR,
        blocked_for_a_while,
        steer={
            0.5: lambda one: one.block(copies_of([1])),
            1.5: lambda one: one.unblock(copies_of([1])),
        },
    ),
    "a share": Case(THRESHOLD | {"threshold": "30%"}, tipping(lambda *at: share(*at) >= 0.3)),
    "a count": Case(
        THRESHOLD | {"threshold": 2},
        tipping(
            lambda state, user: (
                sum(WEIGHT[user, at] > 0 for at in range(4) if state[at] == "I") >= 2
            )
        ),
        seeds=(0, 1),
        start="IISS",
    ),
    "own thresholds": Case(
        THRESHOLD | {"threshold": {"by": "user.phi"}},
        tipping(lambda state, user: share(state, user) >= TRAITS["phi"][user]),
    ),
    "own recovery": Case(
        {"kind": "sir", "recovery": {"by": "user.gamma"}},
        recovering(lambda user, _: TRAITS["gamma"][user]),
    ),
    "own starting states": Case(
        {"kind": "sir", "recovery": 0.5, "initial": {"by": "user.state"}},
        recovering(lambda *_: 0.5),
        seeds=(2,),
        start="ISRS",
    ),
    "a lockdown that ends": Case(
        {"kind": "sir", "recovery": 0.5},
        locked_down,
        steer={0.5: lambda simulation: simulation.set("beta0", 0), 1: end_the_lockdown},
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_the_states_follow_the_master_equation_and_a_wrong_rate_does_not(name):
    case, exact = CASES[name], CASES[name].exact()
    assert largest_z(case.simulated(), exact) < Z_LIMIT
    assert largest_z(case.simulated(PLANTED), exact) > Z_LIMIT


def test_with_fixed_steps_each_user_moves_by_the_states_at_the_steps_start():
    def outcomes(state, step, user):
        chances = {to: min(rate * 0.5, 1) for to, rate in rumour(state, user, 0).items()}
        return chances | {state[user]: 1 - sum(chances.values())}

    exact = markov_chain({tuple("ISSS"): 1.0}, outcomes, 5)
    assert largest_z(CASES["rumour"].simulated(step=0.5), exact) < Z_LIMIT
    assert largest_z(CASES["rumour"].simulated(PLANTED, step=0.5), exact) > Z_LIMIT


def test_rounds_with_spontaneous_adopters_follow_their_markov_chain():
    def outcomes(state, step, user):
        chance = 1.0 if state[user] == "I" or share(state, user) >= 0.4 else 0.1
        return {"I": chance, "S": 1 - chance}

    def z(outside):
        model = THRESHOLD | {"threshold": 0.4, "outside": outside}
        simulation = Simulation(network(), model, horizon=4, dispatch="batch").run()
        return largest_z(
            sampled_states(simulation, 4), markov_chain({tuple("SSSS"): 1.0}, outcomes, 4)
        )

    assert z(0.1) < Z_LIMIT < z(0.1 * PLANTED)


@cache
def pairs():
    return side_by_side(
        pd.DataFrame({"source": [0], "target": [1], "weight": [2.0]}), directed=True
    )


def z_of_share(count, chance):
    return abs(count / COPIES - chance) / math.sqrt(chance * (1 - chance) / COPIES)


@pytest.mark.parametrize(
    ("threshold", "chance"),
    [
        ({"distribution": "uniform", "low": 0.4, "high": 1.2}, 0.75),
        ({"distribution": "normal", "mean": 0.9, "sd": 0.5}, stats.norm.cdf(0.2)),
    ],
)
def test_drawn_thresholds_have_their_law(threshold, chance):
    simulation = Simulation(pairs(), THRESHOLD | {"threshold": threshold}, dispatch="batch")
    simulation.seed(copies_of([0]))
    followers = simulation.run().reach() - COPIES
    assert z_of_share(followers, chance) < Z_LIMIT < z_of_share(followers, chance * PLANTED)


@pytest.mark.parametrize(
    ("law", "shape", "exact"),
    [
        ("gamma", 3, stats.gamma(3, scale=1 / 3)),
        ("weibull", 0.7, stats.weibull_min(0.7, scale=1 / math.gamma(1 + 1 / 0.7))),
        ("lognormal", 0.8, stats.lognorm(0.8, scale=math.exp(-0.32))),
    ],
)
def test_a_delay_races_recovery_as_its_law_says(law, shape, exact):
    """The weight of 2 halves the mean of 2."""

    def z(mean):
        delay = {"distribution": law, "mean": mean, "shape": shape}
        simulation = Simulation(
            pairs(), {"kind": "sir", "delay": delay, "recovery": 1}, dispatch="batch"
        )
        simulation.seed(copies_of([0]))
        return z_of_share(
            simulation.run().reach() - COPIES, exact.expect(lambda time: math.exp(-time))
        )

    assert z(2) < Z_LIMIT < z(2 * PLANTED)
