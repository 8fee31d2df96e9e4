"""What the result rests on: the model in words, the notes on the inputs, and the defaults."""

from collections.abc import Iterator
from typing import Any

from recspread.engine.compartments import Wait
from recspread.engine.fields import Settings
from recspread.engine.model import ROUND_BASED, Item
from recspread.scenarios.readers.wording import count
from recspread.scenarios.report.blocks import Block, Bullets, Folded, Table
from recspread.scenarios.report.numbers import written
from recspread.scenarios.report.subject import Subject
from recspread.scenarios.schema.scenario import Scenario, ScenarioModel, Time
from recspread.scenarios.schema.seeding import Seeding

_SPREADS = {
    "ic": "In each round, a new adopter has one try at each neighbour (independent cascade).",
    "wc": "In each round, a new adopter has one try at each neighbour, with a chance of one over "
    "that neighbour's in-degree (weighted cascade).",
    "lt": "In each round, a user adopts if the weights of their adopting neighbours reach a "
    "threshold drawn uniformly (linear threshold).",
}
_ACCEPTS = {
    "affinity": "A user who is shown an item adopts it with their affinity as the probability.",
    "always": "A user who is shown an item always adopts it.",
}
_HISTORIES = {
    "inert": "Users who already have an item are not shown it, and stay out of its spread.",
    "spreading": "Users who already have an item are not shown it, and start as adopters.",
}
_SECTIONS: dict[str, type[Settings]] = {
    "": Scenario,
    "time": Time,
    "model": ScenarioModel,
    "seeding": Seeding,
}


def assumptions_section(subject: Subject) -> Iterator[Block]:
    yield " ".join([_spreading(subject), *_transitions(subject), _timing(subject)])
    if (parameters := _parameters(subject)).rows:
        yield parameters
    yield " ".join(_seeding(subject))
    if subject.result.notes:
        yield Bullets(subject.result.notes)
    yield Folded("Settings at their default values", [_defaults(subject.result.scenario)])


def _spreading(subject: Subject) -> str:
    model = subject.model
    if model.kind in ROUND_BASED:
        return _SPREADS[model.kind]
    name = "custom" if model.kind == "custom" else model.kind.upper()
    senders = " or ".join(model.scheme.infectious)
    rule = _rule(model)
    return f"The model is {name}: a user in state {senders} passes an item to a neighbour {rule}."


def _rule(model: ScenarioModel) -> str:
    if model.probability is not None and model.beta0 is None:
        return "at each contact, with a chance that grows with the neighbour's affinity"
    factors = ["beta0", "edge weight", "the neighbour's affinity"]
    if model.decay:
        factors.append("exp(−decay × age)")
    if model.power_law or model.table or model.friends or model.fatigue or model.cross_effect:
        factors.append("the further factors below")
    return "at the rate " + " × ".join(factors)


def _transitions(subject: Subject) -> Iterator[str]:
    for move in subject.model.scheme.transitions.values():
        yield f"Users move from {move.source} to {move.to} {_wait(move.wait, subject.unit)}."


def _wait(wait: Wait, unit: str) -> str:
    if wait.mean is None:
        return f"at a rate of {wait.rate:.4g} per {unit}"
    return f"after a mean wait of {_duration(wait.mean, unit)} ({wait.distribution})"


def _duration(length: float, unit: str) -> str:
    return f"{length:,.6g} {unit}{'s' * (length != 1)}"


def _timing(subject: Subject) -> str:
    scenario, unit = subject.result.scenario, subject.unit
    horizon, step = scenario["time"]["horizon"], scenario["time"].get("step")
    text = "A run lasts until nothing more can happen"
    if horizon != "end":
        text = f"A run lasts {_duration(horizon, unit)}"
    if step or subject.model.kind in ROUND_BASED:
        text += f", in steps of {_duration(step or 1, unit)}"
    elif "fidelity" not in subject.result.tables:
        text += ", in exact continuous time"
    if changes := len(scenario["interventions"]):
        text += f", with {count(changes, 'intervention')} (see the scenario below)"
    return f"{text}."


def _seeding(subject: Subject) -> Iterator[str]:
    seeding = subject.result.scenario["seeding"]
    if "budget" in seeding:
        yield f"A strategy shows each item to {seeding['budget']} of the users."
    if "lists" in seeding:
        yield f"Each user is shown their top {count(seeding['lists'], 'item')} of the campaign."
    yield _ACCEPTS[seeding["accept"]]
    yield f"Affinity is {_affinity(subject)}."
    if subject.model.receptiveness:
        yield "Each user's receptiveness then multiplies it."
    if _has_interactions(subject):
        yield _HISTORIES[seeding["history"]]


def _has_interactions(subject: Subject) -> bool:
    return bool({"path", "synthetic"} & set(subject.result.scenario.get("data", {})))


def _affinity(subject: Subject) -> str:
    if not subject.same_world:
        return "each strategy's own score, calibrated to lie between 0 and 1"
    is_uniform = subject.result.scenario["seeding"]["affinity"] == "uniform"
    if is_uniform or not _has_interactions(subject):
        return "1 for everyone"
    if subject.result.manifest["synthetic"]:
        return "the synthetic platform's true taste, which no recommender sees"
    return "taken from held-out interactions, which no recommender sees"


def _parameters(subject: Subject) -> Table:
    values, fields = subject.result.scenario["model"], ScenarioModel.model_fields
    rows = [
        [key, written(values[key]), _meaning(fields[key].description)]
        for key in subject.model.given()
        if key not in ("kind", "compartments")
    ]
    caption = f"Rates are per {subject.unit}, and times are in {subject.unit}s."
    items = subject.result.scenario.get("items", {}).get("ids", [])
    if any(set(Item.model_validate(item).given()) - {"id"} for item in items):
        caption += " Some items have values of their own, which the scenario below lists."
    return Table(["Parameter", "Value", "Meaning"], rows, caption, text_columns=3)


def _defaults(scenario: dict[str, Any]) -> Table:
    rows = [
        [f"{name}.{key}".lstrip("."), written(field.default), _meaning(field.description)]
        for name, kind in _SECTIONS.items()
        for key, field in kind.model_fields.items()
        if field.default not in (None, []) and scenario.get(name, scenario)[key] == field.default
    ]
    return Table(["Setting", "Value", "Meaning"], rows, text_columns=3)


def _meaning(description: str | None) -> str:
    return (description or "").replace("`", "")
