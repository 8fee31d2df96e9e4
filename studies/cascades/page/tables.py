"""What the sections of a cascade study's report share."""

import pandas as pd

from recspread.analysis.figures.palette import STRATEGIES
from recspread.output.page.blocks import Cell, Swatch, Table
from recspread.studies.cascades.findings import CascadeFindings
from recspread.studies.shared.page.context import ReportContext


def drawn(context: ReportContext[CascadeFindings], name: str) -> tuple[pd.DataFrame, str]:
    """A table's rows for the strategies that have a colour, and a sentence if some have none."""
    table, strategies = context.result.tables[name], _strategies(context)
    shown = strategies[: len(STRATEGIES)]
    sentence = f" Of {len(strategies)} strategies, these are the {len(shown)} listed first."
    return table[table["strategy"].isin(shown)], "" if shown == strategies else sentence


def strategy_table(
    context: ReportContext[CascadeFindings],
    table: pd.DataFrame,
    headers: list[str],
    rows: list[list[Cell]],
    caption: str,
    texts: int,
) -> Table:
    """With each row's strategy in front, if there are several."""
    if len(_strategies(context)) == 1:
        return Table(headers, rows, caption, texts)
    named = [[Swatch(name), *row] for name, row in zip(table["strategy"], rows, strict=True)]
    return Table(["Strategy", *headers], named, caption, 1 + texts)


def p_value(value: float) -> str:
    return "–" if pd.isna(value) else "< 0.001" if value < 0.001 else f"{value:.2g}"


def _strategies(context: ReportContext[CascadeFindings]) -> list[str]:
    return list(context.result.sizes["strategy"].unique())
