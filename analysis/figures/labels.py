"""Turns names from users' files into labels that fit and that Matplotlib does not interpret."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any
from unicodedata import east_asian_width

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from recspread.analysis.figures.fonts import fallback_families

SIZE = 10
_LETTERS_PER_INCH = 12.5
_LEGEND_KEY = 5  # The room, in letters, that a legend's line and gap take.


def shortened(name: object, most: int = 28) -> str:
    """Put a name on one line, and cut it in the middle, as long names often start alike."""
    text = "".join(c if c.isprintable() else "\ufffd" for c in " ".join(str(name).split()))
    if width(text) <= most:
        return text
    tail = most // 3
    return _start(text, most - tail - 1) + "…" + _start(text[::-1], tail)[::-1]


def width(text: str) -> int:
    """Return the text's width in Latin letters. A Chinese character takes two."""
    return sum(2 if east_asian_width(letter) in ("W", "F") else 1 for letter in text)


def _start(text: str, most: int) -> str:
    """Return the longest start of the text that is at most this wide."""
    return text[: sum(used <= most for used in accumulate(map(width, text)))]


def literal(*texts: str) -> dict[str, Any]:
    """Return the text properties that show these as they are written, in any script."""
    properties = {"parse_math": False, "usetex": False, "fontsize": SIZE}
    if all(text.isascii() for text in texts):
        return properties
    return properties | {"fontfamily": ["sans-serif", *fallback_families("".join(texts))]}


def set_title(ax: Axes, title: str) -> None:
    # A given height spares Matplotlib from measuring every tick to find one.
    ax.set_title(title, loc="left", y=1.0, **literal(title))


def room(owner: Axes | Figure) -> int:
    """Estimate how many letters fit across the axes or the figure."""
    return int(owner.bbox.width / owner.figure.dpi * _LETTERS_PER_INCH)


def name_rows(ax: Axes, names: Sequence[str], most: int | None = None) -> None:
    """Label the heights 0, 1, ... from the top down: all, or ``most`` evenly spaced ones."""
    stride = math.ceil(len(names) / most) if most else 1
    ax.set_yticks(range(0, len(names), stride), names[::stride], **literal(*names))
    ax.set_ylim(max(len(names), 1) - 0.5, -0.5)


def add_legend(
    owner: Axes | Figure, entries: Iterable[tuple[Artist, str]], title: str = ""
) -> None:
    """Put a legend above the axes or the figure, where it hides no data."""
    entries, letters = list(entries), room(owner)
    names = [shortened(name, min(24, max(letters - _LEGEND_KEY, 12))) for _, name in entries]
    place: dict[str, Any] = {"loc": "outside upper left"}
    if isinstance(owner, Axes):
        place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderpad": 0}
    # The names go in afterwards, as a legend may drop one that starts with an underscore.
    legend = owner.legend(
        [handle for handle, _ in entries],
        ["name"] * len(names),
        title=title,
        ncols=_columns(names, letters),
        frameon=False,
        alignment="left",
        fontsize=SIZE,
        handlelength=1.2,
        handletextpad=0.5,
        columnspacing=1.1,
        labelspacing=0.3,
        **place,
    )
    for text, name in zip([legend.get_title(), *legend.get_texts()], [title, *names], strict=True):
        text.set(text=name, **literal(name))


def _columns(names: Sequence[str], letters: int) -> int:
    """Return the fewest columns that give as few rows as fit. A legend fills column by column."""
    widths = np.array([width(name) + _LEGEND_KEY for name in names])
    for rows in range(1, len(names)):
        columns = np.array_split(widths, math.ceil(len(names) / rows))
        if sum(map(max, columns)) <= letters + 2:  # The last column has no gap after it.
            return len(columns)
    return 1
