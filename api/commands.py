"""The commands, as Python functions."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from rich.console import Console

from recspread.progress import RichProgress
from recspread.scenarios.loading import Loaded, ScenarioLike, load_scenario
from recspread.scenarios.progress import Progress
from recspread.scenarios.result import Result
from recspread.scenarios.storage import check_destination
from recspread.scenarios.study import Execution, run_scenario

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
