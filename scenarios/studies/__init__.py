"""One study for each command: from a loaded scenario to a result."""

from pkgutil import resolve_name

from recspread.recommenders.threads import using_threads
from recspread.scenarios.loading import Loaded
from recspread.scenarios.result import Result
from recspread.scenarios.running.execution import Execution
from recspread.scenarios.running.workers import thread_count

# Each is imported when asked for, so that a run does not wait for the others' libraries.
_STUDIES = {
    "run": "run:study_run",
    "fidelity": "fidelity:study_fidelity",
    "fit": "fitting.study:study_fit",
    "cascades": "cascades:study_cascades",
    "evaluate": "evaluation.study:study_evaluation",
}


def study(command: str, loaded: Loaded, execution: Execution) -> Result:
    with using_threads(thread_count(execution.threads)):
        result: Result = resolve_name(f"{__name__}.{_STUDIES[command]}")(loaded, execution)
    return result
