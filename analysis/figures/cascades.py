"""Draws curves from the tables of a cascade study, with a line for each strategy."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from recspread.analysis.figures.axes import (
    number,
    percent,
    rows_with,
    set_scale,
    styled,
    time_label,
)
from recspread.analysis.figures.labels import add_legend
from recspread.analysis.figures.palette import MUTED, strategy_colours

FEWEST_AT_RISK, FEWEST_EXPECTED = 30, 3
_COUNTED = {
    "friends": "Friends who have adopted",
    "recommendations": "Recommendations received",
    "repeats": "Recommendations from the same sender",
}


def plot_sizes(sizes: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the share of cascades of at least each size, on log axes, with any fitted power law."""
    ax = styled(ax, grid="both")
    for colour, rows in by_strategy(sizes):
        ax.plot(rows["size"], rows["at_least"], "o", color=colour, ms=3.5, mew=0)
        ax.plot(rows["size"], rows["fitted"], "--", color=colour, lw=1.1, scaley=False)
    ax.set(xscale="log", yscale="log")
    ax.set(xlim=(0.9, 1.2 * max(sizes["size"].max(), 2)), ylim=(0.4 * sizes["at_least"].min(), 1.3))
    _set_log_scale(ax.xaxis, "Size, in users")
    _set_log_scale(ax.yaxis, "Cascades at least this large", shares=True)
    add_key(ax, sizes, {"best power law": "--"} if sizes["fitted"].notna().any() else {})
    return ax


def plot_virality(cascades: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw median structural virality by size, with the middle 80%, above that of a star."""
    ax = styled(ax, grid="both")
    for colour, rows in by_strategy(cascades):
        rows = rows[rows["size"] > 1]
        bins = rows.groupby(np.floor(2 * np.log2(rows["size"])))
        size, virality = bins["size"].median(), bins["virality"]
        ax.plot(size, virality.median(), "o-", color=colour, ms=3.5, lw=1.3)
        low, high = virality.quantile(0.1), virality.quantile(0.9)
        ax.fill_between(size, low, high, color=colour, alpha=0.15, lw=0)
    sizes = np.geomspace(2, max(cascades["size"].max(), 5))
    ax.plot(sizes, 2 - 2 / sizes, ":", color=MUTED)
    ax.set(xscale="log", ylim=(0, None))
    _set_log_scale(ax.xaxis, "Size, in users")
    set_scale(ax.yaxis, "Structural virality")
    add_key(ax, cascades, {"star": ":"})
    return ax


def plot_adoption(adoption: pd.DataFrame, ax: Axes | None = None, *, by: str = "friends") -> Axes:
    """Draw the chance of adopting by ``friends``, ``recommendations`` or ``repeats``."""
    ax, table = styled(ax), rows_with(adoption, by=by)
    # By the adopters expected, since choosing by those found would bias the curve upwards.
    expected = table["at_risk"] * table["adopted"].sum() / table["at_risk"].sum()
    is_known = (table["at_risk"] >= FEWEST_AT_RISK) & (expected >= FEWEST_EXPECTED)
    if is_known.any():
        table = table[is_known]
    for colour, rows in by_strategy(adoption):
        rows = table[table.index.isin(rows.index)]
        ax.plot(rows["count"], rows["probability"], "o-", color=colour, ms=3.5, lw=1.3)
        ax.vlines(rows["count"], rows["low"], rows["high"], color=colour, lw=1, alpha=0.45)
    ax.set(xlim=(0, table["count"].max() * 1.02 + 0.5), ylim=(0, None))
    set_scale(ax.xaxis, _COUNTED[by])
    set_scale(ax.yaxis, "Chance of adopting", shares=True)
    ax.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True))
    add_key(ax, adoption, {})
    return ax


def plot_giant(giant: pd.DataFrame, ax: Axes | None = None, *, unit: str | None = None) -> Axes:
    """Draw the users in the largest component over time, below all who have taken part."""
    ax = styled(ax)
    for colour, rows in by_strategy(giant):
        marker = "o" if len(rows) == 1 else ""
        ax.plot(rows["time"], rows["giant"], color=colour, lw=1.8, marker=marker)
        ax.plot(rows["time"], rows["users"], ":", color=colour, lw=1.3, marker=marker)
    ax.set_ylim(0, None)
    set_scale(ax.xaxis, time_label(unit))
    set_scale(ax.yaxis, "Users")
    add_key(ax, giant, {"largest component": "-", "all who took part": ":"})
    return ax


def by_strategy(table: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    for name, colour in strategy_colours(table["strategy"].unique()).items():
        yield colour, table[table["strategy"] == name]


def add_key(ax: Axes, table: pd.DataFrame, styles: dict[str, str]) -> None:
    colours = strategy_colours(table["strategy"].unique())
    keys = []
    if len(colours) > 1:
        keys = [(Line2D([], [], color=colour, lw=2), name) for name, colour in colours.items()]
    keys += [(Line2D([], [], color=MUTED, lw=1.2, ls=ls), name) for name, ls in styles.items()]
    if keys:
        add_legend(ax, keys)


def _set_log_scale(axis: Axis, label: str, *, shares: bool = False) -> None:
    set_scale(axis, label)
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axis.set_major_formatter(FuncFormatter(percent if shares else number))
    axis.set_minor_locator(NullLocator())
