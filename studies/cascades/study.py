"""Studies the cascades of a scenario's log, or else those that the scenario simulates."""

import math
from collections.abc import Mapping

import pandas as pd

from recspread.common.tables import Tables
from recspread.runs.scheduling.execution import Execution
from recspread.scenarios.loading import Loaded
from recspread.scenarios.schema.cascades import Cascades
from recspread.studies.cascades.caveats import measurement_caveats
from recspread.studies.cascades.findings import CascadeFindings
from recspread.studies.cascades.material import Material
from recspread.studies.cascades.observing import observed_material
from recspread.studies.cascades.simulating import simulated_material
from recspread.studies.cascades.statistics.measure import Measurements, measure
from recspread.studies.cascades.verdict import overview, verdict
from recspread.studies.shared.findings import Conclusion


def carry_out(loaded: Loaded, execution: Execution) -> Conclusion:
    material = _observe_or_simulate(loaded, execution)
    with execution.progress.stage("Measuring cascades"):
        measured = _measure_each_strategy(material, loaded.scenario.cascades or Cascades())
    tables = _stack_tables(measured)
    findings = CascadeFindings(
        verdict=verdict(tables, measured, material.design),
        simulated=material.design.is_simulated,
        caveats=[*measurement_caveats(loaded.scenario, tables, measured), *material.caveats],
        overview=overview(tables, measured),
        evidence=next(iter(measured.values())).evidence,
        **material.facts,
    )
    return Conclusion.on(material.inputs, findings, tables)


def _observe_or_simulate(loaded: Loaded, execution: Execution) -> Material:
    with loaded.origin.located():
        loaded.refuse_sweep()
        if loaded.scenario.log:
            return observed_material(loaded.scenario, execution.progress)
        return simulated_material(loaded.scenario, execution)


def _measure_each_strategy(material: Material, settings: Cascades) -> dict[str, Measurements]:
    window = settings.window or math.inf
    return {
        strategy: measure(history, material.traits, window, settings.sensors)
        for strategy, history in material.histories.items()
    }


def _stack_tables(measured: Mapping[str, Measurements]) -> Tables:
    """Join the strategies' tables of each name into one, whose first column is ``strategy``."""
    tables = {}
    for name in next(iter(measured.values())).tables:
        by_strategy = {strategy: own.tables[name] for strategy, own in measured.items()}
        tables[name] = pd.concat(by_strategy).droplevel(1).reset_index(names="strategy")
    return tables
