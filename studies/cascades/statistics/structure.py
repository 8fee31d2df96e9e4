"""The size and build of each cascade: a set of adopters whom links join."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csgraph

from recspread.common.arrays import Numbers
from recspread.common.jit import entry
from recspread.engine.ids import named
from recspread.studies.cascades.statistics.history import History, Whole, whole
from recspread.studies.cascades.statistics.links import as_matrix
from recspread.studies.cascades.statistics.shapes import shape_names


def cascade_of(history: History, links: pd.DataFrame) -> Whole:
    """For each adoption, its cascade. They are numbered by their first rows."""
    matrix = as_matrix(links["sender"], links["receiver"], len(history.adoptions))
    return whole(pd.factorize(csgraph.connected_components(matrix, directed=False)[1])[0])


def cascade_table(history: History, links: pd.DataFrame, cascade: Whole) -> pd.DataFrame:
    rows, first = history.adoptions, np.unique(cascade, return_index=True)[1]
    heard = np.bincount(links["receiver"], minlength=len(rows))
    told = np.bincount(links["sender"], minlength=len(rows))
    credited = links[links["credited"]]
    generation, _ = _walk(credited["sender"], credited["receiver"], np.flatnonzero(heard == 0))
    widths = pd.DataFrame({"cascade": cascade, "generation": generation}).value_counts(sort=False)

    def total(values: Any) -> Whole:
        return whole(np.bincount(cascade, values))

    size, start = np.bincount(cascade), history.times_of(first)
    columns = {
        "cascade": np.arange(len(first)),
        "first_user": named(history.network.users, rows["user"].to_numpy()[first]),
        "start": start,
        "duration": rows["time"].groupby(cascade).max().to_numpy() - start,
        "size": size,
        "depth": pd.Series(generation).groupby(cascade).max().to_numpy(),
        "breadth": widths.groupby("cascade").max().to_numpy(),
        "virality": _virality(links, cascade, first),
        "roots": total(heard == 0),
        "collisions": total(heard > 1) if history.exposures is not None else np.nan,
        "shape": shape_names(size, total(heard), total(told > 0), total(heard > 0)),
    }
    return history.runs.iloc[rows["run"].iloc[first]].reset_index(drop=True).assign(**columns)


def link_table(history: History, links: pd.DataFrame, cascade: Whole) -> pd.DataFrame:
    rows, users = history.adoptions, history.adoptions["user"].to_numpy()
    runs = history.runs.iloc[rows["run"].iloc[links["receiver"]]].reset_index(drop=True)
    return runs.assign(
        cascade=cascade[links["receiver"]],
        source=named(history.network.users, users[links["sender"]]),
        user=named(history.network.users, users[links["receiver"]]),
        time=history.times_of(links["receiver"]),
        credited=links["credited"],
    )


def _virality(links: pd.DataFrame, cascade: Whole, first: Whole) -> Numbers:
    """The mean distance between two members, in a spanning tree that has every credited link."""
    costs = np.where(links["credited"], 1.0, 2.0 + np.arange(len(links)))
    matrix = as_matrix(links["sender"], links["receiver"], len(cascade), costs)
    ends, other_ends = csgraph.minimum_spanning_tree(matrix).nonzero()
    _, below = _walk(ends, other_ends, first)
    size = np.bincount(cascade)
    # A link lies on the path of each pair that has one member below it.
    distances = np.bincount(cascade, below * (size[cascade] - below))
    return np.asarray(distances / np.where(size > 1, size * (size - 1) / 2, np.nan))


def _walk(ends: Any, other_ends: Any, roots: Whole) -> tuple[Whole, Whole]:
    """For each node of a forest: its distance from its root, and the size of its subtree."""
    top = len(ends) + len(roots)  # One more node, above all roots, makes it a single search.
    edges = np.append(ends, np.full(len(roots), top)), np.append(other_ends, roots)
    order, parent = csgraph.breadth_first_order(as_matrix(*edges, top + 1), top, directed=False)
    depth, below = _add_up(whole(order[1:]), whole(parent))
    return depth[:top] - 1, below[:top]


@entry
def _add_up(order: Whole, parent: Whole) -> tuple[Whole, Whole]:
    depth, below = np.zeros_like(parent), np.ones_like(parent)
    for node in order:
        depth[node] = depth[parent[node]] + 1
    for node in order[::-1]:
        below[parent[node]] += below[node]
    return depth, below
