"""Cuts campaigns into jobs, keeps the workers busy, and adds up what comes back."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace

import numpy as np

from recspread.common.progress import Progress
from recspread.engine.contagion import Contagion
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.launches import launches
from recspread.runs.campaigns.participants import probe_of, processes_of
from recspread.runs.campaigns.worlds import world_of
from recspread.runs.scheduling.chunks import Chunk
from recspread.runs.scheduling.jobs import Job
from recspread.runs.scheduling.journal import Journal
from recspread.runs.scheduling.outcome import Outcome
from recspread.runs.scheduling.workers import Workers

_NUMBERS_PER_JOB = 4_000_000  # seeds and counts, which bounds a job's memory
_JOBS_PER_WORKER = 3


class Runner:
    def __init__(
        self, workers: Workers, progress: Progress, journal: Journal | None = None
    ) -> None:
        self.workers, self.progress, self.journal = workers, progress, journal
        self.resumed = 0
        """This counts the cascades that came from the journal."""
        self._running: dict[Future[Chunk], tuple[Outcome, str, Job, Contagion]] = {}

    def outcomes(self, campaigns: Iterable[Campaign]) -> Iterator[Outcome]:
        """Give the outcomes in order. The next campaign starts while the last one's jobs finish."""
        unfinished: deque[Outcome] = deque()
        for campaign in campaigns:
            self.workers.prepare(campaign.contagion)
            unfinished.append(self._resumed(campaign))
            for strategy, job, contagion in _jobs(unfinished[-1], self.workers.count):
                self._submit(unfinished[-1], strategy, job, contagion)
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
            cascades = int(outcome.is_done.sum())
            self.resumed += cascades
            self.progress.advance(cascades)
        return outcome

    def _submit(self, outcome: Outcome, strategy: str, job: Job, contagion: Contagion) -> None:
        self._running[self.workers.submit(job, contagion)] = outcome, strategy, job, contagion

    def _collect(self) -> None:
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            outcome, strategy, job, contagion = self._running.pop(future)
            chunk = future.result()
            rest = job.replicates[len(chunk.replicates) :]
            if len(rest):
                # Halving what is left lets an idle worker take a share.
                has_idle_worker = len(self._running) + 1 < self.workers.count
                pieces = 2 if has_idle_worker and len(rest) > 1 else 1
                for piece in np.array_split(rest, pieces):
                    self._submit(outcome, strategy, replace(job, replicates=piece), contagion)
            outcome.add(strategy, chunk)
            if self.journal and (fingerprint := outcome.campaign.fingerprint):
                self.journal.add(fingerprint, strategy, chunk)


def _jobs(outcome: Outcome, workers: int) -> Iterator[tuple[str, Job, Contagion]]:
    """Cut what is not yet done into jobs.

    This is lazy, so that recommenders are fitted while earlier jobs run, and few scores are held.
    """
    campaign, scenario = outcome.campaign, outcome.campaign.scenario
    fewest_jobs = campaign.splits * len(campaign.strategies) * len(campaign.together)
    for split in range(campaign.splits):
        world = world_of(campaign, split)
        settings = Job(
            launches=[],
            replicates=np.arange(split, scenario.replicates, campaign.splits),
            seed=scenario.seed,
            unit=scenario.time.unit,
            dispatch=scenario.dispatch,
            keep_events=scenario.keep_events,
            keep_exposures=scenario.keep_exposures,
            always_accept=campaign.always_accepts,
            grid=outcome.grid,
            user_cells=world.campaign.groups.user_cells,
            probe=probe_of(world),
        )
        for strategy in campaign.strategies:
            if (is_done := outcome.rows_done(strategy)[settings.replicates]).all():
                continue
            job = replace(settings, processes=processes_of(world, strategy))
            for group in launches(world, strategy):
                wanted = job.replicates[~is_done[:, campaign.contagion.columns[group[0].item.id]]]
                numbers = sum(launch.audience.most + len(launch.prior_adopters) for launch in group)
                numbers += len(group) * outcome.counts[0, 0].size
                pieces = math.ceil(
                    max(numbers * len(wanted) / _NUMBERS_PER_JOB, workers / fewest_jobs)
                )
                for piece in np.array_split(wanted, pieces):
                    if len(piece):
                        part = replace(job, launches=group, replicates=piece)
                        yield strategy, part, world.campaign.contagion
