"""Draws how a comparison depends on word of mouth, and what a budget buys."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from recspread.analysis.figures.axes import number, rows_with, set_scale, styled
from recspread.analysis.figures.labels import add_legend
from recspread.analysis.figures.palette import MUTED, strategy_colours

_WIDE_RANGE = 20
_BUDGET_LABELS = {
    "extra": "Extra adoptions\nper item",
    "marginal": "Extra adoptions per\nfurther showing",
    "profit": "Profit per item",
}


def strength_column(sensitivity: pd.DataFrame) -> str:
    """Name the column that says how strong word of mouth is."""
    return str(sensitivity.columns[2])


def plot_sensitivity(
    sensitivity: pd.DataFrame,
    ax: Axes | None = None,
    *,
    background: str | None = None,
    relative: bool = False,
    unit: str | None = None,
    legend: bool = True,
) -> Axes:
    """Draw each strategy's reach against word of mouth, or its share of the best reach there."""
    rows, key = rows_with(sensitivity, background=background), strength_column(sensitivity)
    if relative:
        best = rows.groupby(key)["mean"].transform("max").replace(0, 1)
        rows = rows.assign(**{name: rows[name] / best for name in ("mean", "low", "high")})
    ax = _lines(styled(ax), rows, key, ["mean", "low", "high"], legend)
    per = f" (per {unit})" if unit and key == "beta0" else ""
    set_scale(ax.xaxis, f"Word of mouth: {key}{per}")
    set_scale(ax.yaxis, "Share of the best" if relative else "Reach per item", shares=relative)
    rates = sorted(set(rows[key]) - {0.0})
    if rates and rates[-1] > _WIDE_RANGE * rates[0]:
        ax.set_xscale("symlog", linthresh=rates[0], linscale=0.4)
        powers = [
            10.0**power for power in range(-12, 12) if 2 * rates[0] <= 10.0**power <= rates[-1]
        ]
        ax.xaxis.set_major_locator(FixedLocator([0.0, *powers]))
        ax.xaxis.set_minor_locator(NullLocator())
        ax.xaxis.set_major_formatter(FuncFormatter(number))
        ax.set_xlim(rows[key].min(), rates[-1] * 1.1)
    return ax


def plot_budgets(
    budgets: pd.DataFrame, ax: Axes | None = None, *, measure: str = "extra", legend: bool = True
) -> Axes:
    """Draw `extra`, `marginal` or `profit` against the users who are shown each item."""
    columns = [measure, f"{measure}_low", f"{measure}_high"]
    ax = _lines(styled(ax), budgets, "shown", columns, legend)
    ax.axhline(0, color=MUTED, linewidth=0.8)
    ax.set_xlim(left=0)
    set_scale(ax.xaxis, "Users shown each item")
    set_scale(ax.yaxis, _BUDGET_LABELS[measure])
    return ax


def _lines(ax: Axes, rows: pd.DataFrame, x: str, columns: list[str], legend: bool) -> Axes:
    lines = []
    for name, colour in strategy_colours(rows["strategy"].unique()).items():
        own = rows[rows["strategy"] == name].sort_values(x)
        mean, low, high = (own[column] for column in columns)
        ax.fill_between(own[x], low, high, color=colour, alpha=0.15, linewidth=0)
        (line,) = ax.plot(own[x], mean, "o-", color=colour, ms=3, label=name)
        lines.append((line, name))
    ax.update_datalim([(rows[x].iloc[0], 0)])
    if legend:
        add_legend(ax, lines)
    return ax
