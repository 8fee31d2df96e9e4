"""Estimates a model's rates from a log of adoptions, or from an aggregate curve."""

import math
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
from recspread.studies.fit.doubts import forecast_doubts, rate_doubts
from recspread.studies.fit.findings import FitFindings
from recspread.studies.fit.fitted_model import FittedModel
from recspread.studies.fit.observed_curve import load_curve
from recspread.studies.fit.settings import settings_of
from recspread.studies.fit.verdict import overview, verdict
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
        return fit_by_likelihood(scenario, given, execution)
    return fit_by_simulation(scenario, given, curve, execution)


def _note_what_was_left_out(scenario: Scenario, model: FittedModel) -> None:
    notes = model.inputs.notes
    if scenario.model:
        notes.add("The rates in the scenario's model were ignored, and fitted afresh.")
    if settings_of(scenario).backtest and "backtest" not in model.tables:
        notes.warn("There is no backtest: too little was seen by the cut. Set a later fit.cut.")


def _findings(model: FittedModel, unit: str) -> FitFindings:
    warnings, doubts = model.inputs.notes.warnings, [*rate_doubts(model)]
    findings = FitFindings(
        verdict=verdict(model, unit),
        overview=overview(model.tables, unit),
        caveats=[*doubts, *forecast_doubts(model.tables), *warnings],
        simulated=SIMULATED_LOG in warnings,
        items=model.items,
        shape=model.shape,
        fitted=_with_estimated(model.fitted, model, doubts),
    )
    compare = model.compare and _with_estimated(
        model.compare.keys, model, doubts + model.compare.doubts, model.compare.fading
    )
    if compare and model.compare and model.compare.as_of:
        compare["estimated"]["as_of"] = model.compare.as_of
    # Only the fields that were set reach the manifest.
    optional = {
        "compare": compare,
        "adoptions": model.adoptions,
        "clock": model.clock,
        "spreads": model.spreads,
    }
    present = {name: value for name, value in optional.items() if value is not None}
    return findings.model_copy(update=present)


def _with_estimated(
    keys: dict[str, Any], model: FittedModel, doubts: list[str], factor: float = 1.0
) -> dict[str, Any]:
    low, high = model.beta0_range
    estimated: dict[str, Any] = {"low": factor * low}
    estimated |= {"high": factor * high} if high < math.inf else {}
    estimated |= {"average_user": model.is_of_the_average_user, "doubts": list(doubts)}
    return keys | {"estimated": estimated}


def _without_default_launches(scenario: Scenario) -> dict[str, Any]:
    """Give the scenario to save, without the launches that it did not state.

    A replay would take them as stated, in place of the items' first adoptions.
    """
    saved = scenario.as_dict()
    for at, item in enumerate((scenario.items and scenario.items.ids) or []):
        if "launch" not in item.model_fields_set:
            del saved["items"]["ids"][at]["launch"]
    return saved
