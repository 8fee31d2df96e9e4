"""A scenario with its inputs read and every name in it resolved."""

import copy
import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from recspread.analysis.groups import Groups
from recspread.engine.contagion import Contagion
from recspread.engine.errors import InputError, KeyedError, about, some
from recspread.engine.exposures import check_exposures
from recspread.engine.fields import as_fraction
from recspread.engine.ids import positions
from recspread.engine.model import Item
from recspread.engine.sampler import check_reversible
from recspread.scenarios.inputs import Inputs
from recspread.scenarios.interventions import Action, resolve
from recspread.scenarios.readers import Reading
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.cocoon import Cocoon
from recspread.scenarios.schema.seeding import NONE, Seeding
from recspread.scenarios.schema.values import FROM_PYTHON, count_of
from recspread.scenarios.strategies import (
    NOBODY,
    Chooser,
    Listing,
    Optimal,
    Ranking,
    Schedule,
    load_strategies,
)
from recspread.scenarios.versions import versions

NEEDED = ("network", "model", "seeding", "time.horizon")
DEFAULT_ITEMS = 10
DEFAULT_SPLITS = 10
MOST_ROUNDS = 100_000
MOST_PAIRS = 250_000_000  # of users and items that run together
COCOON_POINTS = 60


@dataclass(frozen=True)
class Campaign:
    scenario: Scenario
    seeding: Seeding
    inputs: Inputs
    contagion: Contagion
    strategies: dict[str, Chooser]
    budget: int | None
    receptiveness: NDArray[np.float64] | None
    actions: list[Action]
    groups: Groups
    cocoon: Cocoon | None = None

    @property
    def users(self) -> int:
        return len(self.inputs.network.users)

    @property
    def cascades(self) -> int:
        return len(self.strategies) * len(self.contagion.items) * self.scenario.replicates

    @cached_property
    def fingerprint(self) -> str | None:
        """A hash of all that the outcome depends on. None if that includes the user's own code."""
        if any(
            isinstance(s, Ranking | Schedule) and s.is_foreign for s in self.strategies.values()
        ):
            return None
        settings = self.scenario.as_dict() | dict.fromkeys(["report", "description", "sweep"])
        text = repr([settings, self.contagion.step, self.inputs.reading.hashes(), versions()])
        return None if FROM_PYTHON in text else hashlib.sha256(text.encode()).hexdigest()

    @property
    def facts(self) -> dict[str, Any]:
        """For the manifest."""
        facts = {"items": self.contagion.item_ids, "states": self.contagion.scheme.states}
        return facts | {"splits": self.splits, "ceilings": self.ceilings, "baseline": self.baseline}

    @property
    def ceilings(self) -> list[str]:
        """The names of the strategies that are optimal."""
        return [name for name, kind in self.strategies.items() if isinstance(kind, Optimal)]

    @property
    def baseline(self) -> str | None:
        """The name of the strategy that shows nothing."""
        return next((name for name, kind in self.strategies.items() if kind is NOBODY), None)

    @property
    def together(self) -> list[list[Item]]:
        """The items, in groups that one job must run side by side."""
        is_linked = any(action.links_items for action in self.actions)
        is_linked = is_linked or self.seeding.rounds is not None or self.cocoon is not None
        return [self.contagion.items] if is_linked else self.contagion.queues()

    @cached_property
    def round_times(self) -> NDArray[np.float64]:
        rounds, horizon = self.seeding.rounds, self.contagion.horizon
        assert rounds is not None
        every, last = as_fraction(rounds.every), min(horizon, rounds.last)
        if last / every > MOST_ROUNDS:
            raise KeyedError("rounds", f"This is over the limit of {MOST_ROUNDS:,} rounds.")
        times = np.arange(last // every + 2) * float(every.numerator) / float(every.denominator)
        return np.asarray(times[(times <= last) & (times < horizon)])

    @property
    def cocoon_times(self) -> NDArray[np.float64]:
        """The ends of the finest bins, or of every so many of them."""
        grid = self.scenario.time.grid
        edges = grid.edges(grid.finest)
        return np.append(edges[: -1 : math.ceil((len(edges) - 1) / COCOON_POINTS)], edges[-1])

    @property
    def always_accepts(self) -> bool:
        return self.seeding.accept == "always"

    @property
    def holds_out(self) -> bool:
        """Whether the world is made of held-out interactions."""
        log = self.inputs.log
        return log is not None and log.tastes is None and self.seeding.affinity == "shared"

    @property
    def splits(self) -> int:
        wanted = (self.seeding.splits or DEFAULT_SPLITS) if self.holds_out else 1
        return min(wanted, self.scenario.replicates)

    @property
    def clusters(self) -> int:
        """How many independent pieces of evidence the replicates are."""
        return self.splits if self.splits > 1 else self.scenario.replicates


def plan_campaign(scenario: Scenario, inputs: Inputs) -> Campaign:
    model, seeding, users = scenario.model, scenario.seeding, len(inputs.network.users)
    assert model is not None
    assert seeding is not None
    inputs = replace(inputs, reading=copy.deepcopy(inputs.reading))  # Its notes are this plan's.
    if seeding.ranks:
        with about("seeding"):
            seeding.require_one("budget", "lists")
    strategies = load_strategies(seeding, inputs, scenario.time.unit)
    cocoon = _cocoon(scenario, seeding, inputs)
    if cocoon and not any(strategy is NOBODY for strategy in strategies.values()):
        strategies[NONE] = NOBODY
    with about("items"):
        items = _items(scenario, inputs, strategies)
    with about("model.never"):
        never = inputs.per_user(model.never, usual=0.0, most=1.0) if model.never else None
    with about("model.receptiveness"):
        receptive = inputs.per_user(model.receptiveness, 1.0, 1e6) if model.receptiveness else None
    with about("seeding.budget"):
        budget = None if seeding.budget is None else count_of(seeding.budget, users)
    with about("model"):
        time, is_steered_by_item = scenario.time, scenario.interventions or scenario.keep_exposures
        contagion = Contagion(
            inputs.network,
            model,
            items,
            horizon=time.end,
            step=time.step,
            never=never,
            one_queue=seeding.rounds is not None and not is_steered_by_item,
        )
    with about("group_by"):
        groups = _groups(scenario.group_by, inputs, contagion.item_ids)
    actions = []
    for at, intervention in enumerate(scenario.interventions):
        with about(f"interventions.{at}"):
            actions.append(resolve(intervention, contagion, at))
    campaign = Campaign(
        scenario, seeding, inputs, contagion, strategies, budget, receptive, actions, groups, cocoon
    )
    with about("seeding"):
        _check_seeding(campaign)
    if scenario.keep_exposures:
        with about("keep_exposures"):
            if actions:
                raise InputError("Exposures cannot be recorded with interventions.")
            check_exposures(contagion)
    for warning in _idle_inputs(campaign):
        inputs.reading.warn(warning)
    inputs.reading.include(Reading())  # Planning again, for another hold-out, repeats no note.
    return campaign


def _items(scenario: Scenario, inputs: Inputs, strategies: dict[str, Chooser]) -> list[Item]:
    section, log = scenario.items, inputs.log
    tables = [strategy.rows for strategy in strategies.values() if isinstance(strategy, Listing)]
    listed = sorted({item for rows in tables if "item" in rows for item in rows["item"].unique()})
    if section and section.ids is not None:
        items = section.ids
    elif section is None and (listed or log is None):
        items = [Item(id=item) for item in listed] or [Item()]
    elif log is None:
        raise KeyedError("top", "The top items come from interactions, so this needs data.")
    else:
        popularity = pd.Series(log.interactions.popularity, index=log.interactions.items)
        ranked = popularity.sort_values(ascending=False, kind="stable")
        count = section.top if section and section.top else DEFAULT_ITEMS
        if section is None:
            inputs.reading.notes.append(f"No items were named, so the top {count} were spread.")
        elif count > len(ranked):
            raise KeyedError("top", f"The data has only {len(ranked):,} items.")
        by_group = (
            ranked.groupby(inputs.attribute(section.per, "item"), dropna=False)
            if section and section.per
            else ranked
        )
        items = [Item(id=item) for item in by_group.head(count).index]
    ids = [item.id for item in items]
    if log is not None:
        positions(log.interactions.items, ids, "These items are not in the data")
    if unused := sorted(set(listed) - set(ids)):
        inputs.reading.warn(f"Seeds for items that are not spread were left out: {some(unused)}.")
    return items


def _cocoon(scenario: Scenario, seeding: Seeding, inputs: Inputs) -> Cocoon | None:
    """With its categories resolved, if it is to be measured."""
    if scenario.cocoon is None and seeding.rounds is None:
        return None
    if seeding.affinity == "own":
        raise KeyedError("seeding.affinity", "Rounds and the cocoon need one world for all.")
    if scenario.time.end == math.inf:
        raise KeyedError("time.horizon", "Rounds and the cocoon need a horizon that is a time.")
    if inputs.log is None:
        if scenario.cocoon is not None:
            raise KeyedError("cocoon", "It starts from users' histories, so this needs data.")
        return None
    cocoon = scenario.cocoon or Cocoon()
    if cocoon.categories is not None:
        with about("cocoon.categories"):
            inputs.attribute(cocoon.categories, "item")
    elif "genre" in inputs.log.interactions.item_attributes:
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
    if not campaign.holds_out:
        seeding.refuse(["splits", "background"], "This applies to real data with shared affinity.")
    if campaign.inputs.log is None:
        seeding.refuse(["history"], "Histories come from interactions, so this needs data.")
    if (seeding.lists or 0) > len(items):
        raise KeyedError("lists", f"The lists are longer than the campaign's {len(items)} items.")
    if (seeding.rounds or campaign.cocoon) and campaign.users * len(items) > MOST_PAIRS:
        raise InputError(f"With rounds or the cocoon, users × items may be {MOST_PAIRS:,} at most.")
    for warning in _idle_rounds(campaign):
        campaign.inputs.reading.warn(warning)
    if campaign.ceilings:
        seeding.refuse(["lists", "rounds"], "Strategy optimal needs a budget, spent once.")
        if seeding.affinity == "own":
            raise KeyedError("affinity", "Strategy optimal has no scores of its own.")
        if campaign.actions:
            raise InputError("Strategy optimal has no guarantee with interventions.")
        check_reversible(campaign.contagion)
    for name, strategy in campaign.strategies.items():
        if isinstance(strategy, Listing):
            for warning in _unused_seeds(campaign, name, strategy):
                campaign.inputs.reading.warn(warning)


def _idle_rounds(campaign: Campaign) -> Iterator[str]:
    seeding, items = campaign.seeding, campaign.contagion.items
    if seeding.rounds is None:
        return
    times = campaign.round_times
    if times[-1] < max(item.launch for item in items):
        yield "Items that launch after the last round are never shown."
    for name, strategy in campaign.strategies.items():
        if isinstance(strategy, Schedule) and max(strategy.phases) > times[-1]:
            yield f"A phase of “{name}” starts after the last round, so it never takes over."
    active = seeding.rounds.active
    by_budget = min((campaign.budget or 0) / campaign.users, active)
    if len(times) * (active * seeding.lists / len(items) if seeding.lists else by_budget) >= 1:
        yield (
            "These rounds can show everyone every item, and then strategies differ only in speed. "
            "To compare their reach, spread more items or show fewer."
        )


def _unused_seeds(campaign: Campaign, name: str, listing: Listing) -> Iterator[str]:
    late = known = 0
    for item in campaign.contagion.items if len(listing.rows) else ():
        rows = listing.for_item(item)
        late += (rows["time"] > campaign.contagion.horizon).sum()
        if log := campaign.inputs.log:
            had = log.interactions.adopters(log.interactions.column(item.id))
            known += rows["user"].isin(had if log.cold is None else had[~log.cold[had]]).sum()
    if late:
        yield f"Seeds of {name} after the horizon, left out: {late:,}."
    if known:
        unless = ", unless that row is held out" * campaign.holds_out
        yield f"Listed in “{name}”, but not shown an item that they have{unless}: {known:,}."


def _idle_inputs(campaign: Campaign) -> Iterator[str]:
    """What is allowed, but can have no effect."""
    contagion, edges = campaign.contagion, campaign.inputs.network.edges
    if "start" in edges and edges["start"].min() > contagion.horizon:
        yield (
            f"The first edge's time is {edges['start'].min():g}, after the horizon, so nothing can "
            "spread. Check network.time_unit and time.horizon."
        )
    if "end" in edges and (early := int((edges["end"] < 0).sum())):
        yield f"Edges that are over before time 0, and carry nothing: {early:,}."
    for key in ("beta0", "probability", "decay"):
        is_given = key in contagion.model.given()
        if is_given and all(getattr(item, key) is not None for item in contagion.items):
            yield f"model.{key} has no effect, since every item has its own."
    for at, rule in enumerate(campaign.scenario.interventions):
        if (rule.at or 0.0) > contagion.horizon:
            yield f"interventions.{at} comes after the horizon, so it never happens."
        if rule.revive and not any(map(contagion.ages, contagion.items)):
            yield f"interventions.{at} revives an item whose hazard does not change with age."
