"""`recspread fit`: from an observed log to rates, a check of them, and a scenario that runs."""

from recspread.scenarios.fitting.study import study_fit

__all__ = ["study_fit"]
