"""Provides the building blocks of every settings class: checked numbers, durations and rates.

Durations and rates are stored as bare numbers in the current time unit.

Units
-----

- A duration or time is written as ``36 hours``, ``1.5 weeks``, ``week``, ``2d``, or a bare number.
- A rate is written as ``0.7/week``, ``2 per day``, ``1/36 hours``, or a bare number.
- A share is written as ``0.25`` or ``25%``.
- A count or share is written as ``50`` users; ``1%`` or ``0.01`` of all users. ``1`` is one user,
  and ``100%`` is everyone.

The units are ``second``, ``minute``, ``hour``, ``day``, ``week``, ``month`` and ``year``, or ``s``,
``min``, ``h``, ``d``, ``w`` and ``y``. A year is 365.25 days, and a month is a twelfth of that.
Conversion is exact, so ``7/week`` and ``1/day`` give the same events.

Bare numbers, and all times in results, are in ``time.unit``, which is ``day`` by default. Changing
the unit changes the meaning of every bare number.

``horizon: end`` runs until nothing more can happen. A model that never stops, as ``sis`` may not,
is refused once its pace shows that it would pass the limit on events.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    ModelWrapValidatorHandler,
    ValidationError,
    model_validator,
)

from recspread.common.errors import InputError, KeyedError, suggest
from recspread.common.units import current_unit, duration, rate, share
from recspread.engine.settings_errors import explain


def _parsed_by(parse: Any) -> BeforeValidator:
    """Make a validator that turns text into a number with ``parse``, and refuses a boolean."""

    def read(value: Any) -> Any:
        if isinstance(value, bool):
            raise InputError(f"{value} is not a number.")
        try:
            return float(parse(value)) if isinstance(value, str) else value
        except OverflowError:
            raise InputError(f"{value!r} is too large.") from None

    return BeforeValidator(read, json_schema_input_type=float | str)


_Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Factor = Annotated[_Amount, _parsed_by(share)]
Positive = Annotated[_Amount, Field(gt=0), _parsed_by(share)]
Share = Annotated[_Amount, Field(le=1), _parsed_by(share)]
Rate = Annotated[_Amount, _parsed_by(rate)]
Moment = Annotated[_Amount, _parsed_by(duration)]
Duration = Annotated[_Amount, Field(gt=0), _parsed_by(duration)]


_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


def _name_bounds(schema: dict[str, Any]) -> None:
    """Give bounds their JSON names, which pydantic does only if no validator comes before them."""
    for name, json_name in _BOUNDS.items():
        if name in schema:
            schema[json_name] = schema.pop(name)
    for alternative in schema.get("anyOf", ()):
        _name_bounds(alternative)
    if schema.get("items"):
        _name_bounds(schema["items"])


class Settings(BaseModel):
    """Frozen, and strict about unknown keys. Numbers given for ids become text."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        arbitrary_types_allowed=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )
    short_mappings: ClassVar[tuple[dict[str, Any], ...]] = ()
    """These are the JSON schemas of short forms that are mappings with other keys."""
    short_forms: ClassVar[tuple[str, ...]] = ()
    """The JSON types that may stand in place of the keys. A boolean asks for the defaults."""
    short_key: ClassVar[str | None] = None
    """The key that a short form is the value of."""

    @classmethod
    def checked(cls, value: Any) -> Self:
        """Build settings from an instance, keys or a short form. A mistake raises `InputError`."""
        try:
            return cls.model_validate(dict(value) if isinstance(value, Mapping) else value)
        except ValidationError as error:
            raise KeyedError(*explain(error, value)) from None

    @model_validator(mode="wrap")
    @classmethod
    def _read(cls, value: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        if isinstance(value, cls) and current_unit.get(None) in (None, value.__dict__.get("_unit")):
            return value  # Only a scenario in another unit reads settings again.
        value = value.written() if isinstance(value, cls) else cls._expand(value)
        if not isinstance(value, dict):
            return validate(value)
        keys = [field.alias or key for key, field in cls.model_fields.items()]
        for key in value:
            if key not in keys and key not in cls.model_fields:
                raise KeyedError((str(key),), f"Unknown key. {suggest(str(key), keys)}")
        settings = validate({key: part for key, part in value.items() if part is not None})
        sources = {key: (value[key], part) for key, part in settings if key in value}
        settings.__dict__.update(_unit=current_unit.get("day"), _sources=sources)
        return settings

    def written(self) -> dict[str, Any]:
        """Return the keys as they were given, so that "1/day" can be read again in another unit."""
        values = {key: part for key, part in self if key in self.model_fields_set}
        for key, (text, parsed) in self.__dict__.get("_sources", {}).items():
            if values.get(key) is parsed:  # A copy may have changed the value since.
                values[key] = text
        return values

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler) -> Any:
        schema = handler.resolve_ref_schema(handler(core))
        for key in schema.get("properties", {}).values():
            _name_bounds(key)
        if cls.short_forms and "anyOf" not in schema:
            keys = schema.copy()
            schema.clear()
            schema["anyOf"] = [keys, {"type": list(cls.short_forms)}, *cls.short_mappings]
        return schema

    @classmethod
    def _expand(cls, value: Any) -> Any:
        """Turn the short form, if there is one, into keys."""
        if "boolean" in cls.short_forms and (value is True or value == "true"):
            return {}
        return {cls.short_key: value} if cls.short_key and not isinstance(value, dict) else value

    def given(self) -> list[str]:
        """List the keys whose values are not the defaults."""
        return [
            key
            for key, field in type(self).model_fields.items()
            if (value := getattr(self, key)) is not field.default
            and (field.default is None or value != field.default)
        ]

    def require_one(self, *keys: str) -> None:
        if sum(getattr(self, key) is not None for key in keys) != 1:
            raise InputError(f"Give exactly one of {', '.join(keys)}.")

    def refuse(self, keys: Iterable[str], reason: str) -> None:
        """Raise if any of these keys was given."""
        for key in self.given():
            if key in keys:
                raise KeyedError(key, reason)


def how_many(value: Any) -> int | str:
    """Read a number of users. Return a count as an integer, and a share as its text."""
    text = str(value).replace(" ", "")
    if re.fullmatch(r"\d{1,12}", text):
        return int(text)
    match = re.fullmatch(r"(\d*\.?\d+(?:[eE]-\d+)?)(%?)", text)
    if match:
        number, is_percentage = float(match[1]), bool(match[2])
        if number < 1 or (is_percentage and number <= 100):
            return text
    hint = " Write 1 for one user, or 100% for all." if text == "1.0" else ""
    raise InputError(f"{value!r} is neither a whole number of users nor a share such as 1%.{hint}")


def share_of(text: str) -> float:
    """Read a share that `how_many` has checked."""
    return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)


def count_of(wanted: int | str, users: int) -> int:
    """Turn a count or a share into a count. A share is rounded, but never down to nobody."""
    if isinstance(wanted, int):
        if wanted > users:
            raise InputError(f"{wanted:,} is more than the {users:,} users there are.")
        return wanted
    share = share_of(wanted)
    return max(round(share * users), 1) if share > 0 else 0
