"""Declares what an evaluation writes into its manifest."""

from recspread.studies.shared.findings import Findings


class EvaluationFindings(Findings):
    winner: str | None
    """The recommender that clearly ranks best."""
    split: str
    k: int
    tested_users: int
    catalogue: int
    """How many items the lists were chosen from."""
    run_verdict: str | None = None
    """The verdict on reach, if that was simulated."""

    def item_count(self) -> int:
        return self.catalogue


FINDINGS = EvaluationFindings
