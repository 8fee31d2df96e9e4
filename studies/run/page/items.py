"""Shows each item's reach, which the means over items hide."""

from collections.abc import Iterator

import pandas as pd

from recspread.output.page.blocks import Block, Cell, Folded, NumberCell, Swatch, Table
from recspread.output.page.numbers import plain, share
from recspread.studies.run.page.context import RunContext

MOST_OPEN_ROWS, MOST_ROWS = 6, 50


def headline(context: RunContext) -> list[str]:
    """Return the range of reach for the top of the page, if the verdict's mean would hide it."""
    is_needed = len(context.strategies) == 1 or context.model.cross_effect is not None
    return _range(context) if is_needed else []


def _reach(context: RunContext) -> pd.DataFrame:
    """Return the mean reach, as items × strategies."""
    reach = context.result.runs.pivot_table("reach", "item", "strategy")
    reach = reach.reindex(index=context.findings.items, columns=list(context.colours))
    return reach.rename(index=context.item)


def _range(context: RunContext) -> list[str]:
    leader = context.strategies[0]
    reach = _reach(context)[leader]
    if reach.nunique() == 1:
        return []
    least = f"{plain(reach.min())} for item “{reach.idxmin()}”"
    most = f"{plain(reach.max())} for “{reach.idxmax()}”"
    under = f"Under {leader}, mean" if len(context.strategies) > 1 else "Mean"
    return [f"{under} reach runs from {least} to {most}."]


def items_section(context: RunContext) -> Iterator[Block]:
    reach, users = _reach(context), context.record.users
    if len(reach) == 1 or not reach.any(axis=None):
        return
    if not headline(context):
        yield from _range(context)
    rows: list[list[Cell]] = [
        [Swatch(item), *(NumberCell(plain(mean), share(mean / users)) for mean in means)]
        for item, *means in reach.head(MOST_ROWS).itertuples()
    ]
    caption = "Mean reach, above its share of all users."
    if len(reach) > MOST_ROWS:
        caption += f" These are the first {MOST_ROWS} items in runs.csv."
    table = Table(["Item", *map(context.named, context.colours)], rows, caption + context.left_out)
    yield table if len(rows) <= MOST_OPEN_ROWS else Folded("Reach by item", [table])
