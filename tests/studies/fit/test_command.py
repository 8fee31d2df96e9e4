"""`recspread fit` as users meet it: its folder, its report and its refusals."""

import pandas as pd
import pytest
import yaml
from typer.testing import CliRunner

import recspread
from recspread.cli import app
from recspread.studies.fit.statistics.tables import estimate_table
from recspread.studies.fit.verdict import overview

from support import assert_same_tables, edges

LOG = pd.DataFrame({"user": list("abc"), "time": [0, 1.234567, 2.5]})
CURVE = pd.DataFrame({"time": range(5), "adopted": [1, 1, 2, 2, 3]})
SEEDED = {"seeding": {"users": ["a"]}}


def test_a_network_and_a_log_give_a_whole_folder(world, log_of, tmp_path, monkeypatch):
    keys = world(items=["<b>a", "b"])
    log_of(keys).to_csv(tmp_path / "log.csv", index=False)
    (tmp_path / "s.yaml").write_text(yaml.safe_dump({"network": keys["network"]}))
    monkeypatch.chdir(tmp_path)
    words = "fit s.yaml --log log.csv --out out --set fit.per_item=true"
    shown = CliRunner().invoke(app, words.split(), catch_exceptions=False).stdout
    assert "beta0" in shown
    assert (tmp_path / "out/figures/fit.png").exists()
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert all(f"<h2>{title}</h2>" in page for title in ("Estimates", "Fit", "Shapes", "Backtest"))
    assert "&lt;b&gt;a" in page
    assert_same_tables(recspread.load("out"), recspread.fit("out/scenario.yaml"))


@pytest.mark.parametrize(
    ("changes", "log", "message"),
    [
        ({}, None, "--log FILE"),
        ({"model": {"kind": "sir", "beta0": 1, "recovery": 1}}, LOG, "model.kind.*sir"),
        ({"model": {"beta0": 1, "friends": {"exponent": 0.5}}}, LOG, "model.friends"),
        ({"fit": {"per_layer": True}}, LOG, "no layers"),
        ({"fit": {"covariates": "user.age"}}, LOG, "fit.covariates"),
        ({"model": {"beta0": 1, "never": 0.1}}, LOG, "model.never"),
        ({"interventions": {"at": 1, "revive": True}}, LOG, "interventions"),
        ({"time": {"step": 1}}, LOG, "time.step"),
        ({"network": edges("a-b b-c", time=[1, 2])}, LOG, "timed edges"),
        ({"sweep": {"seed": [1, 2]}}, LOG, "sweep"),
        ({"fit": {"cut": 5}}, LOG, "fit.cut.*0 to 2.5"),
        ({"fit": {"affinity": "activity"}}, LOG, "needs data"),
        ({}, LOG.assign(time=0), "No time passes"),
        ({}, LOG.assign(user=list("xyz")), "No user of the log"),
        ({}, LOG.assign(time=[0, None, 1]), "row 2.*empty"),
        ({}, LOG.drop(columns="time"), "where to find the time"),
        ({}, CURVE, "seeding.*needed"),
        (SEEDED, CURVE[:2], "as many points"),
        (SEEDED, CURVE.assign(adopted=[1, 2, 1, 2, 3]), "row 3.*never falls"),
        (SEEDED, CURVE.assign(adopted=[1, 2, 3, 4, 50]), "network's 3 users"),
        (SEEDED | {"fit": {"per_item": True}}, CURVE, "fit.per_item"),
    ],
)
def test_what_cannot_be_fitted_is_refused_by_name(changes, log, message):
    with pytest.raises(recspread.InputError, match=message):
        recspread.fit({"network": edges("a-b b-c")} | changes, log=log)


def test_a_narrow_interval_is_shown_with_enough_digits():
    table = estimate_table([("all", "decay", 0.10013, 0.09981, 0.10044, True)])
    assert overview({"fit": table}, "day")[1][1:3] == ["0.1001", "0.09981 to 0.1004"]


def test_what_is_left_out_is_said(fit):
    log = pd.DataFrame({"user": list("abbxc"), "time": [0, 1.234567, 2, 2.5, 9]})
    keys = {"network": edges("a-b b-c"), "time": {"horizon": 3}, "model": {"beta0": 1}}
    notes = " ".join(fit(keys, log, outside=False, end="horizon").notes)
    for words in (
        "first for an item",
        "isolated",
        "after the horizon",
        "no adopted friend",
        "ignored",
    ):
        assert words in notes
