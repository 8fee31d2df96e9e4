"""How to get the same result again."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from recspread.scenarios.report.blocks import Block, Code, Folded, Table
from recspread.scenarios.report.subject import Subject
from recspread.scenarios.schema.values import FROM_PYTHON

MOST_LINES = 300


def replay_section(subject: Subject) -> Iterator[Block]:
    manifest = subject.result.manifest
    scenario = yaml.safe_dump(subject.result.scenario, sort_keys=False, allow_unicode=True)
    yield "The result's folder holds every table, and the scenario with its seed. In that folder:"
    yield Code(f"recspread {manifest['command']} scenario.yaml --out replay")
    if FROM_PYTHON in scenario:
        yield "Some inputs were objects passed from Python. Pass them again, or name files instead."
    yield Folded("The scenario", [Code(_first_lines(scenario))])
    if inputs := manifest["inputs"]:
        hashes = Code("\n".join(f"{digest}  {Path(path).name}" for path, digest in inputs.items()))
        yield Folded("The input files and their SHA-256 hashes", [hashes])
    yield Folded("Versions", [Table(["Package", "Version"], list(manifest["versions"].items()))])


def _first_lines(text: str) -> str:
    lines = text.splitlines()
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"# ... and {len(lines) - MOST_LINES:,} more lines in scenario.yaml"]
    return "\n".join(lines)
