"""What a scenario may say. The docstrings here are the reference page and the editors' hints."""

from recspread.scenarios.schema.scenario import Scenario

__all__ = ["Scenario"]
