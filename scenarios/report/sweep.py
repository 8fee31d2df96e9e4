"""How the outcome changes over the points of a sweep."""

from collections.abc import Iterator

import numpy as np

from recspread.analysis.figures import plot_sweep
from recspread.analysis.figures.comparison import meaning
from recspread.scenarios.report.blocks import Block, Cell, Folded, Picture, Table
from recspread.scenarios.report.gallery import blank
from recspread.scenarios.report.numbers import estimate, written
from recspread.scenarios.report.subject import Subject

MOST_KEYS, MOST_ROWS = 4, 60


def sweep_section(subject: Subject) -> Iterator[Block]:
    manifest = subject.result.manifest
    keys, measures = manifest["swept"], ["reach", *filter(None, [manifest["sending"]])]
    yield _picture(subject, keys, measures)
    yield _means(subject, keys, measures)
    points = subject.result.tables["points"].head(MOST_ROWS).to_dict("records")
    rows = [[*(written(point[key]) for key in keys), point["verdict"]] for point in points]
    table = Table([*keys, "Verdict"], rows, "points.csv has every row.", len(keys) + 1)
    yield Folded("The verdict at each point", [table])
    yield "Each point's curves are in curves.csv. The sections below describe the first point."


def _picture(subject: Subject, keys: list[str], measures: list[str]) -> Picture:
    summary, drawn = subject.drawn(subject.result.summary), keys[:MOST_KEYS]
    figure = blank(height=1 + 2.6 * len(drawn))
    axes = figure.subplots(len(drawn), len(measures), squeeze=False)
    for (row, column), ax in np.ndenumerate(axes):
        plot_sweep(summary, ax, key=drawn[row], measure=measures[column], legend=row + column == 0)
    caption = "The mean at each point, with its 95% interval."
    caption += " The other keys vary within each panel." * (len(keys) > 1)
    caption += f" These are the first {MOST_KEYS} of {len(keys)} keys." * (drawn != keys)
    return subject.gallery.add("sweep", figure, caption + subject.left_out)


def _means(subject: Subject, keys: list[str], measures: list[str]) -> Table:
    summary = subject.result.summary
    rows: dict[tuple[str, ...], list[Cell]] = {}
    for row in summary[summary["measure"].isin(measures)].to_dict("records"):
        setting = [written(row[key]) for key in keys]
        cells = rows.setdefault(
            (*setting, row["strategy"]), [*setting, subject.named(row["strategy"])]
        )
        cells.append(estimate(row["mean"], row["low"], row["high"]))
    headers = [*keys, "Strategy", *map(meaning, measures)]
    caption = "Means with 95% intervals."
    caption += f" These are the first {MOST_ROWS} rows of summary.csv." * (len(rows) > MOST_ROWS)
    shown = [row[: len(headers)] for row in list(rows.values())[:MOST_ROWS]]
    return Table(headers, shown, caption, len(keys) + 1)
