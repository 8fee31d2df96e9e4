"""Every continuous-time model against the master equation on a small weighted network."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

import pandas as pd
import pytest

from recspread import Simulation

from support.oracles import (
    EDGES,
    PLANTED,
    Z_LIMIT,
    changed,
    copies_of,
    largest_z,
    master_equation,
    per_copy,
    sampled_states,
    side_by_side,
)

pytestmark = pytest.mark.statistical

AFFINITY = [0.9, 1.0, 0.6, 0.8]
BETA0, END = 0.7, 2.5


@cache
def network(directed=False):
    return side_by_side(EDGES, directed)


@dataclass
class Case:
    """The model for the engine, and beside it the same in plain functions for the oracle."""

    model: dict
    level: callable = lambda time: 1.0
    timers: dict = field(default_factory=dict)  # (from, to): rate, or a function of time
    infectious: dict = field(default_factory=lambda: {"I": 1.0})
    susceptible: dict = field(default_factory=lambda: {"S": 1.0})
    adoption: str = "I"
    per_friend: callable = lambda friends: 1.0
    outside: callable = lambda time: 0.0
    is_open: callable = lambda sender, receiver, time: True
    directed: bool = False
    seeds: tuple = (0,)
    breaks: tuple = ()
    steer: dict = field(default_factory=dict)  # time: what to do to the simulation

    def moves(self, state, time):
        arcs = list(EDGES.itertuples(index=False, name=None))
        arcs += [] if self.directed else [(b, a, weight) for a, b, weight in arcs]
        for user, own in enumerate(state):
            for (source, to), rate in self.timers.items():
                if own == source:
                    yield rate(time) if callable(rate) else rate, changed(state, user, to)
            if own in self.susceptible:
                pushes = [
                    weight * self.infectious[state[a]]
                    for a, b, weight in arcs
                    if b == user and state[a] in self.infectious and self.is_open(a, b, time)
                ]
                rate = BETA0 * self.level(time) * sum(pushes) * self.per_friend(len(pushes) or 1)
                rate = (rate + self.outside(time)) * AFFINITY[user] * self.susceptible[own]
                yield rate, changed(state, user, self.adoption)

    def z(self, error=1.0):
        model = self.model | {"beta0": BETA0 * error}
        simulation = Simulation(
            network(self.directed),
            model,
            affinity=per_copy(AFFINITY),
            seed=1,
            dispatch="batch",
            horizon=END,
        )
        simulation.seed(copies_of(self.seeds))
        for time, act in self.steer.items():
            act(simulation.run(time))
        start = tuple("I" if user in self.seeds else "S" for user in range(4))
        exact = master_equation({start: 1.0}, self.moves, END, sorted({*self.breaks, *self.steer}))
        return largest_z(sampled_states(simulation.run(), 4), exact)


def decaying(time):
    return math.exp(-0.4 * time)


def pairs(a, b):
    return zip(copies_of([a]), copies_of([b]), strict=True)


SIS = {"kind": "sis", "recovery": 0.8}
CUSTOM = {
    "states": ["S", "I", "J", "R", "V"],
    "infectious": {"I": 1, "J": 2},
    "susceptible": {"R": 0.4},
    "transitions": {
        "vaccination": {"from": "S", "to": "V", "wait": 0.1},
        "flare": {"from": "I", "to": "J", "wait": 0.7},
        "calm": {"from": "J", "to": "I", "wait": 0.5},
        "recovery": {"from": "J", "to": "R", "wait": 1.2},
    },
}
CASES = {
    "si": Case({}),
    "si directed": Case({}, directed=True),
    "decay": Case({"decay": 0.4}, decaying),
    "tiny decay": Case({"decay": 1e-18}),
    "steep power law": Case(
        {"power_law": {"exponent": 1.5, "timescale": 2}}, lambda t: (1 + t / 2) ** -1.5
    ),
    "power law 1": Case({"power_law": {"exponent": 1}}, lambda t: 1 / (1 + t)),
    "flat power law": Case({"power_law": {"exponent": 0.5}}, lambda t: (1 + t) ** -0.5),
    "table with decay": Case(
        {"table": {0: 0.5, 0.6: 0, 1.1: 2}, "decay": 0.4},
        lambda t: (0.5 if t < 0.6 else 0 if t < 1.1 else 2) * decaying(t),
        breaks=(0.6, 1.1),
    ),
    "repeating table": Case(
        {"table": {0: 0.2, "18 hours": 3}, "repeat": "1 day"},
        lambda t: 0.2 if t % 1 < 0.75 else 3,
        breaks=(0.75, 1, 1.75, 2),
    ),
    "sir with decay": Case({"kind": "sir", "recovery": 0.5, "decay": 0.4}, decaying, {"IR": 0.5}),
    "sis": Case(SIS, timers={"IS": 0.8}),
    "sis with decay": Case(SIS | {"decay": 0.4}, decaying, {"IS": 0.8}),
    "sirs": Case({"kind": "sirs", "recovery": 0.8, "waning": 2}, timers={"IR": 0.8, "RS": 2}),
    "seir": Case(
        {"kind": "seir", "incubation": 2, "recovery": 0.5},
        timers={"EI": 2, "IR": 0.5},
        adoption="E",
    ),
    "seirz": Case(
        {"kind": "seirz", "incubation": 3, "recovery": 0.7, "waning": 2, "immunity": 1},
        timers={"EI": 3, "IR": 0.7, "RS": 2, "RZ": 1},
        adoption="E",
    ),
    "custom": Case(
        {"kind": "custom", "compartments": CUSTOM},
        timers={"SV": 0.1, "IJ": 0.7, "JI": 0.5, "JR": 1.2},
        infectious={"I": 1, "J": 2},
        susceptible={"S": 1, "R": 0.4},
    ),
    "outside": Case({"outside": 0.1, "decay": 0.4}, decaying, outside=lambda t: 0.1),
    "outside with sis": Case(SIS | {"outside": 0.2}, timers={"IS": 0.8}, outside=lambda t: 0.2),
    **{
        f"outside with {name}": Case(
            kind | {"outside": 0.3, "outside_shape": shape},
            timers={"IS": 0.8} if kind else {},
            outside=lambda t, level=level: 0.3 * level(t),
        )
        for name, kind, shape, level in [
            ("decay", {}, {"decay": 1.1}, lambda t: math.exp(-1.1 * t)),
            ("growth", {}, {"growth": 0.6}, lambda t: math.exp(0.6 * t)),
            ("a falling law", {}, {"exponent": 1.3}, lambda t: (1 + t) ** -1.3),
            (
                "a rising law, sis",
                SIS,
                {"exponent": -2, "timescale": 3},
                lambda t: (1 + t / 3) ** 2,
            ),
        ]
    },
    "outside revived": Case(
        {"outside": 0.3, "outside_shape": {"decay": 2}},
        outside=lambda t: 0.3 * math.exp(-2 * (t % 1.3)),
        steer={1.3: lambda s: s.revive()},
    ),
    "diminishing returns": Case({"friends": {"exponent": 0.3}}, per_friend=lambda k: k**-0.7),
    "critical mass with sis": Case(
        {"kind": "sis", "recovery": 0.2, "friends": {"critical_mass": 2}},
        timers={"IS": 0.2},
        per_friend=lambda k: k >= 2,
        seeds=(0, 3),
    ),
    "friend table": Case(
        {"friends": {"table": [0.5, 3]}}, per_friend=lambda k: 0.5 if k == 1 else 3 / k
    ),
    "scaled up and down": Case(
        {"decay": 0.4},
        lambda t: decaying(t) * (1 if t < 0.5 else 3 if t < 1 else 0.6),
        steer={0.5: lambda s: s.scale("beta0", 3), 1: lambda s: s.scale("beta0", 0.2)},
    ),
    "revived sis": Case(
        SIS | {"decay": 1.2},
        lambda t: math.exp(-1.2 * (t % 1.3)),
        {"IS": 0.8},
        steer={1.3: lambda s: s.revive()},
    ),
    "recovery and outside scaled": Case(
        SIS | {"outside": 0.3},
        timers={"IS": lambda t: 0.8 if t < 1 else 0.2},
        outside=lambda t: 0.3 if t < 1.5 else 0,
        steer={1: lambda s: s.scale("recovery", 0.25), 1.5: lambda s: s.scale("outside", 0)},
    ),
    "user blocked for a while": Case(
        {},
        is_open=lambda a, b, t: not (1 in (a, b) and 0.4 < t < 1.5),
        steer={0.4: lambda s: s.block(copies_of([1])), 1.5: lambda s: s.unblock(copies_of([1]))},
    ),
    "edge blocked, with friends counted": Case(
        SIS | {"friends": {"exponent": 2}},
        timers={"IS": 0.8},
        per_friend=lambda k: k,
        is_open=lambda a, b, t: not ({a, b} == {1, 2} and t > 1),
        steer={1: lambda s: s.block(edges=pairs(1, 2))},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_matches_the_master_equation(name):
    assert CASES[name].z() < Z_LIMIT


@pytest.mark.parametrize("name", ["decay", "sis", "seir", "outside", "friend table", "revived sis"])
def test_a_planted_five_percent_error_in_the_rate_is_caught(name):
    assert CASES[name].z(error=PLANTED) > Z_LIMIT


PATH = pd.DataFrame([(0, 1, 1.0), (1, 2, 1.5)], columns=["source", "target", "weight"])
ITEMS = [{"id": "x", "beta0": 0.8}, {"id": "y", "beta0": 1.2, "decay": 0.4}]


@pytest.mark.parametrize(
    ("model", "effect"),
    [
        ({"cross_effect": 0}, (0, 0)),
        ({"cross_effect": 0} | SIS, (0, 0)),
        ({"cross_effect": {"x": {"y": 3}, "y": {"x": 0.3}}}, (0.3, 3)),
        ({"fatigue": 0.7}, (1, 1)),
    ],
)
def test_items_that_interact(model, effect):
    """The state is x's three users, y's three, and then how often each arc has been used."""
    arcs = [(0, 1, 1.0), (1, 0, 1.0), (1, 2, 1.5), (2, 1, 1.5)]

    def moves(state, time):
        for item, hazard in enumerate([0.8, 1.2 * decaying(time)]):
            for at, (a, b, weight) in enumerate(arcs):
                if state[3 * item + a] == "I" and state[3 * item + b] == "S":
                    rate = hazard * weight * (1 - model.get("fatigue", 0)) ** state[6 + at]
                    rate *= effect[item] if state[3 * (1 - item) + b] == "I" else 1
                    used = changed(state, 6 + at, state[6 + at] + ("fatigue" in model))
                    yield rate, changed(used, 3 * item + b, "I")
        for node in range(6):
            if state[node] == "I" and "recovery" in model:
                yield 0.8, changed(state, node, "S")

    y_seed = 0 if "fatigue" in model else 2
    start = changed(("I", *"SSSSS", 0, 0, 0, 0), 3 + y_seed, "I")
    exact = defaultdict(float)
    for state, probability in master_equation({start: 1.0}, moves, END).items():
        exact[state[:6]] += probability
    simulation = Simulation(side_by_side(PATH), model, items=ITEMS, dispatch="batch", horizon=END)
    simulation.seed(copies_of([0]), "x")
    simulation.seed(copies_of([y_seed]), "y")
    assert largest_z(sampled_states(simulation.run(), 3, ("x", "y")), exact) < Z_LIMIT


@pytest.mark.parametrize(("error", "is_right"), [(1, True), (PLANTED, False)])
def test_each_item_has_its_own_outside_level_on_its_own_age(error, is_right):
    def moves(state, time):
        for item, (level, launch) in enumerate([(0.3, 0), (0.9, 1)]):
            outside = level / (1 + max(time - launch, 0)) * (time > launch)
            for user in range(2):
                if state[2 * item + user] == "S":
                    friend = 0.8 * (state[2 * item + 1 - user] == "I")
                    yield AFFINITY[user] * (outside + friend), changed(state, 2 * item + user, "I")

    model = {"beta0": 0.8, "outside": 0.3, "outside_shape": {"exponent": 1}}
    items = ["x", {"id": "y", "outside": 0.9 * error, "launch": 1}]
    options = {"affinity": per_copy(AFFINITY[:2]), "dispatch": "batch", "horizon": END}
    simulation = Simulation(side_by_side(PATH[:1]), model, items=items, **options)
    exact = master_equation({tuple("SSSS"): 1.0}, moves, END, [1])
    z = largest_z(sampled_states(simulation.run(), 2, ("x", "y")), exact)
    assert (z < Z_LIMIT) == is_right


def test_an_edge_tires_each_time_it_reinfects():
    def moves(state, time):
        for a, b in ((0, 1), (1, 0)):
            if state[a] == "I":
                yield 0.8, changed(state, a, "S")
            if state[a] == "I" and state[b] == "S" and state[2 + a] < 8:
                yield (
                    4 * 0.5 ** state[2 + a],
                    changed(changed(state, b, "I"), 2 + a, state[2 + a] + 1),
                )

    exact = defaultdict(float)
    for state, probability in master_equation({("I", "S", 0, 0): 1.0}, moves, END).items():
        exact[state[:2]] += probability
    model = SIS | {"beta0": 4, "fatigue": 0.5}
    simulation = Simulation(side_by_side(PATH[:1]), model, dispatch="batch", horizon=END)
    simulation.seed(copies_of([0]))
    assert largest_z(sampled_states(simulation.run(), 2), exact) < Z_LIMIT


@pytest.mark.parametrize("model", [{}, SIS])
def test_layers_and_edges_that_come_and_go(model):
    rows = [
        (0, 1, 1.0, "a", 0.3, 1.0),
        (0, 1, 0.5, "b", 0.0, 2.0),
        (0, 1, 2.0, "a", 1.8, 9.0),
        (1, 2, 1.5, "a", 0.8, 2.2),
    ]
    table = pd.DataFrame(rows, columns=["source", "target", "weight", "layer", "start", "end"])

    def moves(state, time):
        for source, target, weight, _, start, end in rows:
            for a, b in ((source, target), (target, source)):
                if state[a] == "I" and state[b] == "S":
                    yield (
                        BETA0 * weight * decaying(time) if start < time < end else 0,
                        changed(state, b, "I"),
                    )
        for user in range(3):
            if state[user] == "I" and model:
                yield 0.8, changed(state, user, "S")

    exact = master_equation({tuple("ISS"): 1.0}, moves, END, (0.3, 0.8, 1.0, 1.8, 2.0, 2.2))
    model = model | {"beta0": BETA0, "decay": 0.4}
    simulation = Simulation(side_by_side(table), model, dispatch="batch", horizon=END)
    simulation.seed(copies_of([0]))
    assert largest_z(sampled_states(simulation.run(), 3), exact) < Z_LIMIT
