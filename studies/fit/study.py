"""Estimates a model's rates from a log of adoptions, or from an aggregate curve."""

from dataclasses import replace
from typing import Any

from recspread.common.errors import KeyedError
from recspread.inputs.assembly import load_inputs
from recspread.inputs.readers.logs import SIMULATED_LOG
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.loading import Loaded
from recspread.scenarios.schema import Scenario
from recspread.studies.fit.by_likelihood import fit_by_likelihood
from recspread.studies.fit.by_simulation import fit_by_simulation
from recspread.studies.fit.findings import FitFindings
from recspread.studies.fit.fitted_model import FittedModel
from recspread.studies.fit.observed_curve import load_curve
from recspread.studies.fit.settings import settings_of
from recspread.studies.fit.verdict import caveats, overview, verdict
from recspread.studies.shared.findings import Conclusion


def carry_out(loaded: Loaded, execution: Execution) -> Conclusion:
    scenario = loaded.scenario
    with loaded.origin.located():
        loaded.refuse_sweep()
        model = _fit_the_log(scenario, execution)
    _note_what_was_left_out(scenario, model)
    findings = _findings(model, scenario.time.unit)
    conclusion = Conclusion.on(model.inputs, findings, model.tables)
    return replace(conclusion, scenario=_without_default_launches(scenario))


def _fit_the_log(scenario: Scenario, execution: Execution) -> FittedModel:
    if scenario.log is None:
        raise KeyedError("log", "Name the observed adoptions here, or with --log FILE.")
    scenario.require("network")
    given = load_inputs(scenario, execution.progress)
    curve = load_curve(scenario, len(given.network.users), given.notes)
    if curve is None:
        return fit_by_likelihood(scenario, given, execution.progress)
    return fit_by_simulation(scenario, given, curve, execution)


def _note_what_was_left_out(scenario: Scenario, model: FittedModel) -> None:
    notes = model.inputs.notes
    if scenario.model:
        notes.add("The rates in the scenario's model were ignored, and fitted afresh.")
    if settings_of(scenario).backtest and "backtest" not in model.tables:
        notes.warn("There is no backtest: too little was seen by the cut. Set a later fit.cut.")


def _findings(model: FittedModel, unit: str) -> FitFindings:
    warnings = model.inputs.notes.warnings
    findings = FitFindings(
        verdict=verdict(model.tables, unit),
        overview=overview(model.tables["fit"], unit),
        caveats=[*caveats(model.tables, model.shape), *warnings],
        simulated=SIMULATED_LOG in warnings,
        items=model.items,
        shape=model.shape,
        fitted=model.fitted,
    )
    # Only the fields that were set reach the manifest.
    optional = {"compare": model.compare, "adoptions": model.adoptions}
    present = {name: value for name, value in optional.items() if value is not None}
    return findings.model_copy(update=present)


def _without_default_launches(scenario: Scenario) -> dict[str, Any]:
    """Give the scenario to save, without the launches that it did not state.

    A replay would take them as stated, in place of the items' first adoptions.
    """
    saved = scenario.as_dict()
    for at, item in enumerate((scenario.items and scenario.items.ids) or []):
        if "launch" not in item.model_fields_set:
            del saved["items"]["ids"][at]["launch"]
    return saved
