"""Shows the fitted rates, how well they repeat the log, and how well they forecast it."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.figures.fit import (
    METHODS,
    SHAPES,
    plot_backtest,
    plot_fit,
    plot_hazard,
    start_of_forecasts,
)
from recspread.common.wording import count
from recspread.output.page.blocks import (
    Block,
    Bullets,
    Cell,
    Chart,
    Code,
    Folded,
    NumberCell,
    Swatch,
    Table,
)
from recspread.output.page.numbers import estimate, plain, share
from recspread.studies.fit.findings import FitFindings
from recspread.studies.fit.statistics.shuffle_test import SIGNIFICANT
from recspread.studies.fit.verdict import CLOCK_NAMES, is_unproven, p_value
from recspread.studies.shared.page.context import Layout, ReportContext
from recspread.studies.shared.page.gallery import blank_axes
from recspread.studies.shared.page.line_charts import LineChart, View
from recspread.studies.shared.page.network import network_section
from recspread.studies.shared.page.terms import meanings

MOST_ITEMS = 30
_MOST_FORECASTS = 15
_MEANINGS = {
    "beta0": "word of mouth along an edge of weight 1, before it fades",
    "decay": "how fast word of mouth fades",
    "exponent": "how steeply word of mouth falls with age",
    "timescale": "the age at which that fall sets in",
    "outside": "adoption that needs no friend, for the average user and item at the launch",
    "outside_exponent": "how steeply that falls with the item's age; below 0, it rises",
    "outside_timescale": "the age at which that change sets in",
}
_ESTIMATES = {
    "controlled": "only what the timing of each user's adoption shows, whatever their taste",
    "plain": "all that friends' earlier adoptions can explain",
}
_TERMS = {
    "Log": "the record of who adopted which item, and when. An item is what spreads.",
    "Word of mouth": "adoption because a friend, a neighbour in the network, adopted first. Each "
    "such tie is an edge.",
    "Plain, controlled": "the rate with friends given credit for all that they can explain, and "
    "only for what shared tastes cannot.",
    "90% band": "the range that holds nine in ten of the model's runs.",
}
_AIC = {
    "AIC": "a score of misfit, with a penalty for each parameter. A gap of under 2 says little, "
    "and one of over 10 is clear."
}
_SPREADS = {
    "appeal": "Items differ in appeal, which scales adoption that needs no friend",
    "activity": "Users differ in activity, which scales all their adoption",
}


def influence_section(context: ReportContext[FitFindings]) -> Iterator[Block]:
    if "fit_influence" not in context.result.tables:
        return
    found = context.result.fit_influence.iloc[0]
    yield (
        "Friends adopt the same items because they are alike, too. So the times were shuffled "
        f"{found['shuffles']} times among each item's adopters, which keeps who adopted. Word of "
        "mouth is claimed only if the real log has clearer signs of it than nearly all of those "
        f"(p at most {SIGNIFICANT}), and the likelihood agrees. Here {p_value(found)}, "
        f"and it is {'claimed' if found['claimed'] else 'not claimed'}."
    )
    if found["claimed"]:
        rows: list[list[Cell]] = [
            [name.capitalize(), share(found[f"{name}_share"]), plain(found[name])]
            for name in _ESTIMATES
        ]
        header = ["Estimate", "Share of adoptions", "beta0"]
        caption = f"The truth tends to lie near or between the two. beta0 is per {context.unit}."
        terms = {
            name.capitalize(): f"friends get credit for {how}." for name, how in _ESTIMATES.items()
        }
        yield Table(header, rows, caption, terms=terms)


def forecast_section(context: ReportContext[FitFindings]) -> Iterator[Block]:
    if "forecast" not in context.result.tables:
        return
    yield _curves(
        context,
        "forecast",
        "The log's items, run on from its end at the vertical line. The band holds nine runs in "
        "ten. Items that launch later are not forecast.",
    )
    forecast = context.result.forecast
    last = forecast[forecast["time"] == forecast["time"].max()]
    rows: list[list[Cell]] = [
        [
            Swatch(context.item(row["item"])),
            f"{row['adopted']:,}",
            f"{row['mean']:,.0f}",
            f"{row['median']:,.0f}",
            f"{row['low']:,.0f} to {row['high']:,.0f}",
        ]
        for row in last.nlargest(_MOST_FORECASTS, "mean").to_dict("records")
    ]
    when = (
        last["date"].iloc[0] if "date" in last else f"{context.unit} {plain(last['time'].iloc[0])}"
    )
    caption = f"Further adoptions by {when}. The means add up to the total, and the medians do not."
    if len(last) > len(rows):
        caption += f" These are the largest; forecast.csv has all {len(last):,} items."
    yield Table(["Item", "Adopters so far", "Mean", "Median", "90% band"], rows, caption)


def estimates_section(context: ReportContext[FitFindings]) -> Iterator[Block]:
    findings = context.findings
    rows = findings.overview[1:]
    how = "They were found by simulation, and the intervals reflect the luck of a single run."
    if findings.adoptions is not None:
        how = (
            f"They maximise the likelihood of {count(findings.adoptions, 'adoption')}, and the "
            "intervals widen where items disagree. That of beta0 reaches down to what is left of "
            "it once common causes are allowed for."
        )
    yield Table(
        ["Parameter", "Estimate", "Unit"],
        [[name, NumberCell(value, interval), unit] for name, value, interval, unit in rows],
        f"The rates of all items together, each above its 95% interval. {how}",
        terms={
            name: f"{_MEANINGS.get(name, 'word of mouth along this layer')}." for name, *_ in rows
        },
    )
    for name, spread in findings.spreads.items():
        yield f"{_SPREADS[name]}: its standard deviation is {plain(spread)} times its mean."
    if "fit_covariates" in context.result.tables:
        yield _covariate_table(context.result.fit_covariates)
    own = context.result.fit[len(rows) :]  # The items' own rates follow the pooled ones.
    if len(own):
        yield Folded("Each item's own rates", [_item_table(own, context)])
    yield "To run the fitted model, in the result's folder or in the one that Replay makes:"
    yield Code("recspread run fitted.yaml")
    if findings.compare is not None:
        yield "To compare the scenario's strategies at these rates:"
        yield Code("recspread run compare.yaml")


def _covariate_table(covariates: pd.DataFrame) -> Table:
    rows: list[list[Cell]] = [
        [
            row["by"],
            row["group"] if pd.isna(row["per"]) else f"{plain(row['per'])} more",
            f"{row['users']:,}",
            "1" if pd.isna(row["low"]) else estimate(row["factor"], row["low"], row["high"]),
        ]
        for row in covariates.to_dict("records")
    ]
    caption = (
        "How much more readily these users adopt, with 95% intervals: against the largest group, "
        "or for one standard deviation more of a quantity. The attribute need not be the cause."
    )
    return Table(["Attribute", "Value", "Users", "Factor"], rows, caption, text_columns=2)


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
    yield _curves(
        context,
        "fit",
        "The log beside the fitted model, run from each item's first adopters alone. The band "
        f"holds nine runs in ten.{_sample_remark(context, curves)}",
    )


def _curves(context: ReportContext[FitFindings], name: str, caption: str) -> Chart:
    """Show the curves of the ``fit``, the ``backtest`` or the ``forecast``."""
    curves, is_forecast = context.result.tables[f"{name}_curves"], name != "fit"
    ax = (plot_backtest if is_forecast else plot_fit)(curves, blank_axes(), unit=context.unit)
    rows = curves.assign(line=[METHODS[method][0] for method in curves["method"]])
    colours = dict(METHODS[method][:2] for method in curves["method"].unique())
    chart = LineChart(
        context,
        "Curve",
        [View(ax.get_ylabel(), rows, colours)],
        counts_users=True,
        axis=ax.get_xlabel(),
        marks=[start_of_forecasts(curves)] if is_forecast else [],
    )
    return chart.block(caption, context.gallery.add(name, ax, caption))


def _sample_remark(context: ReportContext[FitFindings], table: pd.DataFrame) -> str:
    used, items = table["items"].iloc[0], len(context.findings.items)
    is_sample = used < items and context.findings.adoptions is not None
    return f" This is for {used:,} of the {items:,} items." if is_sample else ""


def shapes_section(context: ReportContext[FitFindings]) -> Iterator[Block]:
    tables = context.result.tables
    if "fit_shapes" not in tables or is_unproven(tables):
        return
    clock = context.findings.clock
    if len(tables["fit_hazard"]) > 1:
        yield context.gallery.add(
            "hazard",
            plot_hazard(tables["fit_hazard"], blank_axes(), unit=context.unit, clock=clock),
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
    headers = ["Shape", "Parameters", "Log-likelihood", "AIC above the best"]
    terms = {
        "Shape": "how word of mouth fades. An exponential decay halves at a steady pace, and a "
        "power law fades fast at first and then lingers.",
        "Log-likelihood": "how probable the log is under that shape. Higher is better.",
    }
    comparisons = [Table(headers, rows, terms=terms | _AIC)]
    if len(clocks := tables.get("fit_clocks", pd.DataFrame())) > 1:
        rows = [
            [CLOCK_NAMES[row["clock"]].capitalize(), f"{row['aic_gap']:,.1f}"]
            for row in clocks.to_dict("records")
        ]
        caption = f"The estimates count age from {CLOCK_NAMES[clock]}."
        comparisons.append(Table(["Word of mouth fades from", "AIC above the best"], rows, caption))
    yield Folded("Which shape fits best", comparisons)


def backtest_section(context: ReportContext[FitFindings]) -> Iterator[Block]:
    scores = context.result.tables.get("backtest")
    if scores is None:
        return
    yield "To test the model, it was fitted to the start of the log, and had to forecast the rest."
    yield _curves(
        context,
        "backtest",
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
        f"Adoptions per item after the vertical line; there were "
        f"{plain(scores['actual'].iloc[0])}. The smallest error is bold.",
        terms={
            "Error": "how far each item's median forecast is off, on average. Errors do not "
            "cancel, as they can in the figure's mean.",
            "Within the band": "how often an item's curve is in its band. It should be 90%.",
            "Log-linear growth, Bass curve": "two common forecasts that ignore the network. One "
            "multiplies every item's adopters by the same factor, and the other "
            "fits an S-shaped curve.",
        },
    )


def assumptions_section(context: ReportContext[FitFindings]) -> Iterator[Block]:
    yield (
        "No log can tell influence from news that reaches a circle of friends at one time. So the "
        "rates describe this spread, and do not prove its cause."
    )
    yield Bullets(context.result.notes)


def layout(context: ReportContext[FitFindings]) -> Layout:
    return Layout(
        {
            "Estimates": estimates_section(context),
            "Word of mouth": influence_section(context),
            "Forecast": forecast_section(context),
            "Backtest": backtest_section(context),
            "Fit": goodness_section(context),
            "Shapes": shapes_section(context),
            "Network": network_section(context),
            "Assumptions": assumptions_section(context),
        },
        study="Fit to observed adoptions",
        question="How much of this spread is word of mouth, and can the model forecast it?",
        terms=_TERMS
        | meanings("p")
        | (_AIC if "AIC" in " ".join(context.findings.caveats) else {}),
    )
