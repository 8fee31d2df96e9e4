"""Turns the attributes in `fit.covariates` into numbers, and tabulates their effects."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from recspread.analysis.groups import UNKNOWN
from recspread.common.arrays import Numbers
from recspread.common.errors import KeyedError, about
from recspread.inputs.assembly import Inputs
from recspread.inputs.readers.numbers import NotNumbersError, numbers_in
from recspread.scenarios.schema.fitting import Fit
from recspread.studies.fit.statistics.effects import Effects
from recspread.studies.fit.statistics.intervals import NORMAL_QUANTILE

MOST_GROUPS = 50


@dataclass(frozen=True)
class Covariates:
    terms: pd.DataFrame
    """A row for each group or number, with ``by``, ``group``, ``users`` and ``per``."""
    columns: Numbers
    """Users by terms, without those of the groups that the others are compared with."""

    def table(self, effects: Effects) -> pd.DataFrame:
        """Give each term's factor on the hazard, with its interval."""
        is_fitted = ~self.terms["is_reference"]
        table = self.terms.drop(columns="is_reference").assign(factor=1.0, low=np.nan, high=np.nan)
        margins = np.outer(effects.coefficient_errors, [0, -NORMAL_QUANTILE, NORMAL_QUANTILE])
        table.loc[is_fitted, ["factor", "low", "high"]] = np.exp(
            effects.coefficients[:, None] + margins
        )
        return table.astype({"by": "str", "group": "str"})


def covariates_of(settings: Fit, inputs: Inputs) -> Covariates | None:
    terms: list[tuple[Any, ...]] = []
    columns = []
    for name in dict.fromkeys(settings.covariates):
        with about("fit.covariates"):
            values = inputs.attribute(name, "user")
        if values.nunique() < 2:
            raise KeyedError("fit.covariates", f"Users do not differ in {name}.")
        numbers = None if name in settings.categorical else _as_numbers(values, name)
        if numbers is None:
            groups = values.astype("str").fillna(UNKNOWN)
            sizes = _sizes(groups, name)
            for group, size in sizes.items():
                terms.append((name, group, size, np.nan, group == sizes.idxmax()))
                columns.append(groups == group)
            continue
        inputs.notes.add(f"{name} was taken as a quantity. If it holds codes, set fit.categorical.")
        terms.append((name, UNKNOWN, numbers.count(), numbers.std(), False))
        columns.append(((numbers - numbers.mean()) / numbers.std()).fillna(0.0))
        if numbers.hasnans:
            terms.append((name, UNKNOWN, numbers.isna().sum(), np.nan, False))
            columns.append(numbers.isna())
    if not terms:
        return None
    table = pd.DataFrame(terms, columns=["by", "group", "users", "per", "is_reference"])
    table["group"] = table["group"].mask(table["per"].notna())
    fitted = np.array(columns, np.float64)[~table["is_reference"]].T
    return Covariates(table, fitted - fitted.mean(axis=0))


def _as_numbers(values: pd.Series, name: str) -> pd.Series | None:
    """Two values are two groups, however they are written."""
    with suppress(NotNumbersError):
        return numbers_in(values, name) if values.nunique() > 2 else None
    return None


def _sizes(groups: pd.Series, name: str) -> pd.Series:
    sizes = groups.value_counts().sort_index()
    if len(sizes) > MOST_GROUPS:
        raise KeyedError(
            "fit.covariates",
            f"{name} has {len(sizes):,} groups, and the limit is {MOST_GROUPS}. Join some.",
        )
    return sizes
