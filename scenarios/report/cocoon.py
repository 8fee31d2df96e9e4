"""Whether the strategies narrow what users consume."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.cocoon import TITLES, at_the_end
from recspread.analysis.figures import plot_cocoon
from recspread.analysis.figures.labels import add_legend
from recspread.scenarios.report.blocks import Block, Bullets, Estimate, Table
from recspread.scenarios.report.curves import bands
from recspread.scenarios.report.gallery import blank
from recspread.scenarios.report.numbers import plain, signed, with_error
from recspread.scenarios.report.subject import Subject

_MEANINGS = {
    "entropy": "The variety of categories among a user's latest items. Lower is narrower.",
    "miscalibration": "How far that mix has drifted from the user's whole history before the run.",
    "homogenisation": "The overlap between the histories of users who began most alike.",
    "gini_exposure": "How unequally the campaign's items have been shown.",
    "gini_adoption": "How unequal their numbers of adopters are, earlier ones included.",
    "coverage": "The share of the campaign's items that have been shown to anyone.",
}


def cocoon_section(subject: Subject) -> Iterator[Block]:
    if "cocoon" not in subject.result.tables:
        return
    table = subject.result.cocoon
    measures = [measure for measure in TITLES if table["measure"].eq(measure).any()]
    drawn, rows = subject.drawn(table), (len(measures) + 1) // 2
    measures_drawn = [measure for measure in measures if drawn["measure"].eq(measure).any()]
    figure = blank(height=0.6 + 2.1 * rows)
    for at, measure in enumerate(measures_drawn):
        ax = figure.add_subplot(rows, 2, at + 1)
        plot_cocoon(drawn, ax, measure=measure, unit=subject.unit, legend=False)
    add_legend(figure, zip(ax.lines, subject.colours, strict=True))
    caption = f"Each panel has its own scale. {bands(subject, averages_items=False)}"
    yield subject.gallery.add("cocoon", figure, caption + subject.left_out)
    yield _table(subject, at_the_end(table), measures)
    yield Bullets([f"{TITLES[measure]}: {_MEANINGS[measure]}" for measure in measures])


def _table(subject: Subject, last: pd.DataFrame, measures: list[str]) -> Table:
    baseline = subject.result.manifest["baseline"]

    def cell(strategy: str, measure: str) -> Estimate:
        if (strategy, measure) not in last.index:
            return Estimate("–")
        row = last.loc[[(strategy, measure)]].iloc[0]
        change = with_error(row["difference"], row["difference_se"], signed)
        is_compared = strategy != baseline and pd.notna(row["difference"])
        return Estimate(plain(row["mean"]), f"{change.value} {change.detail}" * is_compared)

    return Table(
        ["Strategy", *map(TITLES.__getitem__, measures)],
        [[subject.named(s), *(cell(s, m) for m in measures)] for s in subject.strategies],
        f"At the horizon. Below each value is its difference from “{baseline}”, which shows "
        "nothing, on shared random draws, with its standard error.",
    )
