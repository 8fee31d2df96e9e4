"""Runs a scenario at trial rates, and compares the runs with an aggregate curve."""

import math
from typing import Any

import numpy as np
import pandas as pd

from recspread.analysis.curves import shares_over_time
from recspread.analysis.tally import ADOPTED
from recspread.common.arrays import Numbers
from recspread.common.errors import KeyedError
from recspread.common.tables import Tables
from recspread.engine import chance
from recspread.engine.ids import hashes
from recspread.inputs.assembly import Inputs
from recspread.runs.campaigns.campaign import Campaign
from recspread.runs.campaigns.planning import plan_campaign
from recspread.runs.reach_by_hazard import (
    ReachByHazard,
    has_reach_by_hazard,
    hazards_of,
    reach_by_hazard,
)
from recspread.runs.scheduling.runner import Runner
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.scenario import ScenarioModel
from recspread.studies.fit.observed_curve import Curve
from recspread.studies.fit.predictive_checks import backtest_cut
from recspread.studies.fit.settings import (
    FITTED_KEYS,
    first_shape,
    held_rates,
    model_keys,
    settings_of,
)
from recspread.studies.fit.simulating import BATCH, affordable_replicates
from recspread.studies.fit.statistics.baselines import bass_forecast
from recspread.studies.fit.statistics.curve_matching import Match, match
from recspread.studies.fit.statistics.fading import Rates, parameters
from recspread.studies.fit.statistics.forecasts import (
    BASS,
    MODEL,
    OBSERVED,
    backtest_tables,
    curve_rows,
)

MOST_POINTS = 15
BINS = 600
TRIALS = 50
_SIZE_STEP = 4
_NEEDS_ADOPTIONS = (
    *("per_item", "per_layer", "covariates", "affinity", "effects", "clock", "ahead"),
    *("resolution", "rounding", "end", "compare"),
)


class CurveFitter:
    def __init__(self, scenario: Scenario, inputs: Inputs, curve: Curve, runner: Runner) -> None:
        self.scenario = scenario
        self.inputs = inputs
        self.curve = curve
        self.runner = runner
        self.settings = settings_of(scenario)
        self.users = len(inputs.network.users)
        held = held_rates(scenario)
        self.free_rates = [name for name in parameters(first_shape(scenario)) if name not in held]
        self._solved: dict[float, ReachByHazard] = {}
        self._refuse_unfittable()
        self.campaign = self._campaign_at({"beta0": 1.0}, curve.times[-1], BATCH)
        if len(self.campaign.strategies) > 1:
            raise KeyedError(
                "seeding.strategies", "A curve comes from one strategy. Name only that."
            )
        most_events = TRIALS * self.users * len(self.campaign.contagion.items)
        self.replicates = affordable_replicates(self.settings.work, most_events)

    def _refuse_unfittable(self) -> None:
        reason = "This needs a log of who adopted, and not only a curve."
        if given := [key for key in _NEEDS_ADOPTIONS if key in self.settings.given()]:
            raise KeyedError(f"fit.{given[0]}", reason)
        if self.settings.shape == "best":
            raise KeyedError("fit.shape", reason)
        if self.scenario.seeding is None:
            raise KeyedError("seeding", "A curve does not name its seeds, so this key is needed.")
        if self.scenario.model and self.scenario.model.in_rounds:
            raise KeyedError("model.kind", f"Kind {self.scenario.model.kind} has no beta0 to fit.")
        if self.scenario.model and self.scenario.model.delay:
            raise KeyedError("model.delay", "A model with a delay has no beta0 to fit.")
        if np.count_nonzero(self.curve.times) < len(self.free_rates):
            raise KeyedError(
                "log.file",
                f"Fitting {len(self.free_rates)} rates needs as many points after time 0.",
            )

    def _campaign_at(self, rates: Rates, horizon: float, replicates: int) -> Campaign:
        """Plan the scenario with these rates for all its items."""
        scenario = self.scenario
        without_rates = dict(scenario.model or ScenarioModel()) | dict.fromkeys(FITTED_KEYS)
        model = without_rates | model_keys(rates)
        depends_on_age = model["decay"] or model["power_law"] or model["table"]
        if not depends_on_age:
            model["clock"] = "launch"
        items = scenario.items
        if items and items.ids:
            ids = [item.model_copy(update={"beta0": None, "decay": None}) for item in items.ids]
            items = items.model_copy(update={"ids": ids})
        time = {"horizon": float(horizon), "bin": [f"{horizon / BINS:.15g}"]}
        # Another seed, or a simulated curve would be fitted with the luck that made it.
        seed = int(chance.keys(scenario.seed, hashes("fit"))[0] >> np.uint64(1))
        changes: dict[str, Any] = {
            "model": ScenarioModel.checked(model),
            "items": items,
            "time": scenario.time.model_copy(update=time),
            "replicates": replicates,
            "seed": seed,
            "keep_events": 0,
            "dispatch": "batch",
            "group_by": [],
        }
        return plan_campaign(scenario.model_copy(update=changes), self.inputs)

    def simulate(self, rates: Rates, times: Numbers) -> Numbers:
        """Give the adopters per item at these rates, as replicates × times."""
        campaign = self._campaign_at(rates, self.curve.times[-1], self.replicates)
        if has_reach_by_hazard(campaign):
            solved = self._solved_up_to(campaign, hazards_of(campaign, self.curve.times)[-1])
            return np.asarray(solved.at(hazards_of(campaign, times))[0])
        (outcome,) = self.runner.outcomes([campaign])
        grid, pairs = outcome.grid.times(), campaign.groups.pairs[0]
        shares = shares_over_time(outcome.counts[0, :, 0], pairs, len(grid))[:, ADOPTED]
        return np.array([np.interp(times, grid, row * self.users) for row in shares])

    def _solved_up_to(self, campaign: Campaign, hazard: float) -> ReachByHazard:
        """Solve once for all trials whose hazard by the curve's end is of about the same size."""
        most = _SIZE_STEP ** math.ceil(math.log(max(hazard, 1e-12), _SIZE_STEP))
        if most not in self._solved:
            self._solved[most] = reach_by_hazard(campaign, self.runner, most, _SIZE_STEP * BINS)
        return self._solved[most]

    def fit(self, points: int) -> Match:
        """Find the rates that best match the curve's first ``points`` points."""
        kept = np.unique(np.linspace(0, points - 1, MOST_POINTS).round().astype(int))
        times, counts = self.curve.times[kept], self.curve.counts[kept]
        scales = self._typical_rates(times, counts)
        return match(lambda rates: self.simulate(rates, times), counts, scales)

    def _typical_rates(self, times: Numbers, counts: Numbers) -> Rates:
        """Guess the order of magnitude of each free rate, from how fast the curve rises."""
        arcs, gains = self.inputs.network.arcs, counts - counts[0]
        degree = max(np.sum(arcs.get("weight", len(arcs))) / self.users, 1e-9)
        half_time = max(float(np.interp(gains[-1] / 2, gains, times)), times[times > 0][0])
        typical = {
            "beta0": 3 / degree / half_time,
            "decay": 0.5 / half_time,
            "exponent": 1.0,
            "timescale": half_time,
            "outside": 0.1 * (gains[-1] + 1) / self.users / times[-1],
        }
        return {name: float(typical[name]) for name in self.free_rates}

    def repeated_curves(self, rates: Rates) -> pd.DataFrame:
        times, counts = self.curve.times, self.curve.counts
        curves = {OBSERVED: counts[None], MODEL: self.simulate(rates, times)}
        rows = [curve_rows(method, times, values) for method, values in curves.items()]
        return pd.concat(rows, ignore_index=True).assign(items=1)

    def backtest(self) -> Tables:
        """Fit the curve up to the cut, and score the forecast of the rest.

        With no adopters to run on from, the forecast adds simulated gains to the last count.
        """
        times, counts = self.curve.times, self.curve.counts
        before = int(times.searchsorted(backtest_cut(self.settings, 0.0, times[-1]), "right"))
        if np.count_nonzero(times[:before]) < len(self.free_rates):
            return {}
        early = self.fit(before)
        shares = np.array_split(range(self.replicates), len(early.draws))
        draws = zip(early.draws, shares, strict=True)
        runs = np.vstack([self.simulate(rates, times[before - 1 :])[rows] for rates, rows in draws])
        ages, gains = (times - times[0]) / (times[before - 1] - times[0] or 1.0), counts - counts[0]
        bass = bass_forecast(ages[:before], gains[None, :before], ages[None, before:], self.users)
        model = (runs[:, 1:] - runs[:, :1])[:, None]
        return backtest_tables(times, before, counts[None], {MODEL: model, BASS: bass[None]})
