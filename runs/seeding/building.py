"""Builds a recommender from the kind and the options that a scenario gives."""

import inspect
import re
from typing import Any, get_args, get_type_hints

from pydantic import TypeAdapter, ValidationError
from pydantic.dataclasses import is_pydantic_dataclass

from recspread.common.errors import InputError, about, needs_extra, suggest
from recspread.common.units import duration, time_unit
from recspread.engine.settings import Factor
from recspread.recommenders import Recommender, catalogue
from recspread.recommenders.options import Days
from recspread.recommenders.popularity import Mainstream, Popularity
from recspread.scenarios.schema.seeding import OTHER_KINDS, Kind


def recommender_of(strategy: Kind, has_budget: bool = False) -> Recommender:
    """Return the strategy's recommender, not yet fitted."""
    recommender = strategy.recommender
    if strategy.kind is not None:
        kind = _class_named(strategy.kind)
        if has_budget and kind is Popularity:
            kind = Mainstream  # Popularity would rank all users alike, which is `random`.
        recommender = instance_of(kind, strategy.options or {})
    if isinstance(recommender, type) or not isinstance(recommender, Recommender):
        raise InputError("A recommender is an instance with the methods fit(data) and score(item).")
    return recommender


def instance_of(kind: Any, options: dict[str, Any]) -> Any:
    """Make an instance of the class ``kind`` with these options.

    Options from a file are text, so they are converted to the types that the class declares.
    """
    parameters = inspect.signature(kind).parameters
    # Pydantic gives its dataclasses an __init__ without annotations.
    annotated = kind if is_pydantic_dataclass(kind) else kind.__init__
    types = get_type_hints(annotated, include_extras=True)
    values = {}
    for name, value in options.items():
        with about(f"options.{name}"):
            if name not in parameters:
                raise InputError(f"Unknown option. {suggest(name, parameters)}")
            values[name] = _converted(value, types.get(name, Any))
    try:
        return kind(**values)
    except ValueError as error:
        raise InputError(str(error)) from error


def _class_named(name: str) -> Any:
    with needs_extra("deep", "torch", f"Strategy {name}"):
        kind = catalogue.class_named(name)
    if kind is not None:
        return kind
    if "." in name or ":" in name:
        hint = "A file cannot name code. Install yours as a plug-in, or pass it from Python."
    else:
        hint = suggest(name, [*catalogue.names(), *OTHER_KINDS])
    raise InputError(f"Unknown strategy {name!r}. {hint}")


def _converted(value: Any, declared: Any) -> Any:
    """Convert an option to its declared type, or raise an `InputError` that says why not."""
    try:
        return TypeAdapter(declared).validate_python(_without_unit(value, declared))
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ").removesuffix(".")
        raise InputError(f"{reason}.") from None


def _without_unit(value: Any, declared: Any) -> Any:
    """Turn ``30%`` into a number, and ``4 weeks`` too if the option is in `Days`."""
    if isinstance(value, str) and re.fullmatch(r"\d+\.?\d* ?%", value):
        return TypeAdapter(Factor).validate_python(value)
    if isinstance(value, str) and Days in (declared, *get_args(declared)):
        with time_unit("day"):
            return float(duration(value))
    return value
