"""Each item's reach, which the means over items hide."""

from collections.abc import Iterator

import pandas as pd

from recspread.scenarios.report.blocks import Block, Cell, Estimate, Folded, Swatch, Table
from recspread.scenarios.report.numbers import plain, share
from recspread.scenarios.report.subject import Subject

MOST_OPEN_ROWS, MOST_ROWS = 6, 50


def headline(subject: Subject) -> list[str]:
    """For the top of the page, where the verdict is only a mean over unlike or rival items."""
    is_needed = len(subject.strategies) == 1 or subject.model.cross_effect is not None
    return _range(subject) if is_needed else []


def _reach(subject: Subject) -> pd.DataFrame:
    """Items × strategies."""
    reach = subject.result.runs.pivot_table("reach", "item", "strategy")
    return reach.reindex(index=subject.result.manifest["items"], columns=list(subject.colours))


def _range(subject: Subject) -> list[str]:
    reach = _reach(subject)[leader := subject.strategies[0]]
    if reach.nunique() == 1:
        return []
    least = f"{plain(reach.min())} for item “{reach.idxmin()}”"
    most = f"{plain(reach.max())} for “{reach.idxmax()}”"
    under = f"Under {leader}, mean" if len(subject.strategies) > 1 else "Mean"
    return [f"{under} reach runs from {least} to {most}."]


def items_section(subject: Subject) -> Iterator[Block]:
    reach, users = _reach(subject), subject.result.manifest["users"]
    if len(reach) == 1 or not reach.any(axis=None):
        return
    if not headline(subject):
        yield from _range(subject)
    rows: list[list[Cell]] = [
        [Swatch(item), *(Estimate(plain(mean), share(mean / users)) for mean in means)]
        for item, *means in reach.head(MOST_ROWS).itertuples()
    ]
    caption = "Mean reach, above its share of all users."
    caption += f" These are the first {MOST_ROWS} items in runs.csv." * (len(reach) > MOST_ROWS)
    table = Table(["Item", *map(subject.named, subject.colours)], rows, caption + subject.left_out)
    yield table if len(rows) <= MOST_OPEN_ROWS else Folded("Reach by item", [table])
