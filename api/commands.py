"""The commands, as Python functions."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from rich.console import Console

from recspread.progress import RichProgress
from recspread.scenarios.destination import destination
from recspread.scenarios.loading import Loaded, Log, ScenarioLike, load_scenario
from recspread.scenarios.progress import SILENT
from recspread.scenarios.result import Result
from recspread.scenarios.running.execution import Execution
from recspread.scenarios.studies import study


def run(
    scenario: ScenarioLike,
    out: str | PathLike[str] | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    force: bool = False,
    progress: bool | None = None,
) -> Result:
    """Run a scenario: a file, a bundled name, a dict or a `Scenario`.

    The result is also saved if ``out`` names a folder. ``overrides`` maps dotted keys such as
    ``"model.beta0"`` to values. ``scheduler`` is a Dask address or client. Progress shows by
    default in a terminal or a notebook.
    """
    execution = _execution(threads, scheduler, progress)
    return _carry_out("run", load_scenario(scenario, overrides), execution, out, force)


def fidelity(
    scenario: ScenarioLike,
    out: str | PathLike[str] | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    scheduler: Any = None,
    force: bool = False,
    progress: bool | None = None,
) -> Result:
    """Measure what fixed steps and mean-field equations get wrong. The arguments are `run`'s."""
    execution = _execution(threads, scheduler, progress)
    return _carry_out("fidelity", load_scenario(scenario, overrides), execution, out, force)


def fit(
    scenario: ScenarioLike,
    out: str | PathLike[str] | None = None,
    *,
    log: Log = None,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    force: bool = False,
    progress: bool | None = None,
) -> Result:
    """Estimate the rates from ``log``, a file or a DataFrame of ``item, user, time``."""
    execution = _execution(threads, None, progress)
    return _carry_out("fit", load_scenario(scenario, overrides, log), execution, out, force)


def cascades(
    scenario: ScenarioLike,
    out: str | PathLike[str] | None = None,
    *,
    log: Log = None,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    force: bool = False,
    progress: bool | None = None,
) -> Result:
    """Measure the sizes and shapes of the cascades in ``log``, or else of simulated ones."""
    execution = _execution(threads, None, progress)
    return _carry_out("cascades", load_scenario(scenario, overrides, log), execution, out, force)


def evaluate(
    scenario: ScenarioLike,
    out: str | PathLike[str] | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    force: bool = False,
    progress: bool | None = None,
) -> Result:
    """Measure the recommenders' accuracy and diversity, beside their simulated reach."""
    execution = _execution(threads, None, progress)
    return _carry_out("evaluate", load_scenario(scenario, overrides), execution, out, force)


def _execution(threads: int | None, scheduler: Any, show: bool | None) -> Execution:
    console = Console(stderr=True)
    show = (console.is_terminal or console.is_jupyter) if show is None else show
    return Execution(RichProgress(console) if show else SILENT, threads, scheduler)


def _carry_out(
    command: str, loaded: Loaded, execution: Execution, out: str | PathLike[str] | None, force: bool
) -> Result:
    if out is None:
        return study(command, loaded, execution)
    with destination(command, loaded, Path(out), force) as place:
        result = study(command, loaded, replace(execution, journal=place.journal))
        place.write(result, execution.progress)
    return result
