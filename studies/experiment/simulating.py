"""Cuts an experiment's replicates into batches, and runs them on threads."""

import math
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor

import numpy as np
import pandas as pd

from recspread.common.progress import Progress
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.launches import launches
from recspread.runs.campaigns.worlds import world_of
from recspread.scenarios.schema.experiment import Experiment
from recspread.studies.experiment.designs import Design, design_of
from recspread.studies.experiment.trials import FULL_LAUNCHES, Batch, Trial, run_batch

MOST_COUNTS = 8_000_000
"""A batch has a count for each user in each of its runs, so this bounds its memory."""


def simulate(
    campaign: Campaign,
    settings: Experiment,
    designs: Sequence[Design],
    threads: int,
    progress: Progress,
) -> pd.DataFrame:
    """Give a `Trial` for each replicate and design, in the order of the replicates."""
    stopped = threading.Event()

    def heartbeat(cascades: int) -> None:
        if stopped.is_set():
            raise CancelledError
        progress.advance(cascades)

    runs = (FULL_LAUNCHES + len(designs)) * campaign.replicates * len(campaign.contagion.items)
    trials: list[Trial] = []
    running: deque[Future[list[Trial]]] = deque()
    with progress.stage("Simulating", runs, "cascades"), ThreadPoolExecutor(threads) as pool:
        try:
            for batch in _batches(campaign, settings, designs, threads):
                running.append(pool.submit(run_batch, batch, heartbeat))
                if len(running) > 2 * threads:  # Each hold-out that waits takes memory.
                    trials += running.popleft().result()
            trials += [trial for future in running for trial in future.result()]
        finally:
            stopped.set()
    return pd.DataFrame(sorted(trials, key=lambda trial: trial.replicate))


def _batches(
    campaign: Campaign, settings: Experiment, designs: Sequence[Design], threads: int
) -> Iterator[Batch]:
    """Fit both strategies on each hold-out in turn, and share out its replicates."""
    most = max(MOST_COUNTS // ((FULL_LAUNCHES + len(designs)) * campaign.users), 1)
    for split in range(campaign.splits):
        world = world_of(campaign, split)
        if split and campaign.inputs.rebuild:  # This hold-out has a network of its own.
            inputs, seed = world.campaign.inputs, campaign.scenario.seed
            designs = [design_of(assign, settings, inputs, seed) for assign in settings.assign]
        treatment, control = (list(launches(world, name)) for name in campaign.strategies)
        replicates = np.arange(split, campaign.replicates, campaign.splits)
        size = min(most, math.ceil(campaign.replicates / threads))
        for start in range(0, len(replicates), size):
            own = replicates[start : start + size]
            yield Batch(world.campaign, treatment, control, designs, own)
