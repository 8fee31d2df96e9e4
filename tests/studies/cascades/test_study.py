"""The whole command: simulated cascades, mistakes, the saved result and its report."""

import re

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import recspread
from recspread.cli import app
from recspread.common.errors import InputError
from recspread.studies.cascades import simulating
from recspread.studies.cascades.described import TABLES

from support import assert_same_tables, edges, generated, scenario

HOSTILE = ["</script><script>window.injected = 1</script>", "=_from $5 to $x^", "臺北市" * 20]
MODELS = [
    {"kind": "seir", "beta0": 0.3, "incubation": 1, "recovery": 0.3, "outside": 0.002},
    {"kind": "sis", "beta0": 0.2, "recovery": 0.5},
    {"kind": "ic", "probability": 0.3},
]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model["kind"])
def test_cascades_add_up_to_the_reach_and_saved_events_give_the_same(model, tmp_path):
    keys = generated(model=model, keep_events=6, items=["x", "y"])
    run, simulated = recspread.run(keys, tmp_path), recspread.cascades(keys)
    sizes = simulated.cascades.groupby(["strategy", "item", "replicate"], sort=False)["size"].sum()
    assert sizes.tolist() == run.runs["reach"].tolist()
    assert ("adopt again" in " ".join(simulated.manifest["caveats"])) == (model["kind"] == "sis")

    observed = recspread.cascades(keys, log=tmp_path / "events.parquet").cascades
    found = simulated.cascades
    found = found.assign(item=found["item"] + "/" + found["strategy"])
    found["item"] += "/" + found["replicate"].astype("str")
    pd.testing.assert_frame_equal(
        *(
            table.drop(columns=["strategy", "replicate", "cascade"])
            .set_index(["item", "first_user"])
            .sort_index()
            for table in (found, observed)
        )
    )


def test_kept_exposures_credit_the_true_sources_and_show_collisions():
    keys = generated(model=MODELS[2])
    plain, exposed = recspread.cascades(keys), recspread.cascades(keys | {"keep_exposures": True})
    assert "--set keep_exposures=true" in " ".join(plain.manifest["caveats"])
    columns = ["strategy", "replicate", "source", "user"]
    credited = exposed.tables["links"].query("credited")[columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(credited, plain.tables["links"][columns])
    assert exposed.cascades["collisions"].sum() > 0


def test_blog_cascades_are_heavy_tailed():
    result = recspread.cascades("blogs", overrides={"replicates": 1500})
    assert result.cascades["size"].median() == 1
    assert result.cascades["size"].max() > 100
    exponential = result.tables["power_law"].iloc[0]
    assert 1.5 < exponential["exponent"] < 2.5
    assert exponential["log_ratio"] > 0


def test_a_blog_gives_each_neighbour_one_chance():
    pairs = edges(" ".join(f"hub-{leaf}" for leaf in range(400)))
    keys = {"network": {"file": pairs, "directed": True}, "seeding": {"users": ["hub"]}}
    model = recspread.cascades("blogs", overrides={"replicates": 1}).scenario["model"]
    keys |= {"model": model, "time": {"horizon": 9, "step": 1}, "replicates": 100}
    found = recspread.cascades(scenario(**keys)).cascades
    assert found["duration"].max() == 1
    assert found["size"].mean() == pytest.approx(1 + 400 * 0.025, abs=1)  # 3 standard errors


ITEMS = {"items": pd.DataFrame({"item": ["item"], "kind": ["book"]})}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"sweep": {"seed": [1, 2]}}, "Only `run` takes a sweep"),
        ({"seeding": {"users": []}}, "Nobody adopted"),
        ({"replicates": 2_000_000}, "replicates: .* over 1,000,000"),
        ({"cascades": {"window": 0}}, "cascades.window"),
        ({"cascades": {"sensors": -1}}, "cascades.sensors"),
        ({"cascades": {"sensors": 5000}}, "cascades.sensors"),
        ({"cascades": {"categories": "item.knd"}, "data": ITEMS}, "categories: .*'item.kind'"),
        ({"cascades": {"predictors": "item.kind"}, "data": ITEMS}, "predictors: .*'book'"),
        ({"network": None, "log": pd.DataFrame({"user": ["a"], "time": [0]})}, "network: .*needed"),
        ({"log": pd.DataFrame({"user": ["z"], "time": [0]})}, "No user of the log"),
    ],
)
def test_mistakes_are_named(keys, message):
    with pytest.raises(InputError, match=message):
        recspread.cascades(scenario(**keys))


def test_too_many_events_are_refused_after_a_few_replicates(monkeypatch):
    monkeypatch.setattr(simulating, "MOST_EVENTS", 1000)
    with pytest.raises(InputError, match=r"would give about .* at most 1,000"):
        recspread.cascades(generated(replicates=2000))


def test_a_strategy_without_adopters_is_named():
    strategies = [{"users": [], "name": "idle"}, {"users": ["a"]}]
    result = recspread.cascades(scenario(seeding={"strategies": strategies}))
    assert "Nobody adopted under 'idle'." in result.manifest["caveats"]


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    """Every table has rows, and every name is awkward."""
    ids = [*HOSTILE, *map(str, range(12))]
    items = pd.DataFrame({"item": ids, HOSTILE[0]: HOSTILE * 5, HOSTILE[1]: np.arange(15)})
    strategies = [{"kind": "random", "name": HOSTILE[0]}, {"kind": "random", "name": HOSTILE[1]}]
    keys = generated(
        model={"kind": "ic", "probability": 0.12},
        data={"items": items},
        items=ids,
        seeding={"strategies": strategies, "budget": 5},
        keep_exposures=True,
        report=True,
    )
    return recspread.cascades(keys, folder := tmp_path_factory.mktemp("hostile")), folder


def test_the_report_escapes_names_and_the_tables_come_back(hostile):
    result, folder = hostile
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "<script>window" not in page
    assert "&lt;script&gt;window" in page
    sections = re.findall(r"<h2>(\w+)", page)
    assert {"Sizes", "Shapes", "Adoption", "Success", "Growth", "Sensors"} <= set(sections)
    assert all(len(table) for table in result.tables.values())
    assert_same_tables(result, recspread.load(folder))


def test_the_manual_describes_every_column(hostile):
    for name, table in hostile[0].tables.items():
        assert TABLES[name].column_names() == set(table), name


def test_the_command_reports_on_a_log_of_one_row(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    edges("a-b").to_csv("friends.csv", index=False)
    (tmp_path / "log.csv").write_text("item,user,time\nx,a,2024-03-01\n")
    (tmp_path / "mine.yaml").write_text("network: friends.csv\n")
    shown = CliRunner().invoke(app, ["cascades", "mine.yaml", "--log", "log.csv", "--out", "out"])
    assert shown.exit_code == 0, shown.output
    assert "Nobody passed an item on" in shown.output
    assert (tmp_path / "out" / "figures" / "cascades.png").exists()
    assert len(recspread.load("out").tables["power_law"]) == 0
