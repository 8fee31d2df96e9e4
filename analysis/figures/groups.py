"""Draws curves and final shares by group of users or items."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from recspread.analysis.figures.axes import (
    WIDTH,
    AxesGrid,
    new_figure,
    rows_with,
    set_scale,
    styled,
)
from recspread.analysis.figures.curves import draw_curves, scale_curves
from recspread.analysis.figures.labels import (
    SIZE,
    add_legend,
    literal,
    name_rows,
    set_title,
    shortened,
    width,
)
from recspread.analysis.figures.palette import GROUPS, strategy_colours
from recspread.common.errors import InputError

_MOST_IN_A_NARROW_PANEL, _SHORT_NAME = 6, 10
_DODGE = 0.45  # The share of a row over which its dots are spread, so that none hides another.
_MARKERS = "osD^vPX*<>"
_MARKS_PER_CURVE, _POINTS_PER_INCH = 2, 20
_ROOM_FOR_A_NAME = 0.15
_SHARE = "Users who have adopted"


def plot_groups(
    curves: pd.DataFrame,
    groups: pd.DataFrame,
    ax: Axes | None = None,
    *,
    by: str | None = None,
    strategy: str | None = None,
    bin: str | None = None,
    unit: str | None = None,
    most: int = len(GROUPS),
    legend: bool = True,
) -> Axes:
    """Draw one strategy's curve in each of the ``most`` largest groups of one grouping."""
    by = by or groupings(groups)[0]
    rows = rows_with(curves, by=by, strategy=strategy, measure="adopted", bin=bin)
    names, heading = largest(groups, by, most)
    ax = styled(ax)
    colours = {name: GROUPS[at % len(GROUPS)] for at, name in enumerate(names)}
    lines = draw_curves(ax, rows[rows["group"].isin(names)], "group", colours, _POINTS_PER_INCH)
    _mark_in_turn(ax, [line for line, _ in lines])
    scale_curves(ax, unit, _SHARE)
    if legend:
        add_legend(ax, lines, heading)
    return ax


def _mark_in_turn(ax: Axes, lines: list[Line2D]) -> None:
    """Mark each line with its own shape at its own times, so that it shows where lines overlap."""
    for at, (line, marker) in enumerate(zip(lines, cycle(_MARKERS))):
        times, shares = np.asarray(line.get_xydata()).T
        turns = (np.arange(_MARKS_PER_CURVE) + (at + 0.5) / len(lines)) / _MARKS_PER_CURVE
        places = turns * times[-1], np.interp(turns * times[-1], times, shares)
        # The marks go above all the lines. A line's own marker shows only in the legend.
        marks = ax.scatter(*places, s=18, color=line.get_color(), marker=marker, lw=0, zorder=3)
        marks.set(clip_on=False, in_layout=False)
        line.set(marker=marker, markersize=5, markevery=[], linewidth=0.9)


def plot_group_grid(
    curves: pd.DataFrame,
    groups: pd.DataFrame,
    figure: Figure | None = None,
    *,
    bin: str | None = None,
    unit: str | None = None,
    most: int | None = None,
) -> AxesGrid:
    """Draw `plot_groups` with a row for each strategy and a column for each grouping."""
    strategies, columns = groups["strategy"].unique(), groupings(groups)
    curves = rows_with(curves, measure="adopted", bin=bin)
    limits = [most or _most_in_grid(groups, by) for by in columns]
    figure = figure or new_figure(*grid_size(groups))
    axes: AxesGrid = figure.subplots(len(strategies), len(columns), sharey="col", squeeze=False)
    for (row, column), ax in np.ndenumerate(axes):
        by, strategy, most = columns[column], strategies[row], limits[column]
        plot_groups(
            curves, groups, ax, by=by, strategy=strategy, unit=unit, most=most, legend=row == 0
        )
        ax.set_ylabel("")
        if len(strategies) > 1:  # In every panel, as a phone shows only some of the columns.
            name = shortened(strategy, 18)
            ax.text(0.02, 0.98, name, va="top", transform=ax.transAxes, **literal(name))
            ax.set_ymargin(_ROOM_FOR_A_NAME)
        if row < len(strategies) - 1:
            ax.set_xlabel("")
            ax.tick_params(labelbottom=False)
    figure.supylabel(_SHARE, fontsize=SIZE)
    return axes


def _most_in_grid(groups: pd.DataFrame, by: str) -> int:
    """Return how many curves a panel gets: fewer if narrow, unless all fit with short names."""
    names = rows_with(groups, by=by, strategy=None)["group"]
    all_fit = len(names) <= len(GROUPS) and max(map(width, names)) <= _SHORT_NAME
    return len(GROUPS) if all_fit or len(groupings(groups)) == 1 else _MOST_IN_A_NARROW_PANEL


def grid_size(groups: pd.DataFrame) -> tuple[float, float]:
    """Return the width and height, in inches, that suit `plot_group_grid`."""
    return max(WIDTH, 2.5 * len(groupings(groups))), 1.5 + 1.8 * groups["strategy"].nunique()


def plot_equity(
    groups: pd.DataFrame,
    ax: Axes | None = None,
    *,
    by: str | None = None,
    measure: str = "adopted",
    most: int = 10,
    legend: bool = True,
) -> Axes:
    """Draw each strategy's final share in the largest groups, with two standard errors.

    ``measure`` may be ``exposure``, which has no errors.
    """
    by = by or groupings(groups)[0]
    names, heading = largest(groups, by, most)
    cells = rows_with(groups, by=by).pivot(index="group", columns="strategy").loc[names]
    shares = cells[measure]
    standard_errors = 2 if measure == "adopted" else 0
    errors = standard_errors * cells["se"].fillna(0)
    ax, dots = styled(ax, grid="both"), []
    colours = strategy_colours(groups["strategy"].unique())
    for at, (name, colour) in enumerate(colours.items()):
        heights = np.arange(len(names)) + _DODGE * ((at + 0.5) / len(colours) - 0.5)
        marker, values = _MARKERS[at % len(_MARKERS)], shares[name].to_numpy()
        low, high = np.clip([values - errors[name], values + errors[name]], 0, 1)
        ax.hlines(heights, low, high, color=colour, lw=1)
        (dot,) = ax.plot(values, heights, marker, color=colour, ms=5, label=name)
        dot.set_clip_on(False)  # A group that was missed altogether sits on the edge.
        dots.append((dot, name))
    name_rows(ax, [shortened(name, 20) for name in names])
    ax.set_xlim(0, min(1.06 * (shares + errors).to_numpy().max(), 1.02) or 0.01)
    set_scale(ax.xaxis, "Share shown" if measure == "exposure" else "Share adopted", shares=True)
    if legend:
        add_legend(ax, dots, heading)
    else:
        set_title(ax, heading)
    return ax


def groupings(groups: pd.DataFrame) -> list[str]:
    if not (names := [by for by in groups["by"].unique() if by != "all"]):
        raise InputError("The result has no groups. Set group_by in the scenario.")
    return names


def largest(groups: pd.DataFrame, by: str, most: int) -> tuple[list[str], str]:
    """Return the largest groups, largest first, and a heading that says whether there are more."""
    rows = rows_with(groups, by=by, strategy=None)
    sizes = (rows["users"] * rows["items"]).set_axis(pd.Index(rows["group"]))
    names = sizes.sort_values(ascending=False, kind="stable").index[:most].tolist()
    if len(rows) <= most:
        return names, shortened(by)
    which = "first" if sizes.nunique() == 1 else "largest"
    return names, f"{shortened(by, 16)}: {which} {most} of {len(rows):,}"
