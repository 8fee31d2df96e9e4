"""The command line, in a pipe and in a terminal."""

import io
import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from rich.console import Console

import recspread
from recspread import cli
from recspread.output.folder.replacing import JOURNAL
from recspread.progress import RichProgress
from recspread.runs.scheduling import journal, work
from recspread.scenarios import bundled

SMALL = """\
replicates: 4
time: {horizon: 5}
network: {file: friends.csv}
model: {kind: sir, beta0: 0.5, recovery: 0.2}
seeding: {strategies: [random, degree], budget: 1}
report: false
"""
COMMAND = [sys.executable, "-m", "recspread"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "FORCE_COLOR", "TTY_COMPATIBLE":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    Path("small.yaml").write_text(SMALL)
    Path("friends.csv").write_text("source,target\na,b\nb,c\nc,a\nc,d\nd,d\n")


@pytest.fixture
def call(monkeypatch, capsys):
    """Run a command in this process: piped, or in a terminal of so many columns."""

    def call(line, *more, status=0, columns=None):
        monkeypatch.setattr(sys, "argv", ["recspread", *line.split(), *more])
        monkeypatch.setenv("COLUMNS", str(columns or 40))
        for stream in sys.stdout, sys.stderr:
            monkeypatch.setattr(stream, "isatty", lambda: columns is not None)
        with pytest.raises(SystemExit) as stop:
            cli.main()
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        if columns:
            out = re.sub(r"\x1b\[[\d;]*m", "", out)
        return SimpleNamespace(out=out, err=err, words=" ".join(out.split()))

    return call


def test_a_piped_run_prints_its_result_as_plain_text(call):
    shown, result = call("run small.yaml --set seed=3"), recspread.load("results/small")
    assert result.scenario["seed"] == 3
    assert result.verdict in shown.out.splitlines()
    for row in result.summary.query("measure == 'reach'").itertuples():
        assert f"{row.strategy} 1 1 {row.mean:g} ({row.low:.3g} to 4) " in shown.words
    assert "Simulating: 8 cascades" in shown.err
    assert not re.search("[\x1b\r━─]", shown.out + shown.err)


def test_a_second_run_gets_a_folder_of_its_own_unless_forced(call):
    for options in "", "--set seed=1", "--set seed=2 --force":
        call(f"run small.yaml {options}")
    seeds = {path.name: recspread.load(path).scenario["seed"] for path in Path("results").iterdir()}
    assert seeds == {"small": 2, "small-2": 1}


@pytest.mark.slow
def test_a_run_leaves_the_folder_of_one_that_is_going_alone(call, monkeypatch):
    original = work.run_job

    def start_another(job, *arguments):
        monkeypatch.setattr(work, "run_job", original)
        subprocess.run([*COMMAND, "run", "small.yaml", "--set", "seed=1"], check=True)
        return original(job, *arguments)

    monkeypatch.setattr(work, "run_job", start_another)
    call("run small.yaml --threads 1")
    seeds = {path.name: recspread.load(path).scenario["seed"] for path in Path("results").iterdir()}
    assert seeds == {"small": 0, "small-2": 1}


@pytest.mark.parametrize(("trial", "again"), [("", ""), ("--force", "--force")])
def test_a_trial_leaves_the_saved_work_of_a_run_that_was_cut_short(call, monkeypatch, trial, again):
    monkeypatch.setattr(work, "SECONDS_PER_CHUNK", 0)
    monkeypatch.setattr(journal, "SECONDS_BETWEEN_SAVES", 0)
    original = journal.Journal.add

    def fail_after_saving(*arguments):
        original(*arguments)
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(journal.Journal, "add", fail_after_saving)
        call("run small.yaml", status=2)
    call(f"run small.yaml --set replicates=1 {trial}")
    assert "1 of them were saved by an earlier run" in call(f"run small.yaml {again}").err
    assert recspread.load("results/small").scenario["replicates"] == 4
    assert not list(Path().rglob(".*"))


def test_an_error_that_nobody_foresaw_is_a_message(call, monkeypatch):
    monkeypatch.setattr(work, "run_job", lambda *arguments: [][0])
    errors = call("run small.yaml", status=1).err
    assert "IndexError: list index out of range" in errors
    assert "Traceback" not in errors


def test_the_files_named_at_the_end_exist(call):
    paths = re.findall(r"^\w+: (out.*)$", call("run small.yaml --out out --set report=").out, re.M)
    assert [Path(path).exists() for path in paths] == [True] * 3


def test_sweeps_and_fidelity_have_their_own_tables(call):
    words = call("run small.yaml --set sweep.model.beta0=[0,0.5]").words
    assert "Per item model.beta0 Reach ± 95% I at end random 0 1 ± 0 " in words
    words = call("fidelity small.yaml --set fidelity.steps=[0.5]").words
    assert re.search(r"Method Step \(days\) Reach Bias .* 0\.5 [\d.]+% [-+]", words)


def test_a_long_sweep_shows_its_highest_rows(call):
    rates = ",".join([f"{rate}e-9" for rate in range(29)] + ["9"])
    words = call(f"run small.yaml --set sweep.model.beta0=[{rates}]").words
    assert "I at end random 9 " in words
    assert "the highest of 60 rows" in words


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run dmeo", "Did you mean 'demo'?"),
        ("run gone.yaml", "gone.yaml is neither"),
        ("run friends.csv", "friends.csv: A scenario is a mapping"),
        ("check typo.yaml", "typo.yaml, line 4: model.bta0: Unknown key. Did you mean 'beta0'?"),
        ("run small.yaml --set model.beta0=-1", "--set: model.beta0: "),
        ("run small.yaml --set seed", "key=value"),
        ("run small.yaml --set items=[a", "not valid YAML"),
        ("run small.yaml --set network.file=gone.csv", "gone.csv does not exist"),
        ("run small.yaml --set seeding.users=zed", "not in the network: 'zed'"),
        ("run small.yaml --threads 0", "threads"),
        ("run small.yaml --out .", "--force"),
        ("run small.yaml --out friends.csv", "is a file"),
        ("run small.yaml --out friends.csv/out", "cannot be written"),
        ("init small", "small.yaml cannot be written"),
        ("init mine --from bas", "Did you mean 'bass'?"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(call, line, message):
    Path("typo.yaml").write_text(SMALL.replace("beta0", "bta0"))
    shown = call(line, status=2)
    (error,) = (line for line in shown.err.splitlines() if not line.endswith(" s"))
    assert error.startswith("Error: ")
    assert message in error
    assert shown.out == ""
    assert {path.name for path in Path().iterdir()} == {"small.yaml", "typo.yaml", "friends.csv"}
    assert Path("small.yaml").read_text() == SMALL


def test_check_shows_what_was_read_and_writes_nothing(call):
    words = call("check small.yaml").words
    assert "users 4 edges 4 mean degree 2.00" in words
    assert "largest eigenvalue 2.1701 epidemic threshold 0.4608" in words
    assert "Expected seeds random 4 1 1 degree 4 1 1" in words
    assert "Loops dropped: 1." in words
    assert words.endswith("Ready to run (strategies: 2, items: 1, replicates: 4).")
    assert len([*Path().iterdir()]) == 2


def test_check_takes_a_scenario_that_is_only_begun(call):
    Path("begun.yaml").write_text("network: friends.csv")
    assert "To run, the scenario also needs model" in call("check begun.yaml").out


def test_list_describes_each_bundled_scenario(call):
    rows = [line.split(maxsplit=1) for line in call("list").out.splitlines()]
    assert [name for name, _ in rows] == list(bundled.scenarios())


@pytest.mark.parametrize(
    ("words", "file", "template"),
    [
        ("mine", "mine.yaml", "demo"),
        ("bass", "bass.yaml", "bass"),
        ("a.yml --from bass", "a.yml", "bass"),
    ],
)
def test_init_copies_a_scenario(call, words, file, template):
    assert f"recspread run {file}" in call(f"init {words}").out
    assert Path(file).read_bytes() == bundled.scenarios()[template].read_bytes()


def test_the_schema_describes_the_keys(call):
    schema = json.loads(call("schema").out)
    assert schema["properties"].keys() == recspread.Scenario.model_fields.keys()
    assert schema["additionalProperties"] is False
    assert "hazard" in schema["$defs"]["ScenarioModel"]["properties"]["beta0"]["description"]


@pytest.mark.parametrize("columns", [None, 200])
def test_markup_and_control_codes_in_names_stay_text(call, columns):
    name, printed = r'"[/b][red]:smile:\e[2J"', r"[/b][red]:smile:\x1b[2J"
    strategies = f"seeding.strategies=[degree, {{kind: random, name: {name}}}]"
    for command, times in ("run", 2), ("check", 1):
        shown = call(f"{command} small.yaml --set", strategies, columns=columns)
        assert shown.out.count(printed) >= times
        assert "\x1b" not in shown.out
    refusal = call("run small.yaml --set", f"seeding.users={name}", status=2, columns=columns)
    assert printed in refusal.err


@pytest.mark.parametrize("columns", [80, 50])
def test_a_narrow_terminal_splits_no_word_or_number(call, columns):
    for line in "list", "check small.yaml", "run small.yaml --force":
        piped, shown = call(line), call(line, columns=columns)
        assert max(map(len, shown.out.splitlines())) <= columns
        assert set(shown.out.replace("─", "").split()) == set(piped.out.split())


@pytest.mark.parametrize("columns", [80, 50])
def test_the_progress_bar_takes_one_line_and_shows_the_time_left(columns):
    screen = io.StringIO()
    progress = RichProgress(Console(file=screen, force_terminal=True, width=columns))
    with progress.stage("Compiling (first use only)", 1_600_000, "parts"):
        progress.advance(800_000)
    drawn = re.sub(r"\x1b\[[\d;?]*\w", "", screen.getvalue()).split("\r")
    assert any(re.fullmatch(r". Compiling \(first use only\) .* \d+:\d\d left\n", f) for f in drawn)


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "recspread", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"\| +(\w+)", shown.stderr))
    assert "recspread run demo" in shown.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "numba", "scipy", "igraph", "matplotlib", "pydantic"}


def test_a_pipe_that_takes_only_ascii_is_no_crash():
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    shown = subprocess.run([*COMMAND, "list"], capture_output=True, env=ascii_only, check=True)
    assert len(shown.stdout.splitlines()) == len(bundled.scenarios())


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_while_simulating_leaves_only_the_saved_chunks():
    Path("long.yaml").write_text(
        SMALL.replace("replicates: 4", "replicates: 100000").replace(
            "file: friends.csv", "generator: barabasi_albert, users: 20000"
        )
    )
    with subprocess.Popen(
        [*COMMAND, "run", "long.yaml", "--out", "out", "--threads", "1"],
        stderr=subprocess.PIPE,
        text=True,
        # A shell makes its background jobs ignore the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            while process.poll() is None and not Path("out", JOURNAL).exists():
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert errors.endswith("Interrupted. Run the same command to go on from here.\n")
    assert all(path.name.startswith(JOURNAL) for path in Path("out").iterdir())
    with pytest.raises(recspread.InputError, match="not a finished result"):
        recspread.load("out")


def test_ctrl_c_while_writing_leaves_no_result(call, monkeypatch):
    def interrupt(table, path):
        path.touch()
        raise KeyboardInterrupt

    monkeypatch.setattr("recspread.output.result.write_table", interrupt)
    call("run small.yaml --out out", status=130)
    assert len([*Path().iterdir()]) == 2


def test_every_public_name_can_be_imported():
    assert [getattr(recspread, name).__name__ for name in dir(recspread)] == recspread.__all__
    assert not hasattr(recspread, "nothing")
