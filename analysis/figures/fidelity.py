"""Draws fixed steps and equations beside the exact process."""

import numpy as np
import pandas as pd
from matplotlib import colormaps, colors
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, LogLocator
from numpy.typing import NDArray

from recspread.analysis.figures.axes import rows_with, set_scale, styled, time_label
from recspread.analysis.figures.curves import scale_curves, thinned
from recspread.analysis.figures.labels import add_legend, name_rows, shortened
from recspread.analysis.figures.palette import INK, MUTED, STRATEGIES

_BLUE, _RED, _GREEN, _, _ORANGE = STRATEGIES[:5]
_EQUATIONS = {
    "mean_field": _RED,
    "network_mean_field": _ORANGE,
    "master_equation": _GREEN,
}


def plot_fidelity(
    fidelity_curves: pd.DataFrame,
    ax: Axes | None = None,
    *,
    unit: str | None = None,
    legend: bool = True,
    state: str | None = None,
) -> Axes:
    """Draw each method's curve, or from ``fidelity_states`` one state's. Equations are dashed."""
    ax = styled(ax)
    if "state" in fidelity_curves:
        curves = rows_with(fidelity_curves, state=state)
        label = f"Users in state {shortened(curves['state'].iloc[0], 14)}"
    else:
        curves, label = fidelity_curves, "Users who have adopted"
    _draw_methods(ax, curves, "mean", legend)
    scale_curves(ax, unit, label)
    return ax


def plot_bias(
    fidelity_curves: pd.DataFrame,
    ax: Axes | None = None,
    *,
    unit: str | None = None,
    legend: bool = True,
) -> Axes:
    """Draw each method's curve minus the exact one, with a band of two standard errors."""
    ax = styled(ax)
    _draw_methods(ax, fidelity_curves, "bias", legend)
    ax.margins(x=0.01)
    set_scale(ax.xaxis, time_label(unit))
    set_scale(ax.yaxis, "Bias, as a share of users", shares=True)
    return ax


def plot_convergence(
    fidelity: pd.DataFrame,
    ax: Axes | None = None,
    *,
    tolerance: float | None = None,
    unit: str | None = None,
) -> Axes:
    """Draw the curve's largest error against the step, on log axes, beside a first-order slope."""
    ax, rows = styled(ax, grid="both"), inexact_steps(fidelity)
    step, error, se = rows[["step", "curve_error", "curve_error_se"]].to_numpy().T
    ax.plot(step, error, "o-", color=_BLUE, ms=5, label="fixed steps", zorder=3)
    # Anchored at the longest step, whose error stands out most from the noise.
    first_order = error[0] * step / step[0] if len(step) else step
    ax.plot(step, first_order, "--", color=MUTED, lw=1.1, label="first order")
    ax.vlines(step, (error - 2 * se).clip(min=error / 10), error + 2 * se, color=_BLUE, lw=1)
    ax.set(xscale="log", yscale="log")
    if tolerance:
        ax.axhline(tolerance, linestyle=":", color=_RED, label="tolerance")
    set_scale(ax.xaxis, f"Step ({unit}s)" if unit else "Step")
    set_scale(ax.yaxis, "Largest error, as a share of users", shares=True)
    _set_log_ticks(ax, step)
    add_legend(ax, [(line, str(line.get_label())) for line in ax.lines])
    return ax


def _set_log_ticks(ax: Axes, steps: NDArray[np.float64]) -> None:
    ax.xaxis.set_major_locator(FixedLocator([float(f"{step:.4g}") for step in steps], nbins=6))
    low, high = ax.get_ylim()
    ax.set_ylim(low / 1.6, high * 1.6)  # Wide enough to hold a tick even with one step.
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    ax.minorticks_off()


def plot_cost(fidelity: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw the seconds that each method took."""
    ax = styled(ax, grid="x")
    names, palette = method_names(fidelity), method_colours(fidelity)
    ax.barh(range(len(names)), fidelity["seconds"], 0.62, color=[palette[name] for name in names])
    name_rows(ax, list(names))
    set_scale(ax.xaxis, "Seconds of computing")
    return ax


def inexact_steps(fidelity: pd.DataFrame) -> pd.DataFrame:
    """Return the rows that log axes can show, longest step first."""
    rows = fidelity[fidelity["step"].notna() & (fidelity["curve_error"] > 0)]
    return rows.sort_values("step", ascending=False)


def method_names(table: pd.DataFrame) -> "pd.Series[str]":
    steps = table["step"].map("step {:.4g}".format)
    return steps.where(table["step"].notna(), table["method"].str.replace("_", " ")).astype("str")


def method_colours(table: pd.DataFrame) -> dict[str, str]:
    """Return each method's colour by name. Steps darken as they shorten."""
    methods = table.drop_duplicates(["method", "step"])
    depths = 0.9 - 0.5 * methods["step"].rank().sub(1) / max(methods["step"].count() - 1, 1)
    palette = {}
    for name, method, depth in zip(method_names(methods), methods["method"], depths, strict=True):
        if pd.isna(depth):  # The method has no step.
            palette[name] = _EQUATIONS.get(method, INK)
        else:
            palette[name] = colors.to_hex(colormaps["Blues"](depth))
    return palette


def _draw_methods(ax: Axes, curves: pd.DataFrame, column: str, legend: bool) -> None:
    names, lines = method_names(curves), []
    for name, colour in method_colours(curves).items():
        curve = thinned(curves[names == name])
        time, values, se = curve[["time", column, "se"]].to_numpy().T
        if column == "bias":
            ax.fill_between(time, values - 2 * se, values + 2 * se, color=colour, alpha=0.15, lw=0)
        dashes = "--" if curve["method"].iloc[0] in _EQUATIONS else "-"
        width = 2.4 if name == "exact" and column == "mean" else 1.3
        (line,) = ax.plot(time, values, dashes, color=colour, lw=width, label=name)
        lines.append((line, name))
    if legend:
        add_legend(ax, lines)
