"""What the result rests on: the model in words, the notes on the inputs, and the defaults."""

import re
from collections.abc import Iterator
from typing import Any

from recspread.engine.compartments import Wait
from recspread.engine.fields import Settings
from recspread.engine.model import STEPPED, Item
from recspread.engine.wording import span
from recspread.scenarios.report.blocks import Block, Bullets, Folded, Table
from recspread.scenarios.report.interventions import described
from recspread.scenarios.report.numbers import written
from recspread.scenarios.report.seeding import seeding_blocks
from recspread.scenarios.report.subject import Subject
from recspread.scenarios.schema.scenario import Scenario, ScenarioModel, Time
from recspread.scenarios.schema.seeding import Seeding

_SPREADS = {
    "ic": "In each step, a new adopter has one try at each neighbour (independent cascade).",
    "wc": "In each step, a new adopter has one try at each neighbour, with a chance of one over "
    "that neighbour's in-degree (weighted cascade).",
    "lt": "In each step, a user adopts if the weights of their adopting neighbours reach a "
    "threshold drawn uniformly (linear threshold).",
}
_FURTHER = ("power_law", "table", "friends", "fatigue", "cross_effect")
_MOST_ITEMS = 20
_SECTIONS: dict[str, type[Settings]] = {
    "": Scenario,
    "time": Time,
    "model": ScenarioModel,
    "seeding": Seeding,
}


def assumptions_section(subject: Subject) -> Iterator[Block]:
    yield from subject.which_point
    yield " ".join([_spreading(subject), *_outside(subject), *_moves(subject), _timing(subject)])
    if (parameters := _parameters(subject)).rows:
        yield parameters
    if (items := _own_values(subject)).rows:
        yield items
    if changes := described(subject):
        yield "These interventions change a run:"
        yield Bullets(changes)
    yield from seeding_blocks(subject)
    if subject.result.notes:
        yield "About the inputs:"
        yield Bullets(subject.result.notes)
    yield Folded("Settings at their default values", [_defaults(subject.result.scenario)])


def _spreading(subject: Subject) -> str:
    model = subject.model
    if model.kind in STEPPED:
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
    if further := [key for key in _FURTHER if getattr(model, key) is not None]:
        factors.append(f"the effect of {' and '.join(further)}")
    return "at the rate " + " × ".join(factors)


def _outside(subject: Subject) -> Iterator[str]:
    if rate := subject.model.outside:
        yield f"Everyone is also exposed from outside, at a rate of {rate:.4g} per {subject.unit}."


def _moves(subject: Subject) -> Iterator[str]:
    for move in subject.model.scheme.transitions.values():
        yield f"Users move from {move.source} to {move.to} {_wait(move.wait, subject.unit)}."


def _wait(wait: Wait, unit: str) -> str:
    if wait.mean is None:
        return f"at a rate of {wait.rate:.4g} per {unit}"
    return f"after a mean wait of {span(wait.mean, unit)} ({wait.distribution})"


def _timing(subject: Subject) -> str:
    scenario, unit = subject.result.scenario, subject.unit
    horizon, step = scenario["time"]["horizon"], scenario["time"].get("step")
    text = "A run lasts until nothing more can happen"
    if horizon != "end":
        text = f"A run lasts {span(horizon, unit)}"
    if step or subject.model.kind in STEPPED:
        text += f", in steps of {span(step or 1, unit)}"
    elif "fidelity" not in subject.result.tables:
        text += ", in exact continuous time"
    return f"{text}."


def _parameters(subject: Subject) -> Table:
    values, fields = subject.result.scenario["model"], ScenarioModel.model_fields
    rows = [
        [key, written(values[key]), _meaning(fields[key].description)]
        for key in subject.model.given()
        if key not in ("kind", "compartments")
    ]
    caption = f"Rates are per {subject.unit}, and times are in {subject.unit}s."
    return Table(["Parameter", "Value", "Meaning"], rows, caption, text_columns=3)


def _own_values(subject: Subject) -> Table:
    items = subject.result.scenario.get("items", {}).get("ids", [])
    rows = [
        [item["id"], written({key: item[key] for key in keys})]
        for item in items
        if (keys := [key for key in Item.model_validate(item).given() if key != "id"])
    ]
    caption = f"The scenario lists {len(rows) - _MOST_ITEMS:,} more." * (len(rows) > _MOST_ITEMS)
    return Table(["Item", "Values of its own"], rows[:_MOST_ITEMS], caption, text_columns=2)


def _defaults(scenario: dict[str, Any]) -> Table:
    rows = [
        [f"{name}.{key}".lstrip("."), written(field.default), _meaning(field.description)]
        for name, kind in _SECTIONS.items()
        for key, field in kind.model_fields.items()
        if field.default not in (None, []) and scenario.get(name, scenario)[key] == field.default
    ]
    return Table(["Setting", "Value", "Meaning"], rows, text_columns=3)


def _meaning(description: str | None) -> str:
    """Without the default in brackets, which would be taken for the value."""
    return re.sub(r"`| \(\d+\)(?=\.)", "", description or "")
