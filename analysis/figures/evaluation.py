"""Draws recommenders' metrics: side by side, and against the list length or the neighbours."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from recspread.analysis.figures.axes import number, rows_with, set_scale, styled
from recspread.analysis.figures.labels import add_legend, literal, name_rows, shortened
from recspread.analysis.figures.palette import INK, strategy_colours
from recspread.analysis.metrics import ERRORS, ceiling, metric_title

Colours = Mapping[str, str] | None

_ALONG = {"length": "List length", "neighbours": "Neighbours"}
_MOST_TICKS = 7


def _two_errors(rows: pd.DataFrame, metric: str) -> tuple[pd.Series, pd.Series]:
    values, margin = rows["value"], 2 * rows["se"]
    return (values - margin).clip(lower=0), (values + margin).clip(upper=ceiling(metric))


def plot_metric(
    evaluation: pd.DataFrame, ax: Axes | None = None, *, metric: str, colours: Colours = None
) -> Axes:
    """Draw a row for each of ``colours``, or else each recommender, with two standard errors."""
    colours = colours or strategy_colours(evaluation["recommender"])
    rows = rows_with(evaluation, metric=metric).set_index("recommender").reindex(list(colours))
    ax, places, values = styled(ax, grid="x"), range(len(rows)), rows["value"]
    low, high = _two_errors(rows, metric)
    ax.hlines(places, low, high, color=INK, linewidth=1.2)
    if metric in ERRORS:  # They are far from 0, where a bar would have to start.
        ax.scatter(values, places, 36, list(colours.values()), zorder=3)
    else:
        ax.barh(places, values, height=0.62, color=list(colours.values()), alpha=0.75)
        ax.set_xlim(0, None if values.any() else 1)
    name_rows(ax, [shortened(name, 20) for name in colours])
    set_scale(ax.xaxis, metric_title(metric))
    return ax


def plot_metric_curves(
    curves: pd.DataFrame,
    ax: Axes | None = None,
    *,
    metric: str,
    colours: Colours = None,
    legend: bool = True,
) -> Axes:
    """Draw ``evaluation_lengths`` or ``evaluation_neighbours``, with two standard errors."""
    colours = colours or strategy_colours(curves["recommender"])
    along = "length" if "length" in curves else "neighbours"
    ax, entries, rows = styled(ax), [], rows_with(curves, metric=metric)
    for name, colour in colours.items():
        own = rows[rows["recommender"] == name]
        if len(own):
            points, values = own[along], own["value"]
            low, high = _two_errors(own, metric)
            ax.fill_between(points, low, high, color=colour, alpha=0.15, lw=0)
            entries.append((ax.plot(points, values, "o-", color=colour, markersize=3.5)[0], name))
    ticks = sorted(curves[along].unique())
    ax.set_xscale("log" if len(ticks) <= _MOST_TICKS else "linear")
    set_scale(ax.xaxis, _ALONG[along])
    if len(ticks) <= _MOST_TICKS:
        ax.set_xticks(ticks, map(number, ticks), **literal())
        ax.xaxis.set_minor_locator(NullLocator())
    set_scale(ax.yaxis, metric_title(metric))
    if legend:
        add_legend(ax, entries)
    return ax
