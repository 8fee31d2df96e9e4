"""The names and ranges of the metrics by which recommenders are evaluated."""

import numpy as np

ERRORS = ("mae", "rmse")
"""The metrics of predicted ratings, which are better when lower."""


def metric_title(metric: str) -> str:
    """``NDCG@10``, ``Recall@10``."""
    return metric.upper() if metric.startswith(("ndcg", *ERRORS)) else metric.capitalize()


def ceiling(metric: str) -> float:
    """Give the most that a metric can be. All but the errors are shares, and none is below 0."""
    return np.inf if metric in ERRORS else 1.0
