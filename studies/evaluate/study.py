"""Measures recommenders' accuracy and diversity, beside their simulated reach."""

from recspread.common.progress import Progress
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.loading import Loaded
from recspread.studies.evaluate.concluding import conclude
from recspread.studies.evaluate.entrants import Entrant
from recspread.studies.evaluate.preparing import Setup, set_up
from recspread.studies.evaluate.tables import evaluation_tables
from recspread.studies.evaluate.trials import Trial, hold_trials
from recspread.studies.run.study import carry_out as carry_out_run
from recspread.studies.shared.findings import Conclusion


def carry_out(loaded: Loaded, execution: Execution) -> Conclusion:
    scenario, progress = loaded.scenario, execution.progress
    with loaded.origin.located():
        loaded.refuse_sweep()
        setup = set_up(scenario, progress)
        # The run goes first, so that a mistake in its settings does not waste the fits.
        run = _simulate_reach(setup, loaded, execution)
        trials = _test_entrants(setup, scenario.seed, progress)
    with progress.stage("Measuring the lists"):
        tables = evaluation_tables(trials, setup.split.data, setup.settings)
    return conclude(setup, tables, run)


def _simulate_reach(setup: Setup, loaded: Loaded, execution: Execution) -> Conclusion | None:
    """Run the scenario if that is possible, and else show the warnings that a run would have."""
    if setup.why_no_run is None:
        return carry_out_run(loaded, execution, setup.data)
    for warning in setup.notes.warnings:
        execution.progress.warn(warning)
    return None


def _test_entrants(setup: Setup, seed: int, progress: Progress) -> dict[Entrant, Trial]:
    longest_list = max([setup.settings.k, *setup.settings.lengths])
    trials = hold_trials(setup.entrants, setup.split, longest_list, seed, progress)
    return dict(zip(setup.entrants, trials, strict=True))
