"""Defines what a run writes into its manifest."""

import pandas as pd
from pydantic import BaseModel

from recspread.common.tables import Tables
from recspread.output.result import Result
from recspread.studies.run import terminal
from recspread.studies.shared.findings import Findings, TextTable


class Threshold(BaseModel, frozen=True, defer_build=True):
    """Holds the value of a swept rate at which the sweep meets the epidemic threshold."""

    key: str
    value: float


class RunFindings(Findings):
    sending: str | None
    """This is the state that passes an item on, if users can leave it."""
    winner: str | None = None
    clipped_share: float = 0.0
    threshold_ratio: float | None = None
    shows_parts: bool = False
    """This says whether the scenario asks what its campaign adds."""
    shows_sensitivity: bool = False
    """This says whether other rates are a doubt: the data is real, or they change the lead."""
    has_picks: bool = False
    swept: list[str] = []
    """These are a sweep's keys. Its points have `winner` and the two fields after it in a table."""
    threshold: Threshold | None = None

    def main_table(self, tables: Tables) -> pd.DataFrame:
        if self.swept:
            return tables["points"]
        summary = tables["summary"]
        return summary[summary["measure"].isin(["reach", self.sending])]

    def main_figure(self, command: str) -> str:
        return "sweep" if self.swept else "curves"

    def next_steps(self) -> dict[str, str]:
        return {"Whom to show it to": "picks.csv"} if self.has_picks else {}

    def terminal_tables(self, result: Result) -> list[TextTable]:
        if self.swept:
            if "budgets" in result.tables and len(result.budgets) <= terminal.MOST_ROWS:
                return [terminal.budget_table(result, self.swept)]
            return [terminal.sweep_table(result, self.swept, self.sending)]
        tables = [terminal.strategy_table(result, self.ceilings, self.sending)]
        if self.shows_parts:
            tables.append(terminal.parts_table(result))
        if "cocoon" in result.tables:
            tables.append(terminal.cocoon_table(result))
        return tables


FINDINGS = RunFindings
