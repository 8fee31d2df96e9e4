"""Defines the settings of the cocoon measures, and of the groups that are found by taste."""

from typing import Annotated, Any

from pydantic import Field

from recspread.common.errors import InputError
from recspread.engine.settings import Duration, Settings
from recspread.scenarios.schema.values import Count


class Cocoon(Settings):
    """How to measure the narrowing of consumption. `true` takes the defaults."""

    categories: str | None = None
    """The item attribute whose variety is measured; by default `item.genre`, if there is one."""
    window: Annotated[Count, Field(ge=2, le=1000)] = 10
    """How many of a user's latest items count as their present diet."""

    short_forms = ("boolean",)

    @classmethod
    def _expand(cls, value: Any) -> Any:
        if value is False or value == "false":
            raise InputError("Leave this key out. With rounds and data, it is always measured.")
        return super()._expand(value)


class Clusters(Settings):
    """How users are grouped by taste for the attribute `user.cluster`. A bare number is `count`."""

    count: Annotated[Count, Field(le=1000)] = 8
    """How many groups to find."""
    half_life: Duration | None = None
    """An interaction this much older than the latest counts half; by default all count alike."""

    short_forms = ("integer",)
    short_key = "count"
