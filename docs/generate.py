"""Writes docs/reference/ and the JSON Schema from the code. Run by `make docs`.

A page has an introduction, lists that are made from the code's objects, and sections of rules. Such
a section stands under an underlined heading in the docstring of the module that it describes, and
`pages` says where it goes. Result tables are declared in each study's ``described.py``.
"""

import json
import textwrap
from pathlib import Path
from typing import NamedTuple

from generating import docstrings, keys, listings

from recspread.scenarios.schema import Scenario

NOTICE = "<!-- Written by `make docs`. Edit the code's docstrings and declarations instead. -->"


class Page(NamedTuple):
    title: str
    introduction: str
    listed: list[str]
    headings: list[str]


def pages() -> dict[str, Page]:
    return {
        "scenario": Page(
            "Scenario keys",
            "These are all the keys of a scenario. A number in parentheses in a meaning is "
            "the default where that key applies. [Units](running.md#units) says how to "
            "write durations, rates and shares.",
            listed=keys.sections(),
            headings=[],
        ),
        "commands": Page(
            "Commands",
            "`SCENARIO` is a YAML file, or the name of a [bundled scenario](#bundled-scenarios).",
            listed=[*listings.commands(), *listings.bundled_scenarios()],
            headings=["Output and exit status"],
        ),
        "running": Page(
            "Running scenarios",
            "These are the rules for changing keys, for units, sweeps and long runs.",
            listed=[],
            headings=[
                "Changing keys",
                "Units",
                "Sweeps",
                "Resuming",
                "Threads and Dask",
                "Editors",
            ],
        ),
        "model": Page(
            "Model rules",
            "These are the exact rules of each part of [the model](../concepts.md).",
            listed=[],
            headings=[
                "The examples on this page",
                "Kinds of compartment model",
                "Moves that friends cause",
                "People who differ",
                "Receptiveness",
                "Hazard shapes",
                "Outside exposure",
                "Transmission delays",
                "Independent cascades and linear thresholds",
                "Thresholds",
                "Friend counts",
                "Fatigue",
                "Rival items",
                "Draws and ties",
                "Fixed steps",
                "Interventions",
                "The solver and the loop",
                "Which replicates run on SimPy",
            ],
        ),
        "networks": Page(
            "Networks",
            "A network is a [file](files.md#network-files), a generator, a graph, or layers "
            "of them.",
            listed=[],
            headings=[
                "Generators",
                "Placement",
                "The taste graph",
                "Layers",
                "Timed edges",
                "Graphs from Python",
                "What check prints",
                "Synthetic data",
            ],
        ),
        "files": Page(
            "File formats",
            "This is how each kind of [your data](../data.md) is read.",
            listed=[],
            headings=[
                "Which key takes which file",
                "Tables",
                "Questions and their answers",
                "Columns",
                "Network files",
                "What counts as an adoption",
                "Logs of adoptions",
                "Seed files",
                "Attributes and features",
                "Known folders",
                "A second domain",
            ],
        ),
        "seeding": Page(
            "Seeding rules",
            "These rules decide who is shown what, and how [strategies](../recommenders.md) "
            "are judged.",
            listed=[],
            headings=[
                "Strategies",
                "Items",
                "Budgets, lists and acceptance",
                "Affinity",
                "History",
                "Random hold-outs",
                "A split in time",
                "Your own scores",
                "The optimal strategy",
                "Rounds",
                "The cocoon",
                "Groups by taste",
            ],
        ),
        "recommenders": Page(
            "Recommenders",
            "Name one as a strategy, alone or as `{kind: als, options: {factors: 64}}`. "
            "[Findings](../../benchmarks/findings.md#recommenders) has their accuracy.",
            listed=listings.recommenders(),
            headings=[
                "What they learn from",
                "Updates",
                "Plug-ins",
                "Choices in the hybrid family",
                "Sources of the cross-domain methods",
            ],
        ),
        "studies": Page(
            "Methods of the studies",
            "These are the methods and thresholds behind the verdict of each "
            "[study](../studies.md).",
            listed=[],
            headings=[
                "run: the verdict",
                "run: other assumptions",
                "run: what a campaign adds, and what it earns",
                "run: how many replicates",
                "fit: launches, seeds and the end",
                "fit: rounded times",
                "fit: the model",
                "fit: the test for word of mouth",
                "fit: affinities",
                "fit: intervals",
                "fit: aggregate curves",
                "fit: forecasts and the backtest",
                "fit: the scenarios that it writes",
                "fidelity: steps and methods",
                "fidelity: the answer",
                "cascades: logs and simulations",
                "cascades: who passed it to whom",
                "cascades: what counts as a difference",
                "evaluate: splits",
                "evaluate: metrics",
                "evaluate: curves, reach and large data",
                "experiment: what is simulated",
                "experiment: the verdict",
            ],
        ),
        "tables": Page(
            "Result tables and the manifest",
            "Reach is counted in users, and shares run from 0 to 1. Times are in "
            "`time.unit`, ids are text, and replicates count from 0. In a run, a standard "
            "error (`se`) comes from the variation between hold-out splits if there are "
            "several, and otherwise between replicates. It is empty with one replicate. "
            "Intervals are cut to the range that is possible. In a sweep, every table ends "
            "with a column for each swept key.",
            listed=listings.tables(),
            headings=[],
        ),
        "folders": Page(
            "Result folders and reports",
            "This is how [a result](../results.md) is written, opened, replayed and shown.",
            listed=[],
            headings=[
                "What a folder holds",
                "Opening a result",
                "Replaying",
                "Spreadsheets",
                "Writing and replacing",
                "The sections of a report",
                "Reading the curves",
                "Moving the rates",
                "Privacy",
                "What a report leaves out",
            ],
        ),
        "python": Page(
            "Python API",
            "These are the public names of `recspread`. Beside them, only "
            "`recspread.analysis.figures` and `recspread.recommenders.contract` are public.",
            listed=[*listings.public_names(), *listings.figure_functions()],
            headings=[
                "Paths and tables in Python",
                "Your own recommender",
                "Testing a recommender",
                "Your own processes",
                "Dispatch",
                "Conventions of the figures",
            ],
        ),
        "serving": Page(
            "The server",
            "This describes `recspread serve`. [Speed](../../benchmarks/speed.md#serving) "
            "has its rates.",
            listed=[],
            headings=["Starting and stopping", "Requests", "The state file", "Safety"],
        ),
        "limits": Page(
            "Limits and refusals",
            "Other refusals stand with their subject: [the optimal "
            "strategy](seeding.md#the-optimal-strategy), [rounds](seeding.md#rounds), "
            "[exposures](tables.md#exposures) and [each study](studies.md).",
            listed=[],
            headings=["Sizes", "Spreads that never end", "Combinations that are refused"],
        ),
        "extending": Page(
            "Extending recspread",
            "This is for those who change the code. [Design](../design.md) gives the outline.",
            listed=[],
            headings=[
                "The parts of the kernel",
                "The parts of the solver",
                "Adding a model",
                "Adding a strategy",
                "Adding a study",
                "Adding a chart",
            ],
        ),
    }


def page_text(title: str, parts: list[str]) -> str:
    return "\n\n".join([f"# {title}", NOTICE, *(part.strip() for part in parts)]) + "\n"


def files() -> dict[str, str]:
    """Give the text of each generated file, by its path within docs/."""
    rules, texts, index = docstrings.sections(), {}, []
    for name, page in pages().items():
        introduction = textwrap.fill(
            page.introduction, 100, break_long_words=False, break_on_hyphens=False
        )
        parts = [introduction, *page.listed, *(rules.pop(heading) for heading in page.headings)]
        texts[f"reference/{name}.md"] = page_text(page.title, parts)
        index.append(f"- [{page.title}]({name}.md)")
    if rules:
        raise ValueError(f"Give these sections a page in docs/generate.py: {list(rules)}")
    texts["reference/README.md"] = page_text("Reference", ["\n".join(index)])
    texts["scenario.schema.json"] = json.dumps(Scenario.model_json_schema(), indent=2) + "\n"
    return texts


if __name__ == "__main__":
    for name, text in files().items():
        (Path(__file__).parent / name).write_text(text, encoding="utf-8", newline="\n")
