"""Shows whom each strategy serves, and whom it misses."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.figures import plot_equity, plot_group_grid
from recspread.analysis.figures.groups import grid_size, largest
from recspread.analysis.figures.labels import add_legend
from recspread.output.page.blocks import Block, Cell, Folded, NumberCell, Picture, Swatch, Table
from recspread.output.page.numbers import points, share, with_error
from recspread.studies.run.page.context import MOST_GROUPINGS, MOST_GROUPS, RunContext
from recspread.studies.run.page.curves import numbered
from recspread.studies.shared.page.gallery import blank

COLUMNS, MOST_DOTS = 3, 10
_EQUITY = {
    "Best and worst served": "the groups, drawn or not, with the highest and the lowest share "
    "adopted. They are “within noise”, and not named, if the luck of the runs or of who is in "
    "which group can explain the gap.",
    "Gap": "the difference between those two shares, in percentage points ± its standard error.",
    "Gini": "how unequally the groups are shown items (exposure) or take them up (adoption), "
    "weighted by size. It is 0 when all are alike, and nears 1 when one group has everything.",
}


def groups_section(context: RunContext) -> Iterator[Block]:
    if not (names := context.groupings):
        return
    groups = context.drawn(context.result.groups)
    groups = _in_order(groups, names)
    drawn, equity = names[:MOST_GROUPINGS], context.drawn(context.result.equity)
    if "significant" not in equity:  # Format 1 has too little to tell which gaps are real.
        equity = equity.iloc[:0].assign(significant=False)
    if len(equity):
        yield _widest_gap(context, equity)
    if drawn != names:
        yield f"The figures show the first {len(drawn)} of the {len(names)} groupings."
    for at, first in enumerate(range(0, len(drawn), COLUMNS)):
        yield _grid(context, groups[groups["by"].isin(drawn[first : first + COLUMNS])], at)
    yield _final_shares(context, groups, drawn)
    for by in names:
        gaps = [_equity_table(context, equity, by)] if equity["by"].eq(by).any() else []
        yield Folded(f"Exposure and adoption by {by}", [*gaps, _group_table(context, groups, by)])


def _in_order(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return pd.concat([table[table["by"] == by] for by in names])


def _grid(context: RunContext, groups: pd.DataFrame, at: int) -> Picture:
    figure = blank(*grid_size(groups))
    plot_group_grid(context.result.curves, groups, figure, unit=context.unit)
    rows = " The shapes only tell the lines apart."
    if len(context.colours) > 1:
        rows += " Each strategy has a row, and a column shares one scale."
    return context.gallery.add(
        numbered("groups", at),
        figure,
        f"Adoption by group, with lines and bands as under Curves.{_shares_of(groups)}"
        + rows
        + context.left_out,
    )


def _shares_of(groups: pd.DataFrame) -> str:
    of_items = groups["by"].str.startswith("item")
    users = " For a group of users, the share is of its members."
    items = " For a group of items, the share is of all users, averaged over its items."
    if of_items.all():
        return items
    return users + items if of_items.any() else users


def _final_shares(context: RunContext, groups: pd.DataFrame, names: list[str]) -> Picture:
    heights = [0.26 * len(largest(groups, by, MOST_DOTS)[0]) for by in names]
    figure = blank(height=sum(heights) + 0.8 * len(names) + 0.7)
    axes = figure.subplots(len(names), height_ratios=heights, squeeze=False)
    for ax, by in zip(axes.flat, names, strict=True):
        plot_equity(groups, ax, by=by, most=MOST_DOTS, legend=False)
    add_legend(figure, zip(ax.lines, context.colours, strict=True))
    caption = "The share adopted at the end, from the largest group down."
    if groups["se"].notna().any():
        caption += " A line spans two standard errors each way."
    return context.gallery.add("equity", figure, caption + context.left_out)


def _widest_gap(context: RunContext, equity: pd.DataFrame) -> str:
    """Describe the widest of the first strategy's gaps that chance does not readily explain."""
    leader, groups = context.strategies[0], context.result.groups
    under = f"Under {leader}, the" if len(context.strategies) > 1 else "The"
    clear = equity[(equity["strategy"] == leader) & equity["significant"]]
    if clear.empty:
        return (
            f"{under} gap between the highest and the lowest group is within the noise, so none is "
            "called best or worst served."
        )
    row = clear.sort_values("gap").iloc[-1]
    shares = groups[(groups["strategy"] == leader) & (groups["by"] == row["by"])]
    best, worst = shares.set_index("group")["adopted"][[row["best"], row["worst"]]]
    return (
        f"{under} widest clear gap is by {row['by']}: adoption is {share(best)} for "
        f"“{row['best']}” and {share(worst)} for “{row['worst']}”."
    )


def _equity_table(context: RunContext, equity: pd.DataFrame, by: str) -> Table:
    rows: list[list[Cell]] = [
        [
            context.named(row["strategy"]),
            Swatch(row["best"]) if row["significant"] else "within noise",
            Swatch(row["worst"]) if row["significant"] else "within noise",
            with_error(row["gap"], row["se"], points),
            f"{row['gini_exposure']:.2f}",
            f"{row['gini_adoption']:.2f}",
        ]
        for row in equity[equity["by"] == by].to_dict("records")
    ]
    headers = ["Strategy", "Best served", "Worst served", "Gap (points)"]
    return Table(
        [*headers, "Gini of exposure", "Gini of adoption"], rows, text_columns=3, terms=_EQUITY
    )


def _group_table(context: RunContext, groups: pd.DataFrame, by: str) -> Table:
    names, heading = largest(groups, by, MOST_GROUPS)
    cells = groups[(groups["by"] == by) & groups["group"].isin(names)]
    rows: dict[str, list[Cell]] = {}
    for cell in cells.to_dict("records"):
        sizes: list[Cell] = [Swatch(cell["group"]), f"{cell['users']:,}", f"{cell['items']:,}"]
        shares = NumberCell(share(cell["adopted"]), f"{share(cell['exposure'])} shown")
        rows.setdefault(cell["group"], sizes).append(shares)
    return Table(
        [heading, "Users", "Items", *map(context.named, context.colours)],
        [rows[name] for name in names],
        "Each group's size and, for each strategy, the share that adopted above the share that "
        "was shown an item. groups.csv has every row.",
    )
