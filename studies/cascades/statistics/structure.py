"""Measures the size and build of each cascade, which is a set of adopters whom links join."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csgraph

from recspread.common.arrays import Numbers
from recspread.common.jit import entry
from recspread.engine.ids import named
from recspread.studies.cascades.statistics.history import History, Integers, as_integers
from recspread.studies.cascades.statistics.links import as_matrix
from recspread.studies.cascades.statistics.shapes import shape_names


def number_cascades(history: History, links: pd.DataFrame) -> Integers:
    """Give each adoption the number of its cascade. They are numbered by their first rows."""
    matrix = as_matrix(links["sender"], links["receiver"], len(history.adoptions))
    return as_integers(pd.factorize(csgraph.connected_components(matrix, directed=False)[1])[0])


def cascade_table(history: History, links: pd.DataFrame, cascade_of: Integers) -> pd.DataFrame:
    rows, first_rows = history.adoptions, np.unique(cascade_of, return_index=True)[1]
    links_in = np.bincount(links["receiver"], minlength=len(rows))
    links_out = np.bincount(links["sender"], minlength=len(rows))
    credited = links[links["credited"]]
    generation, _ = _depths_and_subtree_sizes(
        credited["sender"], credited["receiver"], np.flatnonzero(links_in == 0)
    )
    widths = pd.DataFrame({"cascade": cascade_of, "generation": generation}).value_counts(
        sort=False
    )

    def total(values: Any) -> Integers:
        return as_integers(np.bincount(cascade_of, values))

    size, start = np.bincount(cascade_of), history.times_of(first_rows)
    columns = {
        "cascade": np.arange(len(first_rows)),
        "first_user": named(history.network.users, rows["user"].to_numpy()[first_rows]),
        "start": start,
        "duration": rows["time"].groupby(cascade_of).max().to_numpy() - start,
        "size": size,
        "depth": pd.Series(generation).groupby(cascade_of).max().to_numpy(),
        "breadth": widths.groupby("cascade").max().to_numpy(),
        "virality": _virality(links, cascade_of, first_rows),
        "roots": total(links_in == 0),
        "collisions": total(links_in > 1) if history.exposures is not None else np.nan,
        "shape": shape_names(size, total(links_in), total(links_out > 0), total(links_in > 0)),
    }
    return history.runs.iloc[rows["run"].iloc[first_rows]].reset_index(drop=True).assign(**columns)


def link_table(history: History, links: pd.DataFrame, cascade_of: Integers) -> pd.DataFrame:
    rows, users = history.adoptions, history.adoptions["user"].to_numpy()
    runs = history.runs.iloc[rows["run"].iloc[links["receiver"]]].reset_index(drop=True)
    return runs.assign(
        cascade=cascade_of[links["receiver"]],
        source=named(history.network.users, users[links["sender"]]),
        user=named(history.network.users, users[links["receiver"]]),
        time=history.times_of(links["receiver"]),
        credited=links["credited"],
    )


def _virality(links: pd.DataFrame, cascade_of: Integers, first_rows: Integers) -> Numbers:
    """Give the mean distance between two members, in a spanning tree with every credited link."""
    costs = np.where(links["credited"], 1.0, 2.0 + np.arange(len(links)))
    matrix = as_matrix(links["sender"], links["receiver"], len(cascade_of), costs)
    ends, other_ends = csgraph.minimum_spanning_tree(matrix).nonzero()
    _, below = _depths_and_subtree_sizes(ends, other_ends, first_rows)
    size = np.bincount(cascade_of)
    # A link lies on the path of each pair that has one member below it.
    distances = np.bincount(cascade_of, below * (size[cascade_of] - below))
    return np.asarray(distances / np.where(size > 1, size * (size - 1) / 2, np.nan))


def _depths_and_subtree_sizes(
    ends: Any, other_ends: Any, roots: Integers
) -> tuple[Integers, Integers]:
    """Give each node of a forest its distance from its root, and the size of its subtree."""
    top = len(ends) + len(roots)  # One more node, above all roots, makes it a single search.
    edges = np.append(ends, np.full(len(roots), top)), np.append(other_ends, roots)
    order, parent = csgraph.breadth_first_order(as_matrix(*edges, top + 1), top, directed=False)
    depth, below = _add_up(as_integers(order[1:]), as_integers(parent))
    return depth[:top] - 1, below[:top]


@entry
def _add_up(order: Integers, parent: Integers) -> tuple[Integers, Integers]:
    depth, below = np.zeros_like(parent), np.ones_like(parent)
    for node in order:
        depth[node] = depth[parent[node]] + 1
    for node in order[::-1]:
        below[parent[node]] += below[node]
    return depth, below
