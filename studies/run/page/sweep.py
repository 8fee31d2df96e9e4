"""Shows how the outcome changes over the points of a sweep."""

from collections.abc import Iterable, Iterator
from math import ceil, prod

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from recspread.analysis.figures import plot_heat_map, plot_sweep, plot_sweep_curves
from recspread.analysis.figures.comparison import meaning
from recspread.analysis.figures.labels import SIZE, add_legend, literal, set_title, shortened
from recspread.analysis.figures.palette import MUTED
from recspread.analysis.figures.sweep import curves_by_point, value_label
from recspread.output.page.blocks import Block, Cell, Chart, Folded, Picture, Table
from recspread.output.page.numbers import estimate
from recspread.studies.run.page.context import RunContext
from recspread.studies.run.page.curves import bands, numbered
from recspread.studies.shared.page.gallery import blank
from recspread.studies.shared.page.line_charts import LineChart, View

MOST_KEYS, MOST_CURVES, MOST_OPEN_ROWS, MOST_ROWS = 4, 8, 12, 60


def sweep_section(context: RunContext) -> Iterator[Block]:
    points, summary = context.result.points, context.drawn(context.result.summary)
    keys, measures = context.findings.swept, _measures(context)
    varied = [key for key in keys if points[key].nunique() > 1] or [keys[0]]
    if len(varied) == 2 and prod(points[varied].nunique()) == len(points):
        summary = summary.drop_duplicates([*keys, "strategy", "measure"])
        for at, measure in enumerate(measures):
            yield _heat_maps(context, summary, varied, measure, numbered("sweep", at))
    else:
        yield _lines(context, summary, varied, measures)
    if len(points) <= MOST_CURVES:
        yield _curves(context, keys, measures[-1])
    tables = [_means(context, summary, keys, measure) for measure in measures]
    if len(points) <= MOST_OPEN_ROWS:
        yield from tables
    else:
        yield Folded("Each point's means", tables)
    rows = [
        [_written(value) for value in point] for point in _first_rows(points[[*keys, "verdict"]])
    ]
    table = Table([*keys, "Verdict"], rows, _where_the_rest_is(points, "points.csv"), len(keys) + 1)
    yield Folded("Each point's verdict", [table])


def _measures(context: RunContext) -> list[str]:
    """Choose reach, unless it never varies, and the final count of senders if they can recover."""
    summary, sending = context.result.summary, context.findings.sending
    if not sending:
        return ["reach"]
    varies = summary.loc[summary["measure"] == "reach", "mean"].nunique() > 1
    # An outbreak that always burns out leaves only zeros.
    lasts = summary.loc[summary["measure"] == sending, "mean"].any()
    if not lasts:
        return ["reach"]
    return ["reach", sending] if varies else [sending]


def _lines(
    context: RunContext, summary: pd.DataFrame, keys: list[str], measures: list[str]
) -> Picture:
    drawn = keys[:MOST_KEYS]
    figure = blank(height=1 + 2.5 * len(drawn))
    axes = figure.subplots(len(drawn), len(measures), squeeze=False)
    for (row, column), ax in np.ndenumerate(axes):
        plot_sweep(summary, ax, key=drawn[row], measure=measures[column], legend=False)
    add_legend(figure, [(line, str(line.get_label())) for line in axes[0, 0].lines])
    caption = f"The mean at each point{context.with_intervals}."
    if threshold := context.findings.threshold:
        caption += _mark_threshold(axes[0], threshold.value)
    if len(keys) > 1:
        caption += " Each row shows the same points: the other keys vary too."
    if len(keys) > MOST_KEYS:
        caption += f" These are the first {MOST_KEYS} of {len(keys)} keys."
    return context.gallery.add("sweep", figure, caption + context.left_out)


def _mark_threshold(axes: Iterable[Axes], value: float) -> str:
    """Draw the threshold if it lies near the points, and return a sentence for the caption."""
    sentence = f" The epidemic threshold, at {value:.3g}, lies beyond these points."
    for ax in axes:
        low, high = ax.get_xlim()
        if low - (high - low) / 4 <= value <= high + (high - low) / 4:
            ax.axvline(value, color=MUTED, linestyle=":", linewidth=1.2)
            sentence = f" The dotted line is the epidemic threshold, at {value:.3g}."
    return sentence


def _panels(context: RunContext, columns: int, height: float) -> tuple[Figure, dict[str, Axes]]:
    """Make a figure with a panel for each strategy."""
    names = list(context.colours)
    columns = min(columns, len(names))
    rows = ceil(len(names) / columns)
    figure = blank(height=0.9 + height * rows)
    return figure, {name: figure.add_subplot(rows, columns, n) for n, name in enumerate(names, 1)}


def _heat_maps(
    context: RunContext, summary: pd.DataFrame, keys: list[str], measure: str, name: str
) -> Picture:
    x, y = keys
    columns = 1 if summary[x].nunique() > 4 else 2
    figure, panels = _panels(context, columns, 1.1 + 0.3 * min(summary[y].nunique(), 8))
    for strategy, ax in panels.items():
        plot_heat_map(summary, ax, x=x, y=y, strategy=strategy, measure=measure)
        set_title(ax, shortened(strategy))
    figure.suptitle(meaning(measure), fontsize=SIZE, weight="bold", parse_math=False)
    caption = "The mean at each point."
    if len(panels) > 1:
        caption += " The panels share one colour scale."
    return context.gallery.add(name, figure, caption + context.left_out)


def _curves(context: RunContext, keys: list[str], measure: str) -> Chart:
    if measure == "reach":
        measure = "adopted"
    curves = context.result.curves
    curves = curves[curves["measure"] == measure]
    figure, panels = _panels(context, 2, 2.2)
    lines: dict[str, Line2D] = {}
    first = next(iter(panels.values()))
    for strategy, ax in panels.items():
        ax.sharey(first)
        plot_sweep_curves(
            curves, ax, strategy=strategy, measure=measure, unit=context.unit, legend=False
        )
        set_title(ax, shortened(strategy))
        share = ax.get_ylabel()
        ax.set_ylabel("")
        lines |= {str(line.get_label()): line for line in ax.lines}
    figure.supylabel(share, **literal(share))
    heading = shortened(", ".join(keys), 60)
    add_legend(figure, [(line, name) for name, line in lines.items()], heading)
    caption = f"Each point over time. {bands(context)}{context.left_out}"
    views = [View(f"{share}: {name}", *curves_by_point(curves, name, measure)) for name in panels]
    chart = LineChart(context, ", ".join(keys), views)
    return chart.block(caption, context.gallery.add("curves", figure, caption))


def _means(context: RunContext, summary: pd.DataFrame, keys: list[str], measure: str) -> Table:
    means = summary.loc[summary["measure"] == measure, ["strategy", "mean", "low", "high", *keys]]
    cells = {
        (strategy, *point): estimate(mean, low, high)
        for strategy, mean, low, high, *point in means.itertuples(index=False)
    }
    rows: list[list[Cell]] = [
        [*map(_written, point), *(cells.get((name, *point), "–") for name in context.colours)]
        for point in _first_rows(context.result.points[keys])
    ]
    caption = f"{meaning(measure)}{context.with_intervals}. "
    caption += _where_the_rest_is(context.result.points, "summary.csv")
    return Table([*keys, *map(context.named, context.colours)], rows, caption.strip(), len(keys))


def _first_rows(points: pd.DataFrame) -> list[tuple[object, ...]]:
    return list(points.head(MOST_ROWS).itertuples(index=False, name=None))


def _where_the_rest_is(points: pd.DataFrame, file: str) -> str:
    if len(points) <= MOST_ROWS:
        return ""
    return f"These are the first {MOST_ROWS} of {len(points):,} points; {file} has them all."


def _written(value: object) -> str:
    return value if isinstance(value, str) else value_label(value)
