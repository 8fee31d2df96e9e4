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
    swept: list[str] = []
    """These are a sweep's keys. Its points have the three fields above in a table instead."""
    threshold: Threshold | None = None

    def main_table(self, tables: Tables) -> pd.DataFrame:
        if self.swept:
            return tables["points"]
        summary = tables["summary"]
        return summary[summary["measure"].isin(["reach", self.sending])]

    def main_figure(self, command: str) -> str:
        return "sweep" if self.swept else "curves"

    def terminal_tables(self, result: Result) -> list[TextTable]:
        if self.swept:
            return [terminal.sweep_table(result, self.swept, self.sending)]
        tables = [terminal.strategy_table(result, self.ceilings, self.sending)]
        if "cocoon" in result.tables:
            tables.append(terminal.cocoon_table(result))
        return tables


FINDINGS = RunFindings
