"""Reads what a scenario asks of the fit, and writes rates back as a scenario's keys."""

from typing import Any

from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.fitting import Fit
from recspread.studies.fit.statistics.fading import Clock, Rates, Shape

FITTED_KEYS = ("beta0", "decay", "power_law", "outside", "outside_shape")


def settings_of(scenario: Scenario) -> Fit:
    return scenario.fit or Fit()


def first_shape(scenario: Scenario) -> Shape:
    """Give the shape to fit, or to start from if the best is wanted."""
    shape = settings_of(scenario).shape
    if shape is None or shape == "best":
        return "power_law" if scenario.model and scenario.model.power_law else "exponential"
    return shape


def held_rates(scenario: Scenario) -> Rates:
    """Give the rates that are fixed and not fitted."""
    return {} if settings_of(scenario).outside else {"outside": 0.0}


def model_keys(rates: Rates, clock: Clock = "launch") -> dict[str, Any]:
    """Write the rates as the keys of a scenario's model."""
    keys: dict[str, Any] = {"beta0": rates["beta0"]}
    if rates.get("exponent"):
        keys["power_law"] = {name: rates[name] for name in ("exponent", "timescale")}
    keys |= {name: rates[name] for name in ("decay", "outside") if rates.get(name)}
    if clock == "adoption" and keys.keys() & {"decay", "power_law"}:
        keys["clock"] = clock
    if rates.get("outside") and rates.get("outside_exponent"):
        keys["outside_shape"] = {
            name: rates[f"outside_{name}"] for name in ("exponent", "timescale")
        }
    return keys


def base_id(item: str, known: Any) -> str | None:
    """Find the known id of a log's item, which may have a strategy and a replicate after it."""
    for suffixes in range(3):
        name = item.rsplit("/", suffixes)[0]
        if name in known:
            return name
    return None
