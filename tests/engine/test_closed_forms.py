"""Models with no small master equation, against formulas and against other simulators."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import integrate, special, stats

import recspread
from recspread import Simulation

from support import curve, run, scenario
from support.oracles import COPIES, copies_of, side_by_side

pytestmark = pytest.mark.statistical

CHAIN = pd.DataFrame({"source": [0, 1], "target": [1, 2]})
WAITS = {
    "exponential": ({}, stats.expon(scale=2)),
    "gamma": ({"shape": 3}, stats.gamma(3, scale=2 / 3)),
    "gamma below 1": ({"shape": 0.4}, stats.gamma(0.4, scale=5)),
    "weibull": ({"shape": 1.7}, stats.weibull_min(1.7, scale=2 / special.gamma(1 + 1 / 1.7))),
    "lognormal": ({"shape": 0.8}, stats.lognorm(0.8, scale=2 * np.exp(-0.32))),
}


def chain_events(model, **options):
    simulation = Simulation(side_by_side(CHAIN, directed=True), model, dispatch="batch", **options)
    simulation.seed(copies_of([0]))
    events = simulation.run().events()
    return events.assign(user=events["user"].astype(int) % 10)


def assert_share(count, probability):
    assert abs(count / COPIES - probability) < 4 * np.sqrt(probability * (1 - probability) / COPIES)


@pytest.mark.parametrize("name", WAITS)
def test_waiting_times_and_what_is_passed_on_within_them(name):
    keys, law = WAITS[name]
    wait = {"distribution": name.split()[0], "mean": 2, **keys}
    events = chain_events({"kind": "sir", "beta0": 0.5, "recovery": wait})
    assert stats.kstest(events.query("user == 0 and state == 'R'")["time"], law.cdf).pvalue > 0.001
    passed_on = 1 - law.expect(lambda period: np.exp(-0.5 * period))
    assert_share(len(events.query("user == 2 and state == 'I'")), passed_on**2)


@pytest.mark.parametrize(
    ("step", "period", "passed_on"), [(None, 1.2, 1 - np.exp(-0.6)), (0.5, 1.5, 1 - 0.75**3)]
)
def test_a_fixed_wait_is_rounded_up_to_whole_steps(step, period, passed_on):
    model = {"kind": "sir", "beta0": 0.5, "recovery": {"distribution": "fixed", "mean": 1.2}}
    events = chain_events(model, step=step)
    assert set(events.query("user == 0 and state == 'R'")["time"]) == {period}
    assert_share(len(events.query("user == 1 and state == 'I'")), passed_on)


def test_transitions_that_fall_due_in_one_step_are_equally_likely():
    model = {
        "kind": "seirz",
        "beta0": 0,
        "incubation": 1,
        "recovery": 1,
        "waning": 1,
        "immunity": 1,
    }
    assert_share(len(chain_events(model, step=1).query("state == 'Z'")), 0.5)


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        ({"decay": 0.5}, lambda age: 2 * (1 - np.exp(-0.5 * age))),
        ({"power_law": {"exponent": 2}}, lambda age: age / (1 + age)),
        ({"table": {0: 1, 0.7: 0}}, lambda age: min(age, 0.7)),
    ],
)
def test_the_clock_can_run_from_the_senders_adoption(shape, area):
    events = chain_events({"beta0": 1, "clock": "adoption", **shape}, horizon=2)

    def passed_by(age):
        return 1 - np.exp(-area(age))

    def density(age):
        return (passed_by(age + 1e-7) - passed_by(age)) / 1e-7

    both = integrate.quad(
        lambda first: density(first) * passed_by(2 - first), 0, 2, points=[0.7, 1.3]
    )[0]
    assert_share(len(events.query("user == 2")), both)


def test_a_late_start_stays_exact_after_the_cumulative_hazard_saturates():
    simulation = Simulation(
        side_by_side(CHAIN[:1]), {"beta0": np.exp(60), "decay": 1}, dispatch="batch"
    )
    simulation.run(60).seed(copies_of([0]))
    assert_share(simulation.run().reach() - COPIES, 1 - np.exp(-1))


def test_outside_exposure_on_a_complete_graph_gives_the_bass_curve():
    users, p, q = 1500, 0.03, 0.4
    result = run(
        replicates=60,
        network={"generator": "complete", "users": users},
        model={"beta0": q / users, "outside": p},
        seeding={"users": []},
        time={"horizon": 15},
    )
    adopted = curve(result)
    fall = np.exp(-(p + q) * adopted.index)
    np.testing.assert_allclose(adopted, (1 - fall) / (1 + q / p * fall), atol=0.008)


def test_users_who_never_adopt_stop_the_chain():
    events = chain_events({"beta0": 1}, never=dict.fromkeys(copies_of([1, 2]), 0.3))
    assert_share(len(events.query("user == 2")), 0.49)


GRAPH = nx.barabasi_albert_graph(400, 3, seed=0)
SEEDS = list(range(100, 110))


def assert_same_mean(ours, theirs):
    error = np.hypot(stats.sem(ours), stats.sem(theirs))
    assert abs(np.mean(ours) - np.mean(theirs)) < 3.5 * error
    assert error < 0.02 * np.mean(ours)


def our_runs(model, horizon):
    changes = {"network": GRAPH, "model": model, "seeding": {"users": SEEDS}}
    return recspread.run(scenario(replicates=4000, time={"horizon": horizon}, **changes)).runs


@pytest.mark.filterwarnings("ignore::DeprecationWarning:EoN")
@pytest.mark.parametrize(("kind", "state"), [("sir", "R"), ("sis", "I")])
def test_agrees_with_eon(kind, state):
    import EoN

    simulate, rng = getattr(EoN, f"fast_{kind.upper()}"), np.random.default_rng(0)
    theirs = [
        simulate(GRAPH, 0.4, 1, initial_infecteds=SEEDS, tmax=3, rng=rng)[-1][-1]
        for _ in range(150)
    ]
    assert_same_mean(our_runs({"kind": kind, "beta0": 0.4, "recovery": 1}, 3)[state], theirs)


@pytest.mark.parametrize(
    "model", [{"kind": "ic", "probability": 0.15}, {"kind": "wc"}, {"kind": "lt"}]
)
def test_agrees_with_cynetdiff(model):
    from cynetdiff import utils

    graph = GRAPH.to_directed()
    if model["kind"] == "lt":
        peer, index = utils.networkx_to_lt_model(graph, rng=0)
    else:
        if model["kind"] == "wc":
            utils.set_activation_weighted_cascade(graph)
        peer, index = utils.networkx_to_ic_model(
            graph, activation_prob=model.get("probability"), rng=0
        )
    peer.set_seeds([index[seed] for seed in SEEDS])
    theirs = []
    for _ in range(4000):
        peer.reset_model()
        peer.advance_until_completion()
        theirs.append(peer.get_num_activated_nodes())
    assert_same_mean(our_runs(model, "end")["reach"], theirs)
