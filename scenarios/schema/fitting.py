"""Defines the settings of `recspread fit`."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from recspread.engine.settings import Duration, Moment, Settings
from recspread.scenarios.schema.values import Count, one_or_more

_Shape = Literal["exponential", "power_law", "constant"]


class Fit(Settings):
    """What `recspread fit` estimates. Other commands ignore it."""

    shape: _Shape | Literal["best"] | None = None
    """How word of mouth fades, or `best` for the lowest AIC. By default `exponential`, or
    `power_law` if the model has one."""
    compare: Annotated[list[_Shape], one_or_more(_Shape)] = ["exponential", "power_law", "constant"]
    """The shapes whose likelihoods are compared."""
    outside: bool = True
    """Fit outside exposure. Without it, adopters with no adopted friend are taken as given."""
    per_item: bool = False
    """Also fit `beta0` and `decay` for each item, and forecast with those."""
    affinity: Literal["uniform", "activity"] | None = None
    """1 for everyone, or in proportion to a user's other items in `data`. By default the true
    tastes of synthetic data, else `activity` if there are interactions."""
    resolution: Moment | None = None
    """What the log's times were rounded to, or 0 for exact times; by default it is detected."""
    rounding: Literal["down", "nearest", "up"] = "down"
    """Which way the times were rounded. Dates are rounded down."""
    end: Literal["horizon", "log", "item"] | None = None
    """Every item was watched until the horizon, or until the log's last time, or each until its own
    last adoption. By default the horizon, unless there is none or the log breaks off before it."""
    backtest: bool = True
    """Also fit the early part alone, and forecast the rest."""
    cut: Duration | None = None
    """The time at which the backtest's early part ends; by default a third of the way."""
    work: Count = 10_000_000
    """About how many events the simulated check and the backtest may each take. Beyond that, they
    use a sample of the items."""

    @model_validator(mode="after")
    def _uses_what_it_is_given(self) -> Self:
        if not self.backtest:
            self.refuse(["cut"], "This key needs the backtest.")
        if self.resolution == 0:
            self.refuse(["rounding"], "Exact times were not rounded.")
        return self
