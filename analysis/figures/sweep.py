"""A measure against a swept key."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from recspread.analysis.figures.axes import number, rows_with, set_scale, styled
from recspread.analysis.figures.comparison import meaning
from recspread.analysis.figures.labels import add_legend, literal, shortened
from recspread.analysis.figures.palette import strategy_colours

_MOST_LABELS, _LOG_SPAN = 12, 100


def plot_sweep(
    summary: pd.DataFrame,
    ax: Axes | None = None,
    *,
    key: str,
    measure: str = "reach",
    legend: bool = True,
) -> Axes:
    """Each point's mean and 95% interval. Dots are joined if ``key`` alone tells them apart."""
    ax, rows = styled(ax), rows_with(summary, measure=measure)
    is_number = rows[key].dtype.kind in "iuf"
    codes, values = rows[key].factorize()
    rows, lines = rows.assign(place=rows[key] if is_number else codes), []
    for name, colour in strategy_colours(rows["strategy"].unique()).items():
        own = rows[rows["strategy"] == name].sort_values("place")
        style = "o-" if is_number and own["place"].is_unique else "o"
        ax.vlines(own["place"], own["low"], own["high"], color=colour, linewidth=1)
        (line,) = ax.plot(own["place"], own["mean"], style, color=colour, ms=3.5, label=name)
        lines.append((line, name))
    set_scale(ax.xaxis, shortened(key, 32))
    set_scale(ax.yaxis, meaning(measure))
    if not is_number:
        _name_places(ax, [shortened(value, 16) for value in values])
    elif 0 < values.min() * _LOG_SPAN <= values.max():
        ax.set_xscale("log", subs=[])
        ax.xaxis.set_major_formatter(FuncFormatter(number))
    if legend:
        add_legend(ax, lines)
    return ax


def _name_places(ax: Axes, names: list[str]) -> None:
    stride = 1 + (len(names) - 1) // _MOST_LABELS
    slant = {"rotation": 30, "ha": "right"} if len(names) > 3 else {}
    ax.set_xticks(range(0, len(names), stride), names[::stride], **slant, **literal(*names))
    ax.set_xlim(-0.5, len(names) - 0.5)
