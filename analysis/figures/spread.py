"""Draws the network itself, as its users turn from susceptible to adopted."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from recspread.analysis.figures.axes import WIDTH, AxesGrid, new_figure
from recspread.analysis.figures.labels import add_legend, literal, set_title, shortened
from recspread.analysis.figures.palette import FAINT, MUTED, state_colours
from recspread.analysis.figures.sample import Sample, sample_spread
from recspread.common.wording import amount
from recspread.engine.network import Network

PHASES_SIZE = (WIDTH, 5.2)
_MOST_NAMED = 12


def plot_spread(
    events: pd.DataFrame,
    network: Network,
    ax: Axes | None = None,
    *,
    time: float | None = None,
    unit: str | None = None,
    states: Mapping[str, str] | None = None,
) -> Axes:
    """Draw the first cascade in ``events`` at one time, by default its end. See `sample_spread`.

    ``states`` lists the model's states in order, with what to call each.
    """
    sample, states = sample_spread(events, network), states or _states_in(events)
    ax = ax or new_figure(WIDTH, WIDTH).add_subplot()
    return draw_moment(ax, sample, sample.span[1] if time is None else time, unit, states)


def draw_moment(
    ax: Axes, sample: Sample, time: float, unit: str | None, states: Mapping[str, str]
) -> Axes:
    _draw_network(ax, sample, time, states)
    add_legend(ax, _keys(states), "\n".join([moment(sample, time, unit), *_extent(sample)]))
    return ax


def plot_phases(
    events: pd.DataFrame,
    network: Network,
    figure: Figure | None = None,
    *,
    unit: str | None = None,
    states: Mapping[str, str] | None = None,
) -> AxesGrid:
    """Draw `plot_spread` at the start, a third and two thirds of the way, and the end."""
    sample, states = sample_spread(events, network), states or _states_in(events)
    return draw_phases(figure or new_figure(*PHASES_SIZE), sample, unit, states)


def draw_phases(
    figure: Figure, sample: Sample, unit: str | None, states: Mapping[str, str]
) -> AxesGrid:
    axes: AxesGrid = figure.subplots(2, 2, squeeze=False)
    for ax, time in zip(axes.flat, phase_times(sample), strict=True):
        _draw_network(ax, sample, time, states)
        set_title(ax, moment(sample, time, unit))
    add_legend(figure, _keys(states), "".join(_extent(sample)))
    return axes


def phase_times(sample: Sample) -> list[float]:
    """Return four times. The middle two split the adoptions after the start into thirds."""
    start, end = sample.span
    later = sample.adoption_times[sample.adoption_times > start]
    middle = np.quantile(later if len(later) else [start, end], [1 / 3, 2 / 3])
    return [start, *middle, end]


def moment(sample: Sample, time: float, unit: str | None) -> str:
    share = f"{amount(round(100 * sample.adopted_at(time), 4))}%"
    return f"{(unit or 'time').capitalize()} {amount(time)}: {share} adopted"


def dot_size(sample: Sample) -> float:
    """Return a user's diameter, as a share of the picture's width."""
    return min(0.06, 0.34 / float(np.sqrt(len(sample.users))))


def _draw_network(ax: Axes, sample: Sample, time: float, states: Mapping[str, str]) -> None:
    passes = sample.passes[sample.passes["time"] <= time][["source", "user"]].to_numpy()
    for links, colour, width in ((sample.links, FAINT, 0.5), (passes, MUTED, 0.7)):
        # One line with gaps makes a far smaller SVG than a line for each link.
        gapped = np.insert(sample.points[links], 2, np.nan, axis=1)
        ax.plot(*gapped.reshape(-1, 2).T, color=colour, linewidth=width, snap=False)
    colours = np.array(list(state_colours(list(states)).values()))
    diameter = dot_size(sample) * min(ax.bbox.size) / ax.figure.dpi * 72 * 1.3
    fills = colours[sample.states_at(time, list(states))[0]]
    x, y = sample.points.T
    ax.scatter(x, y, diameter**2, fills, edgecolors="white", linewidths=0.4, zorder=3)
    is_named = len(sample.users) <= _MOST_NAMED
    if is_named:
        above = (0, diameter / 2 + 2)
        for user, point in zip(sample.users, sample.points, strict=True):
            name = shortened(user, 12)
            ax.annotate(
                name, point, above, textcoords="offset points", ha="center", **literal(name)
            )
    margin = 0.16 if is_named else 0.04
    ax.set(xlim=(-margin, 1 + margin), ylim=(1 + margin, -margin))
    ax.set_axis_off()


def _keys(states: Mapping[str, str]) -> list[tuple[Line2D, str]]:
    return [
        (Line2D([], [], marker="o", linestyle="", color=colour), states[state])
        for state, colour in state_colours(list(states)).items()
    ]


def _extent(sample: Sample) -> list[str]:
    size = f"{len(sample.users)} of {sample.population:,} users"
    return [] if sample.is_whole else [f"A sample of {size}; shares count everyone."]


def _states_in(events: pd.DataFrame) -> dict[str, str]:
    """List the states, starting with S, which events name only if someone returns to it."""
    return {state: state for state in ("S", *events["state"].unique())}
