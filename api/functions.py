"""Makes a Python function of each study.

Paths and tables in Python
--------------------------

Without ``out``, nothing is written. In a dict, any key that names a table may hold a DataFrame, and
paths are relative to the working folder. ``overrides`` works like ``--set``, except that a relative
path counts from the scenario's file.

In a notebook, a result shows as its verdict and main table. Progress has live bars if
``ipywidgets`` is installed, and otherwise a line for each stage.
"""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, Protocol

from rich.console import Console

from recspread.common.progress import SILENT, Progress
from recspread.output.result import Result
from recspread.progress import RichProgress
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.loading import Log, ScenarioLike
from recspread.studies.conducting import conduct
from recspread.studies.registry import Study
from recspread.studies.shared.destination import destination
from recspread.studies.shared.replaying import open_scenario

_ARGUMENTS = {
    "scenario": "a file, a bundled name, a dict or a `Scenario`",
    "out": "a folder to save the result in",
    "log": "observed adoptions: a file or a DataFrame of ``item, user, time``",
    "overrides": 'dotted keys such as ``"model.beta0"``, and their values',
    "threads": "how many threads to use; by default one for each core",
    "scheduler": "a Dask address or client to run on instead",
    "force": "whether to replace an earlier result in ``out``",
    "progress": "whether to show progress; by default in a terminal or a notebook",
}


class StudyFunction(Protocol):
    """Describes every study's function. Only some take ``log`` or ``scheduler``."""

    def __call__(
        self,
        scenario: ScenarioLike,
        out: str | PathLike[str] | None = None,
        *,
        log: Log = None,
        overrides: Mapping[str, Any] | None = None,
        threads: int | None = None,
        scheduler: Any = None,
        force: bool = False,
        progress: bool | None = None,
    ) -> Result: ...


@cache
def function_for(study: Study) -> StudyFunction:
    whole = inspect.signature(StudyFunction.__call__)
    wanted = [name for name in _ARGUMENTS if name not in study.unused_options]
    signature = whole.replace(parameters=[whole.parameters[name] for name in wanted])

    def function(*arguments: Any, **options: Any) -> Result:
        return _carry_out(study, **signature.bind(*arguments, **options).arguments)

    function.__name__ = function.__qualname__ = study.name
    function.__module__ = "recspread"
    argument_lines = [f"{name}: {_ARGUMENTS[name]}" for name in wanted]
    function.__doc__ = "\n".join([study.summary, "", *argument_lines])
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def _carry_out(
    study: Study,
    scenario: ScenarioLike,
    out: str | PathLike[str] | None = None,
    log: Log = None,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    force: bool = False,
    progress: bool | None = None,
) -> Result:
    loaded = open_scenario(scenario, overrides, log)
    execution = Execution(_progress(progress), threads, scheduler)
    if out is None:
        return conduct(study, loaded, execution)
    with destination(study.name, loaded, Path(out), force) as place:
        result = conduct(study, loaded, replace(execution, journal=place.journal))
        place.write(result, execution.progress)
    return result


def _progress(is_wanted: bool | None) -> Progress:
    console = Console(stderr=True)
    if is_wanted is None:
        is_wanted = console.is_terminal or console.is_jupyter
    return RichProgress(console) if is_wanted else SILENT
