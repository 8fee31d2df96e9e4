"""Measures how often recommendations succeed, for each item and each kind of item."""

import numpy as np
import pandas as pd
from scipy import special

from recspread.analysis.groups import UNKNOWN
from recspread.analysis.uncertainty import p_value
from recspread.studies.cascades.statistics.history import History
from recspread.studies.cascades.statistics.proportions import wilson_interval

SPARE_ITEMS = 5  # how many more items than terms a regression needs
_ACTIVITY = ["recommendations", "senders", "recipients"]
_FIGURES = ["coefficient", "se", "low", "high", "p_value", "r_squared"]


def item_totals(history: History, judged: pd.DataFrame) -> pd.DataFrame:
    """Count each item's recommendations over all replicates. Late ones count only as ``late``."""
    timely = judged[~judged["is_late"]].groupby("run")
    counts = {
        "recommendations": timely.size(),
        "late": judged.groupby("run")["is_late"].sum(),
        "senders": timely["source"].nunique(),
        "recipients": timely["user"].nunique(),
        "successes": timely["is_success"].sum(),
    }
    runs = pd.DataFrame(counts).fillna(0).astype(np.int64).sort_index()
    return runs.groupby(history.runs["item"], sort=False).sum()


def success_table(totals: pd.DataFrame, categories: pd.DataFrame) -> pd.DataFrame:
    """Give the success rate of the whole, of each value of each category, and of each item."""
    known = categories.reindex(totals.index).fillna(UNKNOWN)
    groupings = {"all": pd.Series("all", totals.index), **{str(by): known[by] for by in known}}
    groupings["item"] = totals.index.to_series()
    counts = totals.assign(items=1)[["items", "recommendations", "late", "successes"]]
    sums = {by: counts.groupby(groups).sum() for by, groups in groupings.items()}
    table = pd.concat(sums, names=["by", "group"]).reset_index()
    successes, trials = table["successes"], table["recommendations"]
    table = table.assign(rate=successes / trials, **wilson_interval(successes, trials))
    return table.astype({"by": "str", "group": "str"})


def regression_table(totals: pd.DataFrame, predictors: pd.DataFrame) -> pd.DataFrame:
    """Regress the logarithm of items' success rates by least squares, and give a row per term.

    There are no rows if there are too few items.
    """
    values = totals[_ACTIVITY].join(predictors)[totals["successes"] > 0].dropna().astype(float)
    rates = totals["successes"][values.index] / values["recommendations"]
    terms = _independent_terms(_log_terms(values))
    log_rates = np.log(rates.to_numpy())
    degrees_of_freedom = len(terms) - len(terms.columns)
    if degrees_of_freedom < SPARE_ITEMS or np.ptp(log_rates) == 0:
        types = {"term": "str", **dict.fromkeys(_FIGURES, "float64"), "items": "int64"}
        return pd.DataFrame(columns=list(types)).astype(types)
    inverse = np.linalg.pinv(terms.to_numpy())
    coefficient = inverse @ log_rates
    residual_squares = np.sum((log_rates - terms.to_numpy() @ coefficient) ** 2)
    se = np.sqrt(residual_squares / degrees_of_freedom * np.sum(inverse**2, axis=1))
    margin = special.stdtrit(degrees_of_freedom, 0.975) * se
    # `p_value` takes a number of observations, which is one more than the degrees of freedom.
    p_values = [
        p_value(estimate, error, degrees_of_freedom + 1)
        for estimate, error in zip(coefficient, se, strict=True)
    ]
    explained = 1 - residual_squares / (len(log_rates) * log_rates.var())
    figures = coefficient, se, coefficient - margin, coefficient + margin, p_values, explained
    columns = dict(zip(_FIGURES, figures, strict=True))
    return pd.DataFrame({"term": terms.columns.astype("str"), **columns, "items": len(log_rates)})


def _log_terms(values: pd.DataFrame) -> pd.DataFrame:
    """Give a constant and each column, as a logarithm unless it has negative values."""
    terms = pd.DataFrame({"constant": 1.0}, values.index)
    for name, column in values.items():
        if (column > 0).all():
            terms[f"ln({name})"] = np.log(column)
        elif (column >= 0).all():
            terms[f"ln(1 + {name})"] = np.log1p(column)
        else:
            terms[str(name)] = column
    return terms


def _independent_terms(terms: pd.DataFrame) -> pd.DataFrame:
    """Drop the terms that earlier ones determine, whose coefficients would be arbitrary."""
    kept: list[str] = []
    if not len(terms):
        return terms[kept]
    for name in terms.columns:
        if np.linalg.matrix_rank(terms[[*kept, name]].to_numpy()) > len(kept):
            kept.append(name)
    return terms[kept]
