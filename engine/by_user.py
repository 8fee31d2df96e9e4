"""Defines the settings whose value may differ from user to user.

People who differ
-----------------

```yaml
model:
  kind: sir
  beta0: 0.08/day
  recovery: {by: user.community, values: {1: 1/week}, default: 0.3/day}
  initial: {R: 30%}
```

- ``recovery: {by: user.gamma}`` gives each user the rate in that attribute, per ``time.unit``; any
  wait can be written so.
- ``{distribution: gamma, shape: 2, mean: {by: user.days}}`` gives each user their own mean.
- ``initial: {R: 30%, I: 1%}`` gives each user a starting state at the launch. Each state gets just
  its share of all users, who are drawn in each replicate.
- ``initial: {by: user.state}`` gives each user the state in that attribute, or the first if it is
  empty.

Those who start infectious, or in the state of adoption, count as seeds. The others, such as the
immune, are no adopters, and a showing is lost on them, even if they are listed seeds. If
``initial`` is the only start, write ``seeding: {users: []}``.
"""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import PlainValidator, ValidatorFunctionWrapHandler, WrapValidator, model_validator

from recspread.common.errors import InputError
from recspread.engine.settings import Duration, Factor, Rate, Settings, Share, how_many


class ByUser(Settings):
    by: str | None = None
    """A user attribute, such as `user.city`. Without `values`, it holds the number itself."""
    values: dict[str, Any] | None = None
    default: Any = None

    short_forms = ("string", "number")
    short_key = "default"

    @model_validator(mode="after")
    def _has_numbers(self) -> Self:
        if self.by is None and (self.values is not None or not self.given()):
            raise InputError("Give a number, or say which attribute the values go `by`.")
        return self


class PerUser(ByUser):
    """A number for each user. A bare number holds for everyone."""

    values: dict[str, Factor] | None = None
    """The number for each group."""
    default: Factor | None = None
    """For the other users."""


class RateByUser(ByUser):
    """A rate for each user. An attribute's numbers are per `time.unit`."""

    values: dict[str, Rate] | None = None
    """The rate for each group."""
    default: Rate | None = None
    """For the other users."""


class MeanByUser(ByUser):
    """A mean wait for each user. An attribute's numbers are in `time.unit`."""

    values: dict[str, Duration] | None = None
    """The mean for each group."""
    default: Duration | None = None
    """For the other users."""


def _or_by_user(kind: type[ByUser]) -> WrapValidator:
    def read(value: Any, as_a_number: ValidatorFunctionWrapHandler) -> Any:
        return kind.checked(value) if isinstance(value, dict | kind) else as_a_number(value)

    return WrapValidator(read, json_schema_input_type=float | str | kind)


if TYPE_CHECKING:
    OneRateOrEach = float | RateByUser
    OneMeanOrEach = float | MeanByUser
else:
    OneRateOrEach = Annotated[Rate, _or_by_user(RateByUser)]
    OneMeanOrEach = Annotated[Duration, _or_by_user(MeanByUser)]

Friends = Annotated[int | str, PlainValidator(how_many, json_schema_input_type=float | str)]


class Threshold(ByUser):
    """How many friends must have adopted: a whole number is a count, and 30% or 0.3 a share."""

    values: dict[str, Friends] | None = None
    """The threshold for each group."""
    default: Friends | None = None
    """For the other users."""
    distribution: Literal["uniform", "normal"] | None = None
    """Instead: draw each user's share afresh in each replicate."""
    low: Factor | None = None
    """The lowest uniform share (0)."""
    high: Factor | None = None
    """The highest uniform share (1)."""
    mean: Share | None = None
    """The mean of a normal share. Those who draw 0 or less need no friend."""
    sd: Factor | None = None
    """Its standard deviation."""

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        keys = {
            None: ["by", "values", "default"],
            "uniform": ["low", "high"],
            "normal": ["mean", "sd"],
        }
        others = [key for law, own in keys.items() if law != self.distribution for key in own]
        self.refuse(others, "This key does not go with the threshold's `distribution`.")
        if self.distribution == "normal" and None in (self.mean, self.sd):
            raise InputError("A normal threshold needs its mean and sd.")
        if (self.high or 0.0) >= 2:  # A little over 1 only means that some never adopt.
            raise InputError("A drawn threshold is a share. Give counts `by` an attribute.")
        if self.line[1] < 0:
            raise InputError("A uniform threshold's low is above its high.")
        return self

    @property
    def line(self) -> tuple[float, float]:
        """Return the offset and the factor that turn a standard draw into a share."""
        if self.distribution == "normal":
            return self.mean or 0.0, self.sd or 0.0
        return self.low or 0.0, (1.0 if self.high is None else self.high) - (self.low or 0.0)


class Initial(Settings):
    """The states in which users start. A bare mapping such as `{R: 30%}` is `shares`."""

    shares: dict[str, Share] | None = None
    """The share of all users in each state. Who they are is drawn in each replicate."""
    by: str | None = None
    """Instead: a user attribute that holds each user's state. An empty one means the first."""

    short_forms = ("object",)

    @classmethod
    def _expand(cls, value: Any) -> Any:
        is_bare = isinstance(value, dict) and not {"shares", "by"} & set(value)
        return {"shares": value} if is_bare else value

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        self.require_one("shares", "by")
        if sum((self.shares or {}).values()) > 1 + 1e-9:
            raise InputError("The shares add up to more than all users.")
        return self
