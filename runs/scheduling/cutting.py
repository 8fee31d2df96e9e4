"""Cuts what is not yet done of some campaigns, which share their solutions, into jobs."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recspread.engine.contagion import Contagion
from recspread.runs.campaigns.launches import Launch, shared_launches
from recspread.runs.campaigns.participants import probe_of, processes_of
from recspread.runs.campaigns.worlds import World, worlds_of
from recspread.runs.scheduling.jobs import Job
from recspread.runs.scheduling.outcome import Outcome

# A job's seeds and counts are best kept within the cache, but it also costs a little for each user.
_NUMBERS_PER_JOB, _NUMBERS_PER_USER, _MOST_NUMBERS = 1_000_000, 10, 4_000_000
_MOST_POINTS_WITH_OWN_ROOM = 4


@dataclass(frozen=True)
class Task:
    """Holds a job with each of its points' contagion, and the outcome that awaits its chunk."""

    strategy: str
    job: Job
    contagions: list[Contagion]
    outcomes: list[Outcome]


def tasks(outcomes: Sequence[Outcome], workers: int) -> Iterator[Task]:
    """Cut lazily, so that recommenders are fitted while jobs run, and few scores are held."""
    campaign = outcomes[0].campaign
    fewest_jobs = campaign.splits * len(campaign.strategies) * len(campaign.together)
    spot_checks = True
    for split in range(campaign.splits):
        worlds = worlds_of([outcome.campaign for outcome in outcomes], split)
        settings = replace(_settings(worlds[0], split), counts_anyway=campaign.counts_anyway)
        for strategy in campaign.strategies:
            are_done = [outcome.rows_done(strategy)[settings.replicates] for outcome in outcomes]
            if all(is_done.all() for is_done in are_done):
                continue
            job = replace(settings, processes=processes_of(worlds[0], strategy))
            for launches in shared_launches(worlds, strategy):
                column = campaign.contagion.columns[launches[0][0].item.id]
                for wanted, points in _by_wanted([~is_done[:, column] for is_done in are_done]):
                    own = [outcomes[point] for point in points]
                    contagions = [worlds[point].campaign.contagion for point in points]
                    whole = replace(
                        job,
                        launches=[launches[point] for point in points],
                        grids=[outcome.grid for outcome in own],
                    )
                    rows = job.replicates[wanted]
                    size = _share_of_a_job(whole.launches, own) * len(rows)
                    for piece in np.array_split(rows, math.ceil(max(size, workers / fewest_jobs))):
                        if len(piece):
                            part = replace(whole, replicates=piece, spot_checks=spot_checks)
                            yield Task(strategy, part, contagions, own)
                            spot_checks = False


def _settings(world: World, split: int) -> Job:
    campaign, scenario = world.campaign, world.campaign.scenario
    return Job(
        launches=[],
        grids=[],
        replicates=np.arange(split, campaign.replicates, campaign.splits),
        seed=scenario.seed,
        unit=scenario.time.unit,
        dispatch=scenario.dispatch,
        keep_events=scenario.keep_events,
        keep_exposures=scenario.keep_exposures,
        always_accept=campaign.always_accepts,
        user_cells=campaign.groups.user_cells,
        probe=probe_of(world),
    )


def _by_wanted(wanted: list[NDArray[np.bool_]]) -> list[tuple[NDArray[np.bool_], list[int]]]:
    """Gather the points that still want the same replicates. They differ only after a resume."""
    points = defaultdict(list)
    for point, rows in enumerate(wanted):
        points[rows.tobytes()].append(point)
    return [(wanted[alike[0]], alike) for alike in points.values()]


def _share_of_a_job(launches: list[list[Launch]], outcomes: list[Outcome]) -> float:
    """Give the share of a job's memory that one replicate of all these points takes."""
    seeds = {
        id(own.audience): own.audience.most + len(own.prior_adopters)
        for group in launches
        for own in group
    }
    counts = len(launches[0]) * sum(outcome.counts[0, 0].size for outcome in outcomes)
    room = min(_NUMBERS_PER_JOB + _NUMBERS_PER_USER * outcomes[0].campaign.users, _MOST_NUMBERS)
    room *= min(len(outcomes), _MOST_POINTS_WITH_OWN_ROOM)
    return (sum(seeds.values()) + counts) / room
