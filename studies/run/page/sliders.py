"""Lets the reader move the rates, and says who leads at each position of the sliders."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from recspread.analysis.figures.axes import time_label
from recspread.common.arrays import Numbers
from recspread.common.wording import amount
from recspread.output.page.blocks import Block, Chart
from recspread.studies.run.other_rates import FACTORS
from recspread.studies.run.page.context import RunContext
from recspread.studies.run.page.curves import bands
from recspread.studies.shared.page.line_charts import moments

_LOG_STEP, _TINY = 1e-4, 1e-12
_STILL = "With scripts on, a browser shows sliders here that redraw the curves at other rates."


def sliders_section(context: RunContext) -> Iterator[Block]:
    if not (tables := context.result.page_tables()):
        return
    table, clocks, unit = tables["by_hazard"], tables["clocks"], context.unit
    decays, times = clocks["decay"].unique(), clocks["time"].unique()
    by_clock = clocks["hazard"].to_numpy().reshape(len(decays), -1)
    beta0s = [f"{amount(beta0)}/{unit}" for beta0 in clocks["beta0"].iloc[0] * FACTORS]
    leads, still = [], _STILL
    if context.same_world and len(context.strategies) > 1:
        at_decay = " at this decay" if decays.any() else ""
        leaders = [_leaders(table, FACTORS * end) for end in by_clock[:, -1]]
        leads = [
            {
                "here": [_who_leads(name) for name in own],
                "along": f"Along the slider for beta0{at_decay}, {_changes(own, beta0s)}",
            }
            for own in leaders
        ]
        still = (
            "If the rate of word of mouth (beta0) were from a quarter to four times the "
            f"scenario's, then at the end {_changes(leaders[len(leaders) // 2], beta0s)} "
            f"{_fewer(context)}{_STILL}"
        )
    data = {
        "factors": FACTORS.tolist(),
        "beta0s": beta0s,
        "decays": [f"{amount(decay)}/{unit}" for decay in decays],
        "clocks": by_clock.tolist(),
        "hazards": table["hazard"].unique().tolist(),
        "lines": [_line(context, table, name) for name in context.colours],
        "packing": {"logStep": _LOG_STEP, "tiny": _TINY},
        "leads": leads,
        "times": times.tolist(),
        "labels": [label.capitalize() for label in moments(times, unit)],
        "axis": time_label(unit),
    }
    yield Chart("rates", data, _caption(context, has_decay=bool(decays.any())), [still])


def _line(context: RunContext, table: pd.DataFrame, strategy: str) -> dict[str, Any]:
    rows = table[table["strategy"] == strategy]
    statistics = ["mean", "low", "high"] if context.has_bands else ["mean"]
    return {
        "name": strategy,
        "colour": context.colours[strategy],
        "users": context.record.users,
        "packed": [_packed(rows[name].to_numpy()) for name in statistics],
    }


def _packed(shares: Numbers) -> list[int]:
    """Write a curve as the steps of its logarithm, which take under half the room of its digits."""
    steps = np.diff(np.round(np.log1p(shares / _TINY) / _LOG_STEP), prepend=0)
    return [int(step) for step in steps]


def _leaders(table: pd.DataFrame, hazards: Numbers) -> list[str | None]:
    """Name the clear leader, if any, at each of these hazards, which the table has."""
    recorded, clear = table["hazard"].unique(), table[table["leads"]]
    names = dict(zip(clear["hazard"], clear["strategy"], strict=True))
    return [names.get(recorded[np.abs(recorded - hazard).argmin()]) for hazard in hazards]


def _who_leads(leader: str | None) -> str:
    if leader is None:
        return "At the end, no strategy clearly leads."
    return f"At the end, {leader} leads, beyond the noise."


def _changes(leaders: list[str | None], beta0s: list[str]) -> str:
    """Say over which rates each strategy leads, as the end of a sentence."""
    names = set(leaders) - {None}
    if not names:
        return "no strategy clearly leads at any rate."
    if len(set(leaders)) == 1:
        return f"{leaders[0]} leads all the way from {beta0s[0]} to {beta0s[-1]}."
    stretches = []
    for name, places in groupby(range(len(leaders)), leaders.__getitem__):
        first, *others = (beta0s[place] for place in places)
        where = f"from {first} to {others[-1]}" if others else f"at {first}"
        stretches += [f"{name} leads {where}"] if name else []
    text = ", and ".join(stretches) + "."
    if len(names) > 1:
        text = f"the lead changes hands: {text}"
    return text + (" Elsewhere no lead is clear." if None in leaders else "")


def _caption(context: RunContext, has_decay: bool) -> str:
    text = "beta0 is the rate at which an adopter passes an item to one neighbour"
    text += ", and decay is how fast that rate fades. " if has_decay else ". "
    text += (
        "A slider runs from a quarter to four times the scenario's rate, and all else stays as it "
        "is. The curves are those that a run at these rates would give. "
    )
    return (
        text
        + _fewer(context)
        + bands(context, replicates=_used(context))
        + context.left_out
        + context.stamp
    )


def _used(context: RunContext) -> int:
    return int(context.result.page_tables()["by_hazard"]["replicates"].iloc[0])


def _fewer(context: RunContext) -> str:
    used, run = _used(context), context.result.scenario["replicates"]
    if used == run:
        return ""
    return (
        f"To save time, this uses the first {used:,} of the {run:,} replicates, so it differs a "
        "little from the rest of the page, and may find fewer leads. "
    )
