"""From a kind and its options to a recommender."""

import inspect
import re
from typing import Any, get_args, get_type_hints

from pydantic import TypeAdapter, ValidationError

from recspread.common.errors import InputError, about, needs_extra, suggest
from recspread.common.units import duration, time_unit
from recspread.engine.settings import Factor
from recspread.recommenders import Recommender, catalogue
from recspread.recommenders.options import Days
from recspread.recommenders.popularity import Mainstream, Popularity
from recspread.scenarios.schema.seeding import OTHER_KINDS, Kind


def recommender_of(strategy: Kind, has_budget: bool = False) -> Recommender:
    """Not yet fitted."""
    recommender = strategy.recommender
    if strategy.kind is not None:
        with needs_extra("deep", "torch", f"Strategy {strategy.kind}"):
            kind = catalogue.class_named(strategy.kind)
        if kind is None:
            names = [*catalogue.names(), *OTHER_KINDS]
            hint = suggest(strategy.kind, names)
            if re.search(r"[.:]", strategy.kind):
                hint = (
                    "A file cannot name code. Install yours as a plug-in, or pass it from Python."
                )
            raise InputError(f"Unknown strategy {strategy.kind!r}. {hint}")
        # Under a budget, most-popular would rank all users alike, which is `random`.
        kind = Mainstream if has_budget and kind is Popularity else kind
        recommender = built(kind, strategy.options or {})
    if isinstance(recommender, type) or not isinstance(recommender, Recommender):
        raise InputError("A recommender is an instance with the methods fit(data) and score(item).")
    return recommender


def built(kind: Any, options: dict[str, Any]) -> Any:
    """Options from a file are text, so they are converted to the types that the class declares."""
    parameters, types = (
        inspect.signature(kind).parameters,
        get_type_hints(kind.__init__, include_extras=True),
    )
    values = {}
    for key, value in options.items():
        with about(f"options.{key}"):
            if key not in parameters:
                raise InputError(f"Unknown option. {suggest(key, parameters)}")
            try:
                declared = types.get(key, Any)
                values[key] = TypeAdapter(declared).validate_python(_plain(value, declared))
            except ValidationError as error:
                raise InputError(f"{error.errors()[0]['msg']}.") from None
    try:
        return kind(**values)
    except ValueError as error:
        raise InputError(str(error)) from error


def _plain(value: Any, declared: Any) -> Any:
    """Options may be written as other keys are: ``30%``, or ``4 weeks`` for `Days`."""
    if isinstance(value, str) and re.fullmatch(r"\d+\.?\d* ?%", value):
        return TypeAdapter(Factor).validate_python(value)
    if isinstance(value, str) and Days in (declared, *get_args(declared)):
        with time_unit("day"):
            return float(duration(value))
    return value
