"""Declares the ranges that recommenders' options may take, for pydantic to check.

A value out of range raises a ``ValueError`` that names the option.
"""

from typing import Annotated

from pydantic import ConfigDict, Field

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
AtLeastOne = Annotated[float, Field(ge=1, allow_inf_nan=False)]

Days = Annotated[Positive, "days"]
"""The type of an option that a scenario may also write as a duration, such as ``4 weeks``."""

NO_UNKNOWN_OPTIONS = ConfigDict(extra="forbid")
"""Without this, a pydantic dataclass ignores a misspelt option. Its subclasses inherit it."""
