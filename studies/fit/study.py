"""The fit from start to end: of adoptions by their likelihood, or of a curve by simulation."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from recspread.common.errors import KeyedError
from recspread.common.progress import Progress
from recspread.common.tables import Tables
from recspread.inputs.assembly import Inputs, load_inputs
from recspread.inputs.observed import load_observed
from recspread.inputs.readers.logs import SIMULATED_LOG
from recspread.runs.campaigns.planner import SHARED_BYTES
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.loading import Loaded
from recspread.scenarios.schema import Scenario
from recspread.studies.fit import verdict as wording
from recspread.studies.fit.affinities import affinities_of
from recspread.studies.fit.checks import backtest, repeated_curves
from recspread.studies.fit.curve_fitter import CurveFitter
from recspread.studies.fit.estimates import Estimator
from recspread.studies.fit.findings import FitFindings
from recspread.studies.fit.fitted_scenario import comparing, fitted_scenario, with_rates
from recspread.studies.fit.observed_curve import Curve, load_curve
from recspread.studies.fit.settings import check_likelihood, first_shape, settings_of
from recspread.studies.fit.statistics.tables import (
    POOLED,
    estimate_rows,
    estimate_table,
    hazard_table,
    shape_table,
)
from recspread.studies.fit.window import whole_window
from recspread.studies.shared.findings import Conclusion

POOR_MATCH = 3.0


@dataclass(frozen=True)
class _Fit:
    """What either way of fitting gives. The last five are as in `FitFindings`."""

    inputs: Inputs
    tables: Tables
    items: list[str]
    shape: str
    fitted: dict[str, Any]
    compare: dict[str, Any] | None = None
    adoptions: int | None = None


def carry_out(loaded: Loaded, execution: Execution) -> Conclusion:
    scenario, progress = loaded.scenario, execution.progress
    with loaded.origin.located():
        loaded.refuse_sweep()
        if scenario.log is None:
            raise KeyedError("log", "Name the observed adoptions here, or with --log FILE.")
        scenario.require("network")
        given = load_inputs(scenario, progress)
        if curve := load_curve(scenario, len(given.network.users), given.notes):
            fit = _by_simulation(scenario, given, curve, execution)
        else:
            fit = _by_likelihood(scenario, given, progress)
    notes, tables, unit = fit.inputs.notes, fit.tables, scenario.time.unit
    if scenario.model:
        notes.add("The rates in the scenario's model were ignored, and fitted afresh.")
    if settings_of(scenario).backtest and "backtest" not in tables:
        notes.warn("There is no backtest: too little was seen by the cut. Set a later fit.cut.")
    findings = FitFindings(
        verdict=wording.verdict(tables, unit),
        overview=wording.overview(tables["fit"], unit),
        caveats=[*wording.caveats(tables, fit.shape), *notes.warnings],
        simulated=SIMULATED_LOG in notes.warnings,
        items=fit.items,
        shape=fit.shape,
        fitted=fit.fitted,
    )
    optional = {"compare": fit.compare, "adoptions": fit.adoptions}
    findings = findings.model_copy(
        update={name: value for name, value in optional.items() if value is not None}
    )
    conclusion = Conclusion.on(fit.inputs, findings, tables)
    return replace(conclusion, scenario=_without_default_launches(scenario))


def _by_likelihood(scenario: Scenario, given: Inputs, progress: Progress) -> _Fit:
    check_likelihood(scenario, given.network)
    with progress.stage("Reading the log"):
        observed = load_observed(scenario, given, with_senders=False)
        window = whole_window(scenario, observed, given.notes)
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
    given.notes.add(f"Affinity is {affinities.rule}.")
    given.notes.add(f"Seeds, who had an item at its launch and are taken as given: {seeds:,}.")
    if unexplained := len(window.history.age) - seeds - events:
        reason = "affinity 0" + " or no adopted friend" * (not estimator.settings.outside)
        given.notes.warn(f"Adoptions by users with {reason}, taken as given: {unexplained:,}.")
    fitted, files = fitted_scenario(estimator, given)
    compare = comparing(scenario, pooled.peak.rates, fitted) if affinities.world is None else None
    items = window.items.tolist()
    return _Fit(observed.inputs, tables | files, items, pooled.shape, fitted, compare, events)


def _by_simulation(scenario: Scenario, inputs: Inputs, curve: Curve, execution: Execution) -> _Fit:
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
    inputs.notes.include(fitter.campaign.inputs.notes)
    inputs.notes.add(f"Each trial of the rates ran {fitter.replicates} replicates.")
    if found.misfit > POOR_MATCH:
        inputs.notes.warn(
            f"The curve is {found.misfit**0.5:.1f} times as far from the fitted model as the "
            "model's own runs are, and the intervals were widened to match. Check the seeding."
        )
    fitted = with_rates(scenario, found.rates)
    fitted["time"].setdefault("horizon", float(curve.times[-1]))
    items = fitter.campaign.contagion.item_ids
    return _Fit(inputs, tables, items, first_shape(scenario), fitted)


def _without_default_launches(scenario: Scenario) -> dict[str, Any]:
    """A replay would take them as stated, in place of the items' first adoptions."""
    saved = scenario.as_dict()
    for at, item in enumerate((scenario.items and scenario.items.ids) or []):
        if "launch" not in item.model_fields_set:
            del saved["items"]["ids"][at]["launch"]
    return saved
