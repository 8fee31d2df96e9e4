"""Defines the blocks of a page. They hold plain text, which the template escapes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Swatch:
    """Shows a name, which a table does not squeeze, beside any colour that it has in figures."""

    name: str
    colour: str = ""


@dataclass(frozen=True)
class NumberCell:
    value: str
    detail: str = ""
    """This is set smaller, below the value."""
    is_strong: bool = False


Cell = str | Swatch | NumberCell


@dataclass(frozen=True)
class Table:
    headers: Sequence[Cell]
    rows: Sequence[Sequence[Cell]]
    caption: str = ""
    text_columns: int = 1
    """The columns after these hold numbers."""
    title: str = ""
    terms: Mapping[str, str] = field(default_factory=dict)
    """These say what the columns mean, below the caption."""


@dataclass(frozen=True)
class Picture:
    svg: bytes
    inches: tuple[float, float]
    caption: str


@dataclass(frozen=True)
class Animation:
    """Shows a spread frame by frame. Coordinates are within a square of side 1000."""

    dots: list[list[int]]
    radius: int
    links: str
    passes: list[tuple[str, int]]
    """Each pass has its SVG path, and the frame from which it shows."""
    keys: list[Swatch]
    frames: list[dict[str, Any]]
    caption: str


@dataclass(frozen=True)
class Chart:
    """Shows curves that the reader can question. ``templates/chart.js`` draws them."""

    script: str
    """This names the file in ``templates``, without ``.js``, that turns the data into lines."""
    data: Mapping[str, Any]
    caption: str
    still: "Sequence[Block]" = ()
    """These show in its place without scripts, and in print."""


@dataclass(frozen=True)
class Facts:
    values: dict[str, str]


@dataclass(frozen=True)
class Terms:
    meanings: Mapping[str, str]


@dataclass(frozen=True)
class Download:
    """Offers text as a file to save."""

    name: str
    text: str


@dataclass(frozen=True)
class Bullets:
    lines: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Folded:
    """Hides its blocks until the reader opens it."""

    summary: str
    blocks: "Sequence[Block]"


Block = (
    str | Table | Picture | Animation | Chart | Facts | Terms | Download | Bullets | Code | Folded
)
