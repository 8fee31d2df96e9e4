"""The sections of an evaluation's report."""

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
from recspread.studies.evaluate import page_tables as tables
from recspread.studies.evaluate.findings import EvaluationFindings
from recspread.studies.evaluate.verdict import ranked
from recspread.studies.shared.page.context import Layout, ReportContext
from recspread.studies.shared.page.gallery import blank

_OTHERS = "#b4bec7"


def _colours(context: ReportContext[EvaluationFindings]) -> dict[str, str]:
    """Of every recommender, the most accurate first. Those beyond the palette are grey."""
    result = context.result
    names = ranked(result.evaluation, f"ndcg@{context.findings.k}").index
    return dict.fromkeys(names, _OTHERS) | strategy_colours(names[: len(STRATEGIES)])


def _accuracy_section(context: ReportContext[EvaluationFindings]) -> Iterator[Block]:
    result, colours = context.result, _colours(context)
    table, k = result.evaluation, context.findings.k
    metrics = [f"ndcg@{k}", *["mae"] * bool(table["metric"].eq("mae").any()), f"coverage@{k}"]
    caption = "Lines span two standard errors each way." + " A lower MAE is better." * (
        "mae" in metrics
    )
    if "summary" in result.tables:
        reach = result.summary.rename(
            columns={"strategy": "recommender", "measure": "metric", "mean": "value"}
        )
        table, metrics[-1] = pd.concat([table, reach[reach["metric"] == "reach"]]), "reach"
        caption += " Reach is in users per item, from a run of the scenario."
    figure = blank(4.0 + len(metrics), 1.2 + 0.32 * len(colours))
    for ax, metric in zip(figure.subplots(1, len(metrics), sharey=True), metrics, strict=True):
        plot_metric(table, ax, metric=metric, colours=colours)
        if metric == "reach":
            set_scale(ax.xaxis, "Simulated reach")
        if len(metrics) > 2 or metric == "reach":
            ax.locator_params(axis="x", nbins=4)
    yield context.gallery.add("evaluate", figure, caption)
    yield tables.metrics(result, colours)
    yield from tables.gaps(result, colours, k)


def _reach_section(context: ReportContext[EvaluationFindings]) -> Iterator[Block]:
    if context.findings.run_verdict:
        yield context.findings.run_verdict
        yield tables.reach(context.result, _colours(context))


def _lengths_section(context: ReportContext[EvaluationFindings]) -> Iterator[Block]:
    curves = context.result.evaluation_lengths
    if curves["length"].nunique() > 1:
        metrics = ["ndcg", "recall", "coverage", "diversity"]
        metrics[-1] = "diversity" if curves["metric"].eq("diversity").any() else "gini"
        figure, remark = _panels(context, curves, metrics)
        yield context.gallery.add(
            "lengths", figure, f"The same lists, cut at each length. {remark}"
        )


def _neighbours_section(context: ReportContext[EvaluationFindings]) -> Iterator[Block]:
    result = context.result
    if len(curves := result.evaluation_neighbours):
        metrics = [
            *["mae"] * bool(curves["metric"].eq("mae").any()),
            f"ndcg@{context.findings.k}",
        ]
        figure, remark = _panels(context, curves, metrics)
        if not result.scenario.get("evaluation", {}).get("validation"):
            remark += " This is the test part: to choose a value, set evaluation.validation."
        caption = f"Each point is a fit with that many neighbours. {remark}"
        yield context.gallery.add("neighbours", figure, caption)
        yield Folded("The values", [tables.by_neighbours(curves, m) for m in metrics])


def _panels(
    context: ReportContext[EvaluationFindings], curves: pd.DataFrame, metrics: list[str]
) -> tuple[Figure, str]:
    """The figure, and the rest of its caption."""
    every = {n: c for n, c in _colours(context).items() if n in set(curves["recommender"])}
    colours = every
    if len(set(every.values())) < len(every):
        colours = strategy_colours(list(every)[: len(STRATEGIES)])
    rows, columns = math.ceil(len(metrics) / 2), min(len(metrics), 2)
    figure = blank(7.0 if columns > 1 else 6.0, 0.8 + 2.5 * rows)
    for ax, metric in zip(figure.subplots(rows, columns, squeeze=False).flat, metrics, strict=True):
        plot_metric_curves(curves, ax, metric=metric, colours=colours, legend=False)
    figure.align_ylabels()
    add_legend(figure, [(Line2D([], [], color=colour), name) for name, colour in colours.items()])
    which = f" These are the {len(colours)} most accurate." * (len(colours) < len(every))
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
    yield tables.times(result, _colours(context))
    if result.notes:
        yield "About the inputs:"
        yield Bullets(result.notes)


def layout(context: ReportContext[EvaluationFindings]) -> Layout:
    return Layout(
        {
            "Accuracy": _accuracy_section(context),
            "Reach": _reach_section(context),
            "List length": _lengths_section(context),
            "Neighbours": _neighbours_section(context),
            "Method": _method_section(context),
        }
    )
