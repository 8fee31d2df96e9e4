"""What the sections of a cascade study's report share."""

import pandas as pd

from recspread.analysis.figures.palette import STRATEGIES
from recspread.scenarios.report.blocks import Cell, Swatch, Table
from recspread.scenarios.report.subject import Subject


def drawn(subject: Subject, name: str) -> tuple[pd.DataFrame, str]:
    """A table's rows for the strategies that have a colour, and a sentence if some have none."""
    table, strategies = subject.result.tables[name], _strategies(subject)
    shown = strategies[: len(STRATEGIES)]
    sentence = f" Of {len(strategies)} strategies, these are the {len(shown)} listed first."
    return table[table["strategy"].isin(shown)], "" if shown == strategies else sentence


def strategy_table(
    subject: Subject,
    table: pd.DataFrame,
    headers: list[str],
    rows: list[list[Cell]],
    caption: str,
    texts: int,
) -> Table:
    """With each row's strategy in front, if there are several."""
    if len(_strategies(subject)) == 1:
        return Table(headers, rows, caption, texts)
    named = [[Swatch(name), *row] for name, row in zip(table["strategy"], rows, strict=True)]
    return Table(["Strategy", *headers], named, caption, 1 + texts)


def p_value(value: float) -> str:
    return "–" if pd.isna(value) else "< 0.001" if value < 0.001 else f"{value:.2g}"


def _strategies(subject: Subject) -> list[str]:
    return list(subject.result.sizes["strategy"].unique())
