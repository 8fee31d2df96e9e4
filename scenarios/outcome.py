"""The counts of all jobs, added up, and the tables that they give."""

from collections import defaultdict

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.comparison import comparison_table, summary_table
from recspread.analysis.curves import curve_table
from recspread.analysis.equity import equity_tables
from recspread.analysis.tally import ADOPTED, FIRST_STATE, new_counts, widened
from recspread.engine.contagion import Contagion
from recspread.engine.errors import InputError, KeyedError
from recspread.scenarios.campaign import Campaign
from recspread.scenarios.jobs import Job

MOST_RUNS = 50_000_000
_LABELS = {"strategy": "str", "item": "str", "replicate": "int64"}
_EVENTS = _LABELS | {"time": "float64", "user": "str", "source": "str", "state": "str"}
_SEEDS = _LABELS | {"user": "str", "time": "float64", "accepted": "bool"}
_MEASURES = ("seeds", "reach", "half_time", "peak_speed", "peak_time")
_SETTING = ("split", "shown", "eligible")


class Outcome:
    """Whole numbers are added, so the order in which jobs finish makes no difference."""

    def __init__(self, campaign: Campaign, contagion: Contagion) -> None:
        self.campaign, self.contagion = campaign, contagion
        self.grid, self.last_event, self.seconds = campaign.scenario.time.grid, 0.0, 0.0
        states, replicates = contagion.scheme.states, campaign.scenario.replicates
        if taken := set(states) & {*_LABELS, *_MEASURES, *_SETTING}:
            raise KeyedError("model.compartments.states", f"{taken.pop()!r} names a result column.")
        self._row = {name: row for row, name in enumerate(campaign.strategies)}
        self._column = {item: column for column, item in enumerate(contagion.item_ids)}
        shape = len(self._row), replicates, len(self._column)
        if np.prod(shape, dtype=float) > MOST_RUNS:
            raise InputError(f"Strategies × items × replicates is over the limit of {MOST_RUNS:,}.")
        self._runs = {name: np.zeros(shape) for name in (*_MEASURES, *states, *_SETTING)}
        self._shown = new_counts(*shape[:2], len(campaign.groups.table))
        self.counts = new_counts(
            *self._shown.shape, FIRST_STATE + len(states), len(self.grid.times())
        )
        """Strategies × replicates × cells × measures × times."""
        self._within_reach, self._clipped = np.zeros((2, campaign.splits, *shape[::2]))
        self._kept: dict[str, dict[tuple[int, int, int], list[pd.DataFrame]]] = defaultdict(dict)

    def add(self, job: Job) -> None:
        campaign, row, replicates = self.campaign, self._row[job.strategy], job.replicates
        rows = slice(replicates[0], replicates[-1] + 1, campaign.splits)
        self.seconds += job.seconds
        for launch in job.launches:
            (tally, index), column = job.tallies[launch.item.id], self._column[launch.item.id]
            self.last_event = max(self.last_event, tally.last_event)
            self.counts = widened(self.counts, len(tally.times))
            totals, shown = (
                self.counts[row, rows, ..., : len(tally.times)],
                job.shown[launch.item.id],
            )
            campaign.groups.add(totals, column, tally.counts[:, index])
            campaign.groups.add(self._shown[row, rows], column, shown)
            final = tally.final_states(index, campaign.users).T
            values = tally.runs(index) | dict(zip(self.contagion.scheme.states, final, strict=True))
            values |= {"split": replicates % campaign.splits, "shown": shown[:, 0]}
            for name, value in {**values, "eligible": launch.eligible(campaign.users)}.items():
                self._runs[name][row, rows, column] = value
            if replicates[0] < campaign.splits:
                at = replicates[0], row, column
                self._within_reach[at] = self.contagion.within_reach(launch.affinity)
                self._clipped[at] = self.contagion.clipped_share(launch.item, launch.affinity)
        place = row, self._column[job.launches[0].item.id], int(replicates[0])
        self._kept["events"][place], self._kept["seeds"][place] = job.events, job.seeds

    @property
    def within_reach(self) -> float:
        """How many users could adopt an item through a friend, on average."""
        return float(self._within_reach.mean())

    @property
    def clipped_share(self) -> float:
        return float(self._clipped.mean())

    @property
    def runs(self) -> dict[str, dict[str, NDArray[np.float64]]]:
        """For each strategy and measure: replicates × items."""
        return {
            strategy: {name: values[row] for name, values in self._runs.items()}
            for strategy, row in self._row.items()
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        campaign, clusters = self.campaign, self.campaign.clusters
        states, groups = self.contagion.scheme.states, campaign.groups
        curves, by_group, equity = {}, {}, {}
        for strategy, row in self._row.items():
            counts = self.counts[row]
            curves[strategy] = curve_table(
                counts, groups, states, self.grid, self.last_event, clusters
            )
            adopted = counts[:, :, ADOPTED].sum(axis=-1)
            by_group[strategy], equity[strategy] = equity_tables(
                groups, self._shown[row], adopted, clusters
            )
        return {
            "runs": self._run_table(),
            "curves": _stacked(curves),
            "summary": summary_table(self.runs, clusters),
            "comparison": comparison_table(self.runs, clusters),
            "groups": _stacked(by_group),
            "equity": _stacked(equity),
            "seeds": self._kept_table("seeds", _SEEDS),
            "events": self._kept_table("events", _EVENTS),
        }

    def _run_table(self) -> pd.DataFrame:
        levels = [list(self._row), list(self._column), range(self.campaign.scenario.replicates)]
        table = pd.MultiIndex.from_product(levels, names=list(_LABELS)).to_frame(index=False)
        for name, values in self._runs.items():
            is_count = name not in _MEASURES[2:]
            table[name] = values.transpose(0, 2, 1).ravel().astype(np.int64 if is_count else float)
        return table

    def _kept_table(self, name: str, columns: dict[str, str]) -> pd.DataFrame:
        parts = [part for _, tables in sorted(self._kept[name].items()) for part in tables]
        table = pd.concat(parts) if parts else pd.DataFrame(columns=list(columns))
        table = table.astype(columns)
        keys = table["replicate"], table["item"].map(self._column), table["strategy"].map(self._row)
        return table.iloc[np.lexsort(keys)].reset_index(drop=True)


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    stacked = pd.concat(tables, names=["strategy", None]).reset_index("strategy")
    return stacked.reset_index(drop=True).astype({"strategy": "str"})
