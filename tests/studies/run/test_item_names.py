"""Pages call items by name, and tables keep their ids."""

import re

import pandas as pd

import recspread


def test_the_page_shows_names_and_the_tables_ids(tmp_path):
    names = {"i89": "Lady Gaga", "i90": "Muse", "i91": "Muse", "i92": None}
    scenario = {
        "network": {"generator": "complete", "users": 20},
        "data": {"items": pd.DataFrame({"item": list(names), "title": list(names.values())})},
        "items": list(names),
        "model": {"beta0": 0.02},
        "seeding": {"users": ["0"]},
        "group_by": ["item"],
        "time": {"horizon": 5},
        "replicates": 5,
    }
    recspread.run(scenario, tmp_path / "out")
    result = recspread.load(tmp_path / "out")
    called = {"i89": "Lady Gaga", "i90": "Muse (i90)", "i91": "Muse (i91)"}
    assert result.manifest["item_names"] == called
    assert set(result.runs["item"]) == set(result.groups["group"]) - {"all"} == set(names)

    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    above_the_scenario = re.sub(r"data:[^\"]+", "", page[: page.rindex("Replay")])
    assert all(name in above_the_scenario for name in [*called.values(), "i92"])
    assert not re.search(r"\bi89\b", above_the_scenario)


def test_the_verdict_calls_an_item_by_name():
    scenario = {
        "network": {"generator": "complete", "users": 100},
        "data": {"items": pd.DataFrame({"item": ["89", "90"], "name": ["Lady Gaga", "Muse"]})},
        "items": [{"id": "89"}, {"id": "90", "beta0": 0}],
        "model": {"kind": "sir", "beta0": 0.03, "recovery": 1},
        "seeding": {"users": ["0"]},
        "time": {"horizon": 50},
        "replicates": 200,
    }
    assert "“Lady Gaga” takes off" in recspread.run(scenario).manifest["verdict"]
