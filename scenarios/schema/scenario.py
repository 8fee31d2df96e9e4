"""Defines the whole scenario, and its smaller sections.

Editors
-------

``scenario.schema.json`` gives completion and hints in editors that use the YAML language server.
Save it beside your scenario with ``recspread schema > scenario.schema.json``, and make this the
scenario's first line:

    # yaml-language-server: $schema=scenario.schema.json

The schema checks keys and types. ``recspread check`` also checks values and how they combine.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import (
    BeforeValidator,
    Field,
    ModelWrapValidatorHandler,
    field_validator,
    model_validator,
)

from recspread.common.errors import InputError, KeyedError
from recspread.common.units import Unit, as_fraction, duration, time_unit, unit_named
from recspread.engine.by_user import PerUser
from recspread.engine.model import Item, Model
from recspread.engine.pacer import Dispatch
from recspread.engine.settings import Duration, Settings, Share
from recspread.scenarios.schema.cascades import Cascades
from recspread.scenarios.schema.cocoon import Clusters, Cocoon
from recspread.scenarios.schema.evaluation import Evaluation
from recspread.scenarios.schema.experiment import Experiment
from recspread.scenarios.schema.fitting import Estimated, Fit
from recspread.scenarios.schema.interventions import Intervention
from recspread.scenarios.schema.replicates import USUAL_REPLICATES, Replicates
from recspread.scenarios.schema.seeding import Seeding
from recspread.scenarios.schema.sources import DataSource, LogSource, NetworkSource
from recspread.scenarios.schema.values import FROM_PYTHON, Count, Names, Whole, one_or_more


class Time(Settings):
    """The clock of a run, and the times at which curves are read."""

    unit: Annotated[Unit, BeforeValidator(lambda word: unit_named(str(word)))] = "day"
    """The unit of bare numbers, and of the times in results."""
    horizon: Duration | Literal["end"] | None = None
    """When to stop, or `end` to go on until nothing more can happen."""
    bin: Names | None = None
    """The width of the curves' bins, such as `week` or `[day, 6 hours]`; by default one unit."""
    step: Duration | None = None
    """Use fixed steps of this length instead of continuous time."""

    @field_validator("horizon", mode="before")
    @classmethod
    def _infinity_is_the_end(cls, value: Any) -> Any:
        return "end" if str(value).lstrip(".") == "inf" else value

    @field_validator("bin")
    @classmethod
    def _are_durations(cls, names: list[str]) -> list[str]:
        if not names or not all(1e-12 < duration(name) < 1e15 for name in names):
            raise InputError("Each bin needs a width above 0.")
        return names

    @property
    def end(self) -> float:
        return self.horizon if isinstance(self.horizon, float) else math.inf

    @property
    def bin_widths(self) -> dict[str, Fraction]:
        """Return each bin's width in the unit, by its name."""
        with time_unit(self.unit):
            return {name: as_fraction(float(duration(name))) for name in self.bin or [self.unit]}


class ScenarioModel(Model):
    """A kind of contagion and its parameters."""

    receptiveness: PerUser | None = None
    """A factor on a user's affinity for every item (1)."""
    never: PerUser | None = None
    """The share of users who never adopt (0). Who they are is drawn in each replicate."""


class Items(Settings):
    """The items that are spread. A bare list is `ids`."""

    top: Count | None = None
    """This many of the most adopted items in the data."""
    per: str | None = None
    """Take `top` from each group of this item attribute, such as `item.language`."""
    ids: Annotated[list[Item], one_or_more(Item | str | int)] | None = None
    """Instead of `top`: these items, each an id or an `id` with a `launch` and rates of its own."""

    short_forms = ("array",)

    @classmethod
    def _expand(cls, value: Any) -> Any:
        return {"ids": value} if isinstance(value, list | tuple) else value

    @model_validator(mode="after")
    def _chooses(self) -> Self:
        self.require_one("top", "ids")
        if self.top is None:
            self.refuse(["per"], "This key needs `top`.")
        return self


class Fidelity(Settings):
    """What `recspread fidelity` tries. Other commands ignore it."""

    steps: (
        Annotated[list[Duration], one_or_more(float | str), Field(min_length=1, max_length=20)]
        | None
    ) = None
    """The steps to try; by default five, each half the last, to suit the rates."""
    tolerance: Annotated[Share, Field(gt=0)] = 0.01
    """The largest acceptable error in the curve, as a share of the exact reach."""
    equations: bool = True
    """Whether to solve the mean-field and master equations too, which can take the most time."""


class Scenario(Settings):
    """A checked scenario. Its durations and rates are bare numbers in ``time.unit``."""

    description: str | None = None
    """A line for the report and for `recspread list`."""
    seed: Whole = 0
    """Fixes every draw."""
    replicates: Replicates = USUAL_REPLICATES
    """How many times each strategy spreads each item, or `auto` for as many as are needed."""
    time: Time = Time()
    """The unit, the horizon, the bins and any fixed step."""
    network: NetworkSource | None = None
    """Who can pass an item to whom."""
    data: DataSource | None = None
    """Who has adopted what, and the attributes of users and items."""
    model: ScenarioModel | None = None
    """How an item spreads."""
    estimated: Estimated | None = None
    """The range and the doubts that a fit left with the model."""
    items: Items | None = None
    """Which items are spread."""
    seeding: Seeding | None = None
    """Who is shown each item."""
    interventions: Annotated[list[Intervention], one_or_more(Intervention)] = []
    """Changes made during a run, at a time or on a condition."""
    group_by: Names = []
    """Attributes that each get their own curves, such as `user.city`, `item.language` or `item`."""
    clusters: Clusters | None = None
    """How the groups of `user.cluster` are found."""
    cocoon: Cocoon | None = None
    """Measure how consumption narrows. With data, `seeding.rounds` turns this on."""
    dispatch: Dispatch = "batch"
    """`each` makes every event of every replicate a SimPy event. The results are the same."""
    keep_events: Whole = 1
    """How many replicates keep their events and seeds; in a sweep of over 50 points, 0."""
    keep_exposures: bool = False
    """For those replicates, also keep every time that an edge fired, whether or not it mattered."""
    keep_picks: bool = False
    """Also list whom each strategy would show each item to, having learnt from all the data."""
    report: bool = True
    """Write the report and the figures."""
    name_users: bool = False
    """Let the report and the figures show users' ids. The tables always have them."""
    sweep: dict[str, Any] | None = None
    """Keys with a list of values, or `{low, high, points, log}`, for a grid. With `samples: N`, a
    Latin hypercube."""
    fidelity: Fidelity | None = None
    """Settings for `recspread fidelity`."""
    log: LogSource | None = None
    """Observed adoptions, for `recspread fit` and `recspread cascades`."""
    fit: Fit | None = None
    """Settings for `recspread fit`."""
    cascades: Cascades | None = None
    """Settings for `recspread cascades`."""
    evaluation: Evaluation | None = None
    """Settings for `recspread evaluate`."""
    experiment: Experiment | None = None
    """Settings for `recspread experiment`."""

    @model_validator(mode="wrap")
    @classmethod
    def _in_its_own_unit(cls, value: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        time = value.get("time") if isinstance(value, dict) else None
        unit = time.get("unit") if isinstance(time, dict) else getattr(time, "unit", None)
        try:
            unit = unit_named(str(unit))
        except InputError:
            unit = "day"  # Validating `time` reports a unit that is wrong.
        with time_unit(unit):
            return validate(value)

    @property
    def replicate_count(self) -> int:
        """Return the number of replicates. Only `run` follows `auto`, which starts as is usual."""
        return self.replicates if isinstance(self.replicates, int) else USUAL_REPLICATES

    def lacks(self, *keys: str) -> list[str]:
        """List those of these dotted keys that are not set."""
        return [key for key in keys if attrgetter(key)(self) is None]

    def require(self, *keys: str) -> None:
        missing = self.lacks(*keys)
        if missing:
            raise KeyedError(missing[0], "This key is needed.")

    def as_dict(self) -> dict[str, Any]:
        """Return plain values that validate to the same scenario, unless it holds objects."""
        values: dict[str, Any] = plain(self)
        return values


def plain(value: Any, other: Callable[[Any], Any] = lambda thing: FROM_PYTHON) -> Any:
    """Turn settings into what YAML can hold. ``other`` gives a stand-in for any other object."""
    if isinstance(value, Settings):
        keys = {key: field.alias or key for key, field in type(value).model_fields.items()}
        value = {keys[key]: part for key, part in value if part is not None}
    if isinstance(value, dict):
        return {plain(key): plain(part, other) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part, other) for part in value]
    if isinstance(value, str | Path):
        return str(value)
    value = value.item() if isinstance(value, np.generic) else value
    return value if value is None or isinstance(value, int | float) else other(value)
