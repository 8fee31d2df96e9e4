"""Holds what either way of fitting gives."""

from dataclasses import dataclass
from typing import Any

from recspread.common.tables import Tables
from recspread.inputs.assembly import Inputs


@dataclass(frozen=True)
class FittedModel:
    """The fields from ``items`` on are those of `FitFindings`."""

    inputs: Inputs
    tables: Tables
    items: list[str]
    shape: str
    fitted: dict[str, Any]
    compare: dict[str, Any] | None = None
    adoptions: int | None = None
