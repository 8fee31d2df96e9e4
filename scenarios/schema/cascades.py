"""Defines the settings of `recspread cascades`."""

from typing import Annotated

from pydantic import Field

from recspread.engine.settings import Duration, Settings
from recspread.scenarios.schema.values import Names, Whole


class Cascades(Settings):
    """What `recspread cascades` measures. Other commands ignore it."""

    window: Duration | None = None
    """The longest time for which a recommendation, or a friend's adoption, can be the cause of an
    adoption. By default there is no limit."""
    categories: Names | None = None
    """The item attributes that each get success rates, such as `item.genre`. By default, those in
    `group_by`, and those that are text with at most 30 values that are not all different."""
    predictors: Names | None = None
    """The item attributes that success is regressed on. By default, the others that are numbers
    and that at least half of the items have."""
    sensors: Annotated[Whole, Field(le=1000)] = 10
    """How many users to choose to watch, so as to notice cascades earliest. 0 chooses none."""
