"""Says how to get the same result again."""

import re
from collections.abc import Iterator

import yaml

from recspread.output.page.blocks import Block, Code, Folded, Table
from recspread.scenarios.schema.values import FROM_PYTHON
from recspread.studies.shared.findings import Findings
from recspread.studies.shared.page.context import ReportContext
from recspread.studies.shared.privacy.settings import LeftOut

MOST_LINES = 300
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
    yield "The result's folder holds every table, and the scenario with its seed. In that folder:"
    yield Code(f"recspread {record.command} scenario.yaml --out replay")
    if FROM_PYTHON in scenario:
        yield "Some inputs were objects passed from Python. Pass them again, or name files instead."
    quoted: list[Block] = [Code(_first_lines(scenario))]
    if _LEFT_OUT.search(scenario):
        quoted.insert(0, "Lists and names of users are left out here. scenario.yaml has them.")
    yield Folded("The scenario", quoted)
    if inputs := record.inputs:
        hashes = Code("\n".join(f"{digest}  {name}" for name, digest in inputs.items()))
        yield Folded("The input files and their SHA-256 hashes", [hashes])
    yield Folded("Versions", [Table(["Package", "Version"], list(record.versions.items()))])


def _first_lines(text: str) -> str:
    lines = text.splitlines()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"# ... and {len(lines) - MOST_LINES:,} more lines in scenario.yaml"]
    return "\n".join(lines)
