"""Draws what simulated A/B tests measured, beside the true effect."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from recspread.analysis.comparison import LEVEL
from recspread.analysis.figures.axes import set_scale, styled
from recspread.analysis.figures.labels import add_legend, name_rows
from recspread.analysis.figures.palette import INK, MUTED, STRATEGIES

MOST_DOTS = 300
_DOT, _TRUTH = STRATEGIES[:2]
_GOLDEN_RATIO = 0.618034  # Its multiples fill a row evenly, with no random draw.


def plot_experiment(trials: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw a row for each design, with a dot for each test and a bar at their mean."""
    ax = styled(ax, grid="x")
    ax.axvline(0, color=MUTED, linewidth=0.9)
    designs = list(trials["assign"].unique())
    for row, design in enumerate(designs):
        own = trials[trials["assign"] == design]
        drawn = own.head(MOST_DOTS)
        heights = row + 0.56 * (np.arange(len(drawn)) * _GOLDEN_RATIO % 1 - 0.5)
        fills = np.where(drawn["p_value"] < LEVEL, _DOT, "white").tolist()
        ax.scatter(100 * drawn["measured_effect"], heights, 13, fills, edgecolors=_DOT, lw=0.7)
        mean = 100 * own["measured_effect"].mean()
        (bar,) = ax.plot([mean, mean], [row - 0.38, row + 0.38], color=INK, linewidth=2)
    truth = ax.axvline(100 * trials["true_effect"].mean(), color=_TRUTH, linestyle="--")
    name_rows(ax, [f"By {design}" for design in designs])
    set_scale(ax.xaxis, "Treatment minus control (percentage points of users)")
    filled, hollow = (
        Line2D([], [], linestyle="", marker="o", markersize=4, color=_DOT, markerfacecolor=fill)
        for fill in (_DOT, "white")
    )
    keys = [
        (truth, "true effect"),
        (bar, "mean"),
        (filled, "significant"),
        (hollow, "not significant"),
    ]
    add_legend(ax, keys)
    return ax
