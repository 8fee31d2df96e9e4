"""Defines what a fidelity study writes into its manifest."""

import numpy as np

from recspread.common.wording import amount
from recspread.output.result import Result
from recspread.studies.shared.findings import Findings, TextTable


class FidelityFindings(Findings):
    tolerance: float
    """This is a share of all users."""
    order: float | None
    largest_step: float | None
    dispatch_agrees: bool

    def terminal_tables(self, result: Result) -> list[TextTable]:
        table, unit = result.fidelity, result.scenario["time"]["unit"]
        columns = {"Reach": ("reach_share", ".2%"), "Bias": ("bias_share", "+.2%")}
        if not np.allclose(table["final_prevalence"], table["reach_share"]):
            columns["Bias in peak"] = "peak_bias", "+.2%"
            columns["Bias at end"] = "final_bias", "+.2%"
        columns["Worst curve error"] = "curve_error", ".2%"
        columns["Seconds"] = "seconds", ".2f"
        rows = [
            [
                row["method"],
                amount(row["step"]),
                *(format(row[name], form) for name, form in columns.values()),
            ]
            for _, row in table.iterrows()
        ]
        remark = "Every percentage is of all users: 30% against an exact 32% is a bias of -2%."
        return [TextTable(["Method", f"Step ({unit}s)", *columns], rows, remark)]


FINDINGS = FidelityFindings
