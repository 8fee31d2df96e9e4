"""Recommenders, tested on held-out interactions."""

from recspread.scenarios.evaluation.study import study_evaluation

__all__ = ["study_evaluation"]
