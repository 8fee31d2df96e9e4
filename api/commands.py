"""The commands, as Python functions."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from rich.console import Console

from recspread.progress import RichProgress
from recspread.scenarios.loading import Origin, ScenarioLike, load_scenario
from recspread.scenarios.progress import Progress
from recspread.scenarios.result import Result
from recspread.scenarios.schema import Scenario
from recspread.scenarios.storage import check_destination
from recspread.scenarios.study import run_scenario

Study = Callable[[Scenario, Origin, int | None, Progress], Result]


def run(
    scenario: ScenarioLike,
    out: str | PathLike[str] | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    force: bool = False,
    progress: bool | None = None,
) -> Result:
    """Run a scenario: a file, a bundled name, a dict or a `Scenario`.

    The result is also saved if ``out`` names a folder. ``overrides`` maps dotted keys such as
    ``"model.beta0"`` to values. Progress shows by default in a terminal or a notebook.
    """
    return _carry_out(run_scenario, scenario, out, overrides, threads, force, progress)


def fidelity(
    scenario: ScenarioLike,
    out: str | PathLike[str] | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    force: bool = False,
    progress: bool | None = None,
) -> Result:
    """Measure what fixed steps and mean-field equations get wrong. The arguments are `run`'s."""
    from recspread.scenarios.fidelity import study_fidelity

    return _carry_out(study_fidelity, scenario, out, overrides, threads, force, progress)


def _carry_out(
    study: Study,
    source: ScenarioLike,
    out: str | PathLike[str] | None,
    overrides: Mapping[str, Any] | None,
    threads: int | None,
    force: bool,
    show: bool | None,
) -> Result:
    console = Console(stderr=True)
    show = (console.is_terminal or console.is_jupyter) if show is None else show
    progress = RichProgress(console) if show else Progress()
    scenario, origin = load_scenario(source, overrides)
    if out is not None:
        check_destination(Path(out), force)
    result = study(scenario, origin, threads, progress)
    if out is not None:
        with progress.stage("Writing the result"):
            result.save(out, force=force)
    return result
