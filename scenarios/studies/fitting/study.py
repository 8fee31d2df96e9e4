"""The fit from start to end: of adoptions by their likelihood, or of a curve by simulation."""

from dataclasses import replace
from typing import Any

import numpy as np

from recspread.analysis.fitting.tables import (
    POOLED,
    estimate_rows,
    estimate_table,
    hazard_table,
    shape_table,
)
from recspread.analysis.tables import Tables
from recspread.engine.errors import KeyedError
from recspread.scenarios.campaigns.planner import SHARED_BYTES
from recspread.scenarios.inputs.inputs import Inputs, load_inputs
from recspread.scenarios.inputs.observed import load_observed
from recspread.scenarios.loading import Loaded
from recspread.scenarios.progress import Progress
from recspread.scenarios.readers.logs import SIMULATED_LOG
from recspread.scenarios.result import Result, result_of
from recspread.scenarios.running.execution import Execution
from recspread.scenarios.schema import Scenario
from recspread.scenarios.studies.fitting import wording
from recspread.scenarios.studies.fitting.affinities import affinities_of
from recspread.scenarios.studies.fitting.aggregate import Curve, load_curve
from recspread.scenarios.studies.fitting.checks import backtest, repeated_curves
from recspread.scenarios.studies.fitting.curves import CurveFitter
from recspread.scenarios.studies.fitting.estimates import Estimator
from recspread.scenarios.studies.fitting.fitted import comparing, fitted_scenario, with_rates
from recspread.scenarios.studies.fitting.settings import check_likelihood, first_shape, settings_of
from recspread.scenarios.studies.fitting.window import whole_window

Findings = tuple[Inputs, Tables, dict[str, Any]]
POOR_MATCH = 3.0


def study_fit(loaded: Loaded, execution: Execution) -> Result:
    scenario, progress = loaded.scenario, execution.progress
    with loaded.origin.located():
        loaded.refuse_sweep()
        if scenario.log is None:
            raise KeyedError("log", "Name the observed adoptions here, or with --log FILE.")
        scenario.require("network")
        given = load_inputs(scenario, progress)
        if curve := load_curve(scenario, len(given.network.users), given.reading):
            inputs, tables, facts = _by_simulation(scenario, given, curve, execution)
        else:
            inputs, tables, facts = _by_likelihood(scenario, given, progress)
    reading, unit = inputs.reading, scenario.time.unit
    if scenario.model:
        reading.notes.append("The rates in the scenario's model were ignored, and fitted afresh.")
    if settings_of(scenario).backtest and "backtest" not in tables:
        reading.warn("There is no backtest: too little was seen by the cut. Set a later fit.cut.")
    facts |= {
        "verdict": wording.verdict(tables, unit),
        "overview": wording.overview(tables["fit"], unit),
        "simulated": SIMULATED_LOG in reading.warnings,
    }
    facts["caveats"] = [*wording.caveats(tables, facts["shape"]), *reading.warnings]
    result = result_of(loaded, inputs, reading, tables, command="fit", **facts)
    _forget_default_launches(scenario, result.scenario)
    return result


def _by_likelihood(scenario: Scenario, given: Inputs, progress: Progress) -> Findings:
    check_likelihood(scenario, given.network)
    with progress.stage("Reading the log"):
        observed = load_observed(scenario, given, with_senders=False)
        window = whole_window(scenario, observed, given.reading)
    with progress.stage("Fitting"):
        affinities = affinities_of(scenario, observed)
        estimator = Estimator(scenario, observed.inputs.network, window, affinities)
        risks, pooled, peaks = estimator.risks, estimator.pooled, estimator.peaks
        tables = {"fit": estimator.table(), "fit_shapes": shape_table(peaks, pooled.held)}
        tables["fit_hazard"] = hazard_table(risks, pooled.peak.rates, peaks)
    with progress.stage("Simulating the fitted model"):
        tables["fit_curves"] = repeated_curves(estimator)
    if estimator.settings.backtest:
        with progress.stage("Backtesting"):
            tables |= backtest(estimator, observed, given)
    seeds, events = int(np.count_nonzero(window.history.is_seed)), len(risks.events.age)
    given.reading.notes.append(f"Affinity is {affinities.rule}.")
    given.reading.notes.append(
        f"Seeds, who had an item at its launch and are taken as given: {seeds:,}."
    )
    if unexplained := len(window.history.age) - seeds - events:
        reason = "affinity 0" + " or no adopted friend" * (not estimator.settings.outside)
        given.reading.warn(f"Adoptions by users with {reason}, taken as given: {unexplained:,}.")
    fitted, files = fitted_scenario(estimator, given)
    facts = {"items": window.items.tolist(), "shape": pooled.shape, "fitted": fitted}
    if affinities.world is None and (again := comparing(scenario, pooled.peak.rates, fitted)):
        facts["compare"] = again
    return observed.inputs, tables | files, facts | {"adoptions": events}


def _by_simulation(
    scenario: Scenario, inputs: Inputs, curve: Curve, execution: Execution
) -> Findings:
    inputs.memo.room, progress = SHARED_BYTES, execution.progress
    with replace(execution, journal=None).runner() as runner:  # Trials are not worth a journal.
        fitter = CurveFitter(scenario, inputs, curve, runner)
        with progress.stage("Fitting by simulation"):
            found = fitter.fit(len(curve.times))
            tables = {"fit": estimate_table(estimate_rows(POOLED, found.rates, found.intervals))}
            tables["fit_curves"] = fitter.repeated_curves(found.rates)
        if fitter.settings.backtest:
            with progress.stage("Backtesting"):
                tables |= fitter.backtest()
    inputs.reading.include(fitter.campaign.inputs.reading)
    inputs.reading.notes.append(f"Each trial of the rates ran {fitter.replicates} replicates.")
    if found.misfit > POOR_MATCH:
        inputs.reading.warn(
            f"The curve is {found.misfit**0.5:.1f} times as far from the fitted model as the "
            "model's own runs are, and the intervals were widened to match. Check the seeding."
        )
    fitted = with_rates(scenario, found.rates)
    fitted["time"].setdefault("horizon", float(curve.times[-1]))
    items = fitter.campaign.contagion.item_ids
    return inputs, tables, {"items": items, "shape": first_shape(scenario), "fitted": fitted}


def _forget_default_launches(scenario: Scenario, saved: dict[str, Any]) -> None:
    """A replay would take them as stated, in place of the items' first adoptions."""
    for at, item in enumerate((scenario.items and scenario.items.ids) or []):
        if "launch" not in item.model_fields_set:
            del saved["items"]["ids"][at]["launch"]
