"""Shows how far and how fast items spread: the curves of adoption and of the states."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.figures import plot_curves, plot_states
from recspread.analysis.figures.labels import add_legend, set_title, shortened
from recspread.common.wording import count
from recspread.output.page.blocks import Block, Chart, Picture
from recspread.studies.run.page.chart_data import chart_data
from recspread.studies.run.page.context import RunContext
from recspread.studies.run.page.time_steps import bin_in_words
from recspread.studies.shared.page.context import MOST_STATES
from recspread.studies.shared.page.gallery import blank, blank_axes
from recspread.studies.shared.page.interventions import mark
from recspread.studies.shared.page.line_charts import HOW_TO_READ

_HOW_TO_READ = f"{HOW_TO_READ} Users is the share as a number of people, per item."


def curves_section(context: RunContext) -> Iterator[Block]:
    curves = context.result.curves
    curves = context.drawn(curves[curves["by"] == "all"])
    still, explanation = [], ""
    for at, bin_name in enumerate(curves["bin"].unique()):
        ax = plot_curves(curves, blank_axes(), bin=bin_name, unit=context.unit)
        explanation = bands(context) + mark(context, ax) + context.left_out
        every = bin_in_words(bin_name, context.unit)
        caption = f"The share of all users who have adopted, read every {every}. {explanation}"
        still.append(context.gallery.add(numbered("curves", at), ax, caption))
    if not context.only_adopts:
        draw = _states_in_one_panel if len(context.strategies) == 1 else _a_panel_for_each_state
        still.append(draw(context, curves))
    caption = f"{_HOW_TO_READ} {explanation}{context.stamp}"
    yield Chart("curves", chart_data(context), caption, still)


def numbered(name: str, at: int) -> str:
    """Name the figures of a series ``curves``, ``curves-2`` and so on."""
    return f"{name}-{at + 1}" if at else name


def bands(context: RunContext, averages_items: bool = True, replicates: int | None = None) -> str:
    """Return the sentences that explain a figure's lines and bands."""
    replicates, items = replicates or context.result.scenario["replicates"], context.findings.items
    averaged = ""
    if averages_items and len(items) > 1:
        averaged = f" Shares are averaged over the {len(items):,} items."
    if not context.has_bands:
        return f"There is one replicate, so there are no bands.{averaged}"
    mean = f"A line is the mean of {count(replicates, 'replicate')}"
    return f"{mean}, and its band holds the middle 90% of them.{averaged}"


def _states_in_one_panel(context: RunContext, curves: pd.DataFrame) -> Picture:
    states = curves[curves["measure"].isin(list(context.states)[:MOST_STATES])]
    ax = plot_states(states, blank_axes(), unit=context.unit, states=context.states)
    return context.gallery.add("states", ax, _states_caption(context))


def _a_panel_for_each_state(context: RunContext, curves: pd.DataFrame) -> Picture:
    states = list(context.states.items())[:MOST_STATES]
    rows = (len(states) + 1) // 2
    figure = blank(height=0.6 + 2.1 * rows)
    for at, (state, name) in enumerate(states):
        ax = figure.add_subplot(rows, 2, at + 1)
        plot_curves(curves, ax, measure=state, unit=context.unit, legend=False)
        set_title(ax, shortened(name))
    add_legend(figure, zip(ax.lines, context.colours, strict=True))
    caption = f"{_states_caption(context)} Each panel has its own scale.{context.left_out}"
    return context.gallery.add("states", figure, caption)


def _states_caption(context: RunContext) -> str:
    which = "each state"
    if len(context.states) > MOST_STATES:
        which = f"the first {MOST_STATES} of the {len(context.states)} states"
    return f"The share of users who are in {which} at a time."
