"""Draws shares over time, with the band that holds nine replicates in ten."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from recspread.analysis.figures.axes import rows_with, set_scale, styled, time_label
from recspread.analysis.figures.labels import add_legend
from recspread.analysis.figures.palette import state_colours, strategy_colours

MOST_POINTS = 1000
_FEW_POINTS = 16
_DASHES = ("-", "--", ":", "-.")


def plot_curves(
    curves: pd.DataFrame,
    ax: Axes | None = None,
    *,
    measure: str = "adopted",
    bin: str | None = None,
    unit: str | None = None,
    legend: bool = True,
) -> Axes:
    """Draw a curve for each strategy. ``measure`` may be a state; ``bin`` defaults to the first."""
    rows = rows_with(curves, by="all", measure=measure, bin=bin)
    ax = styled(ax)
    lines = draw_curves(ax, rows, "strategy", strategy_colours(rows["strategy"].unique()))
    scale_curves(ax, unit, "Users who have adopted" if measure == "adopted" else "Share of users")
    if legend:
        add_legend(ax, lines)
    return ax


def plot_states(
    curves: pd.DataFrame,
    ax: Axes | None = None,
    *,
    strategy: str | None = None,
    bin: str | None = None,
    unit: str | None = None,
    states: Mapping[str, str] | None = None,
) -> Axes:
    """Draw one strategy's share of users in each state. ``states`` says what to call them."""
    rows = rows_with(curves, by="all", strategy=strategy, bin=bin)
    ax = styled(ax)
    colours = state_colours([name for name in rows["measure"].unique() if name != "adopted"])
    lines = draw_curves(ax, rows, "measure", colours)
    scale_curves(ax, unit, "Share of users")
    add_legend(ax, [(line, (states or {}).get(state, state)) for line, state in lines])
    return ax


def draw_curves(
    ax: Axes,
    rows: pd.DataFrame,
    column: str,
    colours: Mapping[str, str],
    points_per_inch: int = 80,
) -> list[tuple[Line2D, str]]:
    """Draw a curve and a band for each name in ``colours``, and return the legend's entries."""
    lines, used = [], list[str]()
    opacity = 0.18 if len(colours) <= 4 else 0.08  # Many bands on top of each other turn grey.
    numbers, places = rows[["time", "mean", "low", "high"]], rows.groupby(column).indices
    most = min(round(points_per_inch * ax.bbox.width / ax.figure.dpi), MOST_POINTS)
    for name, colour in colours.items():
        curve = numbers.take(np.asarray(places[name]))
        time, mean, low, high = thinned(curve, most).to_numpy().T
        ax.fill_between(time, low, high, color=colour, alpha=opacity, linewidth=0)
        dashes = _DASHES[used.count(colour) % len(_DASHES)]
        marker = "o" if len(time) <= _FEW_POINTS else ""
        (line,) = ax.plot(time, mean, color=colour, ls=dashes, marker=marker, ms=3, label=name)
        lines.append((line, name))
        used.append(colour)
    return lines


def thinned(curve: pd.DataFrame, most: int = MOST_POINTS) -> pd.DataFrame:
    """Keep no more points than a figure can show, and the first ones, as a spread may end early."""
    if len(curve) <= most:
        return curve
    early = np.geomspace(1, len(curve), most // 4) - 1
    even = np.linspace(0, len(curve) - 1, most - len(early))
    return curve.iloc[np.unique(np.append(early, even).round().astype(int))]


def scale_curves(ax: Axes, unit: str | None, label: str) -> None:
    ax.margins(x=0.01)
    # The top stays free, so that axes which share it can still raise it.
    lowest_top = 0.0 if ax.dataLim.y1 > 0 else 0.01  # Curves that stay at 0 still need a scale.
    ax.update_datalim([(0, 0), (0, lowest_top)])
    ax.lines[0].sticky_edges.y[:] = [0]
    ax.autoscale()
    set_scale(ax.xaxis, time_label(unit))
    set_scale(ax.yaxis, label, shares=True)
