"""Follows the growth of the largest connected group of users, over all items' links together."""

import numpy as np
import pandas as pd

from recspread.common.jit import entry
from recspread.studies.cascades.statistics.history import History, Integers, as_integers

POINTS = 101
_COLUMNS = ["run", "time", "source", "user"]


def giant_table(history: History, links: pd.DataFrame) -> pd.DataFrame:
    """Give the component's size over time, as a mean over replicates.

    Any recommendation joins two users. Without recommendations, a link does.
    """
    adoptions, joins = history.adoptions, history.exposures
    if joins is None:
        senders = adoptions["user"].to_numpy()[links["sender"]]
        joins = adoptions.iloc[links["receiver"]].assign(source=senders)
    arrivals = adoptions.assign(source=adoptions["user"])
    rows = pd.concat([arrivals[_COLUMNS], joins[_COLUMNS]]).sort_values("time")
    replicate = history.replicates_of(rows["run"])
    ends = replicate[:, None] * history.users + rows[["source", "user"]].to_numpy()
    # Numbered as they appear, so the highest number so far counts the users so far.
    nodes = as_integers(pd.factorize(ends.ravel())[0]).reshape(-1, 2)
    times = np.unique(np.linspace(rows["time"].iloc[0], rows["time"].iloc[-1], POINTS))
    last = rows["time"].to_numpy().searchsorted(times, side="right") - 1
    users = np.maximum.accumulate(nodes.max(axis=1))[last] + 1
    giant = _growth(nodes, replicate).cumsum()[last]
    replicates = history.runs["replicate"].nunique()
    means = {"users": users / replicates, "giant": giant / replicates}
    return pd.DataFrame({"time": times, **means, "share": giant / users})


@entry
def _growth(nodes: Integers, replicate: Integers) -> Integers:
    """Find by union–find how much each pair adds to the largest component of its replicate."""
    parent, size = np.arange(nodes.max() + 1), np.ones(nodes.max() + 1, np.int64)
    largest, growth = np.zeros(replicate.max() + 1, np.int64), np.zeros_like(replicate)
    for row in range(len(nodes)):
        one, other = nodes[row, 0], nodes[row, 1]
        while parent[one] != one or parent[other] != other:
            one, other = parent[one], parent[other]
        if size[one] < size[other]:
            one, other = other, one
        if one != other:
            parent[other] = one
            size[one] += size[other]
        growth[row] = max(size[one] - largest[replicate[row]], 0)
        largest[replicate[row]] += growth[row]
    return growth
