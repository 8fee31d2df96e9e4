"""Turns a scenario into its campaign, so that no mistake waits until the middle of a run."""

import copy
import math
from dataclasses import replace

import pandas as pd

from recspread.analysis.groups import Groups
from recspread.common.arrays import Numbers
from recspread.common.errors import InputError, KeyedError, about, some
from recspread.engine.contagion import Contagion
from recspread.engine.exposures import check_exposures
from recspread.engine.ids import positions
from recspread.engine.model import Item
from recspread.engine.people import People
from recspread.engine.sampler import check_reversible
from recspread.engine.settings import count_of
from recspread.inputs.assembly import Inputs
from recspread.inputs.readers import InputNotes
from recspread.recommenders import Interactions
from recspread.runs.campaigns.actions import resolve
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.folds import check_folds
from recspread.runs.campaigns.hold_outs import hold_out, holds_out
from recspread.runs.campaigns.idle import idle_inputs, idle_rounds, unused_seeds
from recspread.runs.seeding.strategies import (
    NOBODY,
    Chooser,
    Listing,
    load_strategies,
    score_tables,
)
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.cocoon import Cocoon
from recspread.scenarios.schema.scenario import Items
from recspread.scenarios.schema.seeding import NONE, Seeding

NEEDED = ("network", "model", "seeding", "time.horizon")
DEFAULT_ITEMS = 10
MOST_PAIRS = 250_000_000  # of users and items that run together


def plan_campaign(scenario: Scenario, inputs: Inputs, split: int = 0) -> Campaign:
    """Resolve every name. A network that is made from the data is that of the given split."""
    if not holds_out(scenario, inputs) and scenario.seeding:
        with about("seeding"):
            only_there = "This applies to real data with shared affinity."
            scenario.seeding.refuse(["splits", "split", "background"], only_there)
    if inputs.rebuild or (scenario.seeding and scenario.seeding.split):
        inputs = hold_out(scenario, inputs, split).inputs
    model, seeding, users = scenario.model, scenario.seeding, len(inputs.network.users)
    assert model is not None
    assert seeding is not None
    inputs = replace(inputs, notes=copy.deepcopy(inputs.notes))  # Each plan has its own notes.
    budget = _budget(seeding, users)
    strategies = load_strategies(seeding, inputs, scenario.time.unit)
    cocoon = _cocoon(scenario, seeding, inputs)
    if cocoon and not any(strategy is NOBODY for strategy in strategies.values()):
        strategies[NONE] = NOBODY
    with about("items"):
        items = campaign_items(scenario, inputs, strategies)
    with about("model.never"):
        never = inputs.per_user(model.never, usual=0.0, most=1.0) if model.never else None
    with about("model.receptiveness"):
        receptive = (
            inputs.per_user(model.receptiveness, usual=1.0, most=1e6)
            if model.receptiveness
            else None
        )
    contagion = _contagion(scenario, inputs, items, never)
    with about("group_by"):
        groups = _groups(scenario.group_by, inputs, contagion.item_ids)
    actions = []
    for at, intervention in enumerate(scenario.interventions):
        with about(f"interventions.{at}"):
            actions.append(resolve(intervention, contagion, at))
    campaign = Campaign(
        scenario, seeding, inputs, contagion, strategies, budget, receptive, actions, groups, cocoon
    )
    return _checked(campaign)


def plan_like(campaign: Campaign, scenario: Scenario) -> Campaign:
    """Plan a scenario that shares a campaign's solutions, from what that has resolved already."""
    seeding, section = scenario.seeding, scenario.items
    assert seeding is not None
    inputs = replace(campaign.inputs, notes=copy.deepcopy(campaign.inputs.notes))
    items = section.ids if section and section.ids else campaign.contagion.items
    contagion = _contagion(scenario, inputs, items, campaign.contagion.never)
    budget = _budget(seeding, campaign.users)
    own = replace(campaign, scenario=scenario, seeding=seeding, inputs=inputs)
    return _checked(replace(own, contagion=contagion, budget=budget))


def _budget(seeding: Seeding, users: int) -> int | None:
    if seeding.ranks:
        with about("seeding"):
            seeding.require_one("budget", "lists")
    with about("seeding.budget"):
        return None if seeding.budget is None else count_of(seeding.budget, users)


def _contagion(
    scenario: Scenario, inputs: Inputs, items: list[Item], never: Numbers | None
) -> Contagion:
    model, seeding, time = scenario.model, scenario.seeding, scenario.time
    assert model is not None
    assert seeding is not None
    is_steered_by_item = scenario.interventions or scenario.keep_exposures
    one_queue = seeding.rounds is not None and not is_steered_by_item
    with about("model"):
        return Contagion(
            inputs.network,
            model,
            items,
            horizon=time.end,
            step=time.step,
            never=never,
            one_queue=one_queue,
            people=People.of(model, inputs.attributes),
        )


def _checked(campaign: Campaign) -> Campaign:
    with about("seeding"):
        _check_seeding(campaign)
    if campaign.scenario.keep_exposures:
        with about("keep_exposures"):
            if campaign.actions:
                raise InputError("Exposures cannot be recorded with interventions.")
            check_exposures(campaign.contagion)
    notes = campaign.inputs.notes
    for warning in idle_inputs(campaign):
        notes.warn(warning)
    notes.include(InputNotes())  # Planning again, for another hold-out, repeats no note.
    return campaign


def campaign_items(
    scenario: Scenario, inputs: Inputs, strategies: dict[str, Chooser]
) -> list[Item]:
    """Return the items to spread: those that are named, those that seeds list, or the top ones."""
    section, past = scenario.items, inputs.past
    tables = [strategy.rows for strategy in strategies.values() if isinstance(strategy, Listing)]
    listed = sorted({item for rows in tables if "item" in rows for item in rows["item"].unique()})
    if section is None and past is None and not listed:
        listed = sorted(
            {item for own in score_tables(strategies) for item in own.rows["item"].unique()}
        )
    if section and section.ids is not None:
        items = section.ids
    elif section is None and (listed or past is None):
        items = [Item(id=item) for item in listed] or [Item()]
    elif past is None:
        raise KeyedError("top", "The top items come from interactions, so this needs data.")
    else:
        # The later hits could not have been known at a split in time.
        is_dated = scenario.seeding is not None and scenario.seeding.split is not None
        known = hold_out(scenario, inputs, 0).training if is_dated else None
        items = _top_items(section, inputs, known or past.interactions)
    ids = [item.id for item in items]
    if past is not None:
        positions(past.interactions.items, ids, "These items are not in the data")
    if unused := sorted(set(listed) - set(ids)):
        inputs.notes.warn(f"Seeds for items that are not spread were left out: {some(unused)}.")
    return items


def _top_items(section: Items | None, inputs: Inputs, data: Interactions) -> list[Item]:
    """Return the most adopted items, overall or in each group of ``section.per``."""
    popularity = pd.Series(data.popularity, index=data.items)
    ranked = popularity.sort_values(ascending=False, kind="stable")
    count = section.top if section and section.top else DEFAULT_ITEMS
    if section is None:
        inputs.notes.add(f"No items were named, so the top {count} were spread.")
    elif count > len(ranked):
        raise KeyedError("top", f"The data has only {len(ranked):,} items.")
    if section and section.per:
        top = ranked.groupby(inputs.attribute(section.per, "item"), dropna=False).head(count)
    else:
        top = ranked.head(count)
    return [Item(id=item) for item in top.index]


def _cocoon(scenario: Scenario, seeding: Seeding, inputs: Inputs) -> Cocoon | None:
    """Return the cocoon's settings with its categories resolved, or None if it is not measured."""
    if scenario.cocoon is None and seeding.rounds is None:
        return None
    if seeding.affinity == "own":
        raise KeyedError("seeding.affinity", "Rounds and the cocoon need one world for all.")
    if scenario.time.end == math.inf:
        raise KeyedError("time.horizon", "Rounds and the cocoon need a horizon that is a time.")
    if inputs.past is None:
        if scenario.cocoon is not None:
            raise KeyedError("cocoon", "It starts from users' histories, so this needs data.")
        return None
    cocoon = scenario.cocoon or Cocoon()
    if cocoon.categories is not None:
        with about("cocoon.categories"):
            inputs.attribute(cocoon.categories, "item")
    elif "genre" in inputs.past.interactions.item_attributes:
        return cocoon.model_copy(update={"categories": "item.genre"})
    return cocoon


def _groups(names: list[str], inputs: Inputs, items: list[str]) -> Groups:
    by_user, by_item = {}, {}
    for name in names:
        if name == "item":
            by_item[name] = pd.Series(items)
        elif name == "user":
            by_user[name] = inputs.network.users.to_series()
        elif name.lower().startswith("item."):
            by_item[name] = inputs.attribute(name, "item").reindex(items)
        elif name.lower().startswith("user."):
            by_user[name] = inputs.attribute(name, "user")
        else:
            raise InputError(f"Say whose attribute this is: user.{name} or item.{name}.")
    return Groups.of(len(inputs.network.users), len(items), by_user, by_item)


def _check_seeding(campaign: Campaign) -> None:
    seeding, items = campaign.seeding, campaign.contagion.items
    if campaign.inputs.past is None:
        seeding.refuse(["history"], "Histories come from interactions, so this needs data.")
    if "start" not in campaign.inputs.network.edges:
        seeding.refuse(["start"], "This needs a network with timed edges.")
    if (seeding.lists or 0) > len(items):
        raise KeyedError("lists", f"The lists are longer than the campaign's {len(items)} items.")
    if (seeding.rounds or campaign.cocoon) and campaign.users * len(items) > MOST_PAIRS:
        raise InputError(f"With rounds or the cocoon, users × items may be {MOST_PAIRS:,} at most.")
    for warning in idle_rounds(campaign):
        campaign.inputs.notes.warn(warning)
    if campaign.scenario.keep_picks:
        seeding.refuse(["rounds"], "Rounds choose afresh in each replicate, so there are no picks.")
    if campaign.is_steered and campaign.spreads_anyway:
        seeding.refuse(["value"], "Under rounds or interventions, what a campaign adds is unknown.")
    check_folds(campaign)
    if campaign.ceilings:
        seeding.refuse(["lists", "rounds", "start"], "Strategy optimal needs a budget, spent once.")
        if seeding.affinity == "own":
            raise KeyedError("affinity", "Strategy optimal has no scores of its own.")
        if campaign.actions:
            raise InputError("Strategy optimal has no guarantee with interventions.")
        check_reversible(campaign.contagion)
    for name, strategy in campaign.strategies.items():
        if isinstance(strategy, Listing):
            for warning in unused_seeds(campaign, name, strategy):
                campaign.inputs.notes.warn(warning)
