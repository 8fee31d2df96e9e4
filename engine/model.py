"""Defines the rules by which an item spreads.

The examples on this page
-------------------------

Each example replaces the sections that it names in this scenario.

```yaml
time: {horizon: 4 weeks}
network: {generator: communities, users: 600, mean_degree: 8, groups: 3}
model: {kind: si, beta0: 0.05/day, decay: 0.1/day}
seeding: {strategies: random, budget: 10}
```

Adding a model
--------------

First see whether it can be written as data. ``kind: custom``, a hazard ``table`` and a SimPy
process need no change to the code.

- To add a preset of compartments, change a row of ``_PRESETS`` in ``engine/model.py``, its name in
  ``Model.kind``, a ``Wait`` field for each new transition, any new state's name in
  ``studies/shared/page/context.py``, and a line in the docstring of ``engine/compartments.py``.
  States are letters: all start in the first, adopters enter the second, and only I sends.
- To add a law for waits, change ``Wait`` in ``engine/compartments.py``, ``Waiting`` in
  ``kernel/state.py``, and a branch in ``kernel/timers.py``.
- To add a shape of the hazard, change its integral and inverse in ``kernel/clock.py``, and their
  tables in ``engine/rates.py``.
- To add a factor that depends on the state, change a field of ``Model`` and of ``Thinning``, its
  upper bound in ``RateClocks.thinning``, and the factor in ``kernel/accept.py``; undo its state in
  ``_forget`` in ``kernel/loop.py``, and switch it off in ``engine/variants.py``.

A preset needs only the last two of these steps, and a change to the kernel all four:

1. Draw only through ``kernel/draws.py``, with a ``Purpose`` of its own.
2. Refuse what it cannot be combined with in ``engine/compatibility.py``. ``optimal``, exposures,
   the equations and the likelihood each list what they cannot express: ``engine/sampler.py``,
   ``engine/exposures.py``, ``studies/fidelity/equations.py`` and ``studies/fit/by_likelihood.py``.
   Keep it from the solver in ``engine/solvable.py``, unless you add it there too.
3. Add a case to ``tests/engine/test_master_equation.py``, and the key to
   ``tests/engine/test_properties.py``.
4. Run ``make docs``. The field's docstring becomes its row in the reference.
"""

from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from recspread.common.errors import InputError, KeyedError, suggest
from recspread.engine.by_user import Initial, Threshold
from recspread.engine.compartments import Compartments, Delay, Transition, Wait
from recspread.engine.settings import Duration, Factor, Moment, Positive, Rate, Settings, Share

# Each preset's states, and its transitions as "from" and "to".
_PRESETS: dict[str, tuple[str, dict[str, str]]] = {
    "sis": ("SI", {"recovery": "IS"}),
    "sir": ("SIR", {"recovery": "IR"}),
    "sirs": ("SIR", {"recovery": "IR", "waning": "RS"}),
    "seir": ("SEIR", {"incubation": "EI", "recovery": "IR"}),
    "seirz": ("SEIRZ", {"incubation": "EI", "recovery": "IR", "waning": "RS", "immunity": "RZ"}),
}
_SHAPES = {"decay", "power_law", "table", "repeat", "clock"}
_MODIFIERS = {"outside", "outside_shape", "friends", "fatigue", "cross_effect"}
_RATES = {"ic": {"probability"}, "wc": set(), "threshold": {"beta0"}}


class PowerLaw(Settings):
    """The hazard falls as (1 + age / timescale) ^ -exponent."""

    exponent: Positive
    """How steeply the hazard falls."""
    timescale: Duration = 1.0
    """The age at which the fall sets in."""


class OutsideShape(Settings):
    """How outside exposure changes with the item's age."""

    decay: Rate | None = None
    """It falls as exp(-decay × age)."""
    growth: Rate | None = None
    """It rises as exp(growth × age)."""
    exponent: Annotated[float, Field(ge=-50, le=50)] | None = None
    """It follows (1 + age / timescale) ^ -exponent, so it rises if the exponent is below 0."""
    timescale: Duration = 1.0
    """The age at which that power law sets in."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        self.require_one("decay", "growth", "exponent")
        if self.exponent is None:
            self.refuse(["timescale"], "This key needs `exponent`.")
        return self

    @property
    def steepness(self) -> float:
        """Return the exponent or the rate of decay, which is below 0 if the exposure rises."""
        return self.exponent or self.decay or -(self.growth or 0.0)


class Friends(Settings):
    """With k infectious friends the hazard is g(k) times one friend's, instead of k times."""

    exponent: Factor | None = None
    """g(k) = k ^ exponent. Below 1, returns diminish."""
    critical_mass: Annotated[int, Field(ge=1)] | None = None
    """g(k) = k from this many friends on, and 0 before."""
    table: Annotated[list[Factor], Field(min_length=1)] | None = None
    """g(1), g(2), ...; the last holds for any more."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        self.require_one("exponent", "critical_mass", "table")
        return self

    def per_friend(self, most: int) -> NDArray[np.float64]:
        """Return g(k) / k for k from 0 to ``most``."""
        count = np.arange(most + 1.0).clip(min=1.0)
        if self.table is not None:
            return np.asarray(np.interp(count, 1 + np.arange(len(self.table)), self.table) / count)
        if self.exponent is not None:
            return np.asarray(count ** (self.exponent - 1.0))
        return np.where(count >= (self.critical_mass or 1), 1.0, 0.0)


class Item(Settings):
    """One item of a campaign. What it leaves out comes from the model."""

    id: str = "item"
    """As in the data, if there is any."""
    beta0: Rate | None = None
    """Replaces `model.beta0` for this item."""
    probability: Share | None = None
    """Replaces `model.probability` for this item."""
    decay: Rate | None = None
    """Replaces `model.decay` for this item."""
    outside: Rate | None = None
    """Replaces `model.outside` for this item."""
    launch: Moment = 0.0
    """When it is seeded, and its age starts to count."""

    short_forms = ("string", "integer")

    @classmethod
    def _expand(cls, value: Any) -> Any:
        return {"id": value} if isinstance(value, str | int) else value


class Model(Settings):
    """A kind of contagion and its parameters. Rates take a unit, as in ``"0.7/week"``."""

    kind: Literal[
        "si", "sis", "sir", "sirs", "seir", "seirz", "custom", "ic", "wc", "lt", "threshold"
    ] = "si"
    """A preset, or `custom` for your own `compartments`."""
    beta0: Rate | None = None
    """The hazard along an edge of weight 1 at age 0. In `threshold`, the rate of adopting once that
    is met; without it, users adopt in rounds."""
    delay: Delay | None = None
    """Instead of `beta0`: how long a sender takes to pass the item along an edge of weight 1."""
    threshold: Threshold | None = None
    """In `threshold`: the share of weighted friends, or the count, that must have adopted."""
    probability: Share | None = None
    """The chance of each try in `ic`, or of each timed contact."""

    decay: Rate | None = None
    """The hazard falls as exp(-decay × age)."""
    power_law: PowerLaw | None = None
    """The hazard falls as a power of age instead."""
    table: Annotated[dict[Moment, Factor], Field(min_length=1)] | None = None
    """From each age on, a factor on the hazard."""
    repeat: Duration | None = None
    """The table repeats with this period, by the calendar rather than by age."""
    clock: Literal["launch", "adoption"] = "launch"
    """Age counts from the item's launch, or from the sender's adoption."""

    incubation: Wait | None = None
    """E to I."""
    recovery: Wait | None = None
    """I to R, or in `sis` to S."""
    waning: Wait | None = None
    """R to S."""
    immunity: Wait | None = None
    """R to Z."""
    compartments: Compartments | None = None
    """The states and transitions of a `custom` model."""

    initial: Initial | None = None
    """The states in which users start at the launch, if not the first."""

    outside: Rate | None = None
    """A hazard on every user that needs no friend, as from an advert or the news."""
    outside_shape: OutsideShape | None = None
    """How that hazard fades or rises with the item's age. By default it is steady."""
    friends: Friends | None = None
    """How the hazard depends on the number of infectious friends."""
    fatigue: Share | None = None
    """The share of its strength that an edge loses each time it passes something on."""
    cross_effect: Factor | dict[str, dict[str, Factor]] | None = None
    """Holding one item multiplies another's hazard by this: for all pairs, or {held: {other: }}."""

    @model_validator(mode="after")
    def _uses_what_it_is_given(self) -> Self:
        needed: set[str] = set()
        if self.kind in _PRESETS:
            _, transitions = _PRESETS[self.kind]
            needed = set(transitions)
        elif self.kind == "custom":
            needed = {"compartments"}
        elif self.kind == "threshold":
            needed = {"threshold"}
        rates = _RATES.get(self.kind, {"beta0", "probability", "delay"})
        usable = set() if self.kind == "lt" else needed | rates | _SHAPES | _MODIFIERS
        unused = set(Model.model_fields) - usable - {"kind", "initial"}
        self.refuse(unused, f"Model kind {self.kind} does not use this key.")
        if missing := sorted(needed - set(self.given())):
            raise InputError(f"Model kind {self.kind} needs {' and '.join(missing)}.")
        if self.table is not None and min(self.table) != 0:
            raise InputError("The table needs a row for time 0.")
        if self.repeat is not None and (self.table is None or max(self.table) >= self.repeat):
            raise InputError("`repeat` needs a table whose rows all start within the period.")
        states = self.scheme.states
        for state in (self.initial and self.initial.shares) or ():
            if state not in states:
                raise KeyedError("initial", f"{state!r} is not a state. {suggest(state, states)}")
        return self

    @property
    def in_rounds(self) -> bool:
        """Say whether the model is made of steps, and so has no rate."""
        return self.kind in ("ic", "wc", "lt") or (self.kind == "threshold" and self.beta0 is None)

    @property
    def follows_pressure(self) -> bool:
        """Say whether users move by the sum of their friends' states, and not edge by edge."""
        moves = self.compartments.transitions.values() if self.compartments else ()
        return self.kind == "threshold" or any(move.friend for move in moves)

    @property
    def waits(self) -> dict[str, Wait]:
        """Return every wait by its name: the transitions', and any `delay`."""
        waits = {name: move.wait for name, move in self.scheme.transitions.items()}
        return waits | {"delay": self.delay} if self.delay else waits

    @property
    def extensions(self) -> list[str]:
        """Name what it has that only the event loop can follow, and no equation or likelihood."""
        used = {
            "model kind threshold": self.kind == "threshold",
            "transitions that friends cause": self.kind == "custom" and self.follows_pressure,
            "model.delay": self.delay is not None,
            "model.initial": self.initial is not None,
            "waits that differ by user": any(wait.by_user for wait in self.waits.values()),
        }
        return [name for name in used if used[name]]

    @property
    def has_one_clock(self) -> bool:
        """Say whether everyone who has adopted sends for good, on the launch's clock."""
        return self.kind == "si" and self.clock == "launch" and self.delay is None

    @property
    def peak_level(self) -> float:
        """Return the most by which the hazard's shape can multiply it."""
        return max((self.table or {0.0: 1.0}).values())

    @property
    def rises_after_launch(self) -> bool:
        """Say whether a sender who starts later may meet a higher hazard."""
        levels = [level for _, level in sorted((self.table or {}).items())]
        return self.clock == "launch" and levels != sorted(levels, reverse=True)

    @property
    def scheme(self) -> Compartments:
        """Return the model's states and transitions."""
        if self.compartments is not None:
            return self.compartments
        states, moves = _PRESETS.get(self.kind, ("SI", {}))
        transitions = {
            name: Transition(source=ends[0], to=ends[1], wait=getattr(self, name))
            for name, ends in moves.items()
        }
        return Compartments(states=list(states), infectious={"I": 1.0}, transitions=transitions)
