"""Adds up a campaign's chunks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.analysis.columns import Columns, Text
from recspread.analysis.comparison import PARTS, state_field
from recspread.analysis.tally import ADOPTED, FIRST_STATE, new_counts, states_to_count, widened
from recspread.common.errors import InputError, KeyedError
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.scheduling.chunks import EVENT, EXPOSURE, SEED, Chunk

MOST_RUNS = 20_000_000
MOST_KEPT_EVENTS = 100_000_000
_LABELS = ("strategy", "item", "replicate")
_COUNTS, _SPEEDS = ("seeds", "reach"), ("half_time", "peak_speed", "peak_time")
_AUDIENCE = ("shown", "eligible")


class Outcome:
    """Adds up chunks. They hold whole numbers, so their sizes and order make no difference."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign, self.contagion = campaign, campaign.contagion
        self.grid, self.last_event, self.seconds = campaign.grid, 0.0, 0.0
        states = self.contagion.scheme.states
        if taken := set(states) & {*_LABELS, *_COUNTS, *_SPEEDS, *_AUDIENCE, *PARTS, "split"}:
            raise KeyedError("model.compartments.states", f"{taken.pop()!r} names a result column.")
        self._row = {name: row for row, name in enumerate(campaign.strategies)}
        shape = len(self._row), campaign.replicates, len(self.contagion.items)
        if np.prod(shape, dtype=float) > MOST_RUNS:
            raise InputError(f"Strategies × items × replicates is over the limit of {MOST_RUNS:,}.")
        cells = *shape[:2], len(campaign.groups.table)
        measures = FIRST_STATE + states_to_count(self.contagion)
        self.counts = new_counts(*cells, measures, len(self.grid.times()))
        """The axes are strategies × replicates × cells × measures × times."""
        self.is_done = np.zeros(shape, bool)
        """The axes are strategies × replicates × items."""
        self.shown = new_counts(*cells)
        is_grouped = len(campaign.groups.user_cells) > 0
        self.by_user = np.zeros((shape[0], campaign.users if is_grouped else 0), np.int64)
        """If users are grouped, this counts their adoptions in all, as strategies × users."""
        self._runs: Any = np.empty(0)  # The first chunk says which fields it has.
        self._events = [[np.empty(0, EVENT)] for _ in self._row]
        self._seeds = [[np.empty(0, SEED)] for _ in self._row]
        self._exposures = [[np.empty(0, EXPOSURE)] for _ in self._row]
        self._kept = 0
        self.measured = np.empty(0)
        """This has what any probe found, as strategies × replicates × measures × times."""

    def add(self, strategy: str, chunk: Chunk) -> None:
        groups, row, points = self.campaign.groups, self._row[strategy], chunk.counts.shape[-1]
        cells = row, chunk.replicates[:, None], chunk.items
        if self.is_done[cells].any():
            return  # Two runs have saved the same work in one journal.
        self.is_done[cells] = True
        if not self._runs.size:
            self._runs = np.zeros(self.is_done.shape, chunk.runs.dtype)
        self._runs[cells] = chunk.runs
        self.counts = widened(self.counts, points)
        for index, item in enumerate(chunk.items):
            groups.add(
                self.counts[row, ..., :points], chunk.replicates, item, chunk.counts[:, index]
            )
            groups.add(self.shown[row], chunk.replicates, item, chunk.shown[:, index])
        self.by_user[row] += chunk.by_user
        if chunk.measured.size:
            if not self.measured.size:
                self.measured = np.zeros((*self.is_done.shape[:2], *chunk.measured.shape[1:]))
            self.measured[row, chunk.replicates] = chunk.measured
        self.last_event = max(self.last_event, float(chunk.last_event))
        self.seconds += float(chunk.seconds)
        self._events[row].append(chunk.events)
        self._seeds[row].append(chunk.seeds)
        self._exposures[row].append(chunk.exposures)
        self._kept += len(chunk.events) + len(chunk.seeds) + len(chunk.exposures)
        if self._kept > MOST_KEPT_EVENTS:
            raise KeyedError(
                "keep_events", f"This keeps over {MOST_KEPT_EVENTS:,} events. Lower it."
            )

    def rows_done(self, strategy: str) -> NDArray[np.bool_]:
        """Say which of a strategy's cascades are done, as replicates × items."""
        return np.asarray(self.is_done[self._row[strategy]])

    @property
    def reach_over_time(self) -> NDArray[np.float64]:
        """Return the adopters per item, as strategies × replicates × the grid's times."""
        adopters = self.counts[:, :, 0, ADOPTED].cumsum(axis=-1)
        return np.asarray(adopters / len(self.contagion.items))

    @property
    def within_reach(self) -> float:
        """Return how many users could adopt an item, on average."""
        return float(self._runs["within_reach"].mean())

    @property
    def nothing_spread(self) -> bool:
        """Say whether every adopter in every run was a seed or had the item before."""
        runs = self._runs
        return bool((runs["reach"] <= runs["seeds"] + runs["prior_adopters"]).all())

    @property
    def clipped_share(self) -> float:
        return float(self._runs["clipped_share"].mean())

    @property
    def guarantee(self) -> float:
        """Return the weakest guarantee of strategy optimal over items and hold-outs, or else 1."""
        return float(self._runs["guarantee"].min())

    @property
    def runs(self) -> dict[str, NDArray[Any]]:
        """Return each strategy's runs, as replicates × items with a field for each measure."""
        return dict(zip(self._row, self._runs, strict=True))

    def kept_tables(self) -> dict[str, Columns]:
        """Give the seeds, events and any exposures of the replicates that keep them."""
        tables = {"seeds": self._kept_table(self._seeds), "events": self._kept_table(self._events)}
        if self.campaign.scenario.keep_exposures:
            tables["exposures"] = self._kept_table(self._exposures)
        return tables

    def run_table(self) -> Columns:
        runs = self._runs.transpose(0, 2, 1)
        strategy, item, replicate = np.indices(runs.shape).reshape(3, -1)
        runs, states = runs.ravel(), self.contagion.scheme.states
        columns: Columns = {"strategy": Text(list(self._row), strategy)}
        columns |= {"item": Text(self.contagion.item_ids, item), "replicate": replicate}
        columns |= {name: runs[name].astype(np.int64) for name in _COUNTS}
        columns |= {name: runs[name].copy() for name in _SPEEDS}
        columns |= {name: runs[state_field(at)].astype(np.int64) for at, name in enumerate(states)}
        columns |= {name: runs[name].astype(np.int64) for name in _AUDIENCE}
        return columns | {"split": replicate % self.campaign.splits}

    def _kept_table(self, parts: list[list[NDArray[Any]]]) -> Columns:
        """Join the kept records a column at a time, since they can be as large as the network."""

        def column(name: str) -> NDArray[Any]:
            return np.concatenate([records[name] for part in parts for records in part])

        sizes = [sum(map(len, part)) for part in parts]
        strategy = np.repeat(np.arange(len(parts), dtype=np.int32), sizes)
        order = np.lexsort((column("replicate"), column("item"), strategy))
        users = self.contagion.network.users
        ids = {"item": self.contagion.item_ids, "user": users, "source": users}
        ids["state"] = self.contagion.scheme.states
        columns: Columns = {"strategy": Text(list(self._row), strategy)}
        for name in parts[0][0].dtype.names or ():
            values = column(name)[order]
            columns[name] = Text(ids[name], values) if name in ids else values
        return columns
