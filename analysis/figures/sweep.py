"""Draws what changes over the points of a sweep."""

import re
from collections.abc import Iterable
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator
from numpy.typing import NDArray

from recspread.analysis.figures.axes import number, rows_with, set_scale, styled
from recspread.analysis.figures.comparison import meaning
from recspread.analysis.figures.curves import draw_curves, scale_curves
from recspread.analysis.figures.labels import add_legend, literal, name_rows, room, shortened, width
from recspread.analysis.figures.palette import GROUPS, INK, strategy_colours
from recspread.common.errors import InputError, suggest
from recspread.common.wording import amount

_MOST_LABELS, _LOG_SPAN = 12, 20


def plot_sweep(
    summary: pd.DataFrame,
    ax: Axes | None = None,
    *,
    key: str | None = None,
    measure: str = "reach",
    legend: bool = True,
) -> Axes:
    """Draw each point's mean and 95% interval. Dots are joined only if no other key varies."""
    rows = rows_with(summary, measure=measure)
    key, ax, lines = _swept_key(rows, key), styled(ax), []
    if are_shares := _are_percentages(rows[key]):
        rows = rows.assign(**{key: rows[key].str.removesuffix("%").astype(float) / 100})
    is_number = rows[key].dtype.kind in "iuf"
    values = pd.Index(rows[key].unique())
    is_alone = all(rows[other].nunique() == 1 for other in swept_keys(rows) if other != key)
    rows = rows.assign(place=rows[key] if is_number else values.get_indexer(pd.Index(rows[key])))
    for name, colour in strategy_colours(rows["strategy"].unique()).items():
        own = rows[rows["strategy"] == name].sort_values("place")
        style = "o-" if is_alone and is_number else "o"
        ax.vlines(own["place"], own["low"], own["high"], color=colour, linewidth=1)
        (line,) = ax.plot(own["place"], own["mean"], style, color=colour, ms=4, label=name)
        lines.append((line, name))
    ax.update_datalim([(rows["place"].iloc[0], 0)])
    set_scale(ax.xaxis, shortened(key, 32), shares=are_shares)
    set_scale(ax.yaxis, meaning(measure))
    if not is_number:
        _name_places(ax, [value_label(value) for value in values])
    elif not are_shares and key != "seeding.budget" and _suits_log_scale(values.to_numpy(float)):
        ax.set_xscale("log", subs=[])
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3) if np.ptp(np.log10(values)) < 3 else [1]))
        ax.xaxis.set_major_formatter(FuncFormatter(number))
    if legend:
        add_legend(ax, lines)
    return ax


def plot_heat_map(
    summary: pd.DataFrame,
    ax: Axes | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    strategy: str | None = None,
    measure: str = "reach",
) -> Axes:
    """Draw one strategy's means on a grid of two keys. All strategies share one colour scale."""
    everyone = rows_with(summary, measure=measure)
    keys = swept_keys(everyone)
    x = _swept_key(everyone, x or next((key for key in keys if key != y), None))
    y = _swept_key(everyone, y or next((key for key in keys if key != x), None))
    rows = rows_with(everyone, strategy=strategy)
    if x == y or rows.duplicated([x, y]).any():
        raise InputError("A heat map needs two swept keys, and one value of each other key.")
    means = rows.pivot(index=y, columns=x, values="mean")
    means = means.loc[_in_order(rows[y])[::-1], _in_order(rows[x])]
    ax, top = styled(ax), everyone["mean"].max() or 1
    edges = [np.arange(size + 1) - 0.5 for size in means.shape[::-1]]
    cells = ax.pcolormesh(*edges, means, cmap="Blues", vmin=0, vmax=top)
    ax.grid(visible=False)
    ax.spines["bottom"].set_visible(False)
    _name_places(ax, [value_label(value) for value in means.columns])
    name_rows(ax, [value_label(value) for value in means.index], most=_MOST_LABELS)
    ax.set_xlabel(shortened(x, 32), **literal(x))
    ax.set_ylabel(shortened(y, 24), **literal(y))
    if len(means) <= _MOST_LABELS and len(means.columns) * (len(amount(top)) + 2) <= room(ax):
        for (row, column), mean in np.ndenumerate(means.to_numpy()):
            colour = "white" if mean > 0.6 * top else INK
            ax.text(column, row, amount(mean), color=colour, ha="center", va="center", **literal())
    else:
        ax.figure.colorbar(cells, ax=ax, format=FuncFormatter(number))
    return ax


def plot_sweep_curves(
    curves: pd.DataFrame,
    ax: Axes | None = None,
    *,
    strategy: str | None = None,
    measure: str = "adopted",
    unit: str | None = None,
    legend: bool = True,
) -> Axes:
    """Draw one strategy's curve and band at each point, in that point's first bin."""
    rows, colours = curves_by_point(curves, strategy, measure)
    lines = draw_curves(ax := styled(ax), rows, "line", colours)
    state = "who have adopted" if measure == "adopted" else f"in {shortened(measure, 14)}"
    scale_curves(ax, unit, f"Users {state}")
    if legend:
        add_legend(ax, lines, shortened(", ".join(swept_keys(curves)), 48))
    return ax


def curves_by_point(
    curves: pd.DataFrame, strategy: str | None, measure: str
) -> tuple[pd.DataFrame, dict[str, str]]:
    """Give a strategy's rows, with each point's name as ``line``, and those names' colours."""
    everyone = rows_with(curves, by="all", measure=measure)
    rows, keys = rows_with(everyone, strategy=strategy), swept_keys(curves) or [_swept_key(curves)]
    parts = {
        _point_label(point): rows_with(part, bin=None).drop_duplicates("time")
        for point, part in rows.groupby(keys, sort=False)
    }
    # By place among all points, since a strategy may be missing from some.
    names = map(_point_label, everyone[keys].drop_duplicates().itertuples(index=False))
    colours = {name: hue for name, hue in zip(names, cycle(GROUPS)) if name in parts}
    return pd.concat(part.assign(line=name) for name, part in parts.items()), colours


def swept_keys(table: pd.DataFrame) -> list[str]:
    """Return the swept keys of a summary or of curves: the columns that follow the interval."""
    columns = list(table.columns)
    return columns[columns.index("high") + 1 :]


def value_label(value: object) -> str:
    if isinstance(value, float):
        return number(float(f"{value:.4g}")) if abs(value) < 1000 else number(value)
    return shortened(value, 20)


def _point_label(point: Iterable[object]) -> str:
    return ", ".join(value if isinstance(value, str) else value_label(value) for value in point)


def _swept_key(table: pd.DataFrame, key: str | None = None) -> str:
    """Return the key if it was swept, or by default the first that was."""
    if not (keys := swept_keys(table)):
        raise InputError("The result has no swept keys. Set sweep in the scenario.")
    if key is not None and key not in keys:
        raise InputError(f"{key!r} was not swept. {suggest(key, keys)}")
    return key or keys[0]


def _in_order(values: pd.Series) -> list[object]:
    """Return the distinct values: numbers rising, and others as the scenario lists them."""
    return list((values.sort_values() if values.dtype.kind in "iuf" else values).unique())


def _are_percentages(values: pd.Series) -> bool:
    return all(re.fullmatch(r"[\d.e-]+%", str(value)) for value in values)


def _suits_log_scale(values: NDArray[np.float64]) -> bool:
    """Say whether they span a wide range, and a linear scale would crowd them at its low end."""
    low, high = values.min(), values.max()
    return bool(0 < low * _LOG_SPAN <= high and np.median(values) < low + (high - low) / 3)


def _name_places(ax: Axes, names: list[str]) -> None:
    stride = 1 + (len(names) - 1) // _MOST_LABELS
    shown = names[::stride]
    ax.set_xticks(range(0, len(names), stride), shown, **literal(*names))
    ax.set_xlim(-0.5, len(names) - 0.5)
    if (max(map(width, shown)) + 2) * len(shown) > room(ax):
        for label in ax.get_xticklabels():
            label.set(rotation=35, ha="right", rotation_mode="anchor")
