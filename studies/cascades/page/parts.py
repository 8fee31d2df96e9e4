"""Makes the parts that several sections of the page share."""

import pandas as pd

from recspread.analysis.figures.palette import STRATEGIES
from recspread.output.page.blocks import Cell, Swatch, Table
from recspread.studies.cascades.findings import CascadeFindings
from recspread.studies.shared.page.context import ReportContext


def rows_to_draw(context: ReportContext[CascadeFindings], name: str) -> tuple[pd.DataFrame, str]:
    """Give a table's rows for the strategies with a colour, and a sentence if some have none."""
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
    text_columns: int,
    terms: dict[str, str] | None = None,
) -> Table:
    """Make a table of these rows, with each row's strategy in front if there are several."""
    if len(_strategies(context)) == 1:
        return Table(headers, rows, caption, text_columns, terms=terms or {})
    named = [[Swatch(name), *row] for name, row in zip(table["strategy"], rows, strict=True)]
    return Table(["Strategy", *headers], named, caption, 1 + text_columns, terms=terms or {})


def p_value_text(value: float) -> str:
    if pd.isna(value):
        return "–"
    return "< 0.001" if value < 0.001 else f"{value:.2g}"


def _strategies(context: ReportContext[CascadeFindings]) -> list[str]:
    return list(context.result.sizes["strategy"].unique())
