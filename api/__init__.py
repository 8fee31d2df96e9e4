"""Exact simulation of how recommended content spreads through a network.

Names are imported on first use, so that ``recspread --help`` answers at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recspread.commands import cascades, evaluate, fidelity, fit, run
    from recspread.engine.errors import InputError
    from recspread.engine.network import Network
    from recspread.engine.simulation import Simulation
    from recspread.engine.watchers import Adoption
    from recspread.recommenders import Interactions, Recommender
    from recspread.scenarios.result import Result, load
    from recspread.scenarios.schema import Scenario

_HOMES = {
    "Adoption": "engine.watchers",
    "InputError": "engine.errors",
    "Interactions": "recommenders",
    "Network": "engine.network",
    "Recommender": "recommenders",
    "Result": "scenarios.result",
    "Scenario": "scenarios.schema",
    "Simulation": "engine.simulation",
    "cascades": "commands",
    "evaluate": "commands",
    "fidelity": "commands",
    "fit": "commands",
    "load": "scenarios.result",
    "run": "commands",
}

__all__ = [
    "Adoption",
    "InputError",
    "Interactions",
    "Network",
    "Recommender",
    "Result",
    "Scenario",
    "Simulation",
    "cascades",
    "evaluate",
    "fidelity",
    "fit",
    "load",
    "run",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'recspread' has no attribute {name!r}")
    return getattr(import_module(f"recspread.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
