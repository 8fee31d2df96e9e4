"""Declares what a fit writes into its manifest."""

from typing import Any

from recspread.studies.shared.findings import Findings


class FitFindings(Findings):
    shape: str
    fitted: dict[str, Any]
    """The scenario that runs the fitted model."""
    compare: dict[str, Any] | None = None
    """The user's own scenario at the fitted rates, if it has strategies."""
    adoptions: int | None = None
    """How many adoptions the likelihood covers. None if a curve was fitted by simulation."""
    clock: str = "launch"
    spreads: dict[str, float] = {}
    """The standard deviations of `appeal` and `activity`, where the log showed differences."""

    def scenario_files(self) -> dict[str, dict[str, Any]]:
        if self.compare is None:
            return {"fitted.yaml": self.fitted}
        return {"fitted.yaml": self.fitted, "compare.yaml": self.compare}

    def next_steps(self) -> dict[str, str]:
        return {} if self.compare is None else {"Your scenario at these rates": "compare.yaml"}


FINDINGS = FitFindings
