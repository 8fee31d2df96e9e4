"""Packs a run's curves for ``curves.js``, within a size that keeps the page small.

Reading the curves
------------------

In a run's report, point at the chart, tap it or move its slider. The table below it then gives each
line's share, users and band at that time, to three figures. Untick a row to hide its line.

- The menu “Measure” offers adopted so far; newly adopted in each step, which has no band; each
  state.
- The menu “Read every” offers each ``time.bin``, and any wider hour, day, week, month or year that
  fits in the run.
- The menu “Grouping” offers none, or an entry of ``group_by``.
- The menu “Group” offers the largest groups together under one strategy, or one group under every
  strategy.

Every value comes from ``curves.csv``, so the chart cannot go finer than the narrowest ``time.bin``.
A step that is no whole number of bins is offered if it spans at least 20. It is read at the nearest
bin, and says which: “Year 1 (day 365)”.

The chart is drawn by BokehJS, which adds about 1.5 MB to the page. Without scripts, and in print,
the still figures show instead.

The curves of a sweep with at most 8 points, of ``fidelity`` and of ``fit`` are read in the same
way, at the times that their tables have. Their menu “Show” offers each strategy or state.
"""

from typing import Any

import numpy as np
import pandas as pd

from recspread.analysis.figures.axes import time_label
from recspread.analysis.figures.groups import largest
from recspread.analysis.figures.palette import GROUPS
from recspread.output.page.numbers import rounded
from recspread.studies.run.page.context import MOST_GROUPINGS, MOST_GROUPS, RunContext
from recspread.studies.run.page.time_steps import TimeStep, time_steps, unit_length
from recspread.studies.shared.page.context import MOST_STATES
from recspread.studies.shared.page.interventions import set_times
from recspread.studies.shared.page.line_charts import MOST_NUMBERS

_FEWEST_STEPS, _MOST_STEPS = 8, 1200
_FIGURES = {"mean": 7, "low": 4, "high": 4}  # A step's gain is a small difference of two means.


def chart_data(context: RunContext) -> dict[str, Any]:
    states = [] if context.only_adopts else list(context.states)[:MOST_STATES]
    measures = [
        {"name": "Adopted so far", "source": 0},
        {"name": "Newly adopted in each step", "source": 0, "isGain": True},
        *(
            {"name": f"Now {context.states[state]}", "source": at}
            for at, state in enumerate(states, 1)
        ),
    ]
    curves, sources = context.result.curves, ["adopted", *states]
    curves = curves[curves["measure"].isin(sources) & curves["strategy"].isin(context.colours)]
    groupings = context.groupings[:MOST_GROUPINGS]
    rooms = {"all": MOST_NUMBERS // 2 if groupings else MOST_NUMBERS}
    rooms |= {by: rooms["all"] // len(groupings) for by in groupings}
    return {
        "strategies": [{"name": name, "colour": hue} for name, hue in context.colours.items()],
        "measures": measures,
        "groupings": [
            _grouping(context, curves[curves["by"] == by], by, sources, room)
            for by, room in rooms.items()
        ],
        "groupColours": GROUPS,
        "marks": set_times(context),
    }


def _grouping(
    context: RunContext, curves: pd.DataFrame, by: str, measures: list[str], room: int
) -> dict[str, Any]:
    """Pack one grouping. Its largest groups come first, then fine steps, then further groups."""
    sizes = _sizes(context, by)
    statistics = list(_FIGURES) if context.has_bands else ["mean"]
    per_point = len(context.colours) * len(measures) * len(statistics)
    together = min(len(sizes), len(GROUPS))
    most_steps = min(max(room // (per_point * together), _FEWEST_STEPS), _MOST_STEPS)
    recorded = {str(name): np.unique(times) for name, times in curves.groupby("bin")["time"]}
    steps = time_steps(recorded, context.unit, most_steps)
    times = np.unique(np.concatenate([step.times for step in steps]))
    names = sizes.index[: min(max(room // (per_point * len(times)), together), MOST_GROUPS)]

    keys: dict[str, Any] = {
        "group": names,
        "strategy": list(context.colours),
        "measure": measures,
        "time": times,
    }
    rows = curves[curves["group"].isin(names) & curves["time"].isin(times)]
    rows = rows.drop_duplicates(list(keys)).set_index(list(keys))  # Bins share some of their edges.
    values = rows.reindex(pd.MultiIndex.from_product(list(keys.values())))[statistics].to_numpy()
    values = rounded(values, [_FIGURES[name] for name in statistics])
    values = values.reshape(*map(len, keys.values()), -1).swapaxes(-1, -2)
    return {
        "name": "None" if by == "all" else by,
        "together": _together(together, len(sizes)),
        "steps": [
            _packed(step, times.searchsorted(step.times).tolist(), context) for step in steps
        ],
        "groups": [
            {"name": name, "users": int(sizes[name]), "curves": own}
            for name, own in zip(names, values.tolist(), strict=True)
        ],
    }


def _sizes(context: RunContext, by: str) -> "pd.Series[int]":
    """Count the users whom each group's shares are of, from the largest group down."""
    if by == "all":
        return pd.Series({"all": context.record.users})
    groups = context.result.groups
    names, _ = largest(groups, by, len(groups))
    return groups[groups["by"] == by].groupby("group")["users"].first()[list(dict.fromkeys(names))]


def _together(drawn: int, groups: int) -> str | None:
    """Name the choice that draws several groups at once, if there are several."""
    if groups == 1:
        return None
    return f"All {groups} groups" if drawn == groups else f"Largest {drawn} of {groups:,}"


def _packed(step: TimeStep, places: list[int], context: RunContext) -> dict[str, Any]:
    return {
        "name": step.name,
        "places": places,
        "times": step.times.tolist(),
        "labels": step.labels,
        "axis": time_label(step.unit),
        "timeScale": unit_length(step.unit, context.unit),
    }
