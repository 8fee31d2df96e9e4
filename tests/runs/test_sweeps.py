"""Sweeps, and picking a run up where it was cut short."""

import numpy as np
import pandas as pd
import pytest

import recspread
from recspread.inputs import assembly as inputs
from recspread.output.folder.replacing import JOURNAL
from recspread.recommenders.collaborative import Collaborative
from recspread.runs.campaigns import planner
from recspread.runs.scheduling import journal, work
from recspread.scenarios.loading import load_scenario

from support import assert_same_tables, generated, platform


def test_each_point_equals_a_run_of_its_own():
    sweep = {"model.beta0": ["0.7/week", 0.3], "network.m": [2, 3], "seeding.budget": ["2%", 9]}
    result = recspread.run(generated(sweep=sweep))
    assert result.points[list(sweep)].iloc[1].tolist() == [0.1, 2, "9"]
    assert len(result.points) == 8
    alone = recspread.run(
        generated(), overrides={"model.beta0": 0.3, "network.m": 2, "seeding.budget": "2%"}
    )
    for name, table in alone.tables.items():
        swept = result.tables[name]
        rows = swept[(swept[list(sweep)] == [0.3, 2, "2%"]).all(axis=1)].drop(columns=list(sweep))
        pd.testing.assert_frame_equal(rows.reset_index(drop=True), table)


def test_points_share_their_inputs_and_fits(monkeypatch):
    calls = []

    def counting(function, label):
        return lambda *arguments: (calls.append(label), function(*arguments))[1]

    monkeypatch.setattr(Collaborative, "fit", counting(Collaborative.fit, "fit"))
    monkeypatch.setattr(planner, "load_inputs", counting(inputs.load_inputs, "load"))
    recspread.run(
        platform(sweep={"model.beta0": [0.1, 0.2], "seeding.budget": [3, 5], "network.m": [2, 3]})
    )
    assert calls == ["load", "fit"] * 2


def test_shared_fits_are_never_confused():
    strategies = [[{"kind": "collaborative", "options": {"neighbours": n}}] for n in (1, 50)]
    swept = recspread.run(platform(sweep={"seeding.strategies": strategies})).runs
    alone = recspread.run(platform(), overrides={"seeding.strategies": strategies[1]}).runs
    assert (
        swept["reach"].tolist()[len(alone) :]
        == alone["reach"].tolist()
        != swept["reach"].tolist()[: len(alone)]
    )


def test_a_latin_hypercube_uses_each_slice_of_each_axis_once():
    sweep = {
        "samples": 20,
        "model.beta0": {"low": "0.07/week", "high": "1/day", "log": True},
        "seeding.budget": {"low": "1%", "high": "21%"},
        "network.m": [1, 2],
    }
    swept = load_scenario(generated(sweep=sweep)).swept
    assert sorted(np.floor((np.log10(swept["model.beta0"]) + 2) * 10)) == list(range(20))
    assert sorted(int(float(share[:-1])) for share in swept["seeding.budget"]) == list(range(1, 21))
    assert swept["network.m"].count(1) == 10


def test_a_range_makes_a_grid_and_setting_a_swept_key_fixes_it():
    scenario = generated(
        sweep={"model.decay": {"low": 0, "high": 0.3, "points": 4}, "seed": [1, 2]}
    )
    assert load_scenario(scenario, {"seed": 5}).swept == {"model.decay": [0, 0.1, 0.2, 0.3]}


@pytest.fixture
def smallest_chunks(monkeypatch):
    monkeypatch.setattr(work, "SECONDS_PER_CHUNK", 0)
    monkeypatch.setattr(journal, "SECONDS_BETWEEN_SAVES", 0)


def run_until(count, scenario, folder, monkeypatch):
    """Returns the result, or None if it was stopped after ``count`` jobs, and how many ran."""
    ran, original = [], work.run_job

    def counted(job, *arguments):
        if len(ran) >= count:
            raise KeyboardInterrupt
        ran.append(job)
        return original(job, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(work, "run_job", counted)
        try:
            return recspread.run(scenario, folder, threads=1), len(ran)
        except KeyboardInterrupt:
            return None, len(ran)


@pytest.mark.usefixtures("smallest_chunks")
def test_a_run_resumes_and_gives_the_same_tables(tmp_path, monkeypatch):
    scenario = platform(keep_events=6, time={"horizon": "end"}, sweep={"model.beta0": [0.1, 0.3]})
    expected, total = run_until(999, scenario, None, monkeypatch)
    assert run_until(25, scenario, tmp_path, monkeypatch) == (None, 25)
    with pytest.raises(recspread.InputError, match="not a finished result"):
        recspread.load(tmp_path)
    result, rest = run_until(999, scenario, tmp_path, monkeypatch)
    assert total - 25 <= rest < total - 15
    assert_same_tables(result, expected)
    assert not list(tmp_path.glob(".*"))


@pytest.mark.usefixtures("smallest_chunks")
@pytest.mark.parametrize("change", ["file", "scenario"])
def test_old_chunks_are_not_mixed_with_a_changed_run(tmp_path, monkeypatch, change):
    (file := tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\n")
    scenario = generated(network=file, keep_events=6, seeding={"users": "a"}, model={"beta0": 1})
    run_until(4, scenario, tmp_path / "out", monkeypatch)
    if change == "file":
        file.write_text("source,target\na,b\na,c\n")
    else:
        scenario["seed"] = 1
    result, ran = run_until(99, scenario, tmp_path / "out", monkeypatch)
    assert ran == 6
    assert_same_tables(result, recspread.run(scenario))


@pytest.mark.usefixtures("smallest_chunks")
@pytest.mark.parametrize("kept", [10, 5000, -4096, -200])
def test_a_run_recovers_from_saved_work_that_was_cut_short(tmp_path, monkeypatch, kept):
    scenario = generated(keep_events=6, model={"beta0": 1})
    run_until(8, scenario, tmp_path, monkeypatch)
    path = tmp_path / JOURNAL
    path.write_bytes(path.read_bytes()[:kept])
    result, _ = run_until(99, scenario, tmp_path, monkeypatch)
    assert_same_tables(result, recspread.run(scenario))
    assert not path.exists()


def test_the_size_of_chunks_changes_nothing(monkeypatch):
    scenario = generated(replicates=900, time={"horizon": "end"}, model={"beta0": 1, "decay": 0.2})
    expected = recspread.run(scenario)
    monkeypatch.setattr(work, "SECONDS_PER_CHUNK", 0)
    assert_same_tables(recspread.run(scenario), expected)


def test_a_sweep_can_leave_a_key_out_and_still_replays(tmp_path):
    result = recspread.run(generated(sweep={"time.step": [None, 1]}), tmp_path)
    assert result.points["time.step"].tolist() == ["null", "1.0"]
    assert_same_tables(result, recspread.run(tmp_path / "scenario.yaml"))


def test_decimal_commas_in_a_sweep_are_noticed():
    with pytest.raises(recspread.InputError, match="listed twice"):
        recspread.run(generated(sweep={"model.beta0": [0, 1, 0, 2]}))


def test_a_sweep_says_where_nothing_spread_and_that_a_few_wins_may_be_luck():
    idle = recspread.run(generated(sweep={"model.beta0": [0, 0.3]})).verdict
    assert "Nothing spread at 1 of the points" in idle
    assert "degree wins at 1 point, and there is no clear winner at 1." in idle
    equal = {"strategies": [{"kind": "random", "name": name} for name in "ab"], "budget": 5}
    result = recspread.run(generated(seeding=equal, replicates=30, sweep={"seed": [*range(60)]}))
    assert 0 < (result.points["winner"] != "").sum() < 9
    assert result.verdict.endswith("about one in twenty has a winner by chance.")
