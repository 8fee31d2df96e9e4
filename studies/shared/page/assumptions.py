"""Says what the result rests on: the model in words, the notes on the inputs, and the defaults."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from recspread.common.wording import span
from recspread.engine.compartments import Wait
from recspread.engine.model import Item
from recspread.engine.settings import Settings
from recspread.output.page.blocks import Block, Bullets, Folded, Table
from recspread.scenarios.schema.scenario import Scenario, ScenarioModel, Time
from recspread.scenarios.schema.seeding import Seeding
from recspread.scenarios.schema.values import shortest
from recspread.studies.shared.findings import Findings
from recspread.studies.shared.page.context import ReportContext
from recspread.studies.shared.page.interventions import described
from recspread.studies.shared.page.seeding import seeding_blocks
from recspread.studies.shared.page.terms import meanings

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


def assumptions_section(context: ReportContext[Findings]) -> Iterator[Block]:
    yield from context.which_point
    yield " ".join([_spreading(context), *_outside(context), *_moves(context), _timing(context)])
    if (parameters := _parameters(context)).rows:
        yield parameters
    if (items := _own_values(context)).rows:
        yield items
    if changes := described(context):
        yield "These interventions change a run:"
        yield Bullets(changes)
    yield from seeding_blocks(context)
    if context.result.notes:
        yield "About the inputs:"
        yield Bullets(context.result.notes)
    yield Folded("Settings at their default values", [_defaults(context.result.scenario)])


def _spreading(context: ReportContext[Findings]) -> str:
    model = context.model
    if model.kind == "threshold":
        when = "in the next step" if model.in_rounds else "at the rate beta0"
        return f"Once enough of a user's friends have adopted (the threshold), they do so {when}."
    if model.in_rounds:
        return _SPREADS[model.kind]
    name = "custom" if model.kind == "custom" else model.kind.upper()
    senders = " or ".join(context.states[state] for state in model.scheme.senders)
    who = f"is in state {senders}" if model.kind == "custom" else f"is {senders}"
    if context.only_adopts:
        who = "has adopted"
    return f"The model is {name}: a user who {who} passes the item to a neighbour {_rule(model)}."


def _rule(model: ScenarioModel) -> str:
    if model.probability is not None and model.beta0 is None:
        return "at each contact, with a chance that grows with the neighbour's affinity"
    if model.delay:
        return "after a delay, which is divided by the edge's weight and the neighbour's affinity"
    factors = ["beta0", "edge weight", "the neighbour's affinity"]
    if model.decay:
        factors.append("exp(−decay × age)")
    if further := [key for key in _FURTHER if getattr(model, key) is not None]:
        factors.append(f"the effect of {' and '.join(further)}")
    return "at the rate " + " × ".join(factors)


def _outside(context: ReportContext[Findings]) -> Iterator[str]:
    if rate := context.model.outside:
        yield f"Everyone is also exposed from outside, at a rate of {rate:.4g} per {context.unit}."
    if (shape := context.model.outside_shape) and shape.steepness:
        yield f"Outside exposure {'fades' if shape.steepness > 0 else 'rises'} as an item ages."


def _moves(context: ReportContext[Findings]) -> Iterator[str]:
    for move in context.model.scheme.transitions.values():
        source, to = context.states[move.source], context.states[move.to]
        friends = f" for each friend in {' or '.join(move.friend)}" if move.friend else ""
        yield f"Users move from {source} to {to} {_wait(move.wait, context.unit)}{friends}."


def _wait(wait: Wait, unit: str) -> str:
    if wait.by_user:
        return f"at a pace that goes by {wait.by_user.by or 'user'}"
    if wait.mean is None:
        return f"at a rate of {wait.rate:.4g} per {unit}"
    return f"after a mean wait of {span(wait.mean_wait, unit)} ({wait.distribution})"


def _timing(context: ReportContext[Findings]) -> str:
    scenario, unit = context.result.scenario, context.unit
    horizon, step = scenario["time"]["horizon"], scenario["time"].get("step")
    text = "A run lasts until nothing more can happen"
    if horizon != "end":
        text = f"A run lasts {span(horizon, unit)}"
    if step or context.model.in_rounds:
        text += f", in steps of {span(step or 1, unit)}"
    elif "fidelity" not in context.result.tables:
        text += ", in exact continuous time"
    return f"{text}."


def _parameters(context: ReportContext[Findings]) -> Table:
    values = context.result.scenario["model"]
    rows = [
        [key, written(values[key]), _model_meaning(context, key)]
        for key in context.model.given()
        if key not in ("kind", "compartments")
    ]
    caption = f"Rates are per {context.unit}, and times are in {context.unit}s."
    terms = {} if context.model.in_rounds else meanings("Hazard", "Age")
    return Table(["Parameter", "Value", "Meaning"], rows, caption, text_columns=3, terms=terms)


def _model_meaning(context: ReportContext[Findings], key: str) -> str:
    if move := context.model.scheme.transitions.get(key):
        source, to = context.states[move.source], context.states[move.to]
        return f"How soon users move from {source} to {to}."
    return _meaning(ScenarioModel.model_fields[key].description)


def swept_meanings(context: ReportContext[Findings], keys: list[str]) -> dict[str, str]:
    """Explain those of a sweep's keys that are settings of the main sections."""
    found = {}
    for key in keys:
        section, _, name = key.rpartition(".")
        if section in _SECTIONS and (field := _SECTIONS[section].model_fields.get(name)):
            is_model = section == "model"
            found[key] = _model_meaning(context, name) if is_model else _meaning(field.description)
    return found | (meanings("Hazard") if "hazard" in " ".join(found.values()) else {})


def _own_values(context: ReportContext[Findings]) -> Table:
    items = context.result.scenario.get("items", {}).get("ids", [])
    rows = [
        [context.item(item["id"]), written({key: item[key] for key in keys})]
        for item in items
        if (keys := [key for key in Item.model_validate(item).given() if key != "id"])
    ]
    more = len(rows) - _MOST_ITEMS
    caption = f"The scenario lists {more:,} more." if more > 0 else ""
    return Table(["Item", "Values of its own"], rows[:_MOST_ITEMS], caption, text_columns=2)


def _defaults(scenario: dict[str, Any]) -> Table:
    rows = [
        [f"{name}.{key}".lstrip("."), written(field.default), _meaning(field.description)]
        for name, kind in _SECTIONS.items()
        for key, field in kind.model_fields.items()
        if field.default not in (None, [])
        and scenario.get(name, scenario).get(key) == field.default
    ]
    return Table(["Setting", "Value", "Meaning"], rows, text_columns=3)


def _meaning(description: str | None) -> str:
    """Return a key's description without its default, which would be taken for the value."""
    return re.sub(r"`| \(\d+\)(?=\.)", "", description or "")


def written(value: object) -> str:
    """Write a setting in the shortest form that a scenario could give it."""
    value = shortest(value)
    if isinstance(value, str):
        return value
    if isinstance(value, float):
        return f"{value:.6g}"
    # Within a list, YAML keeps a value on one line. The list's brackets, and a mapping's, then go.
    text = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, sort_keys=False)
    return text.strip()[2:-2] if isinstance(value, dict) else text.strip()[1:-1]
