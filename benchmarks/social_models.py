"""Times thresholds, rumours, delays and people who differ, beside EoN's or NDlib's versions.

As in `peers.py`, contestants take turns on one core, and must agree on the mean outcome.
"""

import sys

import EoN
import networkx
import numpy as np
from machine import describe_machine, print_table
from ndlib.models import ModelConfig, epidemics
from peers import MOST_ERRORS, Entrant

import recspread

ROUNDS, SECONDS = 3, 0.6
SEEDED = 0.02
USERS = 5_000  # One replicate of EoN's rumour takes a minute on the larger networks of `peers.py`.
DRAWS = np.random.default_rng(2)


def thresholds(graph, seeds):
    model, settings = epidemics.ThresholdModel(graph), ModelConfig.Configuration()
    settings.add_node_set_configuration("threshold", dict.fromkeys(graph, 0.2))
    settings.add_model_initial_configuration("Infected", seeds)
    model.set_initial_status(settings)
    before, now = 0, model.iteration(node_status=False)["node_count"][1]
    while now > before:
        before, now = now, model.iteration(node_status=False)["node_count"][1]
    return now


def caused(graph, seeds, moves, horizon):
    """``moves`` are the friend's state, the user's, their next one and the rate."""
    induced = networkx.DiGraph()
    for friend, before, after, rate in [("I", "S", "I", 1.0), *moves]:
        induced.add_edge((friend, before), (friend, after), rate=rate)
    start = dict.fromkeys(graph, "S") | dict.fromkeys(seeds, "I")
    setting = graph, networkx.DiGraph(), induced, start, ["S"]
    return len(graph) - EoN.Gillespie_simple_contagion(*setting, tmax=horizon, rng=DRAWS)[1][-1]


def delays(graph, seeds):
    waits = {
        "trans_time_fxn": lambda sender, receiver: DRAWS.gamma(3, 2 / 3),
        "rec_time_fxn": lambda user: DRAWS.exponential(1.5),
    }
    return len(graph) - EoN.fast_nonMarkov_SIR(graph, **waits, initial_infecteds=seeds)[1][-1]


def own_recovery(graph, seeds):
    counts = EoN.fast_SIR(graph, 0.4, 1, seeds, recovery_weight="gamma", rng=DRAWS)
    return len(graph) - counts[1][-1]


def custom(states, **move):
    transitions = {"caused": {"from": "I", "wait": 1, **move}}
    compartments = {"states": states, "infectious": "I", "transitions": transitions}
    return {"kind": "custom", "beta0": 1, "compartments": compartments}


STIFLING = [(friend, "I", "R", 1.0) for friend in "IR"]
GAMMA = {"distribution": "gamma", "mean": 2, "shape": 3}
WORK = {
    "Thresholds of 20%, NDlib": ({"kind": "threshold", "threshold": "20%"}, "end", thresholds),
    "Rumour, EoN": (
        custom(["S", "I", "R"], to="R", friend=["I", "R"]),
        "end",
        lambda *start: caused(*start, STIFLING, np.inf),
    ),
    "Voter model to t = 5, EoN": (
        custom(["S", "I"], to="S", friend="S"),
        5,
        lambda *start: caused(*start, [("S", "I", "S", 1.0)], 5),
    ),
    "SIR, gamma delays, EoN": (
        {"kind": "sir", "delay": GAMMA, "recovery": {"mean": 1.5}},
        "end",
        delays,
    ),
    "SIR, own recovery rates, EoN": (
        {"kind": "sir", "beta0": 0.4, "recovery": {"by": "gamma"}},
        "end",
        own_recovery,
    ),
}


def race(graph, model, horizon, peer):
    """Give how many times as fast we are, and whether the outcomes agree."""
    users, runs = len(graph), iter(range(1_000_000))
    seeding = {"strategies": "random", "budget": round(SEEDED * users)}
    scenario = {"network": recspread.Network.of(graph), "model": model, "seeding": seeding}
    scenario |= {"time": {"horizon": horizon}, "keep_events": 0}

    def ours(replicates):
        result = recspread.run(scenario | {"replicates": replicates, "seed": next(runs)}, threads=1)
        return users - result.runs["S"].to_numpy()

    def theirs(replicates):
        starts = (DRAWS.choice(users, seeding["budget"], replace=False) for _ in range(replicates))
        return np.array([peer(graph, seeds.tolist()) for seeds in starts])

    one, other = Entrant(ours).calibrate(SECONDS), Entrant(theirs)
    for _ in range(ROUNDS):
        one.take_turn()
        other.take_turn()
    return f"**{one.times_faster_than(other):.3g}×** {one}", one.errors_from(other) < MOST_ERRORS


def main():
    print(describe_machine("EoN", "ndlib"), "\n\nTimes as fast as the peer, and our milliseconds\n")
    small = {
        "scale-free": networkx.barabasi_albert_graph(USERS, 3, seed=1),
        "small-world": networkx.watts_strogatz_graph(USERS, 10, 0.1, seed=1),
    }
    for graph in small.values():
        rates = DRAWS.uniform(0.5, 1.5, len(graph)).tolist()
        networkx.set_node_attributes(graph, dict(enumerate(rates)), "gamma")
    found = {
        label: [race(graph, *work) for graph in small.values()] for label, work in WORK.items()
    }
    print_table(
        ["work and peer", *small],
        [[label, *(cell for cell, _ in row)] for label, row in found.items()],
    )
    differing = [label for label, row in found.items() if not all(agrees for _, agrees in row)]
    sys.exit(f"The mean outcomes differ: {differing}" if differing else None)


if __name__ == "__main__":
    main()
