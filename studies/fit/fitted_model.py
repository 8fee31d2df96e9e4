"""Holds what either way of fitting gives."""

from dataclasses import dataclass
from typing import Any

from recspread.common.tables import Tables
from recspread.inputs.assembly import Inputs
from recspread.studies.fit.comparison import Comparison


@dataclass(frozen=True)
class FittedModel:
    """Most fields are those of `FitFindings`."""

    inputs: Inputs
    tables: Tables
    items: list[str]
    shape: str
    fitted: dict[str, Any]
    beta0_range: tuple[float, float]
    compare: Comparison | None = None
    is_of_the_average_user: bool = False
    """Otherwise the rates were fitted in the scenario's own world, with its affinities."""
    adoptions: int | None = None
    clock: str | None = None
    controlled_clock: str | None = None
    """The clock that the self-controlled estimate prefers, if word of mouth is claimed."""
    spreads: dict[str, float] | None = None
