"""The building blocks of every settings class: checked numbers, durations and rates.

Durations and rates are stored as bare numbers in the current time unit.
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


def _reading(parse: Any) -> BeforeValidator:
    def read(value: Any) -> Any:
        if isinstance(value, bool):
            raise InputError(f"{value} is not a number.")
        try:
            return float(parse(value)) if isinstance(value, str) else value
        except OverflowError:
            raise InputError(f"{value!r} is too large.") from None

    return BeforeValidator(read, json_schema_input_type=float | str)


_Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Factor = Annotated[_Amount, _reading(share)]
Positive = Annotated[_Amount, Field(gt=0), _reading(share)]
Share = Annotated[_Amount, Field(le=1), _reading(share)]
Rate = Annotated[_Amount, _reading(rate)]
Moment = Annotated[_Amount, _reading(duration)]
Duration = Annotated[_Amount, Field(gt=0), _reading(duration)]


_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


def _name_bounds(schema: dict[str, Any]) -> None:
    """pydantic gives a bound its JSON name only if no validator comes before it."""
    schema.update({_BOUNDS[name]: schema.pop(name) for name in _BOUNDS if name in schema})
    for part in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        _name_bounds(part)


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
    short_forms: ClassVar[tuple[str, ...]] = ()
    """The JSON types that may stand in place of the keys. A boolean asks for the defaults."""
    short_key: ClassVar[str | None] = None
    """The key that a short form is the value of."""

    @classmethod
    def checked(cls, value: Any) -> Self:
        """From an instance, its keys or its short form. A mistake raises `InputError`."""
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
        """The keys as they were given, so that "1/day" can be read again in another unit."""
        values = {key: part for key, part in self if key in self.model_fields_set}
        sources = self.__dict__.get("_sources", {})  # A copy may have changed some since.
        return values | {
            key: text for key, (text, read) in sources.items() if values.get(key) is read
        }

    @classmethod
    def __get_pydantic_json_schema__(cls, core: Any, handler: GetJsonSchemaHandler) -> Any:
        schema = handler.resolve_ref_schema(handler(core))
        for key in schema.get("properties", {}).values():
            _name_bounds(key)
        if cls.short_forms and "anyOf" not in schema:
            keys = schema.copy()
            schema.clear()
            schema["anyOf"] = [keys, {"type": list(cls.short_forms)}]
        return schema

    @classmethod
    def _expand(cls, value: Any) -> Any:
        """Turn the short form, if there is one, into keys."""
        if "boolean" in cls.short_forms and (value is True or value == "true"):
            return {}
        return {cls.short_key: value} if cls.short_key and not isinstance(value, dict) else value

    def given(self) -> list[str]:
        """The keys whose values are not the defaults."""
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
    text = str(value).replace(" ", "")
    if re.fullmatch(r"\d{1,12}", text):
        return int(text)
    match = re.fullmatch(r"(\d*\.?\d+(?:[eE]-\d+)?)(%?)", text)
    if match and (float(match[1]) < 1 or (match[2] and float(match[1]) <= 100)):
        return text
    raise InputError(f"{value!r} is neither a whole number of users nor a share such as 1%.")


def count_of(wanted: int | str, users: int) -> int:
    """A share is rounded, but never down to nobody."""
    if isinstance(wanted, int):
        if wanted > users:
            raise InputError(f"{wanted:,} is more than the {users:,} users there are.")
        return wanted
    share = float(wanted.removesuffix("%")) / (100 if wanted.endswith("%") else 1)
    return max(round(share * users), int(share > 0))
