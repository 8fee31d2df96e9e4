"""Gives all figures the same look. It is set on each axes, so no global setting changes."""

from typing import Any, Literal

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from numpy.typing import NDArray

from recspread.analysis.figures.labels import SIZE, literal
from recspread.analysis.figures.palette import FAINT, MUTED
from recspread.common.errors import InputError, suggest

WIDTH, HEIGHT = 5.0, 3.2  # Shrunk to a phone, a wider figure's text could not be read.
AxesGrid = NDArray[Any]


def new_figure(width: float = WIDTH, height: float = HEIGHT) -> Figure:
    """Make a figure that pyplot knows, so that a notebook or `pyplot.show` displays it."""
    from matplotlib import pyplot

    return pyplot.figure(figsize=(width, height), layout="constrained")


def styled(ax: Axes | None, grid: Literal["x", "y", "both"] = "y") -> Axes:
    ax = ax or new_figure().add_subplot()
    ax.spines[["top", "right", "left"]].set_visible(False)
    ax.spines["bottom"].set_color(MUTED)
    ax.tick_params(labelsize=SIZE, color=MUTED, length=3, left=False)
    ax.grid(axis=grid, color=FAINT, linewidth=0.7)
    ax.set_axisbelow(True)
    return ax


def percent(share: float, _position: object = None) -> str:
    return number(100 * share) + "%"


def number(value: float, _position: object = None) -> str:
    return f"{value:,.8g}".replace("-", "−")


def set_scale(axis: Axis, label: str, *, shares: bool = False) -> None:
    """Give an axis its label and a few round ticks, written out in full."""
    width, height = axis.axes.bbox.size
    inches = (height if axis is axis.axes.yaxis else width) / axis.axes.figure.dpi
    axis.set_major_locator(MaxNLocator(6 if inches > 2.6 else 5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(percent if shares else number))
    axis.set_label_text(label, **literal(label))


def time_label(unit: str | None) -> str:
    return f"Time ({unit}s)" if unit else "Time"


def rows_with(table: pd.DataFrame, **wanted: object) -> pd.DataFrame:
    """Return the rows with these values. None stands for the first value that there is."""
    for column, value in wanted.items():
        if table.empty:
            raise InputError("The table is empty, so there is nothing to draw.")
        matches = table[column] == (table[column].iloc[0] if value is None else value)
        if matches.all():
            continue
        if not matches.any():
            choices = map(str, table[column].unique())
            raise InputError(f"No row has {column} {value!r}. {suggest(str(value), choices)}")
        table = table[matches]
    return table
