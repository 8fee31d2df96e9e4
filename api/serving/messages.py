"""Declares what clients send and receive."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from recspread.inputs.readers.times import FIRST_UNIX_TIME

LONGEST_LIST = 100
LONGEST_USER = 256
DAY = 86_400


def _as_text(value: object) -> object:
    return str(value) if type(value) is int else value


def _legible(user: str) -> str:
    has_control_characters = any(character < " " for character in user)
    # Clients drop dots from a URL's path.
    if user.strip() in ("", ".", "..") or has_control_characters:
        raise ValueError("an id cannot be blank, be . or .., or hold control characters")
    return user


Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]


class Interaction(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    user: Annotated[
        str, Field(max_length=LONGEST_USER), BeforeValidator(_as_text), AfterValidator(_legible)
    ] = Field(description="A known user, or a new one.")
    item: Annotated[str, BeforeValidator(_as_text)] = Field(description="An item of the data.")
    rating: Number | None = Field(None, description="Without one, the user adopted the item.")
    time: Number | None = Field(None, ge=0, description="An ISO 8601 date, Unix seconds, or days.")

    @field_validator("time", mode="before", json_schema_input_type=str | float | None)
    @classmethod
    def _as_number(cls, value: object) -> object:
        if isinstance(value, str):
            try:
                moment = datetime.fromisoformat(value)
            except ValueError:
                raise ValueError("write a number, or a date such as 2024-01-31T12:00Z") from None
            value = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
            if value < FIRST_UNIX_TIME:
                raise ValueError("dates start in March 1973")
        return value

    @property
    def is_dated(self) -> bool:
        return (self.time or 0) >= FIRST_UNIX_TIME

    @property
    def days(self) -> float | None:
        return self.time / DAY if self.time and self.is_dated else self.time


class Receipt(BaseModel):
    user: str
    item: str
    adopted: bool = Field(description="False if the rating is too low to count as an adoption.")


class Recommendations(BaseModel):
    user: str
    personal: bool = Field(description="False if the items are just the most popular ones.")
    items: list[str] = Field(description="The best first.")
    scores: list[float] = Field(description="The recommender's scores, or numbers of adopters.")


class Health(BaseModel):
    status: str = "ok"
    strategy: str
    posted: int = Field(description="How many posted interactions the model has taken in.")


class Problem(BaseModel):
    detail: str
