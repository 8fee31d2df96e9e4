"""Says how to get the same result again, to someone who may have only the page."""

import re
from collections.abc import Iterator

import yaml

from recspread.common.wording import listed
from recspread.output.page.blocks import Block, Code, Download, Folded, Table
from recspread.scenarios.schema.values import FROM_PYTHON
from recspread.studies.shared.findings import Findings
from recspread.studies.shared.page.context import ReportContext
from recspread.studies.shared.privacy.settings import LeftOut

MOST_LINES, MOST_LETTERS, MOST_FILES = 300, 100_000, 8
_LEFT_OUT = re.compile(r"left out\)|\bunnamed \d")


class _Dumper(yaml.SafeDumper):
    """It writes a list of users that was left out as its size."""


_Dumper.add_representer(
    LeftOut, lambda dumper, users: dumper.represent_str(f"({users.size}, left out)")
)


def replay_section(context: ReportContext[Findings]) -> Iterator[Block]:
    record = context.record
    scenario = yaml.dump(
        context.result.scenario, Dumper=_Dumper, sort_keys=False, allow_unicode=True
    )
    yield (
        "The scenario is a file with every setting of this study, and the seed of its random "
        f"numbers. With recspread {record.versions['recspread']} installed, it gives the same "
        "result again, with every table as a file."
    )
    yield from _what_it_needs(scenario, list(record.inputs))
    yield Code(f"recspread {record.command} scenario.yaml --out replay")
    yield Folded("The scenario", [Code(_first_lines(scenario))])
    if inputs := record.inputs:
        hashes = Code("\n".join(f"{digest}  {name}" for name, digest in inputs.items()))
        yield Folded("The input files and their SHA-256 hashes", [hashes])
    yield Folded("Versions", [Table(["Package", "Version"], list(record.versions.items()))])


def _what_it_needs(scenario: str, files: list[str]) -> Iterator[Block]:
    """Offer the scenario as a file, and say what else the command that follows needs."""
    ask = "so ask for scenario.yaml from the result's folder."
    if _LEFT_OUT.search(scenario):
        yield f"Lists and names of users are left out here, {ask}"
    elif len(scenario) > MOST_LETTERS:
        yield f"The scenario is too long for this page, {ask}"
    else:
        yield Download("scenario.yaml", scenario)
    if FROM_PYTHON in scenario:
        yield "Some inputs were objects passed from Python. Pass them again, or name files instead."
    if len(files) > MOST_FILES:
        files = [*files[:MOST_FILES], f"{len(files) - MOST_FILES:,} more"]
    if files:
        yield (
            f"The data is not in this page. The study read {listed(files)}. Put the files and "
            "folders that the scenario names beside it."
        )
    yield "In the folder that has scenario.yaml, run:"


def _first_lines(text: str) -> str:
    lines = text.splitlines()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"# ... and {len(lines) - MOST_LINES:,} more lines in scenario.yaml"]
    return "\n".join(lines)
