"""Finds installed fonts for the letters that Matplotlib's own font lacks, such as Chinese ones."""

from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

from matplotlib.font_manager import findfont, findSystemFonts, fontManager, ttfFontProperty
from matplotlib.ft2font import FT2Font

_BOXES = "Last Resort High-Efficiency"  # Matplotlib warns of its boxes unless they are asked for.
_REGULAR = 400
_OTHER_CUTS = ("serif", "mono", "bold", "black", "light", "thin", "italic", "oblique")


def fallback_families(text: str) -> list[str]:
    """Name the font families that a text needs beside Matplotlib's own."""
    usual = _opened(findfont("DejaVu Sans"))
    missing = [letter for letter in text if letter.isprintable() and not _has(usual, letter)]
    return [family for family in dict.fromkeys(map(_family_with, missing)) if family]


@cache
def _family_with(letter: str) -> str | None:
    for path in _font_files():
        if _has(_opened(path), letter):
            return _registered(path)
    return _BOXES if _BOXES in fontManager.get_font_names() else None


@cache
def _font_files() -> list[str]:
    """List the fonts on disk, as Matplotlib's saved list misses those installed after it was made.

    Plain cuts come first. Among them the largest do, as they can write a whole name in one style.
    """

    def order(path: Path) -> tuple[int, int, Path]:
        return sum(cut in path.stem.lower() for cut in _OTHER_CUTS), -path.stat().st_size, path

    paths = [path for path in map(Path, findSystemFonts()) if path.is_file()]
    return [str(path) for path in sorted(paths, key=order) if "lastresort" not in path.stem.lower()]


@lru_cache(maxsize=32)  # Each holds a file open.
def _opened(path: str) -> FT2Font | None:
    """Open a font, unless it is damaged or holds only pictures, as some of emoji do."""
    with suppress(OSError, RuntimeError):
        font = FT2Font(path)
        return font if font.scalable else None
    return None


def _has(font: FT2Font | None, letter: str) -> bool:
    return font is not None and font.get_char_index(ord(letter)) > 0


@cache
def _registered(path: str) -> str:
    """List a font as its family's regular weight, which Matplotlib complains of not finding."""
    entry = replace(ttfFontProperty(FT2Font(path)), weight=_REGULAR)
    fontManager.ttflist.insert(0, entry)
    return entry.name
