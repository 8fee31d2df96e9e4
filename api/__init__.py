"""Simulates exactly how recommended content spreads through a network.

Names are imported on first use, so that ``recspread --help`` answers at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from recspread.studies.registry import STUDIES

if TYPE_CHECKING:
    from recspread.common.errors import InputError as InputError
    from recspread.engine.network import Network as Network
    from recspread.engine.simulation import Simulation as Simulation
    from recspread.engine.watchers import Adoption as Adoption
    from recspread.engine.watchers import Change as Change
    from recspread.functions import StudyFunction
    from recspread.output.result import Result as Result
    from recspread.recommenders import Interactions as Interactions
    from recspread.recommenders import Recommender as Recommender
    from recspread.scenarios.schema import Scenario as Scenario
    from recspread.splitting import split as split
    from recspread.studies.conducting import load as load

    def __getattr__(name: str) -> StudyFunction:
        """To a type checker, any other name is a study."""

else:

    def __getattr__(name: str) -> Any:
        if name in STUDIES:
            return import_module("recspread.functions").function_for(STUDIES[name])
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'recspread' has no attribute {name!r}")
        return getattr(import_module(f"recspread.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

    _MODULE_OF = {
        "Adoption": "engine.watchers",
        "Change": "engine.watchers",
        "InputError": "common.errors",
        "Interactions": "recommenders",
        "Network": "engine.network",
        "Recommender": "recommenders",
        "Result": "output.result",
        "Scenario": "scenarios.schema",
        "Simulation": "engine.simulation",
        "load": "studies.conducting",
        "split": "splitting",
    }
    __all__ = sorted([*_MODULE_OF, *STUDIES])
