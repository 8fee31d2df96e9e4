"""Defines the settings of `recspread fit`."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from recspread.engine.settings import Duration, Moment, Rate, Settings
from recspread.scenarios.schema.values import Count, Names, one_or_more

_Shape = Literal["exponential", "power_law", "constant"]
_Effect = Literal["trend", "appeal", "activity"]


class Fit(Settings):
    """What `recspread fit` estimates. Other commands ignore it."""

    shape: _Shape | Literal["best"] | None = None
    """How word of mouth fades, or `best` for the lowest AIC. By default `exponential`, or
    `power_law` if the model has one."""
    compare: Annotated[list[_Shape], one_or_more(_Shape)] = ["exponential", "power_law", "constant"]
    """The shapes whose likelihoods are compared."""
    clock: Literal["launch", "adoption"] | None = None
    """Word of mouth fades from the item's launch, or from the friend's adoption. By default both
    are fitted, and the likelier is used."""
    outside: bool = True
    """Fit outside exposure. Without it, adopters with no adopted friend are taken as given."""
    effects: Annotated[list[_Effect], one_or_more(_Effect)] = ["trend", "appeal", "activity"]
    """What else may be fitted: a `trend` in outside interest, the `appeal` of each item, and the
    `activity` of each user. Each is kept only if the log clearly calls for it."""
    covariates: Names = []
    """User attributes, such as `user.age`, that may change how readily users adopt."""
    categorical: Names = []
    """Those of the covariates whose numbers are codes for groups, and not quantities."""
    per_layer: bool = False
    """Fit a rate for each layer of the network."""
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
    last adoption. By default the log's last time, or a later horizon if adoptions died away."""
    backtest: bool = True
    """Also fit the early part alone, and forecast the rest."""
    cut: Duration | None = None
    """The time at which the backtest's early part ends; by default a third of the way."""
    ahead: Moment | None = None
    """How far beyond the log's end to forecast, or 0 for not at all; by default half as long."""
    work: Count = 10_000_000
    """About how many events each simulated forecast may take. It buys from 20 to 100 replicates."""

    @model_validator(mode="after")
    def _uses_what_it_is_given(self) -> Self:
        if not self.backtest:
            self.refuse(["cut"], "This key needs the backtest.")
        if set(self.categorical) - set(self.covariates):
            self.refuse(["categorical"], "List each of these in `covariates` too.")
        if self.resolution == 0:
            self.refuse(["rounding"], "Exact times were not rounded.")
        return self


class Estimated(Settings):
    """What a fit knew of the model's rates. `recspread fit` writes it, and a run repeats it."""

    low: Rate = 0.0
    """The lowest `beta0` that the evidence allows."""
    high: Rate | None = None
    """The highest, if there is a limit."""
    average_user: bool = True
    """The rates are the average user's, so a run scales each item's hazards to that mean."""
    as_of: str | None = None
    """When the items had these rates, if the fit worked that out for a campaign."""
    doubts: list[str] = []
    """Sentences that become caveats of the run."""
