"""The building blocks of every settings class: checked numbers, durations and rates.

Durations and rates are stored as bare numbers in the current time unit. They are converted as
exact fractions, so that ``7/week`` is the very same number as ``1/day``.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from typing import Annotated, Any, ClassVar, Literal, Self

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

from recspread.engine.complaints import explain
from recspread.engine.errors import InputError, KeyedError, suggest

Unit = Literal["second", "minute", "hour", "day", "week", "month", "year"]

DAYS: dict[str, Fraction] = {
    "second": Fraction(1, 86400),
    "minute": Fraction(1, 1440),
    "hour": Fraction(1, 24),
    "day": Fraction(1),
    "week": Fraction(7),
    "month": Fraction(1461, 48),
    "year": Fraction(1461, 4),
}
_SHORT = {"s": "second", "min": "minute", "h": "hour", "d": "day", "w": "week", "y": "year"}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,3})?"
_DURATION = re.compile(rf"({_NUMBER})?\s*([a-z]+)?")
_RATE = re.compile(rf"({_NUMBER})\s*(?:(?:/|per)\s*(.+))?")

_unit: ContextVar[str] = ContextVar("unit")


@contextmanager
def time_unit(unit: str) -> Iterator[None]:
    """Read durations and rates into ``unit``, rather than days, within the block."""
    token = _unit.set(unit)
    try:
        yield
    finally:
        _unit.reset(token)


def unit_named(word: str) -> str:
    word = word.strip().lower()
    unit = _SHORT.get(word, word.removesuffix("s"))
    if unit not in DAYS:
        raise InputError(f"{word!r} is not a unit of time. {suggest(word, DAYS)}")
    return unit


def as_fraction(number: float) -> Fraction:
    """The simple fraction, such as 1/24, that a float stands for."""
    simple = Fraction(number).limit_denominator(10**9)
    return simple if float(simple) == number else Fraction(number)


def duration(text: str) -> Fraction:
    """``36 hours``, ``week`` or a bare number, in the current unit."""
    match = _DURATION.fullmatch(text.strip().lower())
    if not match or not any(match.groups()):
        raise InputError(f"{text!r} is not a duration. Write a number, or one like '36 hours'.")
    count, word = match.groups()
    return Fraction(count or 1) * (DAYS[unit_named(word)] / DAYS[_unit.get("day")] if word else 1)


def _rate(text: str) -> Fraction:
    match = _RATE.fullmatch(text.strip().lower())
    if not match or not (period := duration(match[2] or "1")):
        raise InputError(f"{text!r} is not a rate. Write a number, or one like '0.7/week'.")
    return Fraction(match[1]) / period


def _share(text: str) -> Fraction:
    match = re.fullmatch(rf"({_NUMBER})\s*(%?)", text.strip().lower())
    if not match:
        raise InputError(f"{text!r} is not a number. Write one like 0.25 or 25%.")
    return Fraction(match[1]) / (100 if match[2] else 1)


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
Factor = Annotated[_Amount, _reading(_share)]
Positive = Annotated[_Amount, Field(gt=0), _reading(_share)]
Share = Annotated[_Amount, Field(le=1), _reading(_share)]
Rate = Annotated[_Amount, _reading(_rate)]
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
        if isinstance(value, cls) and _unit.get(None) in (None, value.__dict__.get("_unit")):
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
        settings.__dict__.update(_unit=_unit.get("day"), _sources=sources)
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
