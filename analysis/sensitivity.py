"""Compares strategies over strengths of word of mouth, and finds where the lead changes hands."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from recspread.analysis.columns import Columns, Text
from recspread.analysis.comparison import LEVEL
from recspread.analysis.uncertainty import intervals
from recspread.common.arrays import Numbers


class Reversal(NamedTuple):
    """A rival leads from one rate to another. An end beyond the rates tried is None."""

    background: str
    rival: str
    start: float | None
    stop: float | None


@dataclass(frozen=True)
class Sensitivity:
    strategies: list[str]
    key: str
    """This names what ``rates`` are values of."""
    rates: Numbers
    own: int
    """The scenario's rate is at this position."""
    reach: dict[str, Numbers]
    """Each background has strategies × rates × replicates. The scenario's own comes first."""
    clusters: int

    @property
    def leader(self) -> str:
        """Name the strategy that reaches the most under the scenario's own assumptions."""
        reach = next(iter(self.reach.values()))
        return self.strategies[int(reach[:, self.own].mean(axis=1).argmax())]

    def reversals(self) -> list[Reversal]:
        """List where a rival clearly beats the leader, whom elsewhere it clearly loses to."""
        found = []
        for rival in self.strategies:
            leads = {background: self._lead(background, rival) for background in self.reach}
            if any((_is_clear(lead) & (lead["mean"] < 0)).any() for lead in leads.values()):
                for background, lead in leads.items():
                    found += [Reversal(background, rival, *ends) for ends in self._stretches(lead)]
        return sorted(found, key=lambda one: list(self.reach).index(one.background))

    def _lead(self, background: str, rival: str) -> dict[str, Numbers]:
        own, other = (
            self.reach[background][self.strategies.index(n)] for n in (rival, self.leader)
        )
        return intervals(np.round(own - other, 9), self.clusters, -np.inf, np.inf)

    def _stretches(self, lead: dict[str, Numbers]) -> Iterator[tuple[float | None, float | None]]:
        """Give the ends of each run of rates with a lead, if that is clear at any of them."""
        gap, is_clear = lead["mean"], _is_clear(lead)
        edges = np.flatnonzero(np.diff(gap > 0, prepend=False, append=False))

        def crossing(after: int) -> float | None:
            if after in (0, len(gap)):
                return None
            share = gap[after - 1] / (gap[after - 1] - gap[after])
            return float(np.interp(share, [0, 1], self.rates[after - 1 : after + 1]))

        for start, stop in edges.reshape(-1, 2).tolist():
            if is_clear[start:stop].any():
                yield crossing(start), crossing(stop)

    def table(self) -> Columns:
        """Give each strategy's reach, and its paired lead over the best of the others."""
        reach = np.array(list(self.reach.values()))
        background, strategy, rate = np.indices(reach.shape[:3]).reshape(3, -1)
        best, second = np.moveaxis(np.argsort(-reach.mean(axis=3), axis=1)[:, :2], 1, 0)
        versus = np.where(
            strategy == best[background, rate], second[background, rate], best[background, rate]
        )
        own = reach[background, strategy, rate]
        found = intervals(own, self.clusters, 0.0, np.inf)
        lead = intervals(own - reach[background, versus, rate], self.clusters, -np.inf, np.inf)
        return {
            "strategy": Text(self.strategies, strategy),
            "background": Text(list(self.reach), background),
            self.key: self.rates[rate],
            "versus": Text(self.strategies, versus),
            **{"lead": lead["mean"], "lead_low": lead["low"], "lead_high": lead["high"]},
            **{name: found[name] for name in ("mean", "low", "high")},
        }


def _is_clear(lead: dict[str, Numbers]) -> np.ndarray:
    return lead["p_value"] < LEVEL
