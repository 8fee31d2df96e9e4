"""Defines what a scenario may say. Its docstrings are the reference page and the editors' hints."""

from recspread.scenarios.schema.scenario import Scenario

__all__ = ["Scenario"]
