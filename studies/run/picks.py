"""Lists whom each strategy would show each item to, once it has learnt from all the data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from recspread.analysis.columns import Columns, Text
from recspread.engine import chance
from recspread.inputs.assembly import Inputs
from recspread.inputs.readers import InputNotes
from recspread.inputs.readers.scores import ALL_DATA
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.launches import launches
from recspread.runs.campaigns.worlds import World
from recspread.runs.seeding.strategies import Ranking, load_strategies


def pick_table(campaign: Campaign, inputs: Inputs) -> Columns:
    """``inputs`` are those from before any hold-out. Ties at the cut are drawn by the seed."""
    world, parts = _world_of_today(campaign, inputs), []
    key, contagion = chance.keys(campaign.scenario.seed, np.arange(1)), campaign.contagion
    for row, name in enumerate(campaign.contestants):
        strategy = world.campaign.strategies[name]
        scores = None
        if isinstance(strategy, Ranking) and not strategy.is_random:
            scores = world.scores(strategy)
        for launch in (launch for group in launches(world, name) for launch in group):
            users = np.sort(launch.show(contagion, key, always_accept=True).user)
            score = scores(launch.item.id)[users] if scores else np.nan
            part = {"strategy": row, "item": contagion.columns[launch.item.id], "user": users}
            parts.append(pd.DataFrame(part).assign(score=score))
    picks = pd.concat(parts).sort_values(
        ["strategy", "item", "score"], ascending=[True, True, False]
    )
    names = {"strategy": campaign.contestants, "item": contagion.item_ids}
    return {
        **{name: Text(own, picks[name].to_numpy()) for name, own in names.items()},
        "user": Text(inputs.network.users, picks["user"].to_numpy()),
        "rank": picks.groupby(["strategy", "item"]).cumcount().to_numpy() + 1,
        "score": picks["score"].to_numpy(),
    }


def _world_of_today(campaign: Campaign, inputs: Inputs) -> World:
    """Give a world with nothing held out. Nobody's tastes matter to who is picked."""
    changes = {"affinity": "uniform", "split": None, "take_up": None}
    seeding = campaign.seeding.model_copy(update=changes)
    inputs = replace(inputs, notes=InputNotes())
    strategies = load_strategies(seeding, inputs, campaign.scenario.time.unit)
    today = replace(campaign, seeding=seeding, inputs=inputs, strategies=strategies)
    training = inputs.past.interactions if inputs.past else None
    return World(today, training, identity="all", split=ALL_DATA)
