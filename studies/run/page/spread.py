"""Shows one cascade on the network, in four phases and as an animation."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.figures.axes import rows_with
from recspread.analysis.figures.palette import state_colours
from recspread.analysis.figures.sample import Sample, sample_spread
from recspread.analysis.figures.spread import (
    PHASES_SIZE,
    dot_size,
    draw_moment,
    draw_phases,
    moment,
)
from recspread.common.arrays import Positions
from recspread.output.page.blocks import Animation, Block, Swatch
from recspread.studies.run.page.context import RunContext
from recspread.studies.shared.page.gallery import blank, blank_axes

FRAMES, _SIDE = 100, 1000
_FIRST_LETTER = ord("0")  # A frame spells each user's state as one letter, counting from here.


def spread_section(context: RunContext) -> Iterator[Block]:
    network, events = context.result.network, _cascade(context)
    scheme = context.model.scheme
    adopted = scheme.holders
    if network is None or not events["state"].isin(adopted).any():
        return
    sample = sample_spread(events, network, adopted=adopted)
    yield _introduction(context, events, sample)
    if sample.span[0] == sample.span[1]:
        ax = draw_moment(blank_axes(), sample, sample.span[0], context.unit, context.states)
        yield context.gallery.add("spread", ax, "Nothing changed after this moment.")
        return
    figure = blank(*PHASES_SIZE)
    draw_phases(figure, sample, context.unit, context.states)
    yield context.gallery.add(
        "spread",
        figure,
        "Four phases: the first event, a third and two thirds of the way, and the last. A dark "
        "line joins an adopter to the user who first passed the item on." + _who_is_grey(context),
    )
    yield _animation(context, sample)


def _cascade(context: RunContext) -> pd.DataFrame:
    """Return the events of the first item under the best strategy that has any."""
    events = context.result.events
    for strategy in context.strategies:
        if (is_own := events["strategy"].eq(strategy)).any():
            return rows_with(events[is_own], item=None, replicate=None)
    return events


def _who_is_grey(context: RunContext) -> str:
    model = context.model
    reasons = {
        "already had the item": context.history == "inert",
        "never adopt": model.never is not None,
        "hold another item": model.cross_effect is not None,
    }
    found = [reason for reason, holds in reasons.items() if holds]
    return f" Grey includes users who {' or '.join(found)}." if found else ""


def _introduction(context: RunContext, events: pd.DataFrame, sample: Sample) -> str:
    first = events.iloc[0]
    text = f"This is one run, not an average: replicate {first['replicate']}"
    if len(context.findings.items) > 1:
        text += f" of item “{context.item(first['item'])}”"
    if len(context.strategies) > 1:
        text += f" under “{first['strategy']}”"
    text += "."
    if not sample.is_whole:
        text += (
            f" It is drawn on a sample of {len(sample.users)} of the {sample.population:,} users. "
            "Up to half are random adopters from the largest trees of who passed the item to "
            "whom, with their chains of senders; the rest are random neighbours of theirs. So "
            "the picture can overstate adoption; the percentages are of the whole network."
        )
    if len(sample.links) < sample.link_count:
        text += (
            f" Faint lines show a random {len(sample.links)} of its {sample.link_count:,} edges."
        )
    return text


def _animation(context: RunContext, sample: Sample) -> Animation:
    times = np.linspace(*sample.span, FRAMES + 1)
    places, states = (sample.points * _SIDE).round().astype(int), list(context.states)
    passes, letters = sample.passes, sample.states_at(times, states) + _FIRST_LETTER
    paths = _paths(places, passes[["source", "user"]].to_numpy())
    return Animation(
        dots=places.tolist(),
        radius=round(dot_size(sample) * _SIDE / 2),
        links="".join(_paths(places, sample.links)),
        passes=list(zip(paths, times.searchsorted(passes["time"]).tolist(), strict=True)),
        keys=[Swatch(context.states[name], hue) for name, hue in state_colours(states).items()],
        frames=[
            {
                "label": moment(sample, time, context.unit),
                "states": "".join(map(chr, codes)),
            }
            for time, codes in zip(times, letters.tolist(), strict=True)
        ],
        caption=f"The same run in {FRAMES} equal steps of time.",
    )


def _paths(places: NDArray[np.int_], links: Positions) -> list[str]:
    return ["M{} {}L{} {}".format(*ends) for ends in places[links].reshape(-1, 4).tolist()]
