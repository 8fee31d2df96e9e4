"""Reads a scenario's log as the material for a study of cascades."""

from dataclasses import replace

import pandas as pd

from recspread.common.errors import KeyedError
from recspread.common.progress import Progress
from recspread.engine.ids import in_order
from recspread.engine.network import without_edges
from recspread.inputs.assembly import load_inputs
from recspread.inputs.observed import Observed, load_observed, read_logs
from recspread.inputs.readers import InputNotes
from recspread.inputs.readers.logs import SIMULATED_LOG
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.sources import NetworkSource
from recspread.studies.cascades.item_traits import read_traits
from recspread.studies.cascades.material import Design, Material
from recspread.studies.cascades.statistics.history import History


def observed_material(scenario: Scenario, progress: Progress) -> Material:
    """Read the log up to the horizon, and give it as a single history."""
    with_network = scenario if scenario.network else _with_edgeless_network(scenario)
    given = load_inputs(with_network, progress)
    with progress.stage("Reading the log"):
        log = _until(scenario.time.end, load_observed(scenario, given))
    inputs, items = log.inputs, list(log.items)
    return Material(
        inputs=inputs,
        traits=read_traits(scenario, inputs, items),
        histories={"observed": _as_history(log)},
        design=Design(is_simulated=SIMULATED_LOG in inputs.notes.warnings),
        facts={"items": items},
        caveats=inputs.notes.warnings,
    )


def _as_history(log: Observed) -> History:
    """Make each item of the log a run of replicate 0."""
    runs = pd.DataFrame({"item": log.items, "replicate": 0})
    adoptions = log.adoptions.rename(columns={"item": "run"})
    exposures = None if log.exposures is None else log.exposures.rename(columns={"item": "run"})
    return History(log.inputs.network, runs, adoptions, exposures)


def _until(horizon: float, log: Observed) -> Observed:
    adoptions, exposures = log.adoptions, log.exposures
    is_seen = adoptions["time"] <= horizon
    if not is_seen.any():
        raise KeyedError("time.horizon", "The whole log comes after this. Set a later one, or end.")
    if not is_seen.all():
        log.inputs.notes.warn(f"Adoptions after the horizon, left out: {(~is_seen).sum():,}.")
    if exposures is not None:
        exposures = exposures[exposures["time"] <= horizon].reset_index(drop=True)
    return replace(log, adoptions=adoptions[is_seen].reset_index(drop=True), exposures=exposures)


def _with_edgeless_network(scenario: Scenario) -> Scenario:
    """Give the scenario a network of everyone in its log, with no edges."""
    notes = InputNotes()
    rows = pd.concat(read_logs(scenario, notes, with_senders=True))
    if "source" not in rows:
        reason = "This key is needed, as the log has no sources or exposures."
        raise KeyedError("network", " ".join([reason, *notes.warnings]))
    network = without_edges(in_order(rows["user"], rows["source"].dropna()))
    return scenario.model_copy(update={"network": NetworkSource(graph=network)})
