"""The manual's examples run, its links lead somewhere, and its lists agree with the code."""

import inspect
import json
import re
import runpy
import shlex
from pathlib import Path

import jsonschema
import pytest
import yaml
from matplotlib import pyplot
from typer.testing import CliRunner

import recspread
from recspread.cli import app
from recspread.engine.settings import Settings
from recspread.scenarios import bundled
from recspread.scenarios.document import parse
from recspread.scenarios.loading import load_scenario

from support import ROOT, generated
from support.tastes import SPLIT, dated

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
NOT_IN_THE_REPOSITORY = ("results/", "figures/", "earlier-result/", "../shared/", ".venv/")


def read(page):
    return (DOCS / page).read_text(encoding="utf-8")


def blocks(page, language):
    return [code for name, code in FENCE.findall(read(page)) if name == language]


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


def prose(page):
    return FENCE.sub("", read(page))


def section(page, heading):
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", prose(page), re.DOTALL | re.MULTILINE)[1]


def listed(page, heading):
    """The code in the first column of a section's tables, without any arguments."""
    cells = re.findall(r"^\| (`.*?) \|", section(page, heading), re.MULTILINE)
    return {name for cell in cells for name in re.findall(r"`([^`(]+)[^`]*`", cell)}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def names_files(values):
    return isinstance(values, Path) or (
        isinstance(values, Settings | dict | list)
        and any(map(names_files, values if isinstance(values, list) else dict(values).values()))
    )


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples_run(page, tmp_path, monkeypatch):
    """So do the guides' commands, on the YAML whose first line names its file."""
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for language, code in FENCE.findall(read(page)):
        if language == "python":
            exec(compile(code, f"an example in {page.name}", "exec"), names)
        elif file := re.match(r"# ([a-z]+[.]yaml)", code):
            Path(file[1]).write_text(code)
        elif language == "sh" and page.name == "guides.md":
            for line in code.splitlines():
                words = shlex.split(line, comments=True)[1:]
                outcome = CliRunner().invoke(app, [*words, "--set", "replicates=4"])
                assert outcome.exit_code == 0, (line, outcome.exception)
    pyplot.close("all")


@pytest.mark.parametrize("page", pages_with("yaml"))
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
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


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_paths_in_backticks_exist(page):
    """A path may leave out its first folders, as ``kernel/loop.py`` does. NAME is any name."""
    folders = [path for path in ROOT.iterdir() if path.is_dir() and not path.name.startswith(".")]

    def exists(path):
        pattern = path.replace("NAME", "*")
        return any(ROOT.glob(pattern)) or any(any(folder.rglob(pattern)) for folder in folders)

    assert not [path for path in repository_paths(page) if not exists(path)]


def test_generated_files_are_up_to_date():
    for name, text in runpy.run_path(str(DOCS / "generate.py"))["files"]().items():
        is_current = read(name) == text
        assert is_current, f"docs/{name} is out of date: run `make docs`"


def test_the_schema_command_prints_the_shipped_schema():
    is_same = CliRunner().invoke(app, ["schema"]).stdout == read("scenario.schema.json")
    assert is_same


def test_the_exported_names_are_the_documented_ones():
    assert listed("topics/python.md", "Public names") == set(recspread.__all__)
    assert all(getattr(recspread, name) for name in recspread.__all__)


def test_arguments_and_methods_are_the_documented_ones():
    assert set(inspect.signature(recspread.run).parameters) <= listed(
        "topics/python.md", "Running a scenario"
    )
    keywords = set(inspect.signature(recspread.Simulation).parameters) - {"network", "model"}
    documented = listed("topics/python.md", "Simulation")
    assert keywords <= documented
    assert all(hasattr(recspread.Simulation, name) for name in documented - keywords)


def test_every_command_and_bundled_scenario_is_listed():
    commands = {command.name or command.callback.__name__ for command in app.registered_commands}
    usages = [usage.split() for usage in listed("scenarios.md", "Commands")]
    assert {words[1] for words in usages if words[0] == "recspread"} == commands
    assert listed("scenarios.md", "Bundled scenarios") == set(bundled.scenarios())


def test_every_column_and_manifest_key_is_described(tmp_path):
    plain, swept = recspread.run(generated()), recspread.run(generated(sweep={"seed": [1, 2]}))
    for name, table in swept.tables.items():
        assert listed("results.md", name) == set(table) - {"seed"}
    decided = recspread.run(
        dated(["degree", "random"], split=SPLIT, value=1, cost=0) | {"keep_picks": True}
    )
    for name in "sensitivity", "budgets", "actual", "picks":
        assert listed("topics/deciding.md", name) == set(decided.tables[name])
    for name, table in recspread.fidelity(generated()).tables.items():
        assert listed("topics/fidelity.md", name) == set(table)
    for name, table in recspread.run(generated(report=True)).page_tables().items():
        assert listed("results.md", name) == set(table)
    swept.save(tmp_path)
    keys = {*plain.manifest, *decided.manifest, *recspread.load(tmp_path).manifest}
    assert listed("results.md", "The manifest") == keys


def test_the_json_schema_takes_every_bundled_scenario_and_no_misspelt_key():
    validator = jsonschema.Draft202012Validator(recspread.Scenario.model_json_schema())
    for path in bundled.scenarios().values():
        validator.validate(json.loads(json.dumps(yaml.safe_load(path.read_bytes()))))
    assert not validator.is_valid({"model": {"recovery": {"raet": 1}}})
