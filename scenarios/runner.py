"""Cutting campaigns into jobs, keeping the workers busy, and adding up what comes back."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace

import numpy as np

from recspread.scenarios.campaign import Campaign
from recspread.scenarios.chunks import Chunk, Journal
from recspread.scenarios.jobs import Job
from recspread.scenarios.launches import launches
from recspread.scenarios.outcome import Outcome
from recspread.scenarios.panels import panel_of
from recspread.scenarios.progress import Progress
from recspread.scenarios.rounds import rounds_of
from recspread.scenarios.workers import Workers
from recspread.scenarios.worlds import world_of

_NUMBERS_PER_JOB = 4_000_000  # seeds and counts, which bounds a job's memory
_JOBS_PER_WORKER = 3


class Runner:
    def __init__(
        self, workers: Workers, progress: Progress, journal: Journal | None = None
    ) -> None:
        self.workers, self.progress, self.journal = workers, progress, journal
        self.resumed = 0
        """How many cascades came from the journal."""
        self._running: dict[Future[Chunk], tuple[Outcome, str, Job]] = {}

    def outcomes(self, campaigns: Iterable[Campaign]) -> Iterator[Outcome]:
        """In order. The next campaign starts while the last one's jobs finish."""
        unfinished: deque[Outcome] = deque()
        for campaign in campaigns:
            self.workers.prepare(campaign.contagion)
            unfinished.append(self._resumed(campaign))
            for strategy, job in _jobs(unfinished[-1], self.workers.count):
                self._submit(unfinished[-1], strategy, job)
                while len(self._running) > _JOBS_PER_WORKER * self.workers.count:
                    self._collect()
            while unfinished and unfinished[0].is_done.all():
                yield unfinished.popleft()
        while self._running:
            self._collect()
        yield from unfinished

    def _resumed(self, campaign: Campaign) -> Outcome:
        outcome = Outcome(campaign)
        if self.journal and campaign.fingerprint:
            for strategy, chunk in self.journal.chunks(campaign.fingerprint):
                outcome.add(strategy, chunk)
            self.resumed += (cascades := int(outcome.is_done.sum()))
            self.progress.advance(cascades)
        return outcome

    def _submit(self, outcome: Outcome, strategy: str, job: Job) -> None:
        self._running[self.workers.submit(job, outcome.contagion)] = outcome, strategy, job

    def _collect(self) -> None:
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            (outcome, strategy, job), chunk = self._running.pop(future), future.result()
            if len(rest := job.replicates[len(chunk.replicates) :]):
                # Halving what is left lets an idle worker take a share.
                idle = len(self._running) + 1 < self.workers.count
                for piece in np.array_split(rest, min(1 + idle, len(rest))):
                    self._submit(outcome, strategy, replace(job, replicates=piece))
            outcome.add(strategy, chunk)
            if self.journal and (fingerprint := outcome.campaign.fingerprint):
                self.journal.add(fingerprint, strategy, chunk)


def _jobs(outcome: Outcome, workers: int) -> Iterator[tuple[str, Job]]:
    """Lazily, so that recommenders are fitted while earlier jobs run, and few scores are held."""
    campaign, scenario = outcome.campaign, outcome.campaign.scenario
    units = campaign.splits * len(campaign.strategies) * len(campaign.together)
    settings = Job(
        launches=[],
        replicates=np.arange(0),
        seed=scenario.seed,
        dispatch=scenario.dispatch,
        keep_events=scenario.keep_events,
        keep_exposures=scenario.keep_exposures,
        always_accept=campaign.always_accepts,
        actions=campaign.actions,
        grid=outcome.grid,
        user_cells=campaign.groups.user_cells,
    )
    for split in range(campaign.splits):
        world, replicates = (
            world_of(campaign, split),
            np.arange(split, scenario.replicates, campaign.splits),
        )
        panel = panel_of(world)
        for strategy in campaign.strategies:
            if (is_done := outcome.rows_done(strategy)[replicates]).all():
                continue
            job = replace(settings, rounds=rounds_of(world, strategy), panel=panel)
            for group in launches(world, strategy):
                wanted = replicates[~is_done[:, campaign.contagion.columns[group[0].item.id]]]
                numbers = sum(launch.audience.most + len(launch.veterans) for launch in group)
                numbers += len(group) * outcome.counts[0, 0].size
                pieces = math.ceil(max(numbers * len(wanted) / _NUMBERS_PER_JOB, workers / units))
                for piece in np.array_split(wanted, pieces):
                    if len(piece):
                        yield strategy, replace(job, launches=group, replicates=piece)
