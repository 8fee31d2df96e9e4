"""Who is shown each item, and the world in which they take it up."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from recspread.engine.errors import InputError
from recspread.engine.fields import Settings, Share
from recspread.scenarios.schema.values import Count, HowMany, Names, Source, live, one_or_more


class Strategy(Settings):
    """A way to choose users. A bare word is its `kind`."""

    kind: str | None = None
    """`popularity`, `collaborative`, `content`, `random`, `degree`, `pagerank`, `kcore`,
    `optimal`, or an installed plug-in."""
    options: dict[str, Any] | None = None
    """Settings for the recommender, such as `{neighbours: 50}`."""
    users: Names | None = None
    """These users, instead of a kind."""
    file: Source | None = None
    """A table of `item, user[, time]` from your own system, instead of a kind."""
    recommender: SkipJsonSchema[Annotated[Any, AfterValidator(live)]] = None
    """From Python: an object with `fit` and `score`, instead of a kind."""
    name: Annotated[str, Field(min_length=1)] | None = None
    """What the results call it."""

    short_forms = ("string",)

    @classmethod
    def _expand(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return value
        return {"kind" if isinstance(value, str) else "recommender": value}

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        self.require_one("kind", "users", "file", *["recommender"] * (self.recommender is not None))
        if self.kind in (None, "random", "degree", "pagerank", "kcore"):
            self.refuse(["options"], "Only a recommender named by its kind takes options.")
        return self

    @property
    def ranks(self) -> bool:
        """Whether it orders all users, so that a budget or a list length must cut it off."""
        return self.users is None and self.file is None

    @property
    def label(self) -> str:
        if self.recommender is not None:
            return self.name or type(self.recommender).__name__
        return self.name or self.kind or ("users" if self.users is not None else "file")


class Seeding(Settings):
    """Who is shown each item, and who takes it up."""

    strategies: (
        Annotated[list[Strategy], one_or_more(Strategy | str), Field(min_length=1)] | None
    ) = None
    """The strategies to compare."""
    users: Names | None = None
    """Instead of strategies: show each item to these users."""
    file: Source | None = None
    """Instead of strategies: a table of `item, user[, time]`."""
    budget: HowMany | None = None
    """Show each item to this many users, or this share of all."""
    lists: Count | None = None
    """Instead of a budget: show each user their top so many of the items."""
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

    @model_validator(mode="after")
    def _chooses_users(self) -> Self:
        self.require_one("strategies", "users", "file")
        if any(strategy.ranks for strategy in self.named.values()):
            self.require_one("budget", "lists")
        else:
            self.refuse(["budget", "lists"], "The users to show are already listed.")
        if self.affinity == "own" and not all(s.ranks for s in self.named.values()):
            raise InputError("`affinity: own` needs scores, which a list of users does not have.")
        return self

    @property
    def named(self) -> dict[str, Strategy]:
        """Every strategy by its name. Repeats are numbered: `random`, `random 2`."""
        named: dict[str, Strategy] = {}
        for strategy in self.strategies or [Strategy(users=self.users, file=self.file)]:
            name, number = strategy.label, 1
            while name in named:
                name = f"{strategy.label} {(number := number + 1)}"
            named[name] = strategy
        return named
