"""Defines the settings of `recspread experiment`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from recspread.common.errors import KeyedError
from recspread.engine.settings import Positive, Settings, Share
from recspread.scenarios.schema.values import one_or_more

Assign = Literal["user", "cluster"]


class Experiment(Settings):
    """The A/B tests that `recspread experiment` tries. Other commands ignore it."""

    assign: Annotated[list[Assign], one_or_more(Assign), Field(min_length=1)] = ["user", "cluster"]
    """What is put in an arm at random: each user, or each cluster as a whole. By default both."""
    treated: Annotated[Share, Field(gt=0, lt=1)] = 0.5
    """The share that gets the first strategy. The others get the second."""
    clusters: str | None = None
    """A user attribute whose groups are the clusters, such as `user.city`. By default they are the
    network's communities."""
    resolution: Positive | None = None
    """More than 1 finds more and smaller communities, and less finds fewer (1)."""

    @model_validator(mode="after")
    def _uses_what_it_is_given(self) -> Self:
        if len(set(self.assign)) < len(self.assign):
            raise KeyedError("assign", "Name each design once.")
        if self.clusters is not None:
            self.refuse(["resolution"], "This key is for communities, so leave out `clusters`.")
        return self
