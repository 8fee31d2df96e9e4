"""Simulates some replicates: both full launches and each design's test, on the same draws."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recspread.common.arrays import Positions, Users
from recspread.engine import chance
from recspread.engine.driver import Seeds
from recspread.engine.points import Point, Reading, SeededItem
from recspread.engine.replicates import Watcher, run_replicates
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.launches import Launch
from recspread.studies.experiment.designs import Design
from recspread.studies.experiment.significance import compare_arms

FULL_LAUNCHES = 2


class Trial(NamedTuple):
    """Holds one test of one design. Effects are shares of users, averaged over the items."""

    assign: str
    replicate: int
    treated_share: float
    true_effect: float
    measured_effect: float
    spillover: float
    """This is what the measurement gained or lost because the arms affect each other."""
    se: float
    p_value: float
    placebo_p_value: float
    """This is from the same split of a full launch, in which the arms are treated alike."""


@dataclass(frozen=True)
class Batch:
    """Holds some replicates of one hold-out. Each strategy's launches are grouped by queue."""

    campaign: Campaign
    treatment: list[list[Launch]]
    control: list[list[Launch]]
    designs: Sequence[Design]
    replicates: Positions


def run_batch(batch: Batch, heartbeat: Callable[[int], None]) -> list[Trial]:
    """``heartbeat`` is told how many more cascades have finished, and may raise to stop."""
    campaign, designs = batch.campaign, batch.designs
    keys = chance.keys(campaign.scenario.seed, batch.replicates)
    arms = [np.array([design.draw(key) for key in keys]) for design in designs]
    everyone = np.ones((len(keys), campaign.users), bool)
    in_tests = (arm[:, design.unit_of_user] for design, arm in zip(designs, arms, strict=True))
    # Each variant is a way to divide the users: the two full launches, and then each test.
    is_treated = np.stack([everyone, ~everyone, *in_tests])
    all_treated, all_control, *tested = _adoptions(batch, keys, is_treated, heartbeat)
    return [
        trial
        for design, arm, adoptions in zip(designs, arms, tested, strict=True)
        for trial in _trials(batch, design, arm, adoptions, all_treated, all_control)
    ]


def _adoptions(
    batch: Batch,
    keys: chance.Words,
    is_treated: NDArray[np.bool_],
    heartbeat: Callable[[int], None],
) -> NDArray[np.int32]:
    """Count the items that users newly adopt. Both arrays are variants × replicates × users."""
    campaign, all_keys = batch.campaign, np.tile(keys, len(is_treated))
    adoptions = np.zeros((len(all_keys), campaign.users), np.int32)
    for treatment, control in zip(batch.treatment, batch.control, strict=True):
        pairs = zip(treatment, control, strict=True)
        point = Point(
            campaign.contagion, [_seeded(campaign, *pair, keys, is_treated) for pair in pairs]
        )
        priors, done = {launch.item.id: launch.prior_adopters for launch in treatment}, 0
        for readings in run_replicates([point], all_keys, Watcher(lambda: heartbeat(0))):
            finished = readings[0].log.replicates
            for reading in readings:
                _count(reading, priors, adoptions[done : done + finished])
            done += finished
            heartbeat(finished * len(treatment))
    return adoptions.reshape(is_treated.shape)


def _seeded(
    campaign: Campaign,
    treatment: Launch,
    control: Launch,
    keys: chance.Words,
    is_treated: NDArray[np.bool_],
) -> SeededItem:
    """Keep those seeds of each strategy's full launch who are in its arm, variant by variant."""
    launched = [
        launch.seeded_by(launch.show(campaign.contagion, keys, campaign.always_accepts))
        for launch in (treatment, control)
    ]
    both = [seeded.seeds for seeded in launched]
    replicate = np.concatenate([_replicate_of_rows(seeds.first) for seeds in both])
    order = np.argsort(replicate, kind="stable")
    replicate, is_of_treatment = replicate[order], order < len(both[0].node)
    user = np.concatenate([seeds.node for seeds in both])[order]
    time = np.concatenate([seeds.time for seeds in both])[order]
    variant, kept = np.nonzero(is_treated[:, replicate, user] == is_of_treatment)
    runs = np.arange(len(is_treated) * len(keys) + 1)
    first = np.searchsorted(variant * len(keys) + replicate[kept], runs)
    return replace(
        launched[0],
        seeds=Seeds(first, user[kept], time[kept]),
        has_later_seeds=any(seeded.has_later_seeds for seeded in launched),
    )


def _count(reading: Reading, priors: dict[str, Users], adoptions: NDArray[np.int32]) -> None:
    """Add a log's first adoptions to its replicates × users, but not those from before the test."""
    log = reading.log
    is_new = np.ones((len(reading.items), log.stride), bool)
    for row, item in zip(is_new, reading.items, strict=True):
        row[priors[item.id]] = False
    is_counted = (log.is_first != 0) & is_new.take(log.node)
    cells = _replicate_of_rows(log.first_event) * adoptions.shape[1] + log.node % log.stride
    np.add.at(adoptions.reshape(-1), cells[is_counted], np.int32(1))


def _replicate_of_rows(first_rows: Positions) -> Positions:
    return np.repeat(np.arange(len(first_rows) - 1), np.diff(first_rows))


def _trials(
    batch: Batch,
    design: Design,
    arms: NDArray[np.bool_],
    adoptions: NDArray[np.int32],
    all_treated: NDArray[np.int32],
    all_control: NDArray[np.int32],
) -> Iterator[Trial]:
    users, items = batch.campaign.users, len(batch.campaign.contagion.items)
    for row, (replicate, arm) in enumerate(zip(batch.replicates, arms, strict=True)):
        treated, control = design.totals(all_treated[row]), design.totals(all_control[row])
        gain = treated.sum() - control.sum()
        test = compare_arms(design.totals(adoptions[row]), design.sizes, arm)
        if_sealed_off = compare_arms(np.where(arm, treated, control), design.sizes, arm)
        # The launch with more adopters is taken, since one with none never raises a false alarm.
        placebo = compare_arms(treated if gain >= 0 else control, design.sizes, arm)
        yield Trial(
            assign=design.assign,
            replicate=int(replicate),
            treated_share=np.sum(design.sizes * arm) / users,
            true_effect=gain / (users * items),
            measured_effect=test.difference / items,
            spillover=(test.difference - if_sealed_off.difference) / items,
            se=test.error / items,
            p_value=test.p_value,
            placebo_p_value=placebo.p_value,
        )
