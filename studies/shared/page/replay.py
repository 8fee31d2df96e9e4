"""Says how to get the same result again, to someone who may have only the page."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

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
    yield (
        "The scenario is a file with every setting of this study, and the seed of its random "
        f"numbers. With recspread {record.versions['recspread']} installed, it gives the same "
        "result again, with every table as a file."
    )
    yield from scenario_to_run(context, context.result.scenario, "scenario.yaml")
    yield Code(f"recspread {record.command} scenario.yaml --out replay")
    yield Folded("The scenario", [Code(_first_lines(_as_yaml(context.result.scenario)))])
    if inputs := record.inputs:
        hashes = Code("\n".join(f"{digest}  {name}" for name, digest in inputs.items()))
        yield Folded("The input files and their SHA-256 hashes", [hashes])
    yield Folded("Versions", [Table(["Package", "Version"], list(record.versions.items()))])


def scenario_to_run(
    context: ReportContext[Findings], scenario: Mapping[str, Any], name: str
) -> Iterator[Block]:
    """Offer a scenario as a file, and say what else the command that follows needs."""
    text = _as_yaml(scenario)
    if _LEFT_OUT.search(text) or len(text) > MOST_LETTERS:
        why = "Lists and names of users are left out here"
        if not _LEFT_OUT.search(text):
            why = "The scenario is too long for this page"
        yield f"{why}, so ask for {name} from the result's folder."
    else:
        yield Download(name, text)
    if FROM_PYTHON in text:
        yield "Some inputs were objects passed from Python. Pass them again, or name files instead."
    if not (files := list(context.record.inputs)):
        yield f"In the folder that has {name}, run:"
        return
    if len(files) > MOST_FILES:
        files[MOST_FILES:] = [f"{len(files) - MOST_FILES:,} more"]
    yield (
        f"The data is not in this page. The study read {listed(files)}. Put the files and folders "
        f"that {name} names beside it, and there run:"
    )


def _as_yaml(scenario: Mapping[str, Any]) -> str:
    return yaml.dump(scenario, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def _first_lines(text: str) -> str:
    lines = text.splitlines()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"# ... and {len(lines) - MOST_LINES:,} more lines in scenario.yaml"]
    return "\n".join(lines)
