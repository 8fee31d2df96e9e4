"""Fits an aggregate curve, by simulating the scenario at other rates.

fit: aggregate curves
---------------------

A log with ``time`` and a running total, and no user column, is fitted by simulation. The total is a
count of adopters with the seeds, or a share of all users, in a column such as ``adopted``,
``count`` or ``share``. The scenario must have ``seeding``, with one strategy. Time counts from the
launch, or the first date.

Each trial is the whole scenario at other rates on the same draws, so any continuous-time kind and
modifier may be used, at the values given. Where one solution serves all rates and items launch at
0, trials read their curves from it. The fit is least squares on the roots of the new adoptions in
up to 15 stretches of time, weighted by their covariance over the replicates, so that a lucky start
does not pass for a higher rate. Intervals come from how far each of the model's own replicates
would move the estimates. A curve says much less than a log, so set ``outside: false`` if you can.
Shapes are not compared.
"""

import math
from dataclasses import replace

from recspread.inputs.assembly import Inputs
from recspread.runs.campaigns.planner import SHARED_BYTES
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.schema import Scenario
from recspread.studies.fit.curve_fitter import CurveFitter
from recspread.studies.fit.fitted_model import FittedModel
from recspread.studies.fit.fitted_scenario import with_rates
from recspread.studies.fit.observed_curve import Curve
from recspread.studies.fit.settings import first_shape
from recspread.studies.fit.statistics.tables import (
    POOLED,
    estimate_rows,
    estimate_table,
)

POOR_MATCH = 3.0


def fit_by_simulation(
    scenario: Scenario, inputs: Inputs, curve: Curve, execution: Execution
) -> FittedModel:
    """Find the rates whose runs are nearest to the curve, and check them with a backtest."""
    progress = execution.progress
    inputs.memo.room = SHARED_BYTES
    with replace(execution, journal=None).runner() as runner:  # Trials are not worth a journal.
        fitter = CurveFitter(scenario, inputs, curve, runner)
        with progress.stage("Fitting by simulation"):
            match = fitter.fit(len(curve.times))
            tables = {"fit": estimate_table(estimate_rows(POOLED, match.rates, match.intervals))}
            tables["fit_curves"] = fitter.repeated_curves(match.rates)
        if fitter.settings.backtest:
            with progress.stage("Backtesting"):
                tables |= fitter.backtest()
    inputs.notes.include(fitter.campaign.inputs.notes)
    inputs.notes.add(f"Each trial of the rates ran {fitter.replicates} replicates.")
    if match.misfit > POOR_MATCH:
        inputs.notes.warn(
            f"The curve is {match.misfit**0.5:.1f} times as far from the fitted model as the "
            "model's own runs are, and the intervals were widened to match. Check the seeding."
        )
    fitted = with_rates(scenario, match.rates)
    fitted["time"].setdefault("horizon", float(curve.times[-1]))
    beta0_range = match.intervals["beta0"] or (0.0, math.inf)
    items = fitter.campaign.contagion.item_ids
    return FittedModel(inputs, tables, items, first_shape(scenario), fitted, beta0_range)
