"""Draws strategies side by side: means and paired differences, with 95% intervals."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from recspread.analysis.figures.axes import rows_with, set_scale, styled
from recspread.analysis.figures.labels import name_rows, shortened
from recspread.analysis.figures.palette import INK, MUTED, strategy_colours

_MEANINGS = {
    "eligible": "Eligible users per item",
    "shown": "Users shown each item",
    "seeds": "Seeds per item",
    "reach": "Users reached per item",
    "half_time": "Time to half the reach",
    "peak_speed": "Peak speed",
}


def meaning(measure: str) -> str:
    """Return a measure's label for an axis. One that is not listed is a state."""
    return _MEANINGS.get(measure, f"Users in {shortened(measure, 14)} at the end")


def plot_summary(summary: pd.DataFrame, ax: Axes | None = None, *, measure: str = "reach") -> Axes:
    """Draw a bar for each strategy's mean."""
    rows = rows_with(summary, measure=measure)
    ax = styled(ax, grid="x")
    colours = list(strategy_colours(rows["strategy"]).values())
    ax.barh(range(len(rows)), rows["mean"], height=0.62, color=colours, alpha=0.75)
    _draw_intervals(ax, rows, [shortened(name, 24) for name in rows["strategy"]])
    if not rows["mean"].any():
        ax.set_xlim(0, 1)
    set_scale(ax.xaxis, meaning(measure))
    return ax


def plot_comparison(
    comparison: pd.DataFrame, ax: Axes | None = None, *, measure: str = "reach"
) -> Axes:
    """Draw each pair's difference. The dot is hollow unless the difference is significant."""
    rows = rows_with(comparison, measure=measure)
    ax = styled(ax, grid="x")
    pairs = zip(rows["strategy"], rows["versus"], strict=True)
    _draw_intervals(ax, rows, [" − ".join(shortened(name, 14) for name in pair) for pair in pairs])
    ax.axvline(0, color=MUTED, linewidth=0.9)
    fills = [INK if significant else "white" for significant in rows["significant"]]
    ax.scatter(rows["difference"], range(len(rows)), 20, fills, edgecolors=INK, zorder=3)
    if not rows[["difference", "high"]].any(axis=None):
        ax.set_xlim(-1, 1)
    set_scale(ax.xaxis, f"Difference in {measure.replace('_', ' ')}")
    return ax


def _draw_intervals(ax: Axes, rows: pd.DataFrame, names: Sequence[str]) -> None:
    ax.hlines(range(len(rows)), rows["low"], rows["high"], color=INK, linewidth=1.2)
    name_rows(ax, names)
