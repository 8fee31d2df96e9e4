"""Shows what fixed steps and equations get wrong, and what they cost."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import pandas as pd

from recspread.analysis.figures import plot_bias, plot_convergence, plot_cost, plot_fidelity
from recspread.analysis.figures.fidelity import inexact_steps, method_colours, method_names
from recspread.analysis.figures.labels import SIZE, add_legend, set_title, shortened
from recspread.output.page.blocks import Block, Cell, Folded, NumberCell, Swatch, Table
from recspread.output.page.numbers import estimate, plain, share, signed, with_error
from recspread.studies.fidelity.findings import FidelityFindings
from recspread.studies.shared.page.assumptions import assumptions_section
from recspread.studies.shared.page.context import MOST_STATES, Layout, ReportContext
from recspread.studies.shared.page.gallery import blank, blank_axes
from recspread.studies.shared.page.line_charts import LineChart, View
from recspread.studies.shared.page.network import network_section
from recspread.studies.shared.page.terms import meanings, state_meanings

_METHODS = {
    "exact": "The exact process runs in continuous time.",
    "fixed_step": "With a fixed step, time moves in jumps, and in each an item passes along an "
    "edge with a chance of its rate × the step.",
    "mean_field": "The mean field treats all users as alike and well mixed.",
    "network_mean_field": "The network mean field has equations for each user, and treats "
    "friends' states as independent.",
    "master_equation": "The master equation is exact, so its bias is only the simulation's noise.",
}
_BIAS_TERMS = {
    "Curves": "an equation has one smooth curve, and no single runs to average. This is its half "
    "time minus that of the exact mean curve, which compares like with like.",
    "Curve error": "the largest gap from the exact curve, in any state under any strategy, as a "
    "share of all users. A fixed step is compared only at its ends, and lags further between them.",
}


def methods_section(context: ReportContext[FidelityFindings]) -> Iterator[Block]:
    curves = context.result.fidelity_curves
    simulated = curves[curves["step"].notna() | (curves["method"] == "exact")]
    yield " ".join(_METHODS[name] for name in curves["method"].unique() if name in _METHODS)
    figure = blank(height=6.2)
    above, below = figure.subplots(2, height_ratios=[3, 2])
    plot_fidelity(curves, above, unit=context.unit)
    plot_bias(simulated, below, unit=context.unit, legend=False)
    figure.align_ylabels()
    if _has_contacts(context):
        yield "A timed contact keeps its own chance, and takes effect at the end of its step."
    still = context.gallery.add(
        "fidelity",
        figure,
        "Above: each method's curve, averaged over strategies and items. Below: each fixed step "
        "minus the exact process on the same random draws, with bands of two standard errors. "
        f"Steps are in {context.unit}s.",
    )
    caption = "The curves are averaged over strategies and items. A step has values at its ends."
    yield _chart(context).block(caption, still)
    yield _bias_table(context.result.fidelity, context.unit)
    if len(context.result.scenario["seeding"].get("strategies", [])) > 1 and context.same_world:
        yield _ranking_table(context.result.fidelity)
    yield from _states(context)


def _chart(context: ReportContext[FidelityFindings]) -> LineChart:
    curves = {"Adopted so far": context.result.fidelity_curves}
    for state in _states_to_draw(context):
        table = context.result.fidelity_states
        curves[f"Now {context.states[state]}"] = table[table["state"] == state]
    views = [
        View(title, rows.assign(line=method_names(rows)), method_colours(rows))
        for title, rows in curves.items()
    ]
    return LineChart(context, "Method", views, context.record.users)


def _states_to_draw(context: ReportContext[FidelityFindings]) -> list[str]:
    if context.only_adopts or "fidelity_states" not in context.result.tables:
        return []
    return list(context.states)[:MOST_STATES]


def _states(context: ReportContext[FidelityFindings]) -> Iterator[Block]:
    if not (states := _states_to_draw(context)):
        return
    curves = context.result.fidelity_states
    rows = (len(states) + 1) // 2
    figure = blank(height=1.0 + 2.3 * rows)
    for at, state in enumerate(states):
        ax = figure.add_subplot(rows, 2, at + 1)
        plot_fidelity(curves, ax, unit=context.unit, legend=False, state=state)
        ax.set_ylabel("Share of users", fontsize=SIZE)
        set_title(ax, shortened(context.states[state]))
    add_legend(figure, [(line, str(line.get_label())) for line in ax.lines])
    caption = "Each method's share of users in a state. Each panel has its own scale."
    if len(states) < len(context.states):
        caption += f" These are the first {MOST_STATES} of the {len(context.states)} states."
    yield context.gallery.add("states", figure, caption)
    yield _prevalence_table(context.result.fidelity, context.states)


def _has_contacts(context: ReportContext[FidelityFindings]) -> bool:
    return context.result.network is not None and bool(context.result.network.is_contact.any())


def _prevalence_table(table: pd.DataFrame, states: dict[str, str]) -> Table:
    rows: list[list[Cell]] = [
        [
            share(row["peak_prevalence"]),
            with_error(100 * row["peak_bias"], 100 * row["peak_se"], _signed_points),
            share(row["final_prevalence"]),
            with_error(100 * row["final_bias"], 100 * row["final_se"], _signed_points),
            states.get(row["worst_curve"], row["worst_curve"]) if row["curve_error"] else "–",
        ]
        for row in table.to_dict("records")
    ]
    return _method_table(
        table,
        ["Peak prevalence", "Bias in peak", "Final prevalence", "Bias at the end", "Worst curve"],
        rows,
        "Prevalence is the share of users who are passing the item on, and its peak is that of "
        "the mean curve. Biases are in percentage points ± a standard error. The worst curve is "
        "the one that gives the method its curve error.",
    )


def _signed_points(value: float) -> str:
    return signed(round(value, 4))


def convergence_section(context: ReportContext[FidelityFindings]) -> Iterator[Block]:
    table, tolerance = context.result.fidelity, context.findings.tolerance
    exact = table["reach_share"].iloc[0]
    relative = f", which is {share(tolerance / exact)} of the exact reach" if exact else ""
    if len(inexact_steps(table)):
        yield context.gallery.add(
            "convergence",
            plot_convergence(table, blank_axes(), tolerance=tolerance, unit=context.unit),
            "The largest gap to the exact curve, with two standard errors. At first order, half "
            f"the step gives half the error. The tolerance is {share(tolerance)} of all users"
            f"{relative}.",
        )
    yield Folded("Each step's error", [_steps_table(table)])


def cost_section(context: ReportContext[FidelityFindings]) -> Iterator[Block]:
    table = context.result.fidelity
    yield context.gallery.add(
        "cost",
        plot_cost(table, blank_axes(height=0.9 + 0.26 * len(table))),
        "What each method took here. Fixed steps run on the same event-driven engine, so a short "
        "step costs less than it would in a simulator that visits every edge at every step.",
    )


def _method_table(
    table: pd.DataFrame,
    headers: list[str],
    rows: list[list[Cell]],
    caption: str,
    texts: int = 0,
    terms: Mapping[str, str] | None = None,
) -> Table:
    """Make a table with each row's method in front. The next ``texts`` columns hold text."""
    colours = method_colours(table)
    swatches = [Swatch(name, colours[name]) for name in method_names(table)]
    named = [[swatch, *row] for swatch, row in zip(swatches, rows, strict=True)]
    return Table(["Method", *headers], named, caption, 1 + texts, terms=terms or {})


def _bias_table(table: pd.DataFrame, unit: str) -> Table:
    rows: list[list[Cell]] = [
        [
            NumberCell(plain(row["reach"]), share(row["reach_share"])),
            estimate(row["bias"], row["low"], row["high"], signed),
            plain(row["half_time"]),
            _half_time_bias(row, table["half_time"].iloc[0]),
            with_error(row["curve_error"], row["curve_error_se"], share),
        ]
        for row in table.to_dict("records")
    ]
    return _method_table(
        table,
        ["Reach", "Bias in reach", f"Half time ({unit}s)", "Bias in half time", "Curve error"],
        rows,
        "Reach is in users per item, above its share of all users. Its bias has a 95% interval.",
        terms=meanings("Half time", "±") | _BIAS_TERMS,
    )


def _half_time_bias(row: Mapping[Hashable, Any], exact: float) -> NumberCell:
    """Give the difference between the two rows and, for an equation, that between the curves."""
    cell = with_error(row["half_time"] - exact, row["half_time_se"], signed)
    if row["method"] in ("exact", "fixed_step"):
        return cell
    return NumberCell(cell.value, f"curves: {signed(row['half_time_bias'])}")


def _ranking_table(table: pd.DataFrame) -> Table:
    exact = table["ranking"].iloc[0]
    rows: list[list[Cell]] = [
        [
            row["ranking"],
            NumberCell("kept")
            if row["same_ranking"]
            else NumberCell("changed", "to a tie" if row["ranking"] == exact else "", True),
        ]
        for row in table.to_dict("records")
    ]
    caption = "A ranking has changed if it loses an order that the exact process shows clearly."
    return _method_table(table, ["Strategies by reach", "Ranking"], rows, caption, texts=1)


def _steps_table(table: pd.DataFrame) -> Table:
    steps = table[table["step"].notna()]
    rows: list[list[Cell]] = [
        [share(row["curve_error"]), plain(row["order"]), share(row["clipped_share"])]
        for row in steps.to_dict("records")
    ]
    return _method_table(
        steps,
        ["Curve error", "Order", "Clipped"],
        rows,
        "",
        terms={
            "Order": "measured from the row above, where both errors stand out from the noise.",
            "Clipped": "the share of edges on which the rate × the step exceeds 1, and so is cut.",
        },
    )


def layout(context: ReportContext[FidelityFindings]) -> Layout:
    return Layout(
        {
            "Methods": methods_section(context),
            "Convergence": convergence_section(context),
            "Cost": cost_section(context),
            "Network": network_section(context),
            "Assumptions": assumptions_section(context),
        },
        study="Fidelity of approximations",
        question="What do fixed time steps and simple equations get wrong about this spread?",
        terms={
            "Exact process": "the simulation in continuous time, which the others approximate.",
            "Bias": "a method's result minus that of the exact process.",
            "Order": "how fast the error shrinks. At 1, half the step gives half the error.",
        }
        | meanings("Item", "Strategy", "Reach", "Replicate")
        | state_meanings(context),
    )
