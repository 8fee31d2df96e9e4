"""Defines how many replicates a run has: a number, or as many as a precision takes."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidatorFunctionWrapHandler, WrapValidator

from recspread.common.errors import InputError
from recspread.engine.settings import Positive, Settings
from recspread.scenarios.schema.values import Count

USUAL_REPLICATES = 100
MOST_REPLICATES = 10_000_000


def _at_most_half(share: float) -> float:
    if share > 0.5:
        raise InputError(f"A margin of {100 * share:g}% says nothing. Did you mean {share:g}%?")
    return share


class AutoReplicates(Settings):
    """`run` adds replicates until the verdict's intervals are tight. `auto` takes the defaults."""

    precision: Annotated[Positive, AfterValidator(_at_most_half)] = 0.01
    """The largest margin of a 95% interval, as a share of the leading strategy's reach."""
    most: Annotated[int, Field(ge=USUAL_REPLICATES, le=MOST_REPLICATES)] = 10_000
    """Stop at this many replicates, 100 or more, however wide the intervals still are."""


def _number_or_auto(value: Any, as_number: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(value, str) and value.strip().lower() == "auto":
        return AutoReplicates()
    if isinstance(value, dict | AutoReplicates):
        return AutoReplicates.checked(value)
    if isinstance(value, str) and not value.strip().replace("_", "").replace(".", "").isdecimal():
        raise InputError(f"Give a whole number or `auto`, not {value!r}.")
    return as_number(value)


_Number = Annotated[Count, Field(le=MOST_REPLICATES)]
_written_as = _Number | Literal["auto"] | AutoReplicates

if TYPE_CHECKING:
    Replicates = int | AutoReplicates
else:  # As a union, a wrong number would be reported once for each of its members.
    Replicates = Annotated[_Number, WrapValidator(_number_or_auto, _written_as)]
