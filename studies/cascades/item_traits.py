"""Reads the attributes of items that success is grouped by and regressed on."""

import pandas as pd

from recspread.common.errors import InputError, about
from recspread.inputs.assembly import Inputs
from recspread.inputs.readers.numbers import NotNumbersError, numbers_in
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.cascades import Cascades
from recspread.studies.cascades.statistics.traits import Traits, as_predictor, usual_traits


def read_traits(scenario: Scenario, inputs: Inputs, items: list[str]) -> Traits:
    """Give the categories and predictors that the scenario names, or else the likely ones."""
    settings = scenario.cascades or Cascades()
    with about("cascades.categories" if settings.categories else "group_by"):
        grouped = [name for name in scenario.group_by if name.lower().startswith("item.")]
        named = list(_attribute_table(inputs, items, settings.categories or grouped).columns)
    categories, predictors = usual_traits(_every_attribute(inputs, items, named), named)
    if settings.categories is not None:
        categories = named if settings.categories else []
    if settings.predictors is not None:
        predictors = settings.predictors
    with about("cascades.predictors"):
        numbers = _attribute_table(inputs, items, predictors)
        for name in numbers.columns:
            numbers[name] = as_predictor(_numbers_or_words(numbers[name]))
    return Traits(_attribute_table(inputs, items, categories), numbers)


def _attribute_table(inputs: Inputs, items: list[str], names: list[str]) -> pd.DataFrame:
    """Give a row for each item, and a column such as ``item.price`` for each name."""
    columns = [inputs.attribute(name, "item").reindex(items) for name in names]
    return pd.DataFrame({f"item.{column.name}": column for column in columns}, pd.Index(items))


def _every_attribute(inputs: Inputs, items: list[str], categories: list[str]) -> pd.DataFrame:
    """Give all attributes, as numbers where possible. Known categories stay as they are."""
    known = inputs.data.interactions.item_attributes if inputs.data else pd.DataFrame()
    table = _attribute_table(inputs, items, [f"item.{name}" for name in known])
    for name in table.columns.drop([*categories, "item.name"], errors="ignore"):
        try:
            table[name] = _numbers_or_words(table[name])
        except InputError as error:
            inputs.notes.warn(f"{error} Until then it is no predictor.")
    return table


def _numbers_or_words(values: pd.Series) -> pd.Series:
    name = str(values.name)
    try:
        return numbers_in(values, name).rename(name)
    except NotNumbersError:
        return values
