"""Result folders: what they hold, that they replay, and that nothing is lost or overwritten."""

import csv
import hashlib
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import recspread
from recspread import InputError
from recspread.output.folder.tables import read_csv, write_table
from recspread.scenarios import bundled
from recspread.scenarios.loading import load_scenario

from support import assert_same_tables, generated, platform, run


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
    write_table(table, path)
    with path.open("rb") as stream:
        pd.testing.assert_frame_equal(read_csv(stream, {"user": "str", "reach": "float64"}), table)
    with path.open(newline="", encoding="utf-8") as stream:
        for cell, _ in csv.reader(stream):
            assert not cell.startswith(("=", "+", "@", "\t", "\r"))
            assert not cell.startswith("-") or float(cell) <= 0


def test_a_table_that_was_cut_short_or_edited_is_refused(tmp_path):
    recspread.run(generated(), tmp_path)
    whole = (tmp_path / "runs.csv").read_bytes()
    rows = whole.splitlines(keepends=True)
    for damaged in b"".join(rows[:2]), whole[:-3], whole.replace(b",0\r\n", b",1\r\n", 1), b"":
        (tmp_path / "runs.csv").write_bytes(damaged)
        with pytest.raises(InputError, match=r"runs\.csv was changed"):
            recspread.load(tmp_path)


@pytest.mark.parametrize("name", ["events.parquet", "manifest.json"])
def test_a_file_from_another_run_is_refused(tmp_path, name):
    for seed in 0, 1:
        recspread.run(generated(seed=seed), tmp_path / str(seed))
    (tmp_path / "1" / name).replace(tmp_path / "0" / name)
    with pytest.raises(InputError, match="was changed"):
        recspread.load(tmp_path / "0")


def test_an_edited_verdict_is_refused(tmp_path):
    recspread.run(generated(), tmp_path)
    path = tmp_path / "manifest.json"
    path.write_text(path.read_text().replace("degree wins", "random wins"))
    with pytest.raises(InputError, match=r"manifest\.json was changed"):
        recspread.load(tmp_path)


def test_changes_that_alter_no_value_load_as_written(tmp_path):
    result = recspread.run(generated(), tmp_path)
    with (tmp_path / "summary.csv").open(newline="") as stream:
        rows = [[*row[:2], row[3], row[2], *row[4:]] for row in csv.reader(stream)]
    with (tmp_path / "summary.csv").open("w", newline="") as stream:
        csv.writer(stream, lineterminator="\n").writerows(rows)
    (tmp_path / "scenario.yaml").write_text("seed: 5")
    loaded = recspread.load(tmp_path)
    assert_same_tables(result, loaded)
    assert loaded.scenario == result.scenario


def test_a_later_format_is_refused(tmp_path):
    run().save(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(InputError, match="Upgrade recspread"):
        recspread.load(tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (name in ("cocoon", "cross-domain")))
        for name in bundled.scenarios()
    ],
)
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
