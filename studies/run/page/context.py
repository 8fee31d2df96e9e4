"""Ranks and colours a run's strategies, alike for every section of its page."""

from functools import cached_property

import pandas as pd

from recspread.analysis.figures.palette import STRATEGIES, strategy_colours
from recspread.output.page.blocks import Cell, Swatch
from recspread.scenarios.schema.seeding import NONE
from recspread.studies.run.findings import RunFindings
from recspread.studies.shared.page.context import ReportContext

MOST_GROUPINGS, MOST_GROUPS = 6, 50


class RunContext(ReportContext[RunFindings]):
    @property
    def groupings(self) -> list[str]:
        return list(dict.fromkeys(self.result.scenario["group_by"]))

    @property
    def has_bands(self) -> bool:
        return bool(self.result.scenario["replicates"] > 1)

    @property
    def with_intervals(self) -> str:
        """Return the words about intervals that end a caption's first sentence."""
        if not self.has_bands:
            return "; one replicate gives no intervals"
        if self.findings.splits == 1:
            return ", with 95% intervals"
        return f", with 95% intervals from {self.findings.splits} hold-out splits"

    @cached_property
    def strategies(self) -> list[str]:
        """List the strategies by reach if they may be ranked, or else as the scenario does."""
        rows = self.result.summary[self.result.summary["measure"] == "reach"]
        reach = rows.groupby("strategy", sort=False)["mean"].mean()  # A sweep has a row per point.
        if self.same_world:
            reach = reach.sort_values(ascending=False, kind="stable")
        return list(reach.index)

    @cached_property
    def colours(self) -> dict[str, str]:
        """Colour the strategies that are drawn: no more than can have a colour of their own."""
        drawn = [name for name in self.strategies if name != NONE][: len(STRATEGIES)]
        return strategy_colours(name for name in self.strategies if name in (*drawn, NONE))

    def drawn(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the rows of the strategies that are drawn, in their order."""
        return pd.concat([table[table["strategy"] == name] for name in self.colours])

    def with_item_names(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return a table about groups in which a group that is one item has that item's name."""
        names = {
            column: table[column].mask(table["by"] == "item", table[column].map(self.item))
            for column in ("group", "best", "worst")
            if column in table
        }
        return table.assign(**names)

    @property
    def left_out(self) -> str:
        """Return a sentence for captions if some strategies are not drawn."""
        if len(self.colours) == len(self.strategies):
            return ""
        which = "with the largest reach" if self.same_world else "listed first"
        if NONE in self.colours:
            which += ", and the baseline"
        return f" Of {len(self.strategies)} strategies, these are the {len(STRATEGIES)} {which}."

    def named(self, strategy: str) -> Cell:
        return Swatch(strategy, self.colours.get(strategy, ""))
