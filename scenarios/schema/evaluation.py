"""Defines the settings of `recspread evaluate`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from recspread.engine.settings import Settings, Share
from recspread.scenarios.schema.values import Count, one_or_more

_Length = Annotated[Count, Field(le=1000)]


class Evaluation(Settings):
    """How `recspread evaluate` tests recommenders. Other commands ignore it."""

    split: Literal["random", "folds", "time", "cold"] | None = None
    """Hold out random rows, each row in turn, each user's latest rows, or whole users. By default
    `cold` with `data.cold`, else `time` if the data's times allow it, else `random`."""
    held_out: Annotated[Share, Field(gt=0, lt=1)] = 0.2
    """The share of rows that is held out; with `cold`, the share of users."""
    folds: Annotated[Count, Field(ge=2, le=100)] = 5
    """How many parts `split: folds` makes."""
    validation: bool = False
    """Set the test part aside unseen, and split the rest again. Choose settings this way."""
    max_users: Count = 5000
    """Test a seeded sample of at most this many users. All users are trained on."""
    k: _Length = 10
    """The length of each user's list."""
    lengths: Annotated[list[_Length], one_or_more(int), Field(max_length=50)] = [1, 2, 5, 20, 50]
    """The other list lengths on the curves."""
    neighbours: Annotated[list[Count], one_or_more(int), Field(max_length=50)] | None = None
    """The values to try for recommenders with this option, or `[]` for none. By default 5, 10, 25,
    50 and 100, on data of up to two million rows."""
    reach: bool = True
    """Also run the scenario, if it has what a run needs, to set reach beside accuracy."""

    @model_validator(mode="after")
    def _uses_what_it_is_given(self) -> Self:
        if self.split != "folds" and self.folds != Evaluation.model_fields["folds"].default:
            self.refuse(["folds"], "This key needs `split: folds`.")
        if self.split == "folds" and self.held_out != Evaluation.model_fields["held_out"].default:
            self.refuse(["held_out"], "With folds, their number sets the share that is held out.")
        if self.split == "folds" and self.validation:
            reason = "Folds test every row, so none is left to validate on. Use `split: random`."
            self.refuse(["validation"], reason)
        return self
