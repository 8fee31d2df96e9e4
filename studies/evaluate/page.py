"""Lays out the page of an evaluation."""

import math
from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from recspread.analysis.figures.axes import set_scale
from recspread.analysis.figures.evaluation import plot_metric, plot_metric_curves
from recspread.analysis.figures.labels import add_legend
from recspread.analysis.figures.palette import STRATEGIES, strategy_colours
from recspread.analysis.metrics import ERRORS
from recspread.output.page.blocks import Block, Bullets, Folded
from recspread.studies.evaluate.findings import EvaluationFindings
from recspread.studies.evaluate.page_tables import (
    gap_tables,
    metrics_table,
    neighbours_table,
    reach_table,
    times_table,
)
from recspread.studies.evaluate.verdict import has_metric, ranked
from recspread.studies.shared.page.context import Layout, ReportContext
from recspread.studies.shared.page.gallery import blank
from recspread.studies.shared.page.seeding import strategy_meanings
from recspread.studies.shared.page.terms import meanings

_GREY = "#b4bec7"


def _colours(context: ReportContext[EvaluationFindings]) -> dict[str, str]:
    """Give every recommender a colour, the most accurate first, and grey beyond the palette."""
    result = context.result
    names = ranked(result.evaluation, f"ndcg@{context.findings.k}").index
    return dict.fromkeys(names, _GREY) | strategy_colours(names[: len(STRATEGIES)])


def _accuracy_section(context: ReportContext[EvaluationFindings]) -> Iterator[Block]:
    result, colours = context.result, _colours(context)
    table, k = result.evaluation, context.findings.k
    metrics = [f"ndcg@{k}"]
    caption = "Lines span two standard errors each way."
    if has_metric(table, "mae"):
        metrics.append("mae")
        caption += " A lower MAE is better."
    if "summary" in result.tables:
        reach = result.summary.rename(
            columns={"strategy": "recommender", "measure": "metric", "mean": "value"}
        )
        table = pd.concat([table, reach[reach["metric"] == "reach"]])
        metrics.append("reach")
        caption += " Reach is in users per item, from a run of the scenario."
    else:
        metrics.append(f"coverage@{k}")
        caption += " Coverage is the share of all items that are in anyone's list."
    measured = set(table.dropna(subset="value")[["metric", "recommender"]].itertuples(index=False))
    panels = {
        metric: {name: colours[name] for name in colours if (metric, name) in measured} or colours
        for metric in metrics
    }
    heights = [0.25 * len(rows) for rows in panels.values()]
    figure = blank(height=sum(heights) + 0.7 * len(metrics))
    axes = figure.subplots(len(metrics), height_ratios=heights)
    for ax, (metric, rows) in zip(axes, panels.items(), strict=True):
        plot_metric(table, ax, metric=metric, colours=rows)
        if metric == "reach":
            set_scale(ax.xaxis, "Simulated reach")
    yield context.gallery.add("evaluate", figure, caption)
    described = strategy_meanings(context, makes_lists=True)
    if lines := [described[name] for name in colours if name in described]:
        yield Bullets(lines)
    yield metrics_table(result, colours)
    yield from gap_tables(result, colours, k)


def _reach_section(context: ReportContext[EvaluationFindings]) -> Iterator[Block]:
    if context.findings.run_verdict:
        yield context.findings.run_verdict
        yield reach_table(context.result, _colours(context))


def _lengths_section(context: ReportContext[EvaluationFindings]) -> Iterator[Block]:
    curves = context.result.evaluation_lengths
    if curves["length"].nunique() > 1:
        variety = "diversity" if has_metric(curves, "diversity") else "gini"
        metrics = ["ndcg", "recall", "coverage", variety]
        figure, remark = _curves_figure(context, curves, metrics)
        yield context.gallery.add(
            "lengths",
            figure,
            f"The same lists, cut at each length, and measured as above. {remark}",
        )


def _neighbours_section(context: ReportContext[EvaluationFindings]) -> Iterator[Block]:
    result = context.result
    curves = result.evaluation_neighbours
    if len(curves):
        ndcg = f"ndcg@{context.findings.k}"
        metrics = ["mae", ndcg] if has_metric(curves, "mae") else [ndcg]
        figure, remark = _curves_figure(context, curves, metrics)
        if not result.scenario.get("evaluation", {}).get("validation"):
            remark += " This is the test part: to choose a value, set evaluation.validation."
        caption = (
            "Neighbours are the most similar users or items, which a recommender consults. Each "
            f"point is a fit with that many. {remark}"
        )
        yield context.gallery.add("neighbours", figure, caption)
        yield Folded("The values", [neighbours_table(curves, metric) for metric in metrics])


def _curves_figure(
    context: ReportContext[EvaluationFindings], curves: pd.DataFrame, metrics: list[str]
) -> tuple[Figure, str]:
    """Draw a panel for each metric, and give the figure with the rest of its caption."""
    all_colours = {
        name: colour
        for name, colour in _colours(context).items()
        if name in set(curves["recommender"])
    }
    colours = all_colours
    if len(set(all_colours.values())) < len(
        all_colours
    ):  # Two grey curves could not be told apart.
        colours = strategy_colours(list(all_colours)[: len(STRATEGIES)])
    rows, columns = math.ceil(len(metrics) / 2), min(len(metrics), 2)
    figure = blank(height=0.8 + 2.1 * rows)
    for ax, metric in zip(figure.subplots(rows, columns, squeeze=False).flat, metrics, strict=True):
        plot_metric_curves(curves, ax, metric=metric, colours=colours, legend=False)
    figure.align_ylabels()
    add_legend(figure, [(Line2D([], [], color=colour), name) for name, colour in colours.items()])
    which = (
        f" These are the {len(colours)} most accurate." if len(colours) < len(all_colours) else ""
    )
    return figure, f"Bands span two standard errors each way.{which}"


def _method_section(context: ReportContext[EvaluationFindings]) -> Iterator[Block]:
    result = context.result
    yield (
        "Each tested user's list is the best of all the items that they have no row for in the "
        "training part, with ties settled by lot. Their held-out adoptions are the relevant items. "
        "Standard errors treat users as the independent units."
    )
    if result.evaluation["metric"].isin(ERRORS).any():
        yield "MAE and RMSE are over their held-out ratings, with predictions clipped to the scale."
    yield Folded("Computing time", [times_table(result, _colours(context))])
    if result.notes:
        yield "About the inputs:"
        yield Bullets(result.notes)


def layout(context: ReportContext[EvaluationFindings]) -> Layout:
    k = context.findings.k
    terms = {
        "Held out": "the part of each user's history that was hidden from the recommenders, for "
        "them to find.",
        f"NDCG@{k}": f"how well a user's list of {k} items finds their held-out ones, with more "
        "credit near the top. It is 1 for a perfect list, and 0 if none is found.",
    }
    if has_metric(context.result.evaluation, "mae"):
        terms["MAE"] = "the mean error of a predicted rating. Lower is better."
    return Layout(
        {
            "Accuracy": _accuracy_section(context),
            "Reach": _reach_section(context),
            "List length": _lengths_section(context),
            "Neighbours": _neighbours_section(context),
            "Method": _method_section(context),
        },
        study="Evaluation of recommenders",
        question="Which recommender best predicts what users go on to choose?",
        terms=terms | meanings("95% interval"),
    )
