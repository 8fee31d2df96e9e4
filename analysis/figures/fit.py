"""Draws a fitted model beside the log that it was fitted to."""

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator

from recspread.analysis.figures.axes import number, set_scale, styled, time_label
from recspread.analysis.figures.curves import thinned
from recspread.analysis.figures.labels import add_legend
from recspread.analysis.figures.palette import INK, MUTED, STRATEGIES

_BLUE, _RED, _GREEN, _FOURTH = STRATEGIES[:4]
METHODS = {
    "observed": ("observed", INK, "-"),
    "model": ("fitted model", _BLUE, "-"),
    "no_friends": ("model without friends", _GREEN, "-."),
    "log_linear": ("log-linear growth", _FOURTH, "--"),
    "bass": ("Bass curve", _RED, "--"),
    "no_more": ("no more adoptions", MUTED, ":"),
}
SHAPES = {
    "exponential": ("exponential decay", _BLUE, "-"),
    "power_law": ("power law", _RED, "--"),
    "constant": ("constant", _GREEN, ":"),
}
"""The name, colour and dashes of each."""


def plot_fit(fit_curves: pd.DataFrame, ax: Axes | None = None, *, unit: str | None = None) -> Axes:
    """Draw the observed adopters by age, and the fitted model's with its band."""
    return _draw_methods(styled(ax), fit_curves, _age_label(unit))


def plot_backtest(
    backtest_curves: pd.DataFrame, ax: Axes | None = None, *, unit: str | None = None
) -> Axes:
    """Draw what happened, and each forecast from the cut on."""
    ax = _draw_methods(styled(ax), backtest_curves, time_label(unit))
    ax.axvline(start_of_forecasts(backtest_curves), color=MUTED, lw=0.8)
    # A forecast that runs away would flatten everything else.
    observed = backtest_curves["mean"][backtest_curves["method"] == "observed"].max()
    ax.set_ylim(top=min(ax.get_ylim()[1], 3 * max(observed, 1)))
    return ax


def start_of_forecasts(curves: pd.DataFrame) -> float:
    return float(curves["time"][curves["method"] != "observed"].min())


def plot_hazard(
    fit_hazard: pd.DataFrame,
    ax: Axes | None = None,
    *,
    unit: str | None = None,
    clock: str = "launch",
) -> Axes:
    """Draw the observed rate of word of mouth by age, and each shape's, on a log scale."""
    ax, seen = styled(ax), fit_hazard[fit_hazard["low"] > fit_hazard["high"] / 1000]
    ages = (fit_hazard["start"] + fit_hazard["end"]) / 2
    ax.vlines(ages[seen.index], seen["low"], seen["high"], color=INK, lw=1)
    (dots,) = ax.plot(ages[seen.index], seen["observed"], "o", color=INK, ms=3.5, zorder=3)
    entries: list[tuple[Artist, str]] = [(dots, "observed")]
    for shape, (name, colour, dashes) in SHAPES.items():
        if shape in fit_hazard:
            entries.append((ax.plot(ages, fit_hazard[shape], dashes, color=colour)[0], name))
    shown = seen if len(seen) else fit_hazard.assign(low=fit_hazard["high"] / 10)
    low, high = shown["low"].min() / 2, shown["high"].max() * 2
    ax.set(ylim=(low, high), yscale="log", xlim=(0, fit_hazard["end"].max() * 1.01))
    since = "the launch" if clock == "launch" else "the friend's adoption"
    set_scale(ax.xaxis, _age_label(unit, since))
    set_scale(ax.yaxis, f"Rate along an edge, per {unit}" if unit else "Rate along an edge")
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 100 * low else (1,)))
    ax.yaxis.set_major_formatter(FuncFormatter(number))
    ax.minorticks_off()
    add_legend(ax, entries)
    return ax


def _age_label(unit: str | None, since: str = "the launch") -> str:
    return time_label(unit).replace("Time", f"Time since {since}")


def _draw_methods(ax: Axes, curves: pd.DataFrame, label: str) -> Axes:
    entries = []
    for method, rows in curves.groupby("method", sort=False):
        name, colour, dashes = METHODS[str(method)]
        time, mean, low, high = thinned(rows)[["time", "mean", "low", "high"]].to_numpy().T
        if method == "model":
            ax.fill_between(time, low, high, color=colour, alpha=0.18, linewidth=0)
        order = 3 if method == "observed" else 2
        entries.append((ax.plot(time, mean, dashes, color=colour, zorder=order)[0], name))
    ax.margins(x=0.01)
    ax.set_ylim(bottom=0)
    set_scale(ax.xaxis, label)
    set_scale(ax.yaxis, "Adopters per item")
    add_legend(ax, entries)
    return ax
