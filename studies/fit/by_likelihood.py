"""Fits a log of who adopted when, by its likelihood."""

import math

import numpy as np

from recspread.common.errors import KeyedError
from recspread.common.tables import Tables
from recspread.engine.network import Network
from recspread.inputs.assembly import Inputs
from recspread.inputs.observed import load_observed
from recspread.inputs.readers import InputNotes
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.schema import Scenario
from recspread.studies.fit.affinities import affinities_of
from recspread.studies.fit.comparison import comparison_of
from recspread.studies.fit.covariates import covariates_of
from recspread.studies.fit.estimates import Estimator
from recspread.studies.fit.fitted_model import FittedModel
from recspread.studies.fit.fitted_scenario import fitted_scenario
from recspread.studies.fit.influence import (
    Influence,
    beta0_range,
    influence_table,
    judge_influence,
    rate_table,
)
from recspread.studies.fit.predictive_checks import backtest, forecast, repeated_curves
from recspread.studies.fit.settings import settings_of
from recspread.studies.fit.statistics.tables import hazard_table, likelihood_table
from recspread.studies.fit.window import whole_window

_INEXPRESSIBLE = (
    "table",
    "friends",
    "fatigue",
    "cross_effect",
    "never",
    "probability",
    "delay",
    "initial",
)


def fit_by_likelihood(scenario: Scenario, given: Inputs, execution: Execution) -> FittedModel:
    """Estimate the rates, and check them by simulation. ``given`` has no users from the log."""
    _refuse_inexpressible(scenario, given.network)
    progress = execution.progress
    with progress.stage("Reading the log"):
        observed = load_observed(scenario, given, with_senders=False)
        window = whole_window(scenario, observed, given.notes)
    with progress.stage("Fitting"):
        affinities = affinities_of(scenario, observed)
        covariates = covariates_of(settings_of(scenario), observed.inputs)
        estimator = Estimator(scenario, observed.inputs.network, window, affinities, covariates)
    influence = judge_influence(estimator, progress)
    with progress.stage("Finding the intervals"):
        tables = _estimate_tables(estimator, influence)
    tables["fit_curves"] = repeated_curves(estimator, execution)
    if estimator.settings.backtest:
        tables |= backtest(estimator, observed, given, execution)
    tables |= forecast(estimator, observed, execution)
    _note_assumptions(estimator, given.notes)
    fitted, scenario_tables = fitted_scenario(estimator, given)
    return FittedModel(
        inputs=observed.inputs,
        tables=tables | scenario_tables,
        items=window.items.tolist(),
        shape=estimator.fit.form.shape,
        fitted=fitted,
        beta0_range=beta0_range(estimator, influence),
        compare=comparison_of(estimator, observed, fitted["time"]["horizon"]),
        adoptions=int(estimator.fit.hazards.timeline.is_event.sum()),
        is_of_the_average_user=estimator.affinities.world is None,
        clock=estimator.clock,
        controlled_clock=influence.controlled_clock,
        spreads=_spreads(estimator),
    )


def _estimate_tables(estimator: Estimator, influence: Influence) -> Tables:
    tables = {
        "fit": rate_table(estimator, influence),
        "fit_influence": influence_table(estimator, influence),
        "fit_shapes": likelihood_table("shape", estimator.shapes),
        "fit_clocks": likelihood_table("clock", estimator.clocks),
        "fit_hazard": hazard_table(estimator.fit, estimator.shapes),
    }
    if estimator.covariates:
        tables["fit_covariates"] = estimator.covariates.table(estimator.fit.effects)
    return tables


def _spreads(estimator: Estimator) -> dict[str, float]:
    effects = estimator.fit.effects
    shapes = {"appeal": effects.appeal.shape, "activity": effects.activity.shape}
    return {name: shape**-0.5 for name, shape in shapes.items() if shape < math.inf}


def _note_assumptions(estimator: Estimator, notes: InputNotes) -> None:
    history, is_event = estimator.window.history, estimator.fit.hazards.timeline.is_event
    seeds = int(np.count_nonzero(history.is_seed))
    notes.add(f"Before any fitted activity, affinity is {estimator.affinities.rule}.")
    notes.add(f"Seeds, who had an item at its launch and are taken as given: {seeds:,}.")
    if unexplained := len(history.age) - seeds - np.count_nonzero(is_event):
        reason = "affinity 0" if estimator.settings.outside else "affinity 0 or no adopted friend"
        notes.warn(f"Adoptions by users with {reason}, taken as given: {unexplained:,}.")


def _refuse_inexpressible(scenario: Scenario, network: Network) -> None:
    cure = "Remove it, or fit an aggregate curve, which is simulated."
    if model := scenario.model:
        if model.kind != "si":
            raise KeyedError(
                "model.kind",
                f"The likelihood is that of kind si, not of {model.kind}: adopters never stop "
                "sending. Leave the model out, or fit an aggregate curve, which is simulated.",
            )
        if given := [key for key in _INEXPRESSIBLE if key in model.given()]:
            raise KeyedError(f"model.{given[0]}", f"The likelihood cannot express this key. {cure}")
    if scenario.interventions:
        raise KeyedError("interventions", f"The likelihood cannot express this section. {cure}")
    if scenario.time.step:
        raise KeyedError(
            "time.step",
            "The likelihood is that of continuous time. Remove the step; for times that were "
            "rounded, set fit.resolution.",
        )
    if "start" in network.edges:
        raise KeyedError(
            "network",
            "The likelihood cannot express timed edges. To ignore their times, "
            "set network.columns to [source, target].",
        )
