"""How far and how fast: the adoption curves, and the curves of the states."""

from collections.abc import Iterator

import pandas as pd

from recspread.analysis.figures import plot_curves, plot_states
from recspread.analysis.figures.labels import add_legend, set_title, shortened
from recspread.engine.wording import count
from recspread.scenarios.report.blocks import Block, Picture
from recspread.scenarios.report.gallery import blank, blank_axes
from recspread.scenarios.report.interventions import mark
from recspread.scenarios.report.subject import Subject

MOST_STATES = 8


def curves_section(subject: Subject) -> Iterator[Block]:
    curves = subject.result.curves
    curves = subject.drawn(curves[curves["by"] == "all"])
    for at, bin_name in enumerate(curves["bin"].unique()):
        ax = plot_curves(curves, blank_axes(), bin=bin_name, unit=subject.unit)
        yield subject.gallery.add(
            numbered("curves", at),
            ax,
            f"The share of all users who have adopted, read {_every(bin_name, subject.unit)}. "
            + bands(subject)
            + mark(subject, ax)
            + subject.left_out,
        )
    if not subject.only_adopts:
        yield (_all_states if len(subject.strategies) == 1 else _each_state)(subject, curves)


def numbered(name: str, at: int) -> str:
    """``curves``, ``curves-2``, ..."""
    return f"{name}-{at + 1}" if at else name


def _every(bin_name: str, unit: str) -> str:
    """A bin may be written ``week``, ``2 days`` or, in the scenario's unit, ``10``."""
    if bin_name[-1].isdigit():
        bin_name = unit if bin_name == "1" else f"{bin_name} {unit}s"
    return f"every {bin_name}"


def bands(subject: Subject, averages_items: bool = True) -> str:
    replicates, items = subject.result.scenario["replicates"], subject.result.manifest["items"]
    averaged = f" Shares are averaged over the {len(items):,} items." * (
        averages_items and len(items) > 1
    )
    if replicates == 1:
        return f"There is one replicate, so there are no bands.{averaged}"
    mean = f"A line is the mean of {count(replicates, 'replicate')}"
    return f"{mean}, and its band runs from their 5% to their 95% point.{averaged}"


def _all_states(subject: Subject, curves: pd.DataFrame) -> Picture:
    states = curves[curves["measure"].isin(list(subject.states)[:MOST_STATES])]
    ax = plot_states(states, blank_axes(), unit=subject.unit, states=subject.states)
    return subject.gallery.add("states", ax, _states_caption(subject))


def _each_state(subject: Subject, curves: pd.DataFrame) -> Picture:
    states = list(subject.states.items())[:MOST_STATES]
    rows = (len(states) + 1) // 2
    figure = blank(height=0.6 + 2.1 * rows)
    for at, (state, name) in enumerate(states):
        ax = figure.add_subplot(rows, 2, at + 1)
        set_title(
            plot_curves(curves, ax, measure=state, unit=subject.unit, legend=False), shortened(name)
        )
    add_legend(figure, zip(ax.lines, subject.colours, strict=True))
    caption = f"{_states_caption(subject)} Each panel has its own scale.{subject.left_out}"
    return subject.gallery.add("states", figure, caption)


def _states_caption(subject: Subject) -> str:
    which = "each state"
    if len(subject.states) > MOST_STATES:
        which = f"the first {MOST_STATES} of the {len(subject.states)} states"
    return f"The share of users who are in {which} at a time."
