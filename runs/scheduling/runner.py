"""Keeps the workers busy with campaigns' jobs, and adds up what comes back."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace

import numpy as np

from recspread.common.progress import Progress
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.scheduling.chunks import Chunk
from recspread.runs.scheduling.cutting import Task, tasks
from recspread.runs.scheduling.journal import Journal
from recspread.runs.scheduling.outcome import Outcome
from recspread.runs.scheduling.workers import Workers

_JOBS_PER_WORKER = 3


class Runner:
    def __init__(
        self, workers: Workers, progress: Progress, journal: Journal | None = None
    ) -> None:
        self.workers, self.progress, self.journal = workers, progress, journal
        self.resumed = 0
        """This counts the cascades that came from the journal."""
        self.checked = 0
        """This counts the cascades in which SimPy confirmed the solver."""
        self._running: dict[Future[list[Chunk]], Task] = {}

    def outcomes(self, campaigns: Iterable[Campaign]) -> Iterator[Outcome]:
        return self.shared_outcomes([campaign] for campaign in campaigns)

    def shared_outcomes(self, groups: Iterable[list[Campaign]]) -> Iterator[Outcome]:
        """Give the outcomes in order, of campaigns in groups that share their solutions.

        The next group starts while the last one's jobs finish.
        """
        unfinished: deque[Outcome] = deque()
        for group in groups:
            self.workers.prepare(group[0])
            outcomes = [self._resumed(campaign) for campaign in group]
            unfinished += outcomes
            self._start(outcomes)
            del outcomes
            while unfinished and unfinished[0].is_done.all():
                yield unfinished.popleft()
        while self._running:
            self._collect()
        while unfinished:
            yield unfinished.popleft()

    def _start(self, outcomes: list[Outcome]) -> None:
        for task in tasks(outcomes, self.workers.count):
            self._submit(task)
            while len(self._running) > _JOBS_PER_WORKER * self.workers.count:
                self._collect()

    def _resumed(self, campaign: Campaign) -> Outcome:
        outcome = Outcome(campaign)
        if self.journal and campaign.fingerprint:
            for strategy, chunk in self.journal.chunks(campaign.fingerprint):
                outcome.add(strategy, chunk)
            cascades = int(outcome.is_done.sum())
            self.resumed += cascades
            self.progress.advance(cascades)
        return outcome

    def _submit(self, task: Task) -> None:
        self._running[self.workers.submit(task.job, task.contagions)] = task

    def _collect(self) -> None:
        for future in wait(self._running, return_when=FIRST_COMPLETED).done:
            task, chunks = self._running.pop(future), future.result()
            rest = task.job.replicates[len(chunks[0].replicates) :]
            if len(rest):
                # Halving what is left lets an idle worker take a share.
                has_idle_worker = len(self._running) + 1 < self.workers.count
                pieces = 2 if has_idle_worker and len(rest) > 1 else 1
                for piece in np.array_split(rest, pieces):
                    job = replace(task.job, replicates=piece, spot_checks=False)
                    self._submit(replace(task, job=job))
            for outcome, chunk in zip(task.outcomes, chunks, strict=True):
                outcome.add(task.strategy, chunk)
                self.checked += int(chunk.checked)
                if self.journal and (fingerprint := outcome.campaign.fingerprint):
                    self.journal.add(fingerprint, task.strategy, chunk)
