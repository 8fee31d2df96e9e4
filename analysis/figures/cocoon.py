"""Draws the cocoon's measures over time."""

import pandas as pd
from matplotlib.axes import Axes

from recspread.analysis.cocoon import TITLES
from recspread.analysis.figures.axes import rows_with, set_scale, styled, time_label
from recspread.analysis.figures.curves import draw_curves
from recspread.analysis.figures.labels import add_legend, set_title
from recspread.analysis.figures.palette import strategy_colours


def plot_cocoon(
    cocoon: pd.DataFrame,
    ax: Axes | None = None,
    *,
    measure: str | None = None,
    unit: str | None = None,
    legend: bool = True,
) -> Axes:
    """Draw one measure, by default the first, with a curve for each strategy that has it."""
    rows, ax = rows_with(cocoon, measure=measure), styled(ax)
    colours, present = strategy_colours(cocoon["strategy"].unique()), set(rows["strategy"])
    colours = {name: colour for name, colour in colours.items() if name in present}
    lines = draw_curves(ax, rows, "strategy", colours)
    ax.margins(x=0.01)
    set_scale(ax.xaxis, time_label(unit))
    set_scale(ax.yaxis, "")
    set_title(ax, TITLES[rows["measure"].iloc[0]])
    if legend:
        add_legend(ax, lines)
    return ax
