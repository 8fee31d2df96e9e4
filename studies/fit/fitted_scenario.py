"""Writes the scenario that runs a fitted model, and the tables that it needs beside it.

fit: the scenarios that it writes
---------------------------------

``fitted.yaml`` has the fitted model with the log's items, launches and seeds, and the first launch
at time 0. Where needed, it refers to ``fitted_seeds.csv``, ``fitted_users.csv`` and
``fitted_edges.csv`` beside it. For a curve or a synthetic world, it is the scenario itself with the
pooled rates. For other logs, a scenario with strategies is also written with the pooled rates, as
``compare.yaml``. In both, the section ``estimated`` has the range of ``beta0`` and the fit's
doubts, which a run repeats. If ``beta0`` is not identified, that range is for fading as it was
fitted.

With real data, ``compare.yaml`` takes the items at the age that they have at the split, or else at
the log's end. Each gets the outside rate that the fit expects for it over the horizon, which
includes word of mouth from earlier adopters unless ``history`` is ``spreading``. If word of mouth
fades from the launch, ``beta0`` is its mean over those items and that time. The file therefore
lists its items. For others, change the scenario and fit again.
"""

import math
from typing import Any

import numpy as np
import pandas as pd

from recspread.common.tables import Tables
from recspread.engine.ids import named
from recspread.inputs.assembly import Inputs
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.values import FROM_PYTHON
from recspread.studies.fit.estimates import Estimator
from recspread.studies.fit.settings import FITTED_KEYS, model_keys
from recspread.studies.fit.simulating import weighted_by_layer
from recspread.studies.fit.statistics.fading import Clock, Rates

MOST_LISTED = 1000
MOST_BINS = 1000
MOST_CASCADES = 20_000


def with_rates(scenario: Scenario, rates: Rates, clock: Clock | None = None) -> dict[str, Any]:
    """Give the scenario's keys, with these rates for all its items, and this clock or its own."""
    keys = {
        key: value
        for key, value in scenario.as_dict().items()
        if key not in ("log", "fit", "description")
    }
    for part in keys.setdefault("model", {}), *keys.get("items", {}).get("ids", []):
        for key in FITTED_KEYS:
            part.pop(key, None)
    own_clock = keys["model"].pop("clock", "launch")
    keys["model"] |= model_keys(rates, clock or own_clock)
    if "table" in keys["model"]:
        keys["model"]["clock"] = own_clock
    return keys


def with_the_fit(estimator: Estimator) -> dict[str, Any]:
    """Give the scenario's keys with the pooled rates, and with any that its layers were given."""
    keys = with_rates(estimator.scenario, estimator.fit.rates, estimator.clock)
    for name, factor in zip(estimator.layers, estimator.fit.effects.factors.layers, strict=False):
        layer = keys["network"].setdefault("layers", {}).setdefault(name, {})
        layer["rate"] = layer.get("rate", 1.0) * float(factor)
    return keys


def fitted_scenario(estimator: Estimator, given: Inputs) -> tuple[dict[str, Any], Tables]:
    """Give a scenario that starts from the log's seeds, and the tables that it reads.

    ``given`` has no users from the log.
    """
    scenario, window = estimator.scenario, estimator.window
    tables: Tables = {}
    if estimator.affinities.world is not None:
        return with_the_fit(estimator), tables
    horizon = window.end - float(window.launch.min())
    keys = {
        "description": "The fitted model, from the seeds of the log.",
        "seed": scenario.seed,
        "replicates": min(scenario.replicate_count, math.ceil(MOST_CASCADES / len(window.items))),
        "time": {"unit": scenario.time.unit, "horizon": horizon, "bin": _bin_width(horizon)},
        **_network_and_data_keys(estimator, given, tables),
    }
    keys["model"] = model_keys(estimator.fit.rates, estimator.clock)
    if "data" in keys:
        keys["model"]["receptiveness"] = {"by": "user.affinity"}
    keys["items"] = _item_keys(estimator)
    for name in "beta0", "decay", "outside":
        if all(isinstance(item, dict) and name in item for item in keys["items"]):
            keys["model"].pop(name, None)  # A run would warn that it has no effect.
    keys["seeding"] = _seeding_keys(estimator, tables) | {"accept": "always"}
    return keys, tables


def _bin_width(horizon: float) -> float:
    """Give one unit, or the nearest power of ten that makes a curve of a useful length."""
    decades = np.ceil(np.log10(horizon / MOST_BINS)), np.floor(np.log10(horizon / 5))
    return float(10 ** np.clip(0, *decades))


def _network_and_data_keys(estimator: Estimator, given: Inputs, tables: Tables) -> dict[str, Any]:
    """Keep the scenario's own network section, as long as that gives the same network again.

    Any files that the keys name are added to ``tables``.
    """
    network = weighted_by_layer(estimator.network, estimator.fit)
    affinity = estimator.affinities.shared * estimator.fit.effects.factors.activity
    keys = {"network": with_the_fit(estimator)["network"]}
    if given.data or len(given.network.users) < len(network.users) or (affinity != 1).any():
        keys["data"] = {"users": "fitted_users.csv"}
    is_generated = "'generator'" in repr(keys["network"])  # It would be put on other users.
    if FROM_PYTHON in repr(keys["network"]) or (is_generated and "data" in keys):
        edges = network.edges.assign(weight=network.edges.get("weight", 1.0))
        edges = edges.groupby(["source", "target"], as_index=False)[["weight"]].sum()
        ends = {end: named(network.users, edges[end].to_numpy()) for end in ("source", "target")}
        tables["fitted_edges"] = edges.assign(**ends)
        keys["network"] = {"file": "fitted_edges.csv", "directed": network.directed}
        keys["data"] = {"users": "fitted_users.csv"}
    if "data" in keys:
        tables["fitted_users"] = pd.DataFrame({"user": network.users, "affinity": affinity})
    return keys


def _item_keys(estimator: Estimator) -> list[Any]:
    window, fit = estimator.window, estimator.fit
    items = []
    for at, (name, launch) in enumerate(zip(window.items, _launches(estimator), strict=True)):
        keys = {"launch": float(launch)} if launch else {}
        if own := estimator.own_estimates.get(at):
            keys |= {key: own.rates[key] for key in own.intervals}
        if fit.effects.appeal.shape < math.inf:
            keys["outside"] = fit.rates["outside"] * float(fit.effects.factors.appeal[at])
        items.append({"id": name, **keys} if keys else name)
    return items


def _launches(estimator: Estimator) -> np.ndarray:
    return np.asarray(estimator.window.launch - estimator.window.launch.min())


def _seeding_keys(estimator: Estimator, tables: Tables) -> dict[str, Any]:
    """List the seeds if all items share them, and else add a file of them to ``tables``."""
    window, history = estimator.window, estimator.window.history
    item, user = history.item[history.is_seed], history.user[history.is_seed]
    everyone = np.unique(user)
    are_alike = len(everyone) * len(window.items) == len(user)
    if not len(user) or (are_alike and not history.start and len(everyone) <= MOST_LISTED):
        return {"users": estimator.network.users[everyone].tolist()}
    seeds = {"item": named(window.items, item), "user": named(estimator.network.users, user)}
    tables["fitted_seeds"] = pd.DataFrame(seeds)
    if history.start:
        tables["fitted_seeds"]["time"] = _launches(estimator)[item] + history.start
    return {"file": "fitted_seeds.csv"}
