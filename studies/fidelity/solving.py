"""Puts a campaign's launches through the differential equations instead of the kernel."""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from time import thread_time

import numpy as np

from recspread.analysis.tally import ADOPTED, FIRST_STATE
from recspread.analysis.uncertainty import mean
from recspread.common.arrays import Numbers
from recspread.common.progress import Progress
from recspread.engine.contagion import Contagion
from recspread.engine.rates import hazards_over_time
from recspread.engine.structure import adjacency
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.launches import Launch, launches
from recspread.runs.campaigns.worlds import world_of
from recspread.runs.seeding.audiences import Audience
from recspread.runs.seeding.strategies import Listing
from recspread.studies.fidelity.bias import Method, half_time
from recspread.studies.fidelity.equations import Equations, Start, why_no_equations

MOST_TIME_SCALES = 30_000
"""The fastest rate's time scale may fit into the run this many times. Each costs a step."""


def why_unsolvable(campaign: Campaign, end: float) -> str | None:
    """Name what keeps the equations from being solved up to ``end``, if anything does."""
    if campaign.actions:
        return "interventions"
    if campaign.seeding.rounds:
        return "rounds"
    strategies = campaign.strategies.values()
    if any(isinstance(strategy, Listing) and "time" in strategy.rows for strategy in strategies):
        return "seeds at their own times"
    if obstacle := why_no_equations(campaign.contagion):
        return obstacle
    if _time_scales(campaign.contagion, end) > MOST_TIME_SCALES:
        return "rates this fast over so long a time"
    return None


def _time_scales(contagion: Contagion, end: float) -> float:
    waits = [move.wait.scale for move in contagion.scheme.transitions.values()]
    scales = [end / wait for wait in waits]
    most_incoming = adjacency(contagion.network).sum(axis=0).max()
    for item in contagion.items:
        lasting = min(end, 1.0 / decay) if (decay := contagion.decay(item)) else end
        scales.append(contagion.rate(item) * most_incoming * lasting)
        outside_at_end = hazards_over_time(contagion, item)(max(end, item.launch))[1]
        scales.append(end * max(contagion.outside(item), outside_at_end))
    return float(max(scales))


def solved(campaign: Campaign, times: Numbers, progress: Progress) -> list[Method]:
    items, solvers = campaign.contagion.item_ids, _solvers(campaign, times)
    shape = len(campaign.strategies), campaign.splits, len(items)
    measures = FIRST_STATE + len(campaign.contagion.scheme.states)
    shares = {name: np.zeros((*shape, measures, len(times))) for name in solvers}
    half_times = {name: np.zeros(shape) for name in solvers}
    seconds: dict[str, float] = defaultdict(float)
    with progress.stage("Solving the equations", math.prod(shape), "launches"):
        for split in range(campaign.splits):
            world = world_of(campaign, split)
            if world.campaign is not campaign:  # This split has a network of its own.
                solvers = _solvers(world.campaign, times)
            for row, strategy in enumerate(campaign.strategies):
                for column, launch in enumerate(itertools.chain(*launches(world, strategy))):
                    prior_share = len(launch.prior_adopters) / campaign.users
                    for name, solve in solvers.items():
                        started = thread_time()
                        curves = shares[name][row, split, column] = solve(launch)
                        seconds[name] += thread_time() - started
                        half_times[name][row, split, column] = half_time(
                            times, curves[ADOPTED], launch.item.launch, prior_share
                        )
                    progress.advance(1)
    split_of = np.arange(campaign.replicates) % campaign.splits
    return [
        Method(
            name,
            shares[name].mean(axis=2)[:, split_of],
            mean(half_times[name], 2)[:, split_of],
            seconds[name],
            is_equation=True,
        )
        for name in solvers
    ]


def _solvers(campaign: Campaign, times: Numbers) -> dict[str, Callable[[Launch], Numbers]]:
    equations = Equations(campaign.contagion, times)
    solvers: dict[str, Callable[[Launch], Numbers]] = {
        "mean_field": lambda launch: equations.mean_field(_start(campaign, launch)),
        "network_mean_field": lambda launch: equations.network_mean_field(_start(campaign, launch)),
    }
    if equations.has_master_equation:
        solvers["master_equation"] = lambda launch: equations.master_equation(
            _starts(campaign, launch)
        )
    return solvers


def _start(campaign: Campaign, launch: Launch) -> Start:
    seeded = launch.seed_chances(campaign.contagion, campaign.always_accepts)
    seeded[launch.prior_adopters] = 1.0
    affinity = np.ones(campaign.users) if launch.affinity is None else launch.affinity
    return Start(launch.item, affinity, seeded)


def _starts(campaign: Campaign, launch: Launch) -> Iterator[Start]:
    """Give a start for each way to fill the budget, as tied users are not drawn independently."""
    audience = launch.audience
    if not audience.slots:
        yield _start(campaign, launch)
        return
    for picked in itertools.combinations(audience.tied, audience.slots):
        yield _start(campaign, replace(launch, audience=Audience(np.append(audience.sure, picked))))
