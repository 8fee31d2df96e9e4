import numpy as np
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
    changes = {"replicates": 60_000, "model": model, "network": network, "seeding": seeding}
    curves = recspread.fidelity(scenario(**changes, fidelity={"steps": 0.5})).fidelity_curves
    master = curves[curves["method"] == "master_equation"]
    assert (master["bias"].abs() <= 3.5 * master["se"] + 1e-12).all()
    assert master["se"].max() < 0.001


def test_the_mean_field_has_the_final_size_of_the_textbook():
    from recspread.analysis.equations import Equations, Start
    from recspread.engine.contagion import Contagion
    from recspread.engine.generators import complete

    model = Model(kind="sir", beta0=0.2, recovery=1)
    contagion = Contagion(complete(21, 0), model)
    start = Start(contagion.items[0], np.full(21, 0.5), np.full(21, 1e-6))
    final = Equations(contagion, np.array([0, 80.0])).mean_field(start)[-1]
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
