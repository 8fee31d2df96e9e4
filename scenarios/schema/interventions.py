"""Defines the changes that a scenario can make while an item spreads."""

from inspect import iscoroutinefunction, isgenerator
from typing import Annotated, Any, Self

from pydantic import AfterValidator, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from recspread.common.errors import InputError
from recspread.engine.settings import Factor, Moment, Rate, Settings
from recspread.scenarios.schema.values import HowMany, Names, live

ACTIONS = ("seed", "set", "scale", "revive", "block", "unblock")


class Selection(Settings):
    """Some users, and for blocking some edges. A bare list is `users`."""

    users: Names | None = None
    """These users, by id."""
    random: HowMany | None = None
    """This many users, or this share, drawn afresh in each replicate."""
    degree: HowMany | None = None
    """This many of the best connected users, or this share."""
    edges: list[Annotated[Names, Field(min_length=2, max_length=2)]] | None = None
    """Pairs of users."""

    short_forms = ("string", "integer", "array")
    short_key = "users"

    @model_validator(mode="after")
    def _selects(self) -> Self:
        if not self.given():
            raise InputError("Give users, random, degree or edges.")
        return self


class Condition(Settings):
    """What an intervention waits for."""

    reach: HowMany
    """When at least this many users, or this share, have adopted."""
    item: str | None = None
    """The item to watch; by default each item watches itself."""


class Intervention(Settings):
    """One or more actions, taken once. From Python, a bare function is `process`."""

    model_config = ConfigDict(validate_by_name=True)

    at: Moment | None = None
    """The time to act."""
    when: Condition | None = None
    """Instead of a time: a condition."""
    item: str | None = None
    """The item to act on; by default all."""
    seed: Selection | None = None
    """Show the item to more users. They accept as the first did."""
    scale: dict[str, Factor] | None = None
    """Multiply `beta0`, `outside` or the speed of a transition, such as `{beta0: 0.5}`."""
    rates: dict[str, Rate] | None = Field(None, alias="set")
    """Give `beta0`, `outside` or a transition a new rate, such as `{beta0: 0.1/day}`."""
    revive: bool = False
    """Make the item new again: its age counts from now."""
    block: Selection | None = None
    """These users stop adopting and sending; these edges stop carrying."""
    unblock: Selection | None = None
    """Lift a block on these users or edges."""
    process: SkipJsonSchema[Annotated[Any, AfterValidator(live)]] = None
    """From Python, instead of all these: a generator function that takes each replicate's
    `Simulation`, and runs as a SimPy process."""

    @classmethod
    def _expand(cls, value: Any) -> Any:
        return {"process": value} if callable(value) or isgenerator(value) else value

    @model_validator(mode="after")
    def _acts(self) -> Self:
        if self.process is not None:
            self.refuse(set(self.given()) - {"process"}, "A process decides this for itself.")
            if not callable(self.process) or iscoroutinefunction(self.process):
                raise InputError(
                    "From Python, pass the generator function itself. It cannot be async."
                )
            return self
        self.require_one("at", "when")
        if not {*ACTIONS, "rates"} & set(self.given()):
            raise InputError(f"Say what to do: {', '.join(ACTIONS)}.")
        if self.seed and self.seed.edges is not None:
            raise InputError("Only users can be seeded, not edges.")
        return self
