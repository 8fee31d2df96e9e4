"""Types the contents of a manifest: what a study found, and where it came from."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import pandas as pd
from pydantic import BaseModel, ConfigDict

from recspread.common.tables import Tables
from recspread.engine.network import Network
from recspread.inputs.assembly import Inputs
from recspread.inputs.readers import InputNotes
from recspread.output.result import Result
from recspread.runs.scheduling.runner import Runner


class _ManifestPart(BaseModel):
    """Reads its own keys from a manifest. A key added after a release needs a default."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Record(_ManifestPart):
    """Holds what is recorded of every study, whatever it found."""

    name: str
    command: str
    users: int
    synthetic: bool
    notes: list[str]
    inputs: dict[str, str]
    versions: dict[str, str]
    item_names: dict[str, str] = {}
    """By id, what to call those of the study's items whose names were loaded."""


class TextTable(NamedTuple):
    """Holds a table for the terminal, with a remark to print below it."""

    headers: list[str]
    rows: list[list[str]]
    remark: str = ""


class Findings(_ManifestPart):
    """Holds what a study found, beside its tables. Only the fields that it sets are saved."""

    verdict: str
    caveats: list[str]
    items: list[str]
    overview: list[list[str]] = []
    """This is a short table in words: the headers, and then the rows."""
    simulated: bool = False
    """This says whether events that the study treats as data were in fact simulated."""
    states: list[str] = []
    splits: int | None = None
    """This counts the hold-outs that were simulated. It is None if the study ran no campaign."""
    ceilings: list[str] = []
    baseline: str | None = None

    def main_table(self, tables: Tables) -> pd.DataFrame:
        """Give the table that a notebook shows."""
        return next(iter(tables.values()))

    def main_figure(self, command: str) -> str:
        """Name the figure that the terminal points to."""
        return command

    def terminal_tables(self, result: Result) -> list[TextTable]:
        return [TextTable(self.overview[0], self.overview[1:])] if self.overview else []

    def scenario_files(self) -> dict[str, dict[str, Any]]:
        """Give further scenarios to save beside the result, by the names of their files."""
        return {}

    def next_steps(self) -> dict[str, str]:
        """Give files of the result that the terminal should point to, by their descriptions."""
        return {}

    def item_count(self) -> int:
        """Count the items that the study was about, for the top of its page."""
        return len(self.items)


@dataclass(frozen=True)
class Conclusion:
    """Holds what a study hands back, from which its `Result` is made."""

    findings: Findings
    tables: Tables
    notes: InputNotes
    users: int
    is_synthetic: bool
    network: Network | None
    scenario: dict[str, Any] = field(default_factory=dict)
    """This is the scenario to save, if the usual one would not replay the study."""
    item_names: dict[str, str] = field(default_factory=dict)
    page_work: Callable[[Runner], Tables] | None = None
    """This makes the tables that only the page needs, if one is ever written."""

    @classmethod
    def on(
        cls, inputs: Inputs, findings: Findings, tables: Tables, notes: InputNotes | None = None
    ) -> Self:
        """Conclude a study of these inputs. The notes are theirs, unless others are given."""
        is_synthetic = inputs.past is not None and inputs.past.tastes is not None
        users = len(inputs.network.users)
        names = inputs.item_names(findings.items)
        notes = notes or inputs.notes
        return cls(findings, tables, notes, users, is_synthetic, inputs.network, item_names=names)
