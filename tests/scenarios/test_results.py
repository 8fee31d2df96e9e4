"""Result folders: what they hold, that they replay, and that nothing is lost or overwritten."""

import csv
import hashlib
import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import recspread
from recspread import InputError
from recspread.scenarios import bundled, storage
from recspread.scenarios.loading import load_scenario

from support import assert_same_tables, generated, platform, run


def listing(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_the_tables_have_the_promised_columns(tmp_path):
    recspread.run(generated(), tmp_path / "out")
    columns = {name: list(table) for name, table in recspread.load(tmp_path / "out").tables.items()}
    assert columns["runs"][:10] == [
        "strategy",
        "item",
        "replicate",
        "seeds",
        "reach",
        "half_time",
        "peak_speed",
        "peak_time",
        "S",
        "I",
    ]
    assert columns["curves"] == [
        "strategy",
        "by",
        "group",
        "measure",
        "bin",
        "time",
        "mean",
        "se",
        "low",
        "high",
    ]
    assert columns["events"] == ["strategy", "item", "replicate", "time", "user", "source", "state"]
    assert columns["seeds"] == ["strategy", "item", "replicate", "user", "time", "accepted"]


def test_a_saved_result_loads_whole_and_replays(tmp_path):
    scenario = platform(
        time={"unit": "week", "horizon": "30 days", "bin": ["day", "month"]},
        model={
            "kind": "sir",
            "beta0": "0.3/day",
            "recovery": "1/day",
            "table": {0: 1, "36 hours": 2},
            "never": "10%",
        },
        interventions=[{"when": {"reach": "5%"}, "block": {"degree": 3}}],
        group_by=["user.city", "item.language"],
    )
    result = recspread.run(scenario, tmp_path / "out")
    loaded = recspread.load(tmp_path / "out")
    assert_same_tables(loaded, result)
    assert (loaded.scenario, loaded.verdict) == (result.scenario, result.verdict)
    assert_same_tables(recspread.run(tmp_path / "out" / "scenario.yaml"), result)


def test_the_manifest_has_the_inputs_hashes(tmp_path):
    (path := tmp_path / "edges.csv").write_text("source,target\na,b\n")
    assert run(network=path).manifest["inputs"] == {
        str(path): hashlib.sha256(path.read_bytes()).hexdigest()
    }


def test_a_scenario_with_python_objects_says_why_it_cannot_replay(tmp_path):
    run().save(tmp_path / "out")
    with pytest.raises(InputError, match=r"network\.file: This was an object passed from Python"):
        recspread.run(tmp_path / "out" / "scenario.yaml")


@settings(max_examples=40)
@given(
    st.lists(
        st.text("=+-@'\t\r\n\",; aN1.é/", min_size=1, max_size=5)
        | st.sampled_from(["NA", "null", "-1", "007"]),
        min_size=1,
        max_size=6,
    )
)
def test_text_comes_back_exactly_and_never_as_a_formula(tmp_path_factory, names):
    table, path = (
        pd.DataFrame({"user": names, "reach": -1.5}),
        tmp_path_factory.mktemp("t") / "t.csv",
    )
    storage.write_table(table, path)
    pd.testing.assert_frame_equal(
        storage.read_table(path, {"user": "str", "reach": "float64"}), table
    )
    with path.open(newline="", encoding="utf-8") as stream:
        for cell, _ in csv.reader(stream):
            assert not cell.startswith(("=", "+", "@", "\t", "\r"))
            assert not cell.startswith("-") or float(cell) <= 0


def test_a_folder_with_files_needs_force_which_replaces_only_our_own(tmp_path):
    folder = tmp_path / "out"
    recspread.run(generated(sweep={"seed": [1, 2]}), folder)
    (folder / "notes.txt").write_text("mine")
    before = listing(folder)
    with pytest.raises(InputError, match="--force"):
        recspread.run(generated(), folder)
    assert listing(folder) == before
    result = recspread.run(generated(), folder, force=True)
    assert set(listing(folder)) == set(before) - {Path("points.csv")}
    assert (folder / "notes.txt").read_text() == "mine"
    assert_same_tables(recspread.load(folder), result)


@pytest.mark.parametrize("name", ["scenario.yaml", "manifest.json"])
def test_force_never_replaces_a_file_that_only_shares_a_name_with_ours(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match=f"'{name}', which recspread did not write"):
        recspread.run(generated(), tmp_path, force=True)
    assert listing(tmp_path) == {Path(name): b"{}"}


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_things_as_they_were(tmp_path, monkeypatch, failure):
    result = run()
    result.save(tmp_path / "old")
    before = listing(tmp_path)

    def fail(*arguments, **options):
        raise failure

    monkeypatch.setattr(pd.DataFrame, "to_parquet", fail)
    for folder in ("old", "new"):
        with pytest.raises(InputError if isinstance(failure, OSError) else KeyboardInterrupt):
            result.save(tmp_path / folder, force=True)
    assert listing(tmp_path) == before
    assert not (tmp_path / "new").exists()


def test_a_replacement_cut_short_is_no_result_and_can_be_repeated(tmp_path, monkeypatch):
    result, move, moved = run(), storage.shutil.move, []
    result.save(tmp_path)

    def move_two(*paths):
        if len(moved) == 2:
            raise KeyboardInterrupt
        moved.append(move(*paths))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(storage.shutil, "move", move_two)
        result.save(tmp_path, force=True)
    with pytest.raises(InputError, match="not a finished result"):
        recspread.load(tmp_path)
    result.save(tmp_path, force=True)
    assert_same_tables(recspread.load(tmp_path), result)


def test_a_later_format_is_refused(tmp_path):
    run().save(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(InputError, match="Upgrade recspread"):
        recspread.load(tmp_path)


@pytest.mark.parametrize("name", bundled.scenarios())
def test_every_bundled_scenario_spreads_and_replays(name, tmp_path):
    overrides = {"replicates": 200 if name == "blogs" else 2, "keep_events": 200, "report": False}
    data = load_scenario(name).scenario.data
    overrides |= {"data.synthetic.users": 1500, "data.synthetic.items": 300} if data else {}
    overrides |= {"time.horizon": 50, "network.users": 1000} if name == "threshold" else {}
    result = recspread.run(name, tmp_path, overrides=overrides)
    assert result.events["source"].notna().sum() > 5
    assert_same_tables(recspread.run(tmp_path / "scenario.yaml"), result)


def test_a_notebook_shows_the_verdict_and_reach_with_names_as_text():
    seeding = {"strategies": ["degree", {"kind": "random", "name": "<script>"}], "budget": 5}
    page = recspread.run(generated(seeding=seeding))._repr_html_()
    assert page.count("<td>reach</td>") == 2
    assert "degree wins" in page
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
