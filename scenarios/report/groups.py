"""Whom each strategy serves, and whom it misses."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.figures import plot_equity, plot_group_grid
from recspread.analysis.figures.groups import grid_size, largest
from recspread.analysis.figures.labels import add_legend
from recspread.scenarios.report.blocks import Block, Cell, Estimate, Folded, Picture, Table
from recspread.scenarios.report.curves import numbered
from recspread.scenarios.report.gallery import blank
from recspread.scenarios.report.numbers import points, share, with_error
from recspread.scenarios.report.subject import Subject

COLUMNS, MOST_GROUPINGS, MOST_DOTS, MOST_ROWS = 3, 6, 10, 50


def groups_section(subject: Subject) -> Iterator[Block]:
    if not subject.result.scenario["group_by"]:
        return
    groups = subject.drawn(subject.result.groups)
    names = list(dict.fromkeys(subject.result.scenario["group_by"]))
    groups = _in_order(groups, names)
    drawn = names[:MOST_GROUPINGS]
    if drawn != names:
        yield f"The figures show the first {len(drawn)} of the {len(names)} groupings."
    for at, first in enumerate(range(0, len(drawn), COLUMNS)):
        yield _grid(subject, groups[groups["by"].isin(drawn[first : first + COLUMNS])], at)
    yield _final_shares(subject, groups, drawn)
    if len(subject.result.equity):
        yield _equity_table(subject, names)
    for by in names:
        yield Folded(f"Exposure and adoption by {by}", [_group_table(subject, groups, by)])


def _in_order(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return pd.concat([table[table["by"] == by] for by in names])


def _grid(subject: Subject, groups: pd.DataFrame, at: int) -> Picture:
    figure = blank(*grid_size(groups))
    plot_group_grid(subject.result.curves, groups, figure, unit=subject.unit)
    rows = " Each strategy has a row, and a column shares one scale." * (len(subject.colours) > 1)
    return subject.gallery.add(
        numbered("groups", at),
        figure,
        "Adoption by group. For a group of items, the share is of all users."
        + rows
        + subject.left_out,
    )


def _final_shares(subject: Subject, groups: pd.DataFrame, names: list[str]) -> Picture:
    heights = [0.23 * len(largest(groups, by, MOST_DOTS)[0]) for by in names]
    figure = blank(height=sum(heights) + 0.8 * len(names) + 0.7)
    axes = figure.subplots(len(names), height_ratios=heights, squeeze=False)
    for ax, by in zip(axes.flat, names, strict=True):
        plot_equity(groups, ax, by=by, most=MOST_DOTS, legend=False)
    add_legend(figure, zip(ax.lines, subject.colours, strict=True))
    caption = "The share of each group that had adopted by the end, from the largest group down."
    return subject.gallery.add("equity", figure, caption + subject.left_out)


def _equity_table(subject: Subject, names: list[str]) -> Table:
    equity = _in_order(subject.drawn(subject.result.equity), names)
    rows: list[list[Cell]] = [
        [
            row["by"],
            subject.named(row["strategy"]),
            row["best"] if row["gap"] else "–",
            row["worst"] if row["gap"] else "–",
            with_error(row["gap"], row["se"], points),
            f"{row['gini_exposure']:.2f}",
            f"{row['gini_adoption']:.2f}",
        ]
        for row in equity.to_dict("records")
    ]
    headers = ["Grouping", "Strategy", "Best served", "Worst served", "Gap (points)"]
    return Table(
        [*headers, "Gini of exposure", "Gini of adoption"],
        rows,
        "The gap is between the shares adopted, in percentage points ± its standard error. It is "
        "taken over all groups, so small ones can widen it by chance. A Gini weights groups by "
        "size, and is 0 when all are served alike.",
        text_columns=4,
    )


def _group_table(subject: Subject, groups: pd.DataFrame, by: str) -> Table:
    names, heading = largest(groups, by, MOST_ROWS)
    cells = groups[(groups["by"] == by) & groups["group"].isin(names)]
    rows: dict[str, list[Cell]] = {}
    for cell in cells.to_dict("records"):
        sizes = [cell["group"], f"{cell['users']:,}", f"{cell['items']:,}"]
        shares = Estimate(share(cell["adopted"]), f"{share(cell['exposure'])} shown")
        rows.setdefault(cell["group"], sizes).append(shares)
    return Table(
        [heading, "Users", "Items", *subject.colours],
        [rows[name] for name in names],
        "The share that adopted, above the share that was shown an item. groups.csv has every row.",
    )
