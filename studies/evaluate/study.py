"""Measures recommenders' accuracy and diversity, beside their simulated reach.

evaluate: curves, reach and large data
--------------------------------------

The key ``lengths`` gives the metrics against the length of a list, by default at 1, 2, 5, 20, 50
and ``k``, by cutting the same lists shorter. The key ``neighbours`` gives them against the number
of neighbours, by default at 5, 10, 25, 50 and 100, or at none above two million rows. That costs a
fit for each value and each kind with the option ``neighbours``. ``neighbours: []`` skips those
fits. To pick a value from the curve, use ``validation``.

If the scenario also has ``network``, ``model``, ``time.horizon`` and a ``budget`` or ``lists``, it
is run as ``recspread run`` would run it, with its own hold-outs, and the main figure sets reach
beside accuracy. ``reach: false`` skips the run. So does ``validation``, since the run would see the
test part.

All users are trained on, and a seeded sample of at most ``max_users`` (5,000) is tested. Coverage
and Gini depend on the number of lists, so compare them only at the same size.

Scores are taken four million at a time. A recommender with ``scores(users, items)`` is asked for
blocks of users. One with only ``score(item)`` is asked for each item once per fit, and then a
smaller sample saves little time.
"""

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
