"""Packs curves for ``lines.js``, which lets the reader point at them and hide any."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from recspread.analysis.figures.axes import time_label
from recspread.analysis.figures.curves import thinned
from recspread.common.arrays import Numbers
from recspread.output.page.blocks import Block, Chart
from recspread.output.page.numbers import rounded
from recspread.studies.shared.findings import Findings
from recspread.studies.shared.page.context import ReportContext

HOW_TO_READ = (
    "Point at the chart, tap it or move the slider to read the values at a time. Untick a row to "
    "hide its line."
)
MOST_NUMBERS = 40_000
"""A chart of curves holds about this many, at about eight bytes each."""
_FIGURES, _FEWEST_TIMES = 7, 16


@dataclass(frozen=True)
class View:
    """Holds the lines that show together. The reader chooses among views by their titles."""

    title: str
    rows: pd.DataFrame
    """This has ``line``, ``time`` and ``mean``, and for bands ``low`` and ``high``."""
    colours: Mapping[str, str]


@dataclass(frozen=True)
class LineChart:
    context: ReportContext[Findings]
    kind: str
    """This says what a line stands for."""
    views: Sequence[View]
    users: int | None = None
    """With this, each share is also given as a number of users."""
    counts_users: bool = False
    """The values are numbers of users, and not shares."""
    axis: str | None = None
    marks: Sequence[float] = ()

    def block(self, caption: str, *still: Block) -> Chart:
        data = {"views": [self._packed(view) for view in self.views]}
        return Chart("lines", data, f"{HOW_TO_READ} {caption}{self.context.stamp}", still)

    def _packed(self, view: View) -> dict[str, Any]:
        rows, unit = view.rows, self.context.unit
        statistics = [name for name in ("mean", "low", "high") if name in rows]
        room = MOST_NUMBERS // (len(self.views) * (len(view.colours) * len(statistics) + 3))
        times, lines = _times_to_keep(rows, room), []
        for name, colour in view.colours.items():
            own = rows[rows["line"] == name].drop_duplicates("time").set_index("time")
            values = own[statistics].dropna(axis="columns", how="all").reindex(times)
            curves = {statistic: _listed(values[statistic].to_numpy()) for statistic in values}
            lines.append({"name": name, "colour": colour, "users": self.users, **curves})
        return {
            "title": view.title,
            "kind": self.kind,
            "isCount": self.counts_users,
            "times": times.tolist(),
            "labels": [label.capitalize() for label in moments(times, unit)],
            "axis": self.axis or time_label(unit),
            "timeScale": 1,
            "marks": list(self.marks),
            "lines": [line for line in lines if "mean" in line],
        }


def moments(times: Numbers, unit: str) -> list[str]:
    return [f"{unit} {time:,.6g}" for time in times]


def _times_to_keep(rows: pd.DataFrame, most: int) -> Numbers:
    """Keep some of every line's own times, as lines need not share them."""
    if rows["time"].nunique() > most:
        grids = {tuple(np.unique(times)) for _, times in rows.groupby("line")["time"]}
        each = max(most // len(grids), _FEWEST_TIMES)
        rows = pd.concat(thinned(pd.DataFrame({"time": grid}), each) for grid in grids)
    return np.unique(rows["time"])


def _listed(values: Numbers) -> list[float | None]:
    """Give None where a line has no value, as JSON cannot say "not a number"."""
    return [None if np.isnan(value) else value for value in rounded(values, _FIGURES).tolist()]
