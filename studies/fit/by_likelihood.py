"""Fits a log of who adopted when, by its likelihood."""

import numpy as np

from recspread.common.errors import KeyedError
from recspread.common.progress import Progress
from recspread.common.tables import Tables
from recspread.engine.network import Network
from recspread.inputs.assembly import Inputs
from recspread.inputs.observed import load_observed
from recspread.inputs.readers import InputNotes
from recspread.scenarios.schema import Scenario
from recspread.studies.fit.affinities import affinities_of
from recspread.studies.fit.estimates import Estimator
from recspread.studies.fit.fitted_model import FittedModel
from recspread.studies.fit.fitted_scenario import comparison_scenario, fitted_scenario
from recspread.studies.fit.predictive_checks import backtest, repeated_curves
from recspread.studies.fit.statistics.tables import (
    hazard_table,
    shape_table,
)
from recspread.studies.fit.window import whole_window

_INEXPRESSIBLE = ("table", "clock", "friends", "fatigue", "cross_effect", "never", "probability")


def fit_by_likelihood(scenario: Scenario, given: Inputs, progress: Progress) -> FittedModel:
    """Estimate the rates, and check them by simulation. ``given`` has no users from the log."""
    _refuse_inexpressible(scenario, given.network)
    with progress.stage("Reading the log"):
        observed = load_observed(scenario, given, with_senders=False)
        window = whole_window(scenario, observed, given.notes)
    with progress.stage("Fitting"):
        affinities = affinities_of(scenario, observed)
        estimator = Estimator(scenario, observed.inputs.network, window, affinities)
        tables = _estimate_tables(estimator)
    with progress.stage("Simulating the fitted model"):
        tables["fit_curves"] = repeated_curves(estimator)
    if estimator.settings.backtest:
        with progress.stage("Backtesting"):
            tables |= backtest(estimator, observed, given)
    _note_assumptions(estimator, given.notes)
    fitted, scenario_tables = fitted_scenario(estimator, given)
    compare = None
    if affinities.world is None:
        compare = comparison_scenario(scenario, estimator.pooled.peak.rates, fitted)
    return FittedModel(
        inputs=observed.inputs,
        tables=tables | scenario_tables,
        items=window.items.tolist(),
        shape=estimator.pooled.shape,
        fitted=fitted,
        compare=compare,
        adoptions=len(estimator.risks.events.age),
    )


def _estimate_tables(estimator: Estimator) -> Tables:
    pooled, peaks = estimator.pooled, estimator.peaks
    return {
        "fit": estimator.table(),
        "fit_shapes": shape_table(peaks, pooled.held),
        "fit_hazard": hazard_table(estimator.risks, pooled.peak.rates, peaks),
    }


def _note_assumptions(estimator: Estimator, notes: InputNotes) -> None:
    history = estimator.window.history
    seeds = int(np.count_nonzero(history.is_seed))
    notes.add(f"Affinity is {estimator.affinities.rule}.")
    notes.add(f"Seeds, who had an item at its launch and are taken as given: {seeds:,}.")
    unexplained = len(history.age) - seeds - len(estimator.risks.events.age)
    if unexplained:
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
