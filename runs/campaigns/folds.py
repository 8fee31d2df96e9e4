"""Checks that a team's own scores were learnt on the splits that are to judge them."""

import numpy as np

from recspread.common.arrays import Numbers
from recspread.common.errors import InputError
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.seeding.score_tables import ScoreTable
from recspread.runs.seeding.strategies import score_tables

_SAME = 1e-3
CURES = (
    "Either split in time, with `seeding.split: {at: DATE}` and a model that knows only what came "
    "before. Or export the training folds with `recspread split`, score each, and give them as "
    "`{scores: FILE}` with a column `split`."
)


def check_folds(campaign: Campaign) -> None:
    is_random = campaign.holds_out and campaign.seeding.split is None
    for table in score_tables(campaign.strategies):
        if is_random:
            _check_each_fold(campaign, table)
        elif table.folds:
            raise InputError(
                f"The scores of {table.name} have a column `split`, which needs random hold-outs "
                "of real data. Remove it, and keep one score for each pair."
            )


def _check_each_fold(campaign: Campaign, table: ScoreTable) -> None:
    if not table.folds:
        raise InputError(
            f"The scores of {table.name} are fixed, so they may have seen the adoptions that a "
            f"random hold-out judges them by. {CURES}"
        )
    if missing := sorted(set(range(campaign.splits)) - set(table.folds)):
        raise InputError(
            f"The scores of {table.name} have no split {missing[0]}. Number them from 0, as "
            "`recspread split` does, and give as many as seeding.splits."
        )
    if len(table.folds) > 1 and all(
        _is_scored_alike(table, item) for item in campaign.contagion.item_ids
    ):
        raise InputError(
            f"The scores of {table.name} are the same in different splits, so they were not learnt "
            f"on each. {CURES}"
        )


def _is_scored_alike(table: ScoreTable, item: str) -> bool:
    """Compare the users that two folds both score, since each may leave out its own history."""
    one, other = (table.scores(item, fold) for fold in table.folds[:2])
    in_both = np.isfinite(one) & np.isfinite(other)
    return bool(in_both.sum() > 1 and hardly_differ(one[in_both], other[in_both]))


def hardly_differ(scores: Numbers, others: Numbers) -> bool:
    """Say whether two fits agree far better than two on different data would."""
    return bool(np.std(scores - others) <= _SAME * np.std(scores))
