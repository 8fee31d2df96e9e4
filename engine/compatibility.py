"""Refuses some combinations of settings by name, rather than ignoring or approximating them."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from recspread.common.errors import InputError, some
from recspread.engine.model import Item, Model
from recspread.engine.network import Network

MOST_STEPS = 10**11  # Beyond this, floats cannot tell one step from the next.
MOST_FADING_STEPS = 1_000_000
_MOST_GROWTH = 100.0
_FADED = 20.0  # After this many times 1 / decay, a hazard has nothing left.


def check_combination(
    network: Network, model: Model, items: Sequence[Item], horizon: float, step: float | None
) -> None:
    """Raise an `InputError` for the first problem, if there is any."""
    problems = chain(
        _item_problems(model, items, horizon),
        _pressure_problems(network, model),
        _delay_problems(network, model, items),
        _rate_problems(network, model, items),
        _hazard_shape_problems(model, items),
        _outside_problems(model, items, horizon),
        _timing_problems(network, model, items, horizon, step),
        _step_count_problems(model, items, horizon, step),
    )
    if problem := next(problems, None):
        raise InputError(problem)


def _item_problems(model: Model, items: Sequence[Item], horizon: float) -> Iterator[str]:
    ids = Counter(item.id for item in items)
    if not items:
        yield "There are no items to spread."
    if repeated := [item for item, count in ids.items() if count > 1]:
        yield f"These items are listed twice: {some(repeated)}."
    if late := [item.id for item in items if item.launch > horizon]:
        yield f"These items launch after the horizon: {some(late)}."
    if model.cross_effect is not None and len(items) < 2:
        yield "model.cross_effect needs at least two items."
    if isinstance(pairs := model.cross_effect, dict):
        if unknown := set(pairs).union(*pairs.values()) - set(ids):
            yield f"model.cross_effect names items that are not spread: {some(sorted(unknown))}."
        if any(held in others for held, others in pairs.items()):
            yield "model.cross_effect cannot relate an item to itself."
    if model.fatigue is not None and len(items) < 2 and not model.scheme.has_second_chances:
        yield (
            "model.fatigue would change nothing, because no edge is used twice. "
            "It needs several items, or a model such as sis in which users adopt again."
        )


def _pressure_problems(network: Network, model: Model) -> Iterator[str]:
    if not model.follows_pressure:
        return
    keys = "friends", "fatigue", "cross_effect", "repeat", "clock", "delay", "probability"
    others = [f"model.{key}" for key in keys if key in model.given()]
    for other in others + ["timed edges"] * ("start" in network.edges):
        yield f"{model.extensions[0].capitalize()} cannot be combined with {other}."


def _delay_problems(network: Network, model: Model, items: Sequence[Item]) -> Iterator[str]:
    """A delay has no hazard that a factor or a shape could multiply."""
    if model.delay is None:
        return
    if model.beta0 is not None or any(item.beta0 is not None for item in items):
        yield "Give either beta0 or model.delay."
    keys = "decay", "power_law", "table", "friends", "fatigue", "cross_effect"
    others = [f"model.{key}" for key in keys if key in model.given()]
    others += ["an item's decay"] * any(item.decay is not None for item in items)
    others += ["timed edges"] * ("start" in network.edges)
    if set(model.scheme.susceptibility.values()) - {0.0, 1.0}:
        others.append("states that differ in how susceptible they are")
    for other in others:
        yield f"model.delay cannot be combined with {other}."


def _rate_problems(network: Network, model: Model, items: Sequence[Item]) -> Iterator[str]:
    has_contacts = bool(network.is_contact.any())
    only_contacts = has_contacts and bool(network.is_contact.all())
    in_steps = model.in_rounds
    if in_steps and "start" in network.edges:
        yield f"Model kind {model.kind} cannot be combined with timed edges."
    uses = {
        "beta0": not in_steps and not only_contacts and model.delay is None,
        "probability": model.kind == "ic" or has_contacts,
    }
    setting = f"Model kind {model.kind} on a network "
    setting += "of timed contacts" if has_contacts else "without timed contacts"
    for key, is_used in uses.items():
        model_has_it = getattr(model, key) is not None
        items_have_it = [getattr(item, key) is not None for item in items]
        if is_used and not (model_has_it or all(items_have_it)):
            problem = f"{setting} needs model.{key}."
            if has_contacts and key == "probability":
                problem += " To ignore the times, set network.columns to [source, target]."
            yield problem
        if not is_used and (model_has_it or any(items_have_it)):
            yield f"{setting} does not use {key}."


def _hazard_shape_problems(model: Model, items: Sequence[Item]) -> Iterator[str]:
    decays = model.decay is not None or any(item.decay is not None for item in items)
    if decays and model.power_law:
        yield "decay and model.power_law cannot be combined: choose one."
    if decays and model.kind == "lt":
        yield "Model kind lt does not use decay."
    ages = decays or model.power_law or (model.table and not model.repeat)
    if model.clock == "adoption" and not ages:
        yield "model.clock would change nothing: it needs decay, power_law or a table over age."


def _outside_problems(model: Model, items: Sequence[Item], horizon: float) -> Iterator[str]:
    shape, items_have_it = model.outside_shape, any(item.outside is not None for item in items)
    if items_have_it and model.kind == "lt":
        yield "Model kind lt does not use outside."
    if shape is None:
        return
    if model.outside is None and not items_have_it:
        yield "model.outside_shape needs model.outside, the rate at the launch."
    if shape.steepness < 0 and horizon == math.inf:
        yield "Outside exposure that rises would do so for ever. Set a finite horizon."
    if shape.growth and shape.growth * horizon > _MOST_GROWTH:
        yield (
            f"Outside exposure would grow more than e^{_MOST_GROWTH:g} times. Lower "
            "model.outside_shape.growth, or set a shorter horizon."
        )


def _timing_problems(
    network: Network, model: Model, items: Sequence[Item], horizon: float, step: float | None
) -> Iterator[str]:
    if not horizon > 0 or not (step is None or 0 < step < math.inf):
        yield "The horizon and the step must be above 0."
    if "start" in network.edges and model.friends:
        yield "model.friends cannot be combined with timed edges."
    if step and step > horizon:
        yield "The step is longer than the horizon, so nothing could happen."
    if step and model.outside_shape and horizon == math.inf:
        yield "model.outside_shape needs a finite horizon when time runs in steps."
    if horizon < math.inf or model.in_rounds:
        return
    if step and model.power_law:
        yield "time.step with model.power_law needs a finite horizon."
    scheme = model.scheme
    fades = all(_decays(model, items))
    stops = set(scheme.infectious) <= {move.source for move in scheme.transitions.values()}
    if model.friends and not (fades or stops or model.friends.per_friend(1000).all()):
        yield (
            "With this model.friends and no decay or recovery, a user can be tried in vain for "
            "ever. Set a finite horizon."
        )


def _decays(model: Model, items: Sequence[Item]) -> list[float]:
    return [(model.decay if item.decay is None else item.decay) or 0.0 for item in items]


def _step_count_problems(
    model: Model, items: Sequence[Item], horizon: float, step: float | None
) -> Iterator[str]:
    """Refuse too short a step. While a hazard fades, a wait is followed one step at a time."""
    if not step or model.in_rounds:
        return
    spans = [min(horizon, _FADED / decay) for decay in _decays(model, items) if decay]
    fading = horizon if model.power_law or model.outside_shape else max(spans, default=0.0)
    whole = horizon if horizon < math.inf else 1.0
    shortest = max(fading / MOST_FADING_STEPS, whole / MOST_STEPS)
    if step < shortest:
        yield (
            f"A step of {step:g} makes more steps than can be followed: the limit is "
            f"{MOST_FADING_STEPS:,} while the hazard fades, and {MOST_STEPS:,} in all. Use one of "
            f"at least {shortest:g}, or leave time.step out for exact continuous time."
        )
