"""Fit two parameters to the paper's daily and weekly plateaus. The yearly one is not an input.

    python benchmarks/paper_calibration.py

Under SI, time enters only through the cumulative hazard. So one run with `beta0: 1` and no decay
gives the final share for every beta0, decay and horizon, and the search needs no further runs.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.interpolate import RectBivariateSpline
from scipy.optimize import least_squares

import recspread

PLATEAUS = 0.58, 0.585
# The paper's decay and horizon, each in the experiment's own unit.
DAILY, WEEKLY, YEARLY = (0.1, 5.0), (0.1, 12.0), (0.2, 5.0)
NEVER = 0.36, 0.40, 0.44, 0.48
POINTS = 80


@dataclass(frozen=True)
class Surface:
    """The share adopted, by the value of one key and by cumulative hazard."""

    key: str
    values: Sequence[float]
    most_hazard: float
    spline: RectBivariateSpline

    def plateau(self, beta0: float, value: float, experiment: tuple[float, float]) -> float:
        return float(self.spline.ev(value, beta0 * duration_of(*experiment)))


@dataclass(frozen=True)
class Fit:
    surface: Surface
    beta0: float
    value: float

    def plateau(self, experiment: tuple[float, float]) -> float:
        return self.surface.plateau(self.beta0, self.value, experiment)


def duration_of(decay: float, horizon: float) -> float:
    """The cumulative hazard for each unit of beta0."""
    return float(-np.expm1(-decay * horizon) / decay)


def survey(
    key: str, values: Sequence[float], most_hazard: float, settings: dict[str, Any]
) -> Surface:
    swept = [f"{value:.1%}" for value in values] if key == "seeding.budget" else list(values)
    overrides = settings | {
        "model.beta0": 1.0,
        "model.decay": 0.0,
        "time.horizon": most_hazard,
        "time.bin": f"{most_hazard / POINTS:g} days",
        "group_by": [],
        "keep_events": 0,
        "sweep": {key: swept},
    }
    curves = recspread.run("paper-daily", overrides=overrides, threads=1).curves
    curves = curves[curves["measure"] == "adopted"]
    shares = curves["mean"].to_numpy().reshape(len(values), -1)
    spline = RectBivariateSpline(values, curves["time"].unique(), shares, kx=2)
    return Surface(key, values, most_hazard, spline)


def solve(surface: Surface, plateaus: tuple[float, float] = PLATEAUS) -> Fit:
    def misses(point: Sequence[float]) -> list[float]:
        fit = Fit(surface, *point)
        return [fit.plateau(DAILY) - plateaus[0], fit.plateau(WEEKLY) - plateaus[1]]

    low = np.array([0.0, surface.values[0]])
    high = np.array([surface.most_hazard / duration_of(*WEEKLY), surface.values[-1]])
    best = least_squares(misses, (low + high) / 2, bounds=(low, high), x_scale=high, gtol=1e-14)
    if np.abs(best.fun).max() > 1e-4:
        raise ValueError(f"No beta0 and {surface.key} in the surveyed range give {plateaus}.")
    return Fit(surface, *best.x)


def calibrate() -> Fit:
    """With the bundled scenario's own platform and replicates."""
    return solve(survey("model.never", NEVER, 16.0, {}))


def alternatives(fit: Fit) -> Iterator[tuple[str, Fit]]:
    """Other fits that the paper's two figures allow equally well."""
    for daily in (0.575, 0.584):
        yield f"daily plateau read as {daily}", solve(fit.surface, (daily, PLATEAUS[1]))
    few: dict[str, Any] = {"replicates": 10}
    for budget in ("10%", "50%"):
        surface = survey("model.never", NEVER, 16.0, few | {"seeding.budget": budget})
        yield f"budget {budget}", solve(surface)
    surface = survey("seeding.budget", (0.50, 0.53, 0.56), 0.04, few | {"model.never": 0.0})
    yield "everyone receptive", solve(surface)


def yearly_decays(fit: Fit, low: float, high: float) -> tuple[float, float]:
    """The least and the greatest decay that would put the yearly plateau in this range."""
    decays = np.arange(0.01, 2.0, 0.01)
    inside = [decay for decay in decays if low <= fit.plateau((decay, YEARLY[1])) <= high]
    return inside[0], inside[-1]


def row(name: str, fit: Fit) -> list[str]:
    fitted = f"`{fit.surface.key}` {fit.value:.3f}"
    plateaus = [f"{fit.plateau(experiment):.3f}" for experiment in (DAILY, WEEKLY, YEARLY)]
    return [name, f"{fit.beta0:.2g}", fitted, *plateaus]


if __name__ == "__main__":
    best = calibrate()
    print(f"model: {{beta0: {best.beta0:.2f}, never: {best.value:.3f}}}")
