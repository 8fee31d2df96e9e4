"""Defines how many replicates a run has: a number, or as many as a precision takes."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, ValidatorFunctionWrapHandler, WrapValidator

from recspread.engine.settings import Settings, Share
from recspread.scenarios.schema.values import Count

USUAL_REPLICATES = 100
MOST_REPLICATES = 10_000_000


class AutoReplicates(Settings):
    """`run` adds replicates until the verdict's intervals are tight. `auto` takes the defaults."""

    precision: Annotated[Share, Field(gt=0)] = 0.01
    """The largest margin of a 95% interval, as a share of the leading strategy's reach."""
    most: Annotated[Count, Field(ge=USUAL_REPLICATES, le=MOST_REPLICATES)] = 10_000
    """Stop at this many replicates, however wide the intervals still are."""


def _number_or_auto(value: Any, as_number: ValidatorFunctionWrapHandler) -> Any:
    if isinstance(value, str) and value.strip().lower() == "auto":
        return AutoReplicates()
    if isinstance(value, dict | AutoReplicates):
        return AutoReplicates.checked(value)
    return as_number(value)


_Number = Annotated[Count, Field(le=MOST_REPLICATES)]
_written_as = _Number | Literal["auto"] | AutoReplicates

if TYPE_CHECKING:
    Replicates = int | AutoReplicates
else:  # As a union, a wrong number would be reported once for each of its members.
    Replicates = Annotated[_Number, WrapValidator(_number_or_auto, _written_as)]
