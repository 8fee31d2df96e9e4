import re

import numpy as np
import pandas as pd
import pytest

import recspread
from recspread import InputError
from recspread.engine.model import Model

from support import edges, generated, scenario


def rows(result, method):
    return result.fidelity[result.fidelity["method"] == method]


def test_one_edge_has_known_answers_for_every_method():
    changes = {
        "replicates": 100_000,
        "model": {"beta0": 0.5, "decay": 0.25},
        "fidelity": {"steps": [1]},
    }
    result = recspread.fidelity(scenario(**changes))
    assert list(result.fidelity)[:5] == ["method", "step", "reach", "bias", "se"]
    assert rows(result, "master_equation")["reach"].item() == pytest.approx(1.54476, abs=1e-5)
    assert rows(result, "network_mean_field")["reach"].item() == pytest.approx(1.54476, abs=1e-5)
    area = 2 * (1 - np.exp(-0.5))
    assert rows(result, "mean_field")["reach"].item() == pytest.approx(
        2 / (1 + np.exp(-area)), abs=1e-5
    )
    step = rows(result, "fixed_step").iloc[0]
    assert abs(step["bias"] - (0.69470 - 0.54476)) < 3.5 * step["se"]
    assert step["se"] < 0.0012  # Independent draws would give 0.0021.


def test_the_equations_can_be_left_out():
    result = recspread.fidelity(scenario(fidelity={"steps": [1], "equations": False}))
    assert list(result.fidelity["method"]) == ["exact", "fixed_step"]


def test_the_bias_shrinks_at_first_order():
    changes = {"replicates": 200, "time": {"horizon": 0.6}, "model": {"beta0": 1}}
    changes |= {
        "network": {"generator": "barabasi_albert", "users": 3000},
        "fidelity": {"tolerance": "8%"},
    }
    result = recspread.fidelity(
        generated(**changes, seeding={"strategies": ["random", "degree"], "budget": "1%"})
    )
    ladder = rows(result, "fixed_step")
    assert ladder["step"].tolist() == [0.1, 0.05, 0.025, 0.0125, 0.00625]
    assert (ladder["high"] < 0).all()
    np.testing.assert_allclose(
        ladder["bias"].to_numpy()[1:-1] / ladder["bias"].to_numpy()[2:], 2, atol=0.15
    )
    assert result.manifest["order"] == pytest.approx(1, abs=0.1)
    assert result.manifest["dispatch_agrees"]
    assert set(ladder["ranking"]) == {"degree > random"}
    within = ladder["step"][ladder["curve_error"] < 0.08 * result.fidelity["reach_share"][0]]
    assert result.manifest["largest_step"] == within.max()
    assert "A step of 0.1 days does not" in result.verdict


def test_a_step_that_gets_the_reach_right_and_the_timing_wrong_is_told_so():
    keys = generated(model={"beta0": 20}, fidelity={"steps": [1]})
    verdict = recspread.fidelity(keys).verdict
    assert re.search(r"have come after [12][.\d]* days, against an exact 0\.0", verdict)


@pytest.mark.parametrize(
    "model",
    [
        {"kind": "sis", "beta0": 0.6, "recovery": 1, "outside": 0.05},
        {
            "kind": "seir",
            "beta0": 1,
            "incubation": 2,
            "recovery": 0.5,
            "table": {0: 2, 0.3: 0.1},
            "repeat": 1,
        },
    ],
)
def test_the_master_equation_agrees_with_the_exact_process(model):
    seeding, network = (
        {"strategies": "random", "budget": 2},
        edges("a-b b-c c-d d-e b-d", weight=[1, 2, 0.5, 1, 1]),
    )
    changes = {"replicates": 80_000, "model": model, "network": network, "seeding": seeding}
    result = recspread.fidelity(scenario(**changes, fidelity={"steps": 0.5}))
    curves = pd.concat([result.fidelity_curves, result.fidelity_states])
    master = curves[curves["method"] == "master_equation"]
    assert (master["bias"].abs() <= 4 * master["se"] + 1e-6).all()
    assert master["se"].max() < 0.001


def test_the_mean_field_has_the_final_size_of_the_textbook():
    from recspread.engine.contagion import Contagion
    from recspread.engine.generators import complete
    from recspread.studies.fidelity.equations import Equations, Start

    model = Model(kind="sir", beta0=0.2, recovery=1)
    contagion = Contagion(complete(21, 0), model)
    start = Start(contagion.items[0], np.full(21, 0.5), np.full(21, 1e-6))
    final = Equations(contagion, np.array([0, 80.0])).mean_field(start)[0, -1]
    assert final == pytest.approx(1 - np.exp(-2 * final), abs=1e-4)  # R0 = 0.2 × 20 × 0.5
    assert final > 0.5


def test_what_cannot_be_solved_is_named_and_what_has_no_exact_time_is_refused():
    result = recspread.fidelity(generated(model={"beta0": 0.2, "friends": {"exponent": 0.5}}))
    assert set(result.fidelity["method"]) == {"exact", "fixed_step"}
    assert any("model.friends" in caveat for caveat in result.manifest["caveats"])
    with pytest.raises(InputError, match="runs in steps"):
        recspread.fidelity(generated(model={"kind": "lt"}))


def test_a_steps_error_does_not_depend_on_the_other_steps_tried():
    alone, beside = (
        recspread.fidelity(generated(fidelity={"steps": steps})).fidelity.query("step == 0.25")
        for steps in ([0.25], [3, 0.7, 0.25])
    )
    assert alone["curve_error"].item() == beside["curve_error"].item() > 0


def test_a_step_that_no_decimal_can_write_is_read_at_its_own_ends():
    third, nearly = (
        recspread.fidelity(generated(replicates=200, fidelity={"steps": step})).fidelity
        for step in ("8 hours", 0.333)
    )
    assert third["curve_error"][1] == pytest.approx(nearly["curve_error"][1], rel=0.2)


def test_a_step_that_wipes_out_an_epidemic_is_not_safe():
    result = recspread.fidelity(
        scenario(
            replicates=40,
            time={"horizon": 15},
            network={"generator": "erdos_renyi", "users": 1000, "mean_degree": 6},
            model={"kind": "sis", "beta0": 0.4, "recovery": 1},
            seeding={"strategies": "random", "budget": "100%"},
            fidelity={"steps": [1, 0.25, 0.01], "tolerance": "3%"},
        )
    )
    exact, whole, quarter, _ = result.fidelity.head(4).to_dict("records")
    assert exact["final_prevalence"] == pytest.approx(0.534, abs=0.015)
    assert quarter["final_bias"] == pytest.approx(0.493 - 0.534, abs=0.015)
    assert (whole["bias"], whole["final_prevalence"]) == (0, 0)
    assert result.manifest["largest_step"] == 0.01
    assert "ends at 0.0%" in result.verdict


def test_a_step_that_wipes_out_a_spread_smaller_than_the_tolerance_is_not_safe_either():
    """Ten friends keep it alive, among 2,000 users who all began with it."""
    club = [f"{a}-{b}" for a in range(10) for b in range(a)]
    users = pd.DataFrame({"user": range(2000)})
    changes = {"network": edges(" ".join(club)), "data": {"users": users}, "replicates": 20}
    changes |= {"model": {"kind": "sis", "beta0": 1, "recovery": 1}, "time": {"horizon": 12}}
    changes["seeding"] = {"strategies": "random", "budget": "100%"}
    result = recspread.fidelity(scenario(**changes, fidelity={"steps": 1, "tolerance": "50%"}))
    assert rows(result, "fixed_step")["curve_error_bound"].item() < result.manifest["tolerance"]
    assert result.manifest["largest_step"] is None
    assert "loses most of what should persist" in result.verdict


def test_the_bias_in_the_peak_is_known_on_one_edge():
    """A step of 1 ends the seed's infection just as it passes it on, so one of two is in I."""
    changes = {"replicates": 20_000, "model": {"kind": "sir", "beta0": 5, "recovery": 1}}
    changes |= {"time": {"horizon": 1}, "fidelity": {"steps": [1, 0.01]}}
    result, time = recspread.fidelity(scenario(**changes)), np.linspace(0, 1, 1001)
    peak = np.max(2 * np.exp(-time) - np.exp(-6 * time)) / 2
    step = rows(result, "fixed_step").iloc[0]
    assert rows(result, "master_equation")["peak_prevalence"].item() == pytest.approx(peak, 1e-4)
    assert step["peak_bias"] == pytest.approx(0.5 - peak, abs=3.5 * step["peak_se"])


def test_one_replicate_approves_no_step():
    assert recspread.fidelity(generated(replicates=1)).manifest["largest_step"] is None


def test_a_step_loses_the_chains_of_contacts_within_it():
    contacts = edges("a-b b-c c-d", time=[0, 0.5, 1])
    changes = {"network": contacts, "model": {"probability": 1}, "replicates": 2}
    result = recspread.fidelity(scenario(**changes, fidelity={"steps": [1, 0.5]}))
    assert result.fidelity["reach"].tolist() == [4, 3, 4]
    assert result.manifest["largest_step"] == 0.5


def test_a_step_sees_an_interval_as_it_is_at_the_steps_start():
    changes = {"network": edges("a-b", start=0.25, end=1.25), "replicates": 20_000}
    result = recspread.fidelity(scenario(**changes, fidelity={"steps": [2, 1, 0.5]}))
    expected = [2 - np.exp(-0.5), 1, 1.5, 2 - 0.75**2]
    assert result.fidelity["reach"].tolist() == pytest.approx(expected, abs=0.012)


def test_equations_that_would_take_too_long_are_left_out():
    model = {"kind": "sir", "beta0": 0.1, "recovery": "1/s"}
    result = recspread.fidelity(generated(model=model, fidelity={"steps": 1}))
    assert set(result.fidelity["method"]) == {"exact", "fixed_step"}
    assert any("rates this fast" in caveat for caveat in result.manifest["caveats"])
