"""Defines who is shown each item, and the world in which they take it up."""

import math
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PlainValidator, model_validator
from pydantic.json_schema import SkipJsonSchema

from recspread.common.errors import InputError, KeyedError
from recspread.engine.centrality import CENTRALITIES
from recspread.engine.settings import Duration, Factor, Moment, Settings, Share
from recspread.scenarios.schema.values import Count, HowMany, Names, TableSource, live, one_or_more

NONE = "none"
OTHER_KINDS = "random", *CENTRALITIES, "optimal", NONE
"""The kinds of strategy that are no recommenders."""


class Kind(Settings):
    """What a strategy and a phase of a schedule have in common."""

    kind: str | None = None
    """A recommender such as `collaborative`, an installed plug-in, `random`, `degree`, `pagerank`,
    `kcore`, `optimal`, or `none` to show nothing."""
    options: dict[str, Any] | None = None
    """Settings for the recommender, such as `{neighbours: 50}`."""
    recommender: SkipJsonSchema[Annotated[Any, AfterValidator(live)]] = None
    """From Python: an object with `fit` and `score`, instead of a kind."""

    short_forms = ("string",)

    @classmethod
    def _expand(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return value
        return {"kind" if isinstance(value, str) else "recommender": value}

    def _require_one_source(self, *others: str) -> None:
        sources = ["kind", *others]
        if self.recommender is not None:  # Only Python can give one, so a file's error omits it.
            sources.append("recommender")
        self.require_one(*sources)
        if self.kind != "optimal" and self.kind in (None, *OTHER_KINDS):
            self.refuse(["options"], "Only a recommender named by its kind takes options.")

    @property
    def is_recommender(self) -> bool:
        return self.recommender is not None or self.kind not in (None, *OTHER_KINDS)

    @property
    def label(self) -> str:
        return self.kind or type(self.recommender).__name__


class Phase(Kind):
    """One part of a schedule. It also takes a strategy's `kind`, `options` and `recommender`."""

    start: Moment = Field(0.0, alias="from")
    """When it takes over."""

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        self._require_one_source()
        if self.kind == "optimal":
            raise KeyedError("kind", "Strategy optimal chooses once, so it has no rounds.")
        return self


class Strategy(Kind):
    """A way to choose users. A bare word is its `kind`."""

    users: Names | None = None
    """These users, instead of a kind."""
    file: TableSource | None = None
    """A table of `item, user[, time]` from your own system, instead of a kind."""
    scores: TableSource | None = None
    """A table of `user, item, score[, split]` from your own model, instead of a kind."""
    schedule: Annotated[list[Phase], Field(min_length=1)] | None = None
    """With rounds: kinds that take over from each other, instead of one."""
    name: Annotated[str, Field(min_length=1)] | None = None
    """What the results call it."""

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        self._require_one_source("users", "file", "scores", "schedule")
        starts = [phase.start for phase in self.schedule or ()]
        if starts != sorted(set(starts)):
            raise KeyedError("schedule", "Each phase needs a later `from` than the one before.")
        if self.name == NONE and self.kind != NONE:
            raise KeyedError("name", "This name is kept for showing nothing.")
        return self

    @property
    def ranks(self) -> bool:
        """Say whether it orders all users, so that a budget or a list length must cut it off."""
        return self.users is None and self.file is None and self.kind != NONE

    @property
    def label(self) -> str:
        if self.schedule:
            return self.name or ", then ".join(phase.label for phase in self.schedule)
        if self.users is not None or self.file is not None:
            return self.name or ("users" if self.users is not None else "file")
        return self.name or ("scores" if self.scores is not None else super().label)


class Rounds(Settings):
    """Recommend again and again, learning from the spread. A bare duration is `every`."""

    every: Duration
    """The time between rounds. The first is at time 0."""
    until: Moment | None = None
    """The time of the last round; by default they go on to just before the horizon."""
    active: Annotated[Share, Field(gt=0)] = 1.0
    """The share of users who come by in a round, and can be shown something."""

    short_forms = ("string", "number")
    short_key = "every"

    @property
    def last(self) -> float:
        return math.inf if self.until is None else self.until


def _date_or_day(value: Any) -> str | float:
    """Give a date in its ISO form, or else a finite number. 2008 could be either."""
    if isinstance(value, date) or "-" in str(value)[1:]:
        with suppress(ValueError):
            return datetime.fromisoformat(str(value)).isoformat(" ").removesuffix(" 00:00:00")
    with suppress(ValueError, TypeError):
        if math.isfinite(day := float(value)):
            return day
    raise InputError(f"{value!r} is no date. Write it as in 2024-01-31.")


class TimeSplit(Settings):
    """Learn from the interactions before a date, and judge by the rest. A bare date is `at`."""

    at: Annotated[str | float, PlainValidator(_date_or_day, json_schema_input_type=str | float)]
    """A date such as `2024-01-31`, or a number if the data's times are plain numbers."""

    short_forms = ("string", "number")
    short_key = "at"

    @property
    def day(self) -> float:
        """Return it on the data's clock, which for dates counts days from 1970."""
        if isinstance(self.at, float):
            return self.at
        moment = datetime.fromisoformat(self.at)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / 86_400

    @property
    def label(self) -> str:
        return self.at if isinstance(self.at, str) else f"time {self.at:g}"


def start_label(split: TimeSplit | None) -> str:
    """Say when a campaign on real data starts."""
    return split.label if split else "the log's end"


class Seeding(Settings):
    """Who is shown each item, and who takes it up."""

    strategies: (
        Annotated[list[Strategy], one_or_more(Strategy | str), Field(min_length=1)] | None
    ) = None
    """The strategies to compare."""
    users: Names | None = None
    """Instead of strategies: show each item to these users."""
    file: TableSource | None = None
    """Instead of strategies: a table of `item, user[, time]`."""
    budget: HowMany | None = None
    """Show each item to this many users, or this share of all."""
    lists: Count | None = None
    """Instead of a budget: show each user their top so many of the items."""
    rounds: Rounds | None = None
    """Show the budget or the lists again and again, rather than once at the launch."""
    accept: Literal["affinity", "always"] = "affinity"
    """A shown user adopts with their affinity as the probability, or surely."""
    affinity: Literal["shared", "own", "uniform"] = "shared"
    """One world for all strategies; each strategy's own scores; or 1 for everyone."""
    history: Literal["inert", "spreading"] = "inert"
    """Users who already have the item stay out of the spread, or start as adopters."""
    splits: Count | None = None
    """With real data and shared affinity: how many hold-outs share the replicates (10)."""
    background: Share | None = None
    """With hold-outs: the affinity of the other pairs; by default the item's held-out rate."""
    split: TimeSplit | None = None
    """With dated data: hold out what came after a date, instead of a random fifth."""
    start: Literal["launch", "first_contact"] = "launch"
    """With timed edges: seeds start at the launch, or each when they can first pass an item on."""
    take_up: Annotated[Share, Field(gt=0)] | None = None
    """The share of users who accept an item that is shown to them at random, if you know it."""
    value: Factor | None = None
    """What an extra adoption is worth. With `cost`, the verdict says what pays."""
    cost: Factor | None = None
    """What it costs to show an item to one user, in the same currency."""

    @model_validator(mode="after")
    def _chooses_users(self) -> Self:
        self.require_one("strategies", "users", "file")
        if self.budget is not None:
            self.refuse(["lists"], "Give only one of budget, lists.")
        if not self.ranks:
            self.refuse(["budget", "lists", "rounds"], "The users to show are already listed.")
        strategies = self.named.values()
        if self.rounds is None and any(strategy.schedule for strategy in strategies):
            raise KeyedError("rounds", "A schedule needs this key, such as `rounds: day`.")
        if self.affinity == "own" and not all(strategy.ranks for strategy in strategies):
            raise InputError("`affinity: own` needs scores, which a list of users does not have.")
        if self.rounds is not None:
            self.refuse(["start"], "Rounds show items at their own times.")
        if self.split is not None:
            self.refuse(["splits"], "A split in time is a single one.")
        if self.accept == "always" or self.affinity == "own":
            self.refuse(["take_up"], "This needs `accept: affinity`, and one world for all.")
        if any(strategy.scores is not None for strategy in strategies):
            self.refuse(["rounds"], "A table of scores cannot learn. Pass a recommender instead.")
        if (self.value is None) != (self.cost is None):
            raise InputError("Give both `value` and `cost`, or neither.")
        return self

    @property
    def ranks(self) -> bool:
        return any(strategy.ranks for strategy in self.named.values())

    @property
    def named(self) -> dict[str, Strategy]:
        """Return every strategy by its name. Repeats are numbered: `random`, `random 2`."""
        named: dict[str, Strategy] = {}
        for strategy in self.strategies or [Strategy(users=self.users, file=self.file)]:
            name, number = strategy.label, 1
            while name in named:
                number += 1
                name = f"{strategy.label} {number}"
            named[name] = strategy
        return named
