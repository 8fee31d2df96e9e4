"""How often recommendations succeed, for each item and each kind of item."""

import numpy as np
import pandas as pd
from scipy import special

from recspread.analysis.groups import UNKNOWN
from recspread.studies.cascades.statistics.history import History
from recspread.studies.cascades.statistics.response import wilson

SPARE_ITEMS = 5  # how many more items than terms a regression needs
_ACTIVITY = ["recommendations", "senders", "recipients"]
_FIGURES = ["coefficient", "se", "low", "high", "p_value", "r_squared"]


def item_totals(history: History, judged: pd.DataFrame) -> pd.DataFrame:
    """By item, summed over replicates. Late recommendations count only as ``late``."""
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
    """For the whole, each value of each column of ``categories``, and each item."""
    known = categories.reindex(totals.index).fillna(UNKNOWN)
    groupings = {"all": pd.Series("all", totals.index), **{str(by): known[by] for by in known}}
    groupings["item"] = totals.index.to_series()
    counts = totals.assign(items=1)[["items", "recommendations", "late", "successes"]]
    sums = {by: counts.groupby(groups).sum() for by, groups in groupings.items()}
    table = pd.concat(sums, names=["by", "group"]).reset_index()
    successes, trials = table["successes"], table["recommendations"]
    table = table.assign(rate=successes / trials, **wilson(successes, trials))
    return table.astype({"by": "str", "group": "str"})


def regression_table(totals: pd.DataFrame, predictors: pd.DataFrame) -> pd.DataFrame:
    """Least squares for the logarithm of an item's success rate. No rows with too few items."""
    values = totals[_ACTIVITY].join(predictors)[totals["successes"] > 0].dropna().astype(float)
    rates = totals["successes"][values.index] / values["recommendations"]
    terms = _independent(_terms(values))
    y, freedom = np.log(rates.to_numpy()), len(terms) - len(terms.columns)
    if freedom < SPARE_ITEMS or np.ptp(y) == 0:
        types = {"term": "str", **dict.fromkeys(_FIGURES, "float64"), "items": "int64"}
        return pd.DataFrame(columns=list(types)).astype(types)
    inverse = np.linalg.pinv(terms.to_numpy())
    coefficient = inverse @ y
    squares = np.sum((y - terms.to_numpy() @ coefficient) ** 2)
    se = np.sqrt(squares / freedom * np.sum(inverse**2, axis=1))
    margin = special.stdtrit(freedom, 0.975) * se
    with np.errstate(divide="ignore", invalid="ignore"):  # A fit can be exact.
        p_value = 2 * special.stdtr(freedom, -np.abs(coefficient) / se)
    explained = 1 - squares / (len(y) * y.var())
    figures = coefficient, se, coefficient - margin, coefficient + margin, p_value, explained
    columns = dict(zip(_FIGURES, figures, strict=True))
    return pd.DataFrame({"term": terms.columns.astype("str"), **columns, "items": len(y)})


def _terms(values: pd.DataFrame) -> pd.DataFrame:
    terms = pd.DataFrame({"constant": 1.0}, values.index)
    for name, column in values.items():
        if (column > 0).all():
            terms[f"ln({name})"] = np.log(column)
        elif (column >= 0).all():
            terms[f"ln(1 + {name})"] = np.log1p(column)
        else:
            terms[str(name)] = column
    return terms


def _independent(terms: pd.DataFrame) -> pd.DataFrame:
    """Without the terms that earlier ones determine, whose coefficients would be arbitrary."""
    kept: list[str] = []
    for name in terms.columns if len(terms) else ():
        if np.linalg.matrix_rank(terms[[*kept, name]].to_numpy()) > len(kept):
            kept.append(name)
    return terms[kept]
