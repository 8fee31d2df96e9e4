"""Cutting a campaign into jobs, and running them on all cores."""

import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait

import numpy as np

from recspread.engine.contagion import Contagion
from recspread.engine.driver import Driver
from recspread.engine.errors import InputError
from recspread.scenarios.campaign import Campaign
from recspread.scenarios.jobs import Job
from recspread.scenarios.launches import launches
from recspread.scenarios.outcome import Outcome
from recspread.scenarios.progress import Progress, showing_compilation
from recspread.scenarios.worlds import world_of

_NUMBERS_PER_JOB = 4_000_000  # seeds and counts, which bounds a job's memory
_JOBS_PER_THREAD = 2


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def simulate(
    campaign: Campaign, contagions: Sequence[Contagion], threads: int | None, progress: Progress
) -> list[Outcome]:
    """Run the campaign under each contagion, with the same fits, seeds and draws."""
    threads = all_cores() if threads is None else threads
    if not 1 <= threads <= 1024:
        raise InputError(f"The number of threads must be from 1 to 1,024, not {threads}.")
    outcomes = {contagion: Outcome(campaign, contagion) for contagion in contagions}
    with showing_compilation(progress):
        for contagion in contagions:
            items = contagion.queues()[0]
            Driver(contagion, items, [None] * len(items))
    stopped = threading.Event()

    def beat(cascades: int) -> None:
        if stopped.is_set():
            raise CancelledError
        progress.advance(cascades)

    def collect(futures: set[Future[Job]]) -> set[Future[Job]]:
        done, running = wait(futures, return_when=FIRST_COMPLETED)
        for job in map(Future.result, done):
            outcomes[job.contagion].add(job)
        return running

    total = len(contagions) * len(campaign.strategies) * len(campaign.contagion.items)
    total *= campaign.scenario.replicates
    with progress.stage("Simulating", total, "cascades"), ThreadPoolExecutor(threads) as pool:
        try:
            running: set[Future[Job]] = set()
            for job in _jobs(campaign, list(outcomes.values()), threads, beat):
                running.add(pool.submit(job.run))
                if len(running) > _JOBS_PER_THREAD * threads:
                    running = collect(running)
            while running:
                running = collect(running)
        finally:
            stopped.set()
    return list(outcomes.values())


def _jobs(
    campaign: Campaign, outcomes: list[Outcome], threads: int, beat: Callable[[int], None]
) -> Iterator[Job]:
    """Lazily, so that recommenders are fitted while earlier jobs run, and few scores are held."""
    units = campaign.splits * len(campaign.strategies) * len(campaign.contagion.queues())
    for split in range(campaign.splits):
        world = world_of(campaign, split)
        replicates = np.arange(split, campaign.scenario.replicates, campaign.splits)
        for strategy in campaign.strategies:
            for group in launches(world, strategy):
                numbers = sum(launch.audience.most + len(launch.history) for launch in group)
                numbers += len(group) * outcomes[0].counts[0, 0].size
                pieces = max(numbers * len(replicates) / _NUMBERS_PER_JOB, threads / units)
                for piece in np.array_split(replicates, min(math.ceil(pieces), len(replicates))):
                    for outcome in outcomes:
                        yield Job(campaign, outcome.contagion, strategy, group, piece, beat)
