"""Says in words who is shown each item and who takes it up."""

from collections.abc import Iterator
from typing import Any

from recspread.common.wording import count, span
from recspread.output.page.blocks import Block, Bullets
from recspread.output.page.numbers import share
from recspread.runs.campaigns.hold_outs import HELD_OUT
from recspread.studies.shared.findings import Findings
from recspread.studies.shared.page.context import ReportContext

_ACCEPTS = {
    "affinity": "A user who is shown an item adopts it with their affinity as the probability.",
    "always": "A user who is shown an item always adopts it.",
}
_HISTORIES = {
    "inert": "Users who already have an item are not shown it, and stay out of its spread.",
    "spreading": "Users who already have an item are not shown it, and start as adopters.",
}
_KINDS = {
    "none": "shows nothing",
    "random": "chooses at random, afresh in each replicate",
    "degree": "favours the best connected users",
    "pagerank": "favours users with well connected audiences",
    "kcore": "favours users in the network's densest core",
    "optimal": "maximises the expected reach, knowing the model and the true affinities",
    "collaborative": "scores an item by its similarity to those in a user's history",
    "content": "scores an item by how well its features match a user's history",
    "popularity": "favours mainstream users, whose history has the highest summed popularity",
    "user_knn": "scores an item by how much the most similar users like it",
    "mf": "learns hidden tastes of users and traits of items from ratings (matrix factorisation)",
    "als": "learns hidden tastes of users and traits of items from adoptions",
    "hybrid": "blends the ratings of similar users with matrix factorisation",
    "ease": "learns which items predict which others, by regression",
    "cluster": "scores an item by its adoptions in the user's cluster of like users",
    "bias": "adds up how highly the user rates, and how highly the item is rated",
}
_LIST_KINDS = {"popularity": "shows the most popular items", "random": "shows items at random"}


def seeding_blocks(context: ReportContext[Findings]) -> Iterator[Block]:
    seeding = context.result.scenario["seeding"]
    yield " ".join(_rules(context, seeding))
    if described := strategy_meanings(context, makes_lists="lists" in seeding):
        yield Bullets(list(described.values()))


def strategy_meanings(context: ReportContext[Findings], makes_lists: bool) -> dict[str, str]:
    """Give a sentence for each built-in strategy, which may list items or else choose users."""
    kinds = _KINDS | (_LIST_KINDS if makes_lists else {})
    strategies = context.result.scenario.get("seeding", {}).get("strategies", [])
    named = {one.get("name", one.get("kind")): one.get("kind") for one in strategies}
    return {name: f"“{name}” {kinds[kind]}." for name, kind in named.items() if kind in kinds}


def _rules(context: ReportContext[Findings], seeding: dict[str, Any]) -> Iterator[str]:
    if "budget" in seeding:
        budget = seeding["budget"]
        users = f"{budget} of all users" if isinstance(budget, str) else count(budget, "user")
        yield f"A strategy may show each item to {users}."
    if "lists" in seeding:
        yield f"Each user is shown their top {count(seeding['lists'], 'item')} of the campaign."
    if rounds := seeding.get("rounds"):
        until = f" up to time {rounds['until']:g}" if "until" in rounds else ""
        yield (
            f"That is repeated in rounds {span(rounds['every'], context.unit)} apart{until}, "
            f"among the {share(rounds['active'])} of "
            "users who come by. Recommenders first learn from the adoptions since the last round, "
            "and never show a user the same item twice."
        )
    if "users" in seeding:
        yield f"Each item is shown to {count(len(set(seeding['users'])), 'listed user')}."
    if "file" in seeding:
        yield "A table lists who is shown each item."
    yield _ACCEPTS[seeding["accept"]]
    yield f"Affinity is how much a user likes an item. Here it is {_affinity(context, seeding)}."
    if "take_up" in seeding:
        yield f"The chances to accept are scaled to a mean of {share(seeding['take_up'])}."
    if context.history and context.result.scenario.get("estimated", {}).get("average_user"):
        yield "The rates were fitted for the average user, so hazards are scaled to that mean."
    if context.model.receptiveness:
        yield "Each user's receptiveness then multiplies it."
    if context.history:
        yield _HISTORIES[context.history]


def _affinity(context: ReportContext[Findings], seeding: dict[str, Any]) -> str:
    if not context.same_world:
        return "each strategy's own score, calibrated to lie between 0 and 1"
    if seeding["affinity"] == "uniform" or not context.history:
        return "1 for everyone"
    if context.record.synthetic:
        return "the synthetic platform's true taste, which no recommender sees"
    others = seeding.get("background", "the item's held-out rate")
    hidden = f"a random {HELD_OUT:.0%} of the interactions"
    if "split" in seeding:
        hidden = f"the adoptions from {seeding['split']['at']} on"
    return (
        f"1 for {hidden}, which are held out so that no recommender sees them, and {others} for "
        "other users"
    )
