"""Decides where to draw the users of a small network."""

import igraph
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from recspread.common.arrays import Positions


def spanning_links(preferred: Positions, others: Positions) -> Positions:
    """Return just enough links to join what they all join, taking the preferred ones first."""
    links = np.vstack([preferred, others])
    costs = np.repeat([1, 2], [len(preferred), len(others)]).tolist()
    tree: list[int] = igraph.Graph(links.tolist()).spanning_tree(costs, return_tree=False)
    return links[tree]


def layout(size: int, links: Positions, random: Generator) -> NDArray[np.float64]:
    """Return a point within the unit square for each user."""
    graph = igraph.Graph(size, links.tolist())
    # A hub's links are longer and uneven, or its neighbours would pile up on one small ring.
    degrees = np.array(graph.degree())[links].sum(axis=1)
    lengths = degrees**0.4 * random.uniform(1, 1.6, len(links))
    # From given starting points, this layout draws nothing from igraph's shared generator.
    start = random.normal(scale=size**0.5, size=(size, 2)).tolist()
    points = np.array(
        graph.layout_kamada_kawai(seed=start, weights=lengths.tolist() or None).coords
    )
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    spans = np.ptp(points, axis=0)
    return np.asarray(0.5 + points / spans.clip(min=max(spans.max() / 1.5, 1e-9)))
