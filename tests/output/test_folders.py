"""One writer for each result folder, always one whole result in it, and nothing lost."""

import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import recspread
from recspread import InputError
from recspread.runs.scheduling import work

from support import assert_same_tables, generated, listing, run


@pytest.fixture(scope="module")
def results():
    """They differ in every table, and in which tables they have."""
    changes = {}, {"sweep": {"seed": [1, 2]}}, {"seed": 3, "keep_exposures": True}
    return [recspread.run(generated(replicates=2, time={"horizon": 2}) | own) for own in changes]


def which_result(folder, results):
    """The place among ``results`` of the one that the folder holds, whole."""
    loaded = recspread.load(folder)
    place = [result.scenario for result in results].index(loaded.scenario)
    assert list(loaded.tables) == list(results[place].tables)
    assert_same_tables(results[place], loaded)
    return place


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


@pytest.mark.parametrize("name", ["scenario.yaml", "seeds.csv", "manifest.json"])
def test_force_never_discards_an_edit(tmp_path, name):
    run().save(tmp_path)
    (tmp_path / name).write_text((tmp_path / name).read_text().replace("replicate", "mine", 1))
    before = listing(tmp_path)
    with pytest.raises(InputError, match=f"changed '{name}'"):
        recspread.run(generated(), tmp_path, force=True)
    with pytest.raises(InputError, match=f"changed '{name}'"):
        run().save(tmp_path, force=True)
    assert listing(tmp_path) == before


def test_a_run_never_replaces_its_own_inputs(tmp_path):
    scenario = generated(replicates=1, fit={"backtest": False})
    recspread.run(scenario, first := tmp_path / "run")
    fit = recspread.fit(scenario, second := tmp_path / "fit", log=first / "events.parquet")
    again = recspread.run(second / "fitted.yaml")
    before = listing(tmp_path)
    for name, attempt in [
        ("events.parquet", lambda: fit.save(first, force=True)),
        ("fitted.yaml", lambda: again.save(second, force=True)),
        ("fitted.yaml", lambda: recspread.run(second / "fitted.yaml", second, force=True)),
        ("scenario.yaml", lambda: recspread.run(first / "scenario.yaml", first, force=True)),
        (
            "events.parquet",
            lambda: recspread.fit(scenario, first, log=first / "events.parquet", force=True),
        ),
    ]:
        with pytest.raises(InputError, match=f"This run reads .*'{name}'"):
            attempt()
    assert listing(tmp_path) == before


def test_saves_at_once_take_turns_and_readers_see_one_whole_result(tmp_path, results):
    results[0].save(folder := tmp_path / "out")
    with ThreadPoolExecutor(3) as pool:
        saves = [pool.submit(result.save, folder, force=True) for result in results * 8]
        seen = set()
        while not all(save.done() for save in saves):
            seen.add(which_result(folder, results))
    assert [save.exception() for save in saves] == [None] * len(saves)
    assert len(seen) > 1
    assert not list(tmp_path.rglob(".*"))


def test_of_unforced_saves_at_once_exactly_one_succeeds(tmp_path, results):
    with ThreadPoolExecutor(3) as pool:
        saves = [pool.submit(result.save, tmp_path / "out") for result in results]
    failures = [save.exception() for save in saves]
    assert failures.pop(which_result(tmp_path / "out", results)) is None
    assert all("already has files" in str(failure) for failure in failures)


def test_a_run_holds_its_folder_from_the_start(tmp_path, monkeypatch, results):
    started, may_end, original = threading.Event(), threading.Event(), work.run_job

    def held_up(job, *arguments):
        started.set()
        may_end.wait()
        return original(job, *arguments)

    monkeypatch.setattr(work, "run_job", held_up)
    with ThreadPoolExecutor(1) as pool:
        long_run = pool.submit(recspread.run, generated(), tmp_path)
        try:
            assert started.wait(120)
            with pytest.raises(InputError, match="Another run is writing"):
                results[0].save(tmp_path, force=True)
            with pytest.raises(InputError, match="Another run is writing"):
                recspread.run(generated(), tmp_path, force=True)
        finally:
            may_end.set()
    assert_same_tables(long_run.result(), recspread.load(tmp_path))


KILLED_AT_THE_NTH_RENAME = """
import os, pathlib, sys
import recspread

result, left, rename = recspread.load(sys.argv[1]), [int(sys.argv[3])], pathlib.Path.replace

def dying(*paths):
    left[0] -= 1
    return rename(*paths) if left[0] else os._exit(9)

pathlib.Path.replace = dying
result.save(sys.argv[2], force=True)
"""


def test_a_killed_writer_leaves_the_earlier_result_and_is_cleaned_up_after(tmp_path, results):
    results[1].save(source := tmp_path / "source")
    results[0].save(folder := tmp_path / "parent" / "out")
    script = [sys.executable, "-c", KILLED_AT_THE_NTH_RENAME, source, folder, "14"]
    assert subprocess.run(script).returncode == 9
    assert not (folder / "manifest.json").exists()  # So nobody takes the mix for a result.
    assert which_result(folder, results) == 0
    results[2].save(folder, force=True)
    assert which_result(folder, results) == 2
    assert list(folder.parent.iterdir()) == [folder]
    assert not list(folder.glob(".*"))


class Disk:
    """Lets so many changes through and fails the next; after a kill, all later ones too."""

    CHANGES = [
        *((Path, name) for name in ("replace", "rename", "unlink", "rmdir", "write_text")),
        (pd.DataFrame, "to_parquet"),
        (shutil, "rmtree"),
    ]

    def __init__(self, patch, changes, ending):
        self.left, self.ending = changes, ending
        for owner, name in self.CHANGES:
            patch.setattr(owner, name, self._failing(getattr(owner, name)))

    def _failing(self, change):
        def attempt(*arguments, **options):
            self.left -= 1
            if self.left == -1 or (self.left < 0 and self.ending == "kill"):
                raise KeyboardInterrupt if self.ending == "ctrl-c" else OSError(5, "I/O error")
            return change(*arguments, **options)

        return attempt


saves = st.tuples(
    st.integers(0, 2),
    st.sampled_from([True, True, False]),
    st.none() | st.tuples(st.integers(0, 32), st.sampled_from(["error", "ctrl-c", "kill"])),
)


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(saves, min_size=2, max_size=6), st.booleans())
def test_no_series_of_saves_and_failures_mixes_or_loses_a_result(
    tmp_path_factory, results, series, has_notes
):
    folder, held = tmp_path_factory.mktemp("parent") / "out", None
    if has_notes:
        folder.mkdir()
        (folder / "notes.txt").write_text("mine")
    for place, force, failure in series:
        is_allowed, is_saved = force or (held is None and not has_notes), False
        with pytest.MonkeyPatch.context() as patch, suppress(InputError, KeyboardInterrupt):
            if failure:
                Disk(patch, *failure)
            results[place].save(folder, force=force)
            is_saved = True
        if not failure:
            assert is_saved == is_allowed
            assert not list(folder.glob(".*"))
        # A failure in tidying up comes after the new result is in place.
        possible = {place} if is_saved else {held, place} if is_allowed else {held}
        try:
            held = which_result(folder, results)
        except InputError as error:
            assert "not a finished result" in str(error)  # noqa: PT017
            held = None
        assert held in possible
        assert not has_notes or (folder / "notes.txt").read_text() == "mine"
        assert set(folder.parent.iterdir()) <= {folder}


def write_project(folder):
    (folder / "data").mkdir(parents=True)
    (folder / "data" / "friends.csv").write_text("source,target\na,b\nb,c\n")
    scenario = generated(network="data/friends.csv", seeding={"users": "a"}, model={"beta0": 1})
    (folder / "launch.yaml").write_text(yaml.safe_dump(scenario))
    return recspread.run(folder / "launch.yaml", folder / "results" / "launch")


@pytest.mark.parametrize("moved", ["", "results"])
def test_a_result_replays_after_a_move_with_or_without_its_data(tmp_path, moved):
    result = write_project(tmp_path / "project")
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "project" / moved).rename(tmp_path / "elsewhere" / "moved")
    (saved,) = (tmp_path / "elsewhere").rglob("scenario.yaml")
    assert_same_tables(result, recspread.run(saved))


def test_a_replay_names_the_input_that_changed(tmp_path):
    result = write_project(tmp_path / "project")
    copy = shutil.copytree(tmp_path / "project", tmp_path / "copy")
    (friends := copy / "data" / "friends.csv").write_text("source,target\na,b\na,c\na,d\n")
    saved = copy / "results" / "launch" / "scenario.yaml"
    for overrides in None, {"seed": 4}:
        with pytest.raises(InputError, match=r"has changed since: '.*copy.data.friends\.csv'"):
            recspread.run(saved, overrides=overrides)
    assert recspread.run(saved, overrides={"network.file": friends}).manifest["users"] == 4
    assert_same_tables(result, recspread.run(tmp_path / "project/results/launch/scenario.yaml"))


def test_the_manifest_has_the_hash_of_what_was_read(tmp_path, monkeypatch):
    expected, original = write_project(tmp_path).manifest["inputs"], work.run_job

    def editing(job, *arguments):
        (tmp_path / "data" / "friends.csv").write_text("source,target\na,z\n")
        return original(job, *arguments)

    monkeypatch.setattr(work, "run_job", editing)
    assert recspread.run(tmp_path / "launch.yaml").manifest["inputs"] == expected


def test_a_saved_scenario_can_be_edited_to_name_another_input(tmp_path):
    write_project(tmp_path)
    (tmp_path / "data" / "others.csv").write_text("source,target\na,z\n")
    saved = tmp_path / "results" / "launch" / "scenario.yaml"
    saved.write_text(saved.read_text().replace("friends.csv", "others.csv"))
    assert recspread.run(saved).manifest["users"] == 2


def test_a_damaged_manifest_does_not_switch_the_check_off(tmp_path):
    write_project(tmp_path)
    manifest = tmp_path / "results" / "launch" / "manifest.json"
    manifest.write_bytes(manifest.read_bytes()[:200])
    with pytest.raises(InputError, match=r"manifest\.json is damaged"):
        recspread.run(manifest.with_name("scenario.yaml"))


def test_a_project_whose_results_are_a_link_replays_after_a_move(tmp_path):
    (tmp_path / "disk").mkdir()
    (tmp_path / "project").mkdir()
    (tmp_path / "project" / "results").symlink_to(tmp_path / "disk")
    result = write_project(tmp_path / "project")
    (tmp_path / "project").rename(tmp_path / "moved")
    assert_same_tables(result, recspread.run(tmp_path / "moved/results/launch/scenario.yaml"))


def test_a_folder_may_be_named_from_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    result = recspread.run(generated(), "~/first")
    result.save("~/second")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "second"]
    assert_same_tables(result, recspread.load("~/second"))
