"""What the last release stored must open whole. The fixtures are never written again.

`cd340e2/` is a project as that commit left it, in the folder /srv/project: data, a result of each
command, and a server's state. `tables.json` has a digest of each table as that commit loaded it.
"""

import hashlib
import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import recspread
from recspread import InputError
from recspread.inputs.data import Data, load_data
from recspread.scenarios.loading import load_scenario
from recspread.serving.state import Identity, open_state

from support import assert_same_tables, listing, run

PROJECT = Path(__file__).parent / "cd340e2"
DIGESTS = json.loads((PROJECT / "tables.json").read_text())


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(PROJECT, tmp_path / "project")


def digests(result):
    def digest(table):
        text = repr([table.dtypes.astype(str).to_dict(), table.to_dict("list")])
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    return {name: digest(table) for name, table in result.tables.items()}


@pytest.mark.parametrize("name", DIGESTS)
def test_a_result_opens_whole_and_can_be_saved_again_with_a_page(name, tmp_path):
    result = recspread.load(folder := PROJECT / "saved" / name)
    assert digests(result) == DIGESTS[name]
    assert result.manifest == json.loads((folder / "manifest.json").read_bytes())
    assert result.scenario["time"]["horizon"] == 4
    result.scenario["report"] = True
    result.save(tmp_path)
    assert digests(recspread.load(tmp_path)) == DIGESTS[name]
    assert 'id="verdict"' in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("name", ["run", "rounds", "sweep"])
def test_a_run_replays_though_its_project_has_moved(name, monkeypatch):
    """That release also showed items to users who had rated them low. Nothing else may differ."""
    monkeypatch.setattr(Data, "passed_over", lambda *arguments: np.empty(0, np.int32))
    stored = recspread.load(PROJECT / "saved" / name)
    replayed = recspread.run(PROJECT / "saved" / name / "scenario.yaml")
    assert_same_tables(stored, replayed, ["seeds", "groups"])
    assert replayed.runs["reach"].equals(stored.runs["reach"])
    assert replayed.events["time"].to_numpy() == pytest.approx(stored.events["time"], rel=1e-12)


def test_a_table_that_was_cut_short_is_refused(project):
    path = project / "saved" / "run" / "runs.csv"
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:5]))
    with pytest.raises(InputError, match="does not have a row for each cascade"):
        recspread.load(path.parent)


def test_force_keeps_a_result_in_which_edits_would_not_show(project):
    before = listing(folder := project / "saved" / "fit")
    (result := run()).save(folder, force=True)
    assert_same_tables(result, recspread.load(folder))
    assert listing(folder / "earlier-result") == before


def test_a_servers_state_opens_with_every_post(project):
    source = load_scenario(project / "run.yaml").scenario.data
    with open_state(project / "saved" / "posted.sqlite") as state:
        state.bind(Identity.of(source, load_data(source, 0).interactions), pytest.fail)
        posts = [(post.user, post.item, post.rating) for post in state.interactions()]
    assert posts == [("newcomer", "song 1", 5), ("007", "song 2", None), ("u1", "song 3", 2)]
