"""Tells which attributes of items are categories, and which can predict success."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from recspread.common.errors import InputError, some

MOST_VALUES = 30


@dataclass(frozen=True)
class Traits:
    """Both are indexed by item id."""

    categories: pd.DataFrame
    predictors: pd.DataFrame


def usual_traits(attributes: pd.DataFrame, grouped: list[str]) -> tuple[list[str], list[str]]:
    """Name the columns that look like categories, and those that look like numbers."""
    categories, predictors = list(grouped), []
    for name in attributes.columns.drop([*grouped, "item.name"], errors="ignore"):
        values = attributes[name].dropna()
        if _numbers(values).isna().any():
            if values.nunique() <= MOST_VALUES and not values.is_unique:
                categories.append(name)
        elif 2 * len(values) >= len(attributes):  # An item without it drops out of the regression.
            predictors.append(name)
    return categories, predictors


def as_predictor(values: pd.Series) -> pd.Series:
    numbers = _numbers(values)
    if len(words := values[numbers.isna() & values.notna()]):
        raise InputError(f"{values.name} holds {some(words.unique(), 3)}, not only numbers.")
    return numbers


def _numbers(values: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(values, errors="coerce").astype(np.float64)
    return numbers.where(np.isfinite(numbers))
