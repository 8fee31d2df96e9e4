"""The commands, as Python functions."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import Console

from recspread.progress import RichProgress
from recspread.scenarios.loading import Loaded, ScenarioLike, load_scenario
from recspread.scenarios.progress import Progress
from recspread.scenarios.result import Result
from recspread.scenarios.schema.values import Typed
from recspread.scenarios.storage import check_destination
from recspread.scenarios.study import Execution, run_scenario

Log = str | PathLike[str] | pd.DataFrame | None
Study = Callable[[Loaded, Execution], Result]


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
    execution = _execution(out, threads, scheduler, progress)
    return _carry_out(run_scenario, load_scenario(scenario, overrides), execution, force)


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
    from recspread.scenarios.fidelity import study_fidelity

    execution = _execution(out, threads, scheduler, progress)
    return _carry_out(study_fidelity, load_scenario(scenario, overrides), execution, force)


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
    from recspread.scenarios.fitting import study_fit

    execution = _execution(out, threads, None, progress)
    return _carry_out(study_fit, _with_log(scenario, log, overrides), execution, force)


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
    from recspread.scenarios.cascades import study_cascades

    execution = _execution(out, threads, None, progress)
    return _carry_out(study_cascades, _with_log(scenario, log, overrides), execution, force)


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
    from recspread.scenarios.evaluation import study_evaluation

    execution = _execution(out, threads, None, progress)
    return _carry_out(study_evaluation, load_scenario(scenario, overrides), execution, force)


def _with_log(scenario: ScenarioLike, log: Log, overrides: Mapping[str, Any] | None) -> Loaded:
    source = Typed(log) if isinstance(log, str | PathLike) else log
    return load_scenario(
        scenario, ({} if log is None else {"log.file": source}) | dict(overrides or {})
    )


def _execution(
    out: str | PathLike[str] | None, threads: int | None, scheduler: Any, show: bool | None
) -> Execution:
    console = Console(stderr=True)
    show = (console.is_terminal or console.is_jupyter) if show is None else show
    progress = RichProgress(console) if show else Progress()
    return Execution(progress, threads, scheduler, None if out is None else Path(out))


def _carry_out(study: Study, loaded: Loaded, execution: Execution, force: bool) -> Result:
    if execution.folder:
        check_destination(execution.folder, force)
    result = study(loaded, execution)
    if execution.folder:
        with execution.progress.stage("Writing the result"):
            result.save(execution.folder, force=force)
    return result
