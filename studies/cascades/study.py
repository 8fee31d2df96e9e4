"""Studies the cascades of a scenario's log, or else those that the scenario simulates.

cascades: logs and simulations
------------------------------

Simulated cascades say so in the verdict and on the page, and have ``simulated: true`` in the
manifest. That includes a log with the columns of a run's ``events.parquet``.

A log needs no ``model`` or ``seeding``. It needs a ``network`` only if it has neither a ``source``
column nor an exposure log. Rows after ``time.horizon``, if there is one, are left out.

```yaml
network: friends.csv
data: {items: products.csv}
log:
  file: purchases.csv            # item, user, time, and perhaps source
  exposures: recommendations.csv # item, source, user, time
cascades: {window: 1 week, categories: item.genre, predictors: [item.price, item.reviews]}
```

``window`` is the longest that a link may span. It does not affect the log's sources, or the curves
by ``friends`` and ``recommendations``.

A category written in numeric codes counts as a number unless you name it in ``categories`` or
``group_by``.

A simulation may have up to 1,000,000 strategies × items × replicates, and 20,000,000 events and
exposures. Sweeps are refused.

A result's ``events.parquet``, read as a log, gives the same cascades, but ``giant`` and ``repeats``
then pool the replicates.

The bundled scenario ``blogs`` infects one random blog. For one step, each neighbour of an infected
blog picks the story up with probability 0.025. The blog is then susceptible again.

The network is a Barabási–Albert graph of 5,000 blogs, whose epidemic threshold of 0.029 is a little
above that probability. Sizes have a heavy tail only near the threshold, so on a network of your
own, compare the probability with the threshold that ``recspread check`` prints.
"""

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
