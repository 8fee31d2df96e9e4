"""Counts small cascades by isomorphism. A shape's links are written as ``0>1 0>2``."""

from functools import cache
from itertools import pairwise
from typing import Any

import igraph
import numpy as np
import pandas as pd

from recspread.engine.ids import named
from recspread.studies.cascades.statistics.history import Integers

LARGEST_SHAPE = 10


def shape_names(size: Integers, links: Integers, senders: Integers, receivers: Integers) -> Any:
    """Name each cascade by the first rule that it meets, from counts that isomorphic ones share."""
    is_tree = links == receivers
    rules = {
        "single": size == 1,
        "pair": size == 2,
        "star": senders == 1,
        "chain": is_tree & (senders == size - 1),
        "tree": is_tree,
        "collision": receivers == 1,
        "common friends": (senders + receivers == size) & (links == senders * receivers),
        "merger": links == size - 1,
        "mesh": size > 0,
    }
    return named(list(rules), np.argmax(list(rules.values()), axis=0))


def shape_table(cascades: pd.DataFrame, links: pd.DataFrame, cascade_of: Integers) -> pd.DataFrame:
    """Count the cascades of each shape, the commonest first.

    ``share`` is of all cascades with a link, also the larger ones.
    """
    is_small = cascades["size"].between(2, LARGEST_SHAPE).to_numpy()
    member = pd.Series(cascade_of).groupby(cascade_of).cumcount().to_numpy()
    pairs = links[["sender", "receiver"]].to_numpy()
    pairs = pairs[is_small[cascade_of[pairs[:, 0]]]]
    pairs = pairs[np.argsort(cascade_of[pairs[:, 0]], kind="stable")]
    starts = 2 * np.unique(cascade_of[pairs[:, 0]], return_index=True)[1]
    # Bytes can be a cache's keys, and most small cascades repeat an earlier one.
    packed = member[pairs].astype(np.uint8).tobytes()
    form_of = cache(_canonical_form)
    forms = [form_of(packed[start:end]) for start, end in pairwise([*starts.tolist(), len(packed)])]
    found = cascades.loc[is_small, ["shape", "size"]].assign(links=pd.array(forms, "str"))
    table = found.groupby(["size", "shape", "links"]).size().rename("cascades").reset_index()
    table = table.sort_values("cascades", ascending=False, kind="stable", ignore_index=True)
    return table.assign(share=table["cascades"] / (cascades["size"] > 1).sum())


def _canonical_form(ends: bytes) -> str:
    """Write out a cascade's links, given as pairs of bytes, alike for all isomorphic cascades.

    No link may come twice, because BLISS is wrong on multigraphs.
    """
    graph = igraph.Graph(list(zip(ends[::2], ends[1::2], strict=True)), directed=True)
    edges = sorted(graph.permute_vertices(graph.canonical_permutation()).get_edgelist())
    # Numbered again so that senders come first. This depends only on the canonical graph.
    order = igraph.Graph(edges, directed=True).topological_sorting()
    edges = sorted((order.index(sender), order.index(receiver)) for sender, receiver in edges)
    return " ".join(f"{sender}>{receiver}" for sender, receiver in edges)
