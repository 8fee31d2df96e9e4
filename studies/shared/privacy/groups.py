"""A group's label is hidden if it would point to a person, as an e-mail address or a name does."""

from collections import defaultdict

import pandas as pd

from recspread.analysis.groups import UNKNOWN
from recspread.engine.ids import as_ids
from recspread.output.result import Result
from recspread.studies.shared.privacy.people import People, numbered, relabelled

FEWEST_NAMED = 3
"""A group keeps its label only if it has this many users."""

_LABEL_COLUMNS = ("group", "best", "worst")
_CODE = r"\d{1,4}"  # Ages, years and the numbers of cities coincide with ids that count from 1.


class GroupLabels:
    """Decides what the page calls each value of each user attribute."""

    def __init__(self, result: Result, people: People) -> None:
        self._result, self._people = result, people
        self._labels: dict[str, pd.Series] = {}
        self._unseen: dict[str, dict[str, str]] = defaultdict(dict)

    def hide(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the table with the page's labels, if it has rows about groups of users."""
        columns = [name for name in _LABEL_COLUMNS if name in table]
        if "by" not in table or not columns:
            return table
        for by in filter(_is_of_users, table["by"].unique()):
            labels, rows = self._labels_of(by), table["by"] == by
            table = table.copy(deep=False)
            for name in columns:
                new = relabelled(table[name], labels.index, pd.Index(labels))
                table[name] = table[name].mask(rows, pd.Series(new, table.index))
        return table

    def label(self, by: str | None, value: str) -> str:
        """Name one value of an attribute. It is hidden if the size of its group is not known."""
        if self._result.manifest["synthetic"]:
            return value
        labels = self._labels_of(by) if by else pd.Series()
        if value in labels.index:
            return str(labels[value])
        unseen = self._unseen[str(by)]
        return unseen.setdefault(value, f"unnamed {len(labels) + len(unseen) + 1}")

    def _labels_of(self, by: str) -> pd.Series:
        """Return the page's labels, indexed by the real ones."""
        if by == "user":
            return pd.Series(self._people.labels, self._people.ids)
        attribute = _attribute(by)
        if attribute not in self._labels:
            sizes = self._sizes(attribute)
            labels = pd.Series(sizes.index, sizes.index)
            is_hidden = self._points_to_people(sizes) & (sizes.index != UNKNOWN)
            labels[is_hidden] = numbered("unnamed", int(is_hidden.sum())).array
            self._labels[attribute] = labels
        return self._labels[attribute]

    def _sizes(self, attribute: str) -> pd.Series:
        """Count the users with each value: over a sweep, the fewest at any point."""
        tables, network = self._result.tables, self._result.network
        groups = tables.get("groups", tables.get("fit_covariates"))
        if groups is not None:
            groupings = filter(_is_of_users, groups["by"].unique())
            if names := [by for by in groupings if _attribute(by) == attribute]:
                return groups[groups["by"].isin(names)].groupby("group", sort=False)["users"].min()
        if network is not None:
            for name, values in network.attributes.items():
                if str(name).lower() == attribute:
                    return pd.Series(values).astype("str").value_counts(sort=False)
        return pd.Series(0, as_ids([]))

    def _points_to_people(self, sizes: pd.Series) -> pd.Series:
        is_small = sizes < FEWEST_NAMED
        known = sizes[sizes.index != UNKNOWN]
        # Where most values are personal, one that many share is still a name, such as John Smith.
        if known[known < FEWEST_NAMED].sum() > known.sum() / 2:
            return pd.Series(True, sizes.index)
        # An attribute such as `invited_by` makes large groups that are each named after a user.
        words = sizes.index[~sizes.index.str.fullmatch(_CODE)]
        is_user = sizes.index.isin(self._people.among(words))
        return is_small | is_user | sizes.index.str.contains(r"\S@\S")


def _is_of_users(by: str) -> bool:
    return by == "user" or by.lower().startswith("user.")


def _attribute(by: str) -> str:
    return by.lower().removeprefix("user.")
