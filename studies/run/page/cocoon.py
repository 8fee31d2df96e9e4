"""Shows whether the strategies narrow what users consume."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.cocoon import TITLES, at_the_end
from recspread.analysis.figures import plot_cocoon
from recspread.analysis.figures.labels import add_legend
from recspread.output.page.blocks import Block, NumberCell, Table
from recspread.output.page.numbers import plain, signed, with_error
from recspread.studies.run.page.context import RunContext
from recspread.studies.run.page.curves import bands
from recspread.studies.shared.page.gallery import blank

_MEANINGS = {
    "entropy": "the variety of categories among a user's latest items. Lower is narrower.",
    "miscalibration": "how far that mix has drifted from the user's whole history before the run.",
    "homogenisation": "the overlap between the histories of users who began most alike.",
    "gini_exposure": "how unequally the campaign's items have been shown.",
    "gini_adoption": "how unequal their numbers of adopters are, earlier ones included.",
    "coverage": "the share of the campaign's items that have been shown to anyone.",
}


def cocoon_section(context: RunContext) -> Iterator[Block]:
    if "cocoon" not in context.result.tables:
        return
    yield "A cocoon forms when recommendations narrow what users see and take up."
    table = context.result.cocoon
    measures = [measure for measure in TITLES if table["measure"].eq(measure).any()]
    drawn, rows = context.drawn(table), (len(measures) + 1) // 2
    measures_drawn = [measure for measure in measures if drawn["measure"].eq(measure).any()]
    figure = blank(height=0.6 + 2.1 * rows)
    for at, measure in enumerate(measures_drawn):
        ax = figure.add_subplot(rows, 2, at + 1)
        plot_cocoon(drawn, ax, measure=measure, unit=context.unit, legend=False)
    add_legend(figure, zip(ax.lines, context.colours, strict=True))
    caption = f"Each panel has its own scale. {bands(context, averages_items=False)}"
    yield context.gallery.add("cocoon", figure, caption + context.left_out)
    yield _table(context, at_the_end(table), measures)


def _table(context: RunContext, last: pd.DataFrame, measures: list[str]) -> Table:
    baseline = context.findings.baseline

    def cell(strategy: str, measure: str) -> NumberCell:
        if (strategy, measure) not in last.index:
            return NumberCell("–")
        row = last.loc[[(strategy, measure)]].iloc[0]
        if strategy == baseline or pd.isna(row["difference"]):
            return NumberCell(plain(row["mean"]))
        change = with_error(row["difference"], row["difference_se"], signed)
        return NumberCell(plain(row["mean"]), f"{change.value} {change.detail}")

    return Table(
        ["Strategy", *(TITLES[measure] for measure in measures)],
        [
            [context.named(strategy), *(cell(strategy, measure) for measure in measures)]
            for strategy in context.strategies
        ],
        f"At the end. Below each value is its difference from “{baseline}”, which shows "
        "nothing, on shared random draws, with its standard error.",
        terms={TITLES[measure]: _MEANINGS[measure] for measure in measures},
    )
