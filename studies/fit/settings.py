"""What a scenario asks of the fit, and what in it the likelihood cannot express."""

from typing import Any

from recspread.common.errors import KeyedError
from recspread.engine.network import Network
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.fitting import Fit
from recspread.studies.fit.statistics.shapes import Rates, Shape

FITTED_KEYS = ("beta0", "decay", "power_law", "outside")
_INEXPRESSIBLE = ("table", "clock", "friends", "fatigue", "cross_effect", "never", "probability")


def settings_of(scenario: Scenario) -> Fit:
    return scenario.fit or Fit()


def first_shape(scenario: Scenario) -> Shape:
    """The shape to fit, or to start from if the best is wanted."""
    shape = settings_of(scenario).shape
    if shape is None or shape == "best":
        return "power_law" if scenario.model and scenario.model.power_law else "exponential"
    return shape


def held_rates(scenario: Scenario) -> Rates:
    return {} if settings_of(scenario).outside else {"outside": 0.0}


def model_keys(rates: Rates) -> dict[str, Any]:
    """The rates as a scenario's model has them."""
    keys: dict[str, Any] = {"beta0": rates["beta0"]}
    if rates.get("exponent"):
        keys["power_law"] = {name: rates[name] for name in ("exponent", "timescale")}
    return keys | {name: rates[name] for name in ("decay", "outside") if rates.get(name)}


def base_id(item: str, known: Any) -> str | None:
    """Which of the known ids a log's item is, perhaps with a strategy and a replicate after it."""
    return next((name for cuts in range(3) if (name := item.rsplit("/", cuts)[0]) in known), None)


def check_likelihood(scenario: Scenario, network: Network) -> None:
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
