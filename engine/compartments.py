"""Defines the states that a user can be in towards an item, and the ways between them.

Kinds of compartment model
--------------------------

Each kind needs one key for each of its transitions.

- ``si`` has only adoption, from S to I.
- ``sis`` has adoption S→I, and ``recovery`` I→S.
- ``sir`` has adoption S→I, and ``recovery`` I→R.
- ``sirs`` has adoption S→I, ``recovery`` I→R and ``waning`` R→S.
- ``seir`` has adoption S→E, ``incubation`` E→I and ``recovery`` I→R.
- ``seirz`` has adoption S→E, ``incubation`` E→I, ``recovery`` I→R, ``waning`` R→S and ``immunity``
  R→Z.

Only I is infectious, and seeds start there. ``seirz`` is our own reading of the S-E-I-R-Z scheme: a
recovered user either becomes susceptible again or leaves for good. For another reading, write a
``custom`` model.

```yaml
model:
  kind: seir
  beta0: 0.08/day
  incubation: {distribution: gamma, mean: 36 hours, shape: 2}
  recovery: 0.2/day
```

A wait is written in one of these ways.

- Exponential: ``0.2/day``, or ``{mean: 5 days}``.
- Fixed: ``{distribution: fixed, mean: 5 days}``.
- Gamma, Weibull: ``{distribution: weibull, mean: 5 days, shape: 2}``.
- Log-normal: ``{distribution: lognormal, mean: 5 days, shape: 0.5}``; ``shape`` is the logarithm's
  standard deviation.

Of the transitions out of one state, the earliest wins. Waits do not slow down with ``decay``.

In a ``custom`` model everyone starts in the first state, and adopters enter the second unless
``adoption`` names another. Seeds start in the first of ``states`` that is infectious. The numbers
under ``infectious`` and ``susceptible`` multiply the hazard.

```yaml
model:
  kind: custom
  beta0: 0.06/day
  compartments:
    states: [unaware, fan, lapsed]
    infectious: fan
    susceptible: {lapsed: 0.3}
    transitions:
      lapse: {from: fan, to: lapsed, wait: 1/week}
```
"""

import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from recspread.common.errors import InputError, KeyedError, suggest
from recspread.engine.by_user import ByUser, OneMeanOrEach, OneRateOrEach
from recspread.engine.settings import Factor, Positive, Settings

MOST_STATES = 100
_LENGTH_OF_TIME = re.compile(r"[\d.]+\s*[A-Za-z]+")


class Wait(Settings):
    """How long a user stays before a transition. A bare rate means an exponential wait."""

    distribution: Literal["exponential", "fixed", "gamma", "weibull", "lognormal"] = "exponential"
    """The law of the wait."""
    rate: OneRateOrEach | None = None
    """1 / mean, for an exponential wait. A bare `{by: user.gamma}` is this key."""
    mean: OneMeanOrEach | None = None
    """The mean wait, which may also go `by` a user attribute."""
    shape: Annotated[Positive, Field(ge=0.01, le=1e6)] | None = None
    """The shape of a gamma or Weibull wait; the standard deviation of a lognormal's logarithm."""

    short_forms = ("string", "number")
    short_mappings = ({"type": "object", "required": ["by"]},)

    @classmethod
    def _expand(cls, value: Any) -> Any:
        if isinstance(value, dict) and "by" in value and "distribution" in value:
            raise InputError("Say what the attribute holds, as in `mean: {by: user.days}`.")
        if isinstance(value, str) and _LENGTH_OF_TIME.fullmatch(value.strip()):
            raise InputError(
                f"{value!r} is not a rate. Write {{mean: {value}}} for an exponential wait, or "
                f"{{distribution: fixed, mean: {value}}} for exactly that long."
            )
        if isinstance(value, dict) and "scale" in value:
            raise KeyedError("scale", "Give the mean instead. A gamma wait's is shape × scale.")
        return value if isinstance(value, dict) and "by" not in value else {"rate": value}

    @model_validator(mode="after")
    def _has_what_it_needs(self) -> Self:
        if self.distribution == "exponential":
            self.require_one("rate", "mean")
        elif self.mean is None or self.rate is not None:
            raise InputError(f"A {self.distribution} wait takes a mean, not a rate.")
        has_shape = self.distribution not in ("exponential", "fixed")
        if has_shape != (self.shape is not None):
            verb = "needs a" if has_shape else "has no"
            raise InputError(f"A {self.distribution} wait {verb} shape.")
        return self

    @property
    def by_user(self) -> ByUser | None:
        return next((own for own in (self.rate, self.mean) if isinstance(own, ByUser)), None)

    @property
    def mean_wait(self) -> float:
        """Return the mean, or 1 if each user's own is to multiply it."""
        if isinstance(self.rate, ByUser) or isinstance(self.mean, ByUser):
            return 1.0
        return self.mean or (1.0 / self.rate if self.rate else math.inf)

    @property
    def scale(self) -> float:
        """Return the factor that turns a draw of unit scale into this wait."""
        mean, shape = self.mean_wait, self.shape or 1.0
        if self.distribution == "weibull":
            return mean / math.gamma(1.0 + 1.0 / shape)
        if self.distribution == "lognormal":
            return mean * math.exp(-shape * shape / 2.0)
        return mean / shape


def _not_a_bare_number(value: Any) -> Any:
    if isinstance(value, int | float | str) and re.fullmatch(r"[\d.e+-]+", str(value)):
        raise InputError(
            f"{value} could be a time or a rate. Write {{mean: {value}}} or {{rate: {value}}}."
        )
    return value


Delay = Annotated[Wait, BeforeValidator(_not_a_bare_number)]


def _with_strengths(value: Any) -> Any:
    names = [value] if isinstance(value, str) else value
    return dict.fromkeys(names, 1.0) if isinstance(names, list | tuple) else value


Strengths = Annotated[
    dict[str, Factor],
    BeforeValidator(_with_strengths, json_schema_input_type=str | list[str] | dict[str, Factor]),
]


class Transition(Settings):
    """A move that happens by itself, or through friends. The earliest out of a state wins."""

    model_config = ConfigDict(validate_by_name=True)

    source: str = Field(alias="from")
    """The state that is left."""
    to: str
    """The state that is entered."""
    wait: Wait
    """How long it takes."""
    friend: Strengths | None = None
    """Friends in these states cause it, each at the rate of `wait` times any factor given here."""

    @model_validator(mode="after")
    def _has_a_rate_if_caused(self) -> Self:
        if self.friend is not None and self.wait.distribution != "exponential":
            raise KeyedError("wait", "A move that friends cause needs a rate for each friend.")
        if self.friend is not None and (self.source == self.to or not any(self.friend.values())):
            raise InputError("A move that friends cause needs their state, and another to go to.")
        return self


class Compartments(Settings):
    """A contagion as data. Every preset, such as `sir`, is one of these."""

    states: Annotated[list[str], Field(min_length=2, max_length=MOST_STATES)]
    """Everyone starts in the first."""
    infectious: Strengths
    """The states that pass the item on, with a factor on the hazard. Seeds start in the first."""
    susceptible: Strengths = {}
    """Further states that can adopt, with a factor on the hazard. The first state has 1."""
    adoption: str | None = None
    """The state that an adopter enters; by default the second."""
    transitions: dict[str, Transition] = {}
    """By name, so that an intervention can scale them."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if len(set(self.states)) < len(self.states) or "adopted" in self.states:
            raise InputError("Each state needs a name of its own, and 'adopted' is taken.")
        if taken := {"beta0", "outside", "delay"} & set(self.transitions):
            raise InputError(f"A transition cannot be called {taken.pop()!r}: that is a rate.")
        ends = [
            end
            for move in self.transitions.values()
            for end in (move.source, move.to, *(move.friend or ()))
        ]
        for name in [*self.infectious, *self.susceptible, self.on_adoption, *ends]:
            if name not in self.states:
                raise InputError(f"{name!r} is not a state. {suggest(name, self.states)}")
        if not any(self.infectious.values()) or not self.susceptibility[self.states[0]]:
            raise InputError("The first state must be susceptible, and another infectious.")
        if both := self.holders & set(self.susceptibility):
            raise InputError(f"State {both.pop()!r} holds the item, so it cannot be susceptible.")
        if self.reachable(self.states[0], alone=True) & set(self.infectious):
            raise InputError(
                "Transitions alone lead from the first state to an infectious one. "
                "For adoption without a friend, use `outside`."
            )
        return self

    @property
    def on_adoption(self) -> str:
        return self.adoption or self.states[1]

    @property
    def susceptibility(self) -> dict[str, float]:
        return {self.states[0]: 1.0, **self.susceptible}

    @property
    def holders(self) -> set[str]:
        """Name the states in which a user has the item."""
        return {self.on_adoption, *self.infectious}

    @property
    def senders(self) -> list[str]:
        return [name for name in self.states if self.infectious.get(name)]

    @property
    def rivals(self) -> list[str]:
        """Name the states that friends pass on in place of the item, and that reach leaves out."""
        moves = [own for own in self.transitions.values() if own.friend]
        taken = {move.to for move in moves if move.source == self.states[0]}
        return [name for name in self.states if name in taken and not self.holds_the_item(name)]

    def holds_the_item(self, state: str) -> bool:
        """Say whether entering this state, other than by a wait, is an adoption."""
        return state in self.holders

    def reachable(self, state: str, alone: bool = False) -> set[str]:
        """Return this state and all that transitions lead to: if ``alone``, without friends."""
        found, moves = (
            {state},
            [own for own in self.transitions.values() if not (alone and own.friend)],
        )
        while True:
            targets = {move.to for move in moves if move.source in found}
            if targets <= found:
                return found
            found |= targets

    def may_adopt(self, state: str) -> bool:
        """Say whether a user in this state can adopt, now or later."""
        return any(self.susceptibility.get(later) for later in self.reachable(state))

    @property
    def has_second_chances(self) -> bool:
        """Say whether anyone can adopt after leaving the first state."""
        returns = any(move.to == self.states[0] for move in self.transitions.values())
        return returns or any(self.may_adopt(state) for state in self.states[1:])
