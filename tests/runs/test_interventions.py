import pandas as pd
import pytest

import recspread
from recspread.analysis.comparison import PARTS

from support import assert_same_tables, edges, generated

ONE = {
    "seeding": {"strategies": "degree", "budget": 3},
    "time": {"horizon": 30},
    "model": {"beta0": 0.2},
}


def run(*interventions, **changes):
    return recspread.run(generated(**ONE) | {"interventions": list(interventions)} | changes)


def test_a_condition_acts_at_the_very_adoption_that_meets_it():
    result = run({"when": {"reach": "10%"}, "scale": {"beta0": 0}}, items=["x", "y"])
    assert set(result.runs["reach"]) == {30}


def test_one_item_can_set_off_another():
    rule = {"when": {"reach": 50, "item": "x"}, "item": "y", "seed": [299]}
    events = run(rule, items=["x", {"id": "y", "beta0": 0}]).events
    assert (
        events.query("item == 'y' and user == '299'")["time"].item()
        == events.query("item == 'x'")["time"].iloc[49]
    )


def test_more_seeds_are_shown_counted_and_listed():
    result = run({"at": "1 week", "seed": {"random": 10, "users": [298, 299]}}, model={"beta0": 0})
    assert result.runs["shown"].between(13, 15).all()
    assert (result.runs["seeds"] == result.runs["reach"]).all()
    assert {"298", "299"} < set(result.seeds.query("time == 7")["user"])


def test_blocked_users_and_edges_pass_nothing_until_unblocked():
    chain = {"network": edges("a-b b-c c-d"), "seeding": {"users": "a"}, "model": {"beta0": 50}}
    assert set(run({"at": 0, "block": ["c"]}, **chain).runs["reach"]) == {2}
    cut = {"edges": [["d", "c"]]}
    events = run({"at": 0, "block": cut}, {"at": 5, "unblock": cut}, **chain).events
    assert events["time"].round().tolist() == [0, 0, 0, 5]


def test_unblock_undoes_a_random_block():
    rules = {"at": 2, "block": {"random": "50%"}}, {"at": 2, "unblock": {"random": "50%"}}
    undone, plain = run(*rules), run()
    assert_same_tables(undone, plain, ["events", "curves"])
    # The loop and the solver round times differently.
    pd.testing.assert_frame_equal(undone.runs, plain.runs, rtol=1e-12, atol=0)
    assert (run(rules[0]).runs["reach"] < 0.75 * run().runs["reach"]).all()


@pytest.mark.parametrize(
    "time", [{"horizon": 30}, {"horizon": "end"}, {"horizon": 30, "step": 0.5}]
)
def test_both_dispatch_modes_agree(time):
    rules = [
        {"when": {"reach": 20}, "block": {"degree": 5}, "scale": {"recovery": 0.5}},
        {"at": 4.3, "revive": True, "seed": {"random": 5}},
    ]
    changes = {"time": time, "model": {"kind": "sir", "beta0": 0.4, "decay": 0.2, "recovery": 0.3}}
    assert_same_tables(run(*rules, **changes, dispatch="each"), run(*rules, **changes))


def test_a_process_from_python_acts_in_every_replicate_in_the_scenarios_unit():
    def moderator(simulation):
        yield simulation.at("14 days")
        simulation.scale("beta0", 0)

    keys = generated(time={"unit": "week", "horizon": 6}, items=["x", "y"])
    own = recspread.run(keys | {"interventions": [moderator]})
    declared = recspread.run(keys | {"interventions": [{"at": 2, "scale": {"beta0": 0}}]})
    assert_same_tables(own, declared, set(own.tables) - {"summary"})
    # A process might seed users, so its summary does not say what the campaign adds.
    without_parts = declared.summary[~declared.summary["measure"].isin(PARTS)]
    assert own.summary.to_csv(index=False) == without_parts.to_csv(index=False)
    assert own.runs["reach"].sum() < recspread.run(keys).runs["reach"].sum()


def test_a_process_is_described_in_the_report_and_must_be_passed_again(tmp_path):
    keys = generated(interventions=lambda simulation: simulation.block("0"), report=True)
    recspread.run(keys, tmp_path)
    assert "A SimPy process" in (tmp_path / "report.html").read_text()
    with pytest.raises(recspread.InputError, match="Pass it again"):
        recspread.run(tmp_path / "scenario.yaml")


def test_processes_start_after_the_seeds_and_a_sweep_tells_them_apart():
    def stop(simulation):
        assert simulation.reach() == 5
        simulation.scale("beta0", 0)

    def idle(simulation):
        yield simulation.at(1)

    reach = recspread.run(generated(sweep={"interventions.0": [stop, idle]}, interventions=[stop]))
    assert reach.runs.groupby("interventions.0")["reach"].max().gt(5).tolist() == [True, False]
    with pytest.raises(recspread.InputError, match="may never end"):
        recspread.run(generated(interventions=idle, time={"horizon": "end"}))
