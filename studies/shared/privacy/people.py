"""Users get neutral labels, such as "person 1", which are the same in every table."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recspread.engine.ids import as_ids
from recspread.engine.network import Network
from recspread.output.result import Result

_USER_ROLES = ("user", "source", "target")


class People:
    """Knows a result's users. For one that was loaded, those are everyone in its tables."""

    def __init__(self, result: Result) -> None:
        self.ids = _everyone(result)
        self.labels = numbered("person", len(self.ids))

    def among(self, texts: Iterable[str]) -> set[str]:
        """Return those of the texts that are somebody's id."""
        found = pc.is_in(_arrow(self.ids), value_set=_arrow(as_ids(texts)))
        return set(_arrow(self.ids).filter(found).to_pylist())

    def hide(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the table with labels in each column of users."""
        return table.assign(
            **{
                name: relabelled(table[name], self.ids, self.labels)
                for name in _user_columns(table)
            }
        )

    def hide_network(self, network: Network) -> Network:
        """Return the same edges between labels. Attributes go, as any of them may be a name."""
        users = pd.Index(relabelled(network.users, self.ids, self.labels))
        return replace(network, users=users, attributes=pd.DataFrame(), notes=())


def numbered(noun: str, how_many: int) -> "pd.Index[str]":
    """Make labels in a fixed shuffled order, or else "person 3" would be the user with id 3."""
    return f"{noun} " + as_ids(np.random.default_rng(0).permutation(how_many) + 1)


def relabelled(values: Any, old: "pd.Index[str]", new: "pd.Index[str]") -> Any:
    """Give each value the label at its place in ``old``. Any other value becomes missing."""
    places = pc.index_in(_arrow(as_ids(values)), value_set=_arrow(old))
    return pd.array(_arrow(new).take(places), "str")


def _everyone(result: Result) -> "pd.Index[str]":
    if result.network is not None and "points" not in result.tables:
        users: pd.Index[str] = result.network.users
        return users
    columns = [table[name] for table in result.tables.values() for name in _user_columns(table)]
    if (groups := result.tables.get("groups")) is not None:
        columns.append(groups.loc[groups["by"] == "user", "group"])
    if result.network is not None:  # A sweep keeps only its first point's network.
        columns.append(pd.Series(result.network.users))
    return as_ids(pd.concat(columns).dropna().unique() if columns else [])


def _user_columns(table: pd.DataFrame) -> list[str]:
    """Find the columns of text that are named for a user's role, such as ``first_user``."""
    return [
        name
        for name in table.columns
        if name.rpartition("_")[2] in _USER_ROLES
        and "." not in name  # A swept key, such as data.source, holds a setting.
        and not pd.api.types.is_numeric_dtype(table[name])
    ]


def _arrow(texts: "pd.Index[str]") -> Any:
    return pa.array(texts.array).cast(pa.large_string())
