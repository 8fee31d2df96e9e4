"""Gives each campaign's replicates in the form from which honest intervals follow.

A split in time is a single sample of later adopters, whose luck all replicates share. So the
campaign is run again with a tenth of those users left out at a time, and what each tenth was worth
becomes part of the noise.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from numpy.typing import NDArray

from recspread.analysis.comparison import values_of
from recspread.analysis.tally import ADOPTED
from recspread.analysis.uncertainty import pseudo_values
from recspread.common.arrays import Numbers
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.scheduling.outcome import Outcome
from recspread.runs.scheduling.runner import Runner


@dataclass(frozen=True)
class Evidence:
    outcome: Outcome
    resampled: Outcome | None = None

    @property
    def clusters(self) -> int:
        return (self.resampled or self.outcome).campaign.clusters

    @cached_property
    def runs(self) -> dict[str, NDArray[Any]]:
        """These have the outcome's means, but only its own runs are real ones."""
        if self.resampled is None:
            return self.outcome.runs
        runs = {name: own.copy() for name, own in self.outcome.runs.items()}
        for name, own in runs.items():
            for field in own.dtype.names or ():
                if field != "half_time":  # It can be missing, and then the mean would move.
                    other = self.resampled.runs[name][field]
                    own[field] = pseudo_values(own[field], other, self.clusters)
        return runs

    def per_item(self, strategy: str, measure: str) -> Numbers:
        """Give a measure's mean over the items, in each replicate."""
        means: Numbers = values_of(self.runs[strategy], measure).mean(axis=1)
        return means

    @property
    def adopted(self) -> NDArray[Any]:
        """Count the adopters, as strategies × replicates × cells."""
        return self._with_the_splits_noise(lambda own: own.counts[:, :, :, ADOPTED].sum(axis=-1))

    @property
    def reach_over_time(self) -> Numbers:
        return self._with_the_splits_noise(lambda own: own.reach_over_time)

    def _with_the_splits_noise(self, read: Callable[[Outcome], NDArray[Any]]) -> NDArray[Any]:
        if self.resampled is None:
            return read(self.outcome)
        whole, resampled = (read(own).swapaxes(0, 1) for own in (self.outcome, self.resampled))
        return pseudo_values(whole, resampled, self.clusters).swapaxes(0, 1)


def needs_resampling(campaign: Campaign) -> bool:
    return campaign.seeding.split is not None and campaign.replicates > 1


def gather(groups: Iterable[list[Campaign]], runner: Runner) -> Iterator[Evidence]:
    """Run campaigns, in groups that share their solutions, and give their evidence in order."""
    sizes: deque[int] = deque()

    def with_resamples() -> Iterator[list[Campaign]]:
        for group in groups:
            sizes.append(len(group))
            yield group
            if needs_resampling(group[0]):
                yield [_resampled(campaign) for campaign in group]

    outcomes = runner.shared_outcomes(with_resamples())
    for first in outcomes:
        size = sizes.popleft()
        if needs_resampling(first.campaign):
            yield from map(Evidence, [first, *islice(outcomes, size - 1)], outcomes)
        else:
            yield Evidence(first)
            yield from map(Evidence, islice(outcomes, size - 1))


def _resampled(campaign: Campaign) -> Campaign:
    scenario = campaign.scenario.model_copy(update={"keep_events": 0, "dispatch": "batch"})
    return replace(campaign, scenario=scenario, is_resampled=True)
