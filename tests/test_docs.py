"""The manual's examples run, its links lead somewhere, and its lists agree with the code."""

import inspect
import json
import re
import shlex
from importlib import import_module
from pathlib import Path

import jsonschema
import pytest
import yaml
from matplotlib import pyplot
from typer.testing import CliRunner

import recspread
from recspread.cli import app
from recspread.engine.settings import Settings
from recspread.recommenders import catalogue
from recspread.scenarios import bundled
from recspread.scenarios.document import parse
from recspread.scenarios.loading import load_scenario
from recspread.studies.registry import STUDIES
from recspread.studies.shared.described import MANIFEST
from recspread.studies.shared.findings import Record

from support import ROOT, generated
from support.tastes import SPLIT, dated

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
FIGURES = sorted((ROOT / "benchmarks").glob("*.md"))
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
NOT_IN_THE_REPOSITORY = ("results/", "figures/", "earlier-result/", "../shared/", ".venv/")
SMALL_COCOON = {"replicates": 2, "time.horizon": "2 weeks", "data.synthetic.users": 200}


def read(page):
    return (DOCS / page).read_text(encoding="utf-8")


def blocks(page, language):
    return [code for name, code in FENCE.findall(read(page)) if name == language]


def pages_with(language):
    return [page for page in PAGES if blocks(page, language)]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return FENCE.sub("", read(page))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def names_files(values):
    return isinstance(values, Path) or (
        isinstance(values, Settings | dict | list)
        and any(map(names_files, values if isinstance(values, list) else dict(values).values()))
    )


def shows(shown, printed):
    """Say whether this is what was printed, but for spacing and for what `...` leaves out."""
    parts = [re.escape(" ".join(part.split())) for part in shown.split("...")]
    return re.fullmatch(".*".join(parts), " ".join(printed.split())) is not None


def described_columns(study, table):
    return STUDIES[study].module("described").TABLES[table].column_names()


def described_keys(study):
    described = MANIFEST | STUDIES[study].module("described").MANIFEST
    return {key for keys in described for key in keys.split(", ")}


@pytest.fixture
def docs_on_path(monkeypatch):
    monkeypatch.syspath_prepend(DOCS)


@pytest.mark.parametrize("page", pages_with("python"), ids=name_of)
def test_examples_run_and_print_what_is_shown(page, tmp_path, monkeypatch, capsys):
    """The tutorial's commands run too. Their timings go to standard error, and are not compared."""
    monkeypatch.chdir(tmp_path)
    names, printed = {"__name__": "example"}, ""
    for language, code in FENCE.findall(read(page)):
        if language == "python":
            exec(compile(code, f"an example in {page.name}", "exec"), names)
            printed = capsys.readouterr().out
        elif file := re.match(r"# ([a-z]+[.]yaml)", code):
            Path(file[1]).write_text(code)
        elif language == "sh" and page.name == "tutorial.md":
            words = shlex.split(code.replace("\\\n", ""))[1:]
            outcome = CliRunner().invoke(app, [*words, "--set", "report=false"])
            assert outcome.exit_code == 0, (code, outcome.exception)
            printed = outcome.stdout
        elif language == "text":
            assert shows(code, printed), printed
    pyplot.close("all")


def test_a_changed_output_is_noticed():
    assert shows("reach  156 ...\nwins", "reach 156 of 1,000 wins")
    assert not shows("reach 156 ...", "reach 157 of 1,000")
    assert not shows("reach 156", "reach 156 of 1,000")


@pytest.mark.parametrize("page", pages_with("yaml"), ids=name_of)
def test_yaml_examples_are_valid_and_run(page):
    """A part of a scenario runs within the last whole one above it. Users' files are not here."""
    whole = {}
    for text in blocks(page, "yaml"):
        keys = parse(text, page.name).value
        is_whole = {"time", "network", "model", "seeding"} <= set(keys)
        keys = keys if is_whole else whole | keys
        if names_files(load_scenario(keys).scenario):
            continue
        whole = keys if is_whole else whole
        if whole:
            result = recspread.run(keys, overrides={"replicates": 2})
            assert result.runs["reach"].max() > 0, text


@pytest.mark.parametrize("page", [*PAGES, *FIGURES, ROOT / "CHANGELOG.md"], ids=name_of)
def test_relative_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


def repository_paths(page):
    """List the words in backticks that name a Python file or a folder, or lie in one of ours."""
    words = " ".join(re.findall(r"`([^`]+)`", prose(page))).split()
    paths = [word for word in words if re.fullmatch(r"[\w.][\w./-]*", word)]
    return [
        path
        for path in paths
        if not path.startswith(NOT_IN_THE_REPOSITORY)
        and (path.endswith((".py", "/")) or ("/" in path and (ROOT / Path(path).parts[0]).is_dir()))
    ]


@pytest.mark.parametrize("page", [*PAGES, *FIGURES], ids=name_of)
def test_paths_in_backticks_exist(page):
    """A path may leave out its first folders, as ``kernel/loop.py`` does. NAME is any name."""
    folders = [path for path in ROOT.iterdir() if path.is_dir() and not path.name.startswith(".")]

    def exists(path):
        pattern = path.replace("NAME", "*")
        return any(ROOT.glob(pattern)) or any(any(folder.rglob(pattern)) for folder in folders)

    assert not [path for path in repository_paths(page) if not exists(path)]


@pytest.mark.usefixtures("docs_on_path")
def test_generated_files_are_up_to_date():
    files = import_module("generate").files()
    for name, text in files.items():
        is_current = read(name) == text
        assert is_current, f"docs/{name} is out of date: run `make docs`"
    assert set((DOCS / "reference").iterdir()) <= {DOCS / name for name in files}


def test_the_schema_command_prints_the_shipped_schema():
    is_same = CliRunner().invoke(app, ["schema"]).stdout == read("scenario.schema.json")
    assert is_same


def test_every_public_name_and_argument_of_a_simulation_is_described():
    assert all(getattr(recspread, name).__doc__ for name in recspread.__all__)
    for keyword in inspect.signature(recspread.Simulation).parameters:
        assert f"``{keyword}" in recspread.Simulation.__doc__


@pytest.mark.usefixtures("docs_on_path")
@pytest.mark.parametrize("name", catalogue.BUILT_IN)
def test_the_options_read_from_the_source_are_the_real_ones(name):
    if catalogue.BUILT_IN[name].startswith("deep."):
        pytest.importorskip("torch")
    kind = catalogue.class_named(name)
    real = {option.name: option.default for option in inspect.signature(kind).parameters.values()}
    assert import_module("generating.listings").defaults(kind.__name__) == real


@pytest.mark.parametrize("study", STUDIES)
def test_every_finding_is_described(study):
    findings = STUDIES[study].module("findings").FINDINGS
    of_the_folder = {"tool", "format", "tables", "page_tables", "files", "sha256"}
    of_the_folder |= {"scenario", "folder", "checksum"}
    assert described_keys(study) == {*findings.model_fields, *Record.model_fields, *of_the_folder}


@pytest.mark.filterwarnings("ignore:A phase of")
def test_every_column_and_manifest_key_of_a_run_is_described(tmp_path):
    """The tables of cascades, evaluate and experiment are checked in their own tests."""
    swept = recspread.run(generated(sweep={"seed": [1, 2]}))
    decided = recspread.run(
        dated(["degree", "random"], split=SPLIT, value=1, cost=0) | {"keep_picks": True}
    )
    assert {"sensitivity", "budgets", "actual", "picks"} <= set(decided.tables)
    cocoon = recspread.run("cocoon", overrides=SMALL_COCOON)
    of_the_page = recspread.run(generated(report=True)).page_tables()
    for tables in swept.tables, decided.tables, cocoon.tables, of_the_page:
        for name, table in tables.items():
            assert described_columns("run", name) == set(table) - {"seed"}, name
    swept.save(tmp_path)
    assert {*decided.manifest, *recspread.load(tmp_path).manifest} <= described_keys("run")


def test_every_column_of_fidelity_and_fit_is_described():
    scenario = {
        "time": {"horizon": 10},
        "network": {"generator": "communities", "users": 200, "groups": 2, "mean_degree": 6},
        "model": {"beta0": 0.15, "decay": 0.1},
        "seeding": {"strategies": "random", "budget": 5},
        "replicates": 4,
    }
    log = recspread.run(scenario).events
    fit = recspread.fit(scenario | {"fit": {"covariates": "user.community"}}, log=log)
    for study, result in ("fidelity", recspread.fidelity(generated())), ("fit", fit):
        described = set(STUDIES[study].module("described").TABLES)
        assert set(result.tables) >= described - {"fitted_seeds"}
        for name, table in result.tables.items():
            assert described_columns(study, name) - {"date"} == set(table), name


def test_the_json_schema_takes_every_bundled_scenario_and_no_misspelt_key():
    validator = jsonschema.Draft202012Validator(recspread.Scenario.model_json_schema())
    for path in bundled.scenarios().values():
        validator.validate(json.loads(json.dumps(yaml.safe_load(path.read_bytes()))))
    assert not validator.is_valid({"model": {"recovery": {"raet": 1}}})
