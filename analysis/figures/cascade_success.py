"""Draws the success of recommendations, by kind of item."""

import pandas as pd
from matplotlib.axes import Axes

from recspread.analysis.figures.axes import rows_with, set_scale, styled
from recspread.analysis.figures.labels import add_legend, name_rows, shortened
from recspread.analysis.figures.palette import strategy_colours

MOST_GROUPS = 15


def plot_success(success: pd.DataFrame, ax: Axes | None = None, *, by: str = "item") -> Axes:
    """Draw the success rates of the most recommended groups, with intervals."""
    ax, table = styled(ax, grid="x"), rows_with(success, by=by)
    sums = table.groupby("group")[["recommendations", "successes"]].sum()
    sums = sums.nlargest(MOST_GROUPS, "recommendations")
    groups = (sums["successes"] / sums["recommendations"]).sort_values(ascending=False).index
    colours, keys = strategy_colours(success["strategy"].unique()), []
    for at, (name, colour) in enumerate(colours.items()):
        rows = table[table["strategy"] == name].set_index("group").reindex(groups)
        heights = pd.RangeIndex(len(groups)) + 0.7 * ((at + 0.5) / len(colours) - 0.5)
        ax.hlines(heights, rows["low"], rows["high"], color=colour, lw=1.2)
        keys.append((ax.plot(rows["rate"], heights, "o", color=colour, ms=4.5)[0], name))
    name_rows(ax, [*map(shortened, groups)])
    ax.set_xlim(0, None)
    set_scale(ax.xaxis, "Success rate", shares=True)
    if len(keys) > 1:
        add_legend(ax, keys)
    return ax
