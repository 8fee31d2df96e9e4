"""Item features for content-based recommenders."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recspread.common.errors import InputError, suggest

Lists = dict[str, pd.Series]
"""Features by name, indexed by item. A value that an item has several times weighs more."""

_MOST_NUMERIC_CODES = 150
_ENOUGH_TO_REPEAT = 20


def default_features(items: pd.DataFrame) -> list[str]:
    """The columns that sort items into groups, unlike titles, links, prices and lengths."""
    return [name for name in items.columns if name != "name" and _is_grouping(items[name].dropna())]


def _is_grouping(values: pd.Series) -> bool:
    if values.str.fullmatch(r"-?[\d.,]+").all():
        whole = not values.str.contains("[.,]").any()
        if not whole or values.nunique() > _MOST_NUMERIC_CODES:
            return False
    parts = split_values(values)
    return not parts.empty and (len(parts) < _ENOUGH_TO_REPEAT or not parts.is_unique)


def split_values(values: pd.Series) -> pd.Series:
    """One row for each of the values that ``|`` joins, once for each item."""
    lists = pc.split_pattern(pa.array(values.astype("str")), "|")
    owners = np.asarray(pc.list_parent_indices(lists))
    parts = pd.Series(pc.list_flatten(lists), owners, "str", values.name).str.strip()
    parts = parts[(parts != "") & ~parts.reset_index().duplicated().to_numpy()]
    return parts.set_axis(values.index[parts.index])


def build_features(names: Sequence[str], items: pd.DataFrame, lists: Lists) -> pd.DataFrame:
    """Give ``item, feature, weight`` rows in a fixed order, from ``lists`` or else ``items``."""
    choices = list(dict.fromkeys([*lists, *items.columns]))
    features = [pd.Series([], items.index[:0], dtype="str")]
    for name in dict.fromkeys(name.lower() for name in names):
        name = "name" if name == "title" and name not in choices else name
        if name not in choices:
            raise InputError(f"data.features: items have no {name!r}. {suggest(name, choices)}")
        features.append(f"{name}=" + (lists[name] if name in lists else split_values(items[name])))
    pairs = pd.concat(features).rename_axis("item").rename("feature").reset_index()
    weights = pairs.groupby(["item", "feature"]).size().astype(float)
    return weights.rename("weight").reset_index()
