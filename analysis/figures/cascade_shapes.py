"""Draws the commonest shapes of cascades."""

import math

import igraph
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch

from recspread.analysis.figures.axes import new_figure, rows_with
from recspread.analysis.figures.labels import SIZE
from recspread.analysis.figures.palette import INK, MUTED, STRATEGIES
from recspread.common.arrays import Numbers

MOST_SHAPES, COLUMNS = 15, 5
_BLUE, _ORANGE = STRATEGIES[:2]


def plot_shapes(
    shapes: pd.DataFrame, ax: Axes | None = None, *, strategy: str | None = None
) -> Axes:
    """Draw one strategy's shapes, row by row. Users with no sender are orange."""
    rows = rows_with(shapes, strategy=strategy).head(MOST_SHAPES)
    ax = ax or new_figure().add_subplot()
    for at, shape in enumerate(rows.to_dict("records")):
        row, column = divmod(at, COLUMNS)
        _draw(ax, shape_graph(shape["links"]), np.array([column + 0.5, row + 0.36]))
        label = f"{shape['shape']}\n{100 * shape['share']:.3g}%"
        ax.text(column + 0.5, row + 0.68, label, ha="center", va="top", size=SIZE - 1, color=INK)
    ax.set(xlim=(0, COLUMNS), ylim=(math.ceil(len(rows) / COLUMNS), 0))
    ax.set_axis_off()
    return ax


def shape_graph(links: str) -> igraph.Graph:
    return igraph.Graph([[*map(int, link.split(">"))] for link in links.split()], directed=True)


def _draw(ax: Axes, graph: igraph.Graph, centre: Numbers) -> None:
    layers = np.array(_layers(graph))
    points = np.array(graph.layout_sugiyama(layers.tolist()).coords)[: len(layers)]
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    points = centre + points * np.minimum([0.26, 0.34], [0.8, 0.5] / np.ptp(points, 0).clip(1))
    for sender, receiver in graph.get_edgelist():
        passed = points[(layers[sender] < layers) & (layers < layers[receiver]), 0]
        bend = 0.0
        if len(passed):  # Away from the users in between.
            bend = 0.35 if passed.mean() > points[[sender, receiver], 0].mean() else -0.35
        arrow = FancyArrowPatch(points[sender], points[receiver], shrinkA=2, shrinkB=3)
        arrow.set(arrowstyle="-|>", connectionstyle=f"arc3,rad={bend}")
        arrow.set(mutation_scale=6, color=MUTED, linewidth=0.8)
        ax.add_artist(arrow)
    colours = [_BLUE if senders else _ORANGE for senders in graph.indegree()]
    ax.scatter(points[:, 0], points[:, 1], s=26, c=colours, linewidths=0, zorder=3)


def _layers(graph: igraph.Graph) -> list[int]:
    """Return each user's layer, which is below those of all their senders."""
    layers = [0] * graph.vcount()
    for user in graph.topological_sorting():
        layers[user] = max((layers[sender] + 1 for sender in graph.predecessors(user)), default=0)
    return layers
