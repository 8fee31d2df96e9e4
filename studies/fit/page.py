"""Shows the fitted rates, how well they repeat the log, and how well they forecast it."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.figures.fit import METHODS, SHAPES, plot_backtest, plot_fit, plot_hazard
from recspread.common.wording import count
from recspread.output.page.blocks import Block, Bullets, Cell, Code, NumberCell, Swatch, Table
from recspread.output.page.numbers import estimate, plain, share
from recspread.studies.fit.findings import FitFindings
from recspread.studies.shared.page.context import Layout, ReportContext
from recspread.studies.shared.page.gallery import blank_axes
from recspread.studies.shared.page.network import network_section

MOST_ITEMS = 30
_MEANINGS = {
    "beta0": "Word of mouth along an edge of weight 1, at the launch",
    "decay": "How fast word of mouth fades with the item's age",
    "exponent": "How steeply word of mouth falls with the item's age",
    "timescale": "The age at which that fall sets in",
    "outside": "Adoption that needs no friend, for each user",
}


def estimates_section(context: ReportContext[FitFindings]) -> Iterator[Block]:
    findings = context.findings
    header, *rows = findings.overview
    how = "They were found by simulation, and the intervals reflect the luck of a single run."
    if findings.adoptions is not None:
        how = (
            f"They maximise the likelihood of {count(findings.adoptions, 'adoption')}, and the "
            "intervals widen where items disagree."
        )
    yield Table(
        [header[0], "Meaning", *header[1:]],
        [[name, _MEANINGS[name], *numbers] for name, *numbers in rows],
        f"The rates of all items together. {how}",
        text_columns=2,
    )
    own = context.result.fit[len(rows) :]  # The items' own rates follow the pooled ones.
    if len(own):
        yield _item_table(own, context)
    yield "To run the fitted model, in the result's folder:"
    yield Code("recspread run fitted.yaml")
    if findings.compare is not None:
        yield "To compare the scenario's strategies at these rates:"
        yield Code("recspread run compare.yaml")


def _item_table(own: pd.DataFrame, context: ReportContext[FitFindings]) -> Table:
    items = own["item"].unique()
    rows: list[list[Cell]] = []
    for item in items[:MOST_ITEMS]:
        cells = own.loc[own["item"] == item, ["estimate", "low", "high"]].to_numpy()
        rows.append([Swatch(context.item(item)), *(estimate(*cell) for cell in cells)])
    caption = (
        f"Each item's own rates per {context.unit}, with 95% intervals. A dash is not identified."
    )
    if len(items) > MOST_ITEMS:
        caption += f" fit.csv has all {len(items):,} items."
    return Table(["Item", *own["parameter"].unique()], rows, caption)


def goodness_section(context: ReportContext[FitFindings]) -> Iterator[Block]:
    curves = context.result.fit_curves
    yield context.gallery.add(
        "fit",
        plot_fit(curves, blank_axes(), unit=context.unit),
        "The log beside the fitted model, run from the seeds alone. The band holds nine runs in "
        f"ten.{_sample_remark(context, curves)}",
    )


def _sample_remark(context: ReportContext[FitFindings], table: pd.DataFrame) -> str:
    used, items = table["items"].iloc[0], len(context.findings.items)
    is_sample = used < items and context.findings.adoptions is not None
    return f" This is for {used:,} of the {items:,} items." if is_sample else ""


def shapes_section(context: ReportContext[FitFindings]) -> Iterator[Block]:
    tables = context.result.tables
    if "fit_shapes" not in tables:
        return
    if len(tables["fit_hazard"]) > 1:
        yield context.gallery.add(
            "hazard",
            plot_hazard(tables["fit_hazard"], blank_axes(), unit=context.unit),
            "Adoptions due to friends, over the time that edges were open to them, with 95% "
            "intervals. Ages with next to no adoptions have no dot.",
        )
    rows: list[list[Cell]] = [
        [
            Swatch(*SHAPES[row["shape"]][:2]),
            str(row["parameters"]),
            f"{row['log_likelihood']:,.1f}".replace("-", "−"),
            NumberCell(f"{row['aic_gap']:,.1f}", is_strong=row["aic_gap"] == 0),
        ]
        for row in tables["fit_shapes"].to_dict("records")
    ]
    caption = "A gap in AIC of under 2 says little, and one of over 10 is clear."
    yield Table(["Shape", "Parameters", "Log-likelihood", "AIC above the best"], rows, caption)


def backtest_section(context: ReportContext[FitFindings]) -> Iterator[Block]:
    scores = context.result.tables.get("backtest")
    if scores is None:
        return
    yield context.gallery.add(
        "backtest",
        plot_backtest(context.result.backtest_curves, blank_axes(), unit=context.unit),
        "Each forecast uses only what had happened by the vertical line. The band holds nine runs "
        f"in ten, and includes the uncertainty of the rates.{_sample_remark(context, scores)}",
    )
    rows: list[list[Cell]] = [
        [
            Swatch(*METHODS[row["method"]][:2]),
            plain(row["forecast"]),
            NumberCell(plain(row["error"]), is_strong=row["error"] == scores["error"].min()),
            plain(row["curve_error"]),
            share(row["coverage"]),
        ]
        for row in scores.to_dict("records")
    ]
    yield Table(
        ["Method", "Forecast", "Error at the end", "Error over time", "Within the band"],
        rows,
        f"Adoptions per item after the cut; there were {plain(scores['actual'].iloc[0])}. Errors "
        "are absolute, item by item, so they do not cancel as they can in the figure's mean. An "
        "item's curve should be within its band 90% of the time.",
    )


def assumptions_section(context: ReportContext[FitFindings]) -> Iterator[Block]:
    yield (
        "Friends also adopt alike because they are alike, and no log can tell that from influence. "
        "So the rates describe this spread, and do not prove its cause."
    )
    yield Bullets(context.result.notes)


def layout(context: ReportContext[FitFindings]) -> Layout:
    return Layout(
        {
            "Estimates": estimates_section(context),
            "Fit": goodness_section(context),
            "Shapes": shapes_section(context),
            "Backtest": backtest_section(context),
            "Network": network_section(context),
            "Assumptions": assumptions_section(context),
        }
    )
