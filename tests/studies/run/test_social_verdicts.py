"""Verdicts stay true with rivals, immune users, and seeds that no strategy chose."""

import networkx
import pytest

import recspread

from support import generated

SIR = {"kind": "sir", "beta0": 0.3, "recovery": 0.2}


def rivals(infectious, beta0):
    moves = {
        "lapse": {"from": "A", "to": "S", "wait": 0.1},
        "rival": {"from": "S", "to": "B", "friend": "B", "wait": 0.5},
    }
    compartments = {"states": ["S", "A", "B"], "infectious": infectious, "transitions": moves}
    return {"kind": "custom", "beta0": beta0, "initial": {"B": "1%"}, "compartments": compartments}


def test_a_rival_that_spreads_is_not_called_nothing():
    verdict = recspread.run(generated(model=rivals("A", 0))).verdict
    assert "Reach does not count B" in verdict
    assert "Nothing spread" not in verdict


def test_a_state_that_sends_nothing_is_not_named_among_the_senders():
    verdict = recspread.run(generated(model=rivals({"A": 1, "B": 0}, 0.3))).verdict
    assert "are still in A," in verdict


def seeder(simulation):
    yield simulation.at(1)
    simulation.seed(range(100))


@pytest.mark.parametrize("rule", [seeder, {"at": 1, "seed": {"users": list(range(100))}}])
def test_a_strategy_is_not_credited_with_the_seeds_of_an_intervention(rule):
    result = recspread.run(generated(interventions=[rule]))
    assert "adds" not in result.verdict
    assert "extra" not in set(result.summary["measure"])


def test_showings_that_are_lost_on_the_immune_are_not_called_missing_seeds():
    verdict = recspread.run(generated(model=SIR | {"initial": {"R": "100%"}})).verdict
    assert "nobody who was shown an item took it" in verdict


def test_a_run_that_reaches_all_but_the_immune_is_saturated():
    model = SIR | {"beta0": 50, "initial": {"R": "60%"}}
    seeding = {"strategies": ["random", "degree"], "budget": 20}
    crowd = generated(model=model, network=networkx.complete_graph(100), seeding=seeding)
    assert "most of the users it could" in recspread.run(crowd).verdict


def test_an_exact_tie_is_not_put_down_to_noise():
    twins = [{"name": name, "users": [2, 3]} for name in "ab"]
    verdict = recspread.run(generated(seeding={"strategies": twins})).verdict
    assert "tie in every replicate" in verdict
