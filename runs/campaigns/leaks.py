"""Finds the contestants that a random hold-out cannot judge fairly."""

from functools import partial

import numpy as np
import pandas as pd

from recspread.common.arrays import Numbers
from recspread.common.errors import KeyedError
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.folds import CURES, hardly_differ
from recspread.runs.campaigns.worlds import world_of
from recspread.runs.seeding.score_tables import ScoreTable
from recspread.runs.seeding.strategies import NOBODY, Listing, Ranking, Schedule, score_tables

_ITEMS_TRIED, _FOLDS_TRIED = 50, 10
_CLEAR_SIGN = 3.5  # standard errors


def refuse_leaks(campaign: Campaign) -> None:
    """Choices that were made on all the data either avoid the held-out adopters, or know them."""
    if not campaign.holds_out or campaign.seeding.split:
        return
    rivals = {name: own for name, own in campaign.strategies.items() if own is not NOBODY}
    for name, strategy in rivals.items():
        key = f"seeding.strategies.{list(campaign.strategies).index(name)}"
        if isinstance(strategy, Listing) and len(rivals) > 1:
            raise KeyedError(
                key,
                f"The picks of {name} are fixed, so a random hold-out cannot judge them: they "
                f"either left its adopters out as known, or were told about them. {CURES}",
            )
        rankings = strategy.rankings if isinstance(strategy, Schedule) else [strategy]
        if any(isinstance(own, Ranking) and _ignores_its_data(campaign, own) for own in rankings):
            raise KeyedError(
                key,
                f"The scores of {name} do not change with the data that it is fitted on, so it may "
                "have seen the held-out adoptions. If it truly uses none, give it the attribute "
                f"`uses_interactions = False`. Otherwise it needs another test. {CURES}",
            )


def _ignores_its_data(campaign: Campaign, ranking: Ranking) -> bool:
    if not ranking.is_foreign or not getattr(ranking.recommender, "uses_interactions", True):
        return False
    items = campaign.contagion.item_ids[:_ITEMS_TRIED]
    one, other = (
        np.array([*map(world_of(campaign, split).scores(ranking), items)]) for split in range(2)
    )
    tells_users_apart = bool(np.ptp(one, axis=1).any())
    return tells_users_apart and all(map(hardly_differ, one, other))


def unconfirmed_tables(campaign: Campaign) -> list[str]:
    """Name the tables of folds whose scores show no sign of having been learnt on those folds."""
    tables, items = score_tables(campaign.strategies), tuple(campaign.contagion.item_ids)
    return [
        table.name
        for table in tables
        if table.folds
        and not campaign.inputs.memo.get(
            (table, items), partial(_follows_its_folds, campaign, table), 0
        )
    ]


def _follows_its_folds(campaign: Campaign, table: ScoreTable) -> bool:
    """From fold to fold, a user's scores move with what that fold knows of them.

    That is whether it has the very pair, or else how many of their adoptions it has. Scores from
    all the data with noise on top, or from other folds, move with neither.
    """
    folds = range(min(campaign.splits, _FOLDS_TRIED))
    known = [training for fold in folds if (training := world_of(campaign, fold).training)]
    activity = np.array([training.activity for training in known], float)
    with_the_pair, with_activity = np.zeros((2, campaign.users))
    for item in campaign.contagion.item_ids[:_ITEMS_TRIED]:
        scores = np.array([table.scores(item, fold) for fold in folds])
        has_pair = np.zeros(scores.shape)
        for row, training in zip(has_pair, known, strict=True):
            row[training.adopters(training.column(item))] = 1.0
        with_the_pair += _covariances(scores, has_pair)
        with_activity += _covariances(scores, activity)
    signs = np.sign([with_the_pair, with_activity])
    return bool((signs.sum(axis=1) ** 2 > _CLEAR_SIGN**2 * np.count_nonzero(signs, axis=1)).any())


def _covariances(scores: Numbers, others: Numbers) -> Numbers:
    """Give each user's, over the folds in which they have a score. Both are folds × users."""
    given, beside = (pd.DataFrame(own).where(np.isfinite(scores)) for own in (scores, others))
    varies = (given.max() > given.min()) & (beside.max() > beside.min())
    return np.asarray(((given - given.mean()) * (beside - beside.mean())).sum() * varies)
