"""Declares what a study of cascades writes into its manifest."""

from recspread.studies.shared.findings import Findings


class CascadeFindings(Findings):
    evidence: str
    """What the links between adopters come from: exposures, sources or friends."""


FINDINGS = CascadeFindings
