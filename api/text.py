"""Makes users' text safe to print."""

import shutil
import textwrap
from typing import TextIO


def printable(text: object) -> str:
    """Spell out the control codes in a text, so that an id cannot steer the terminal."""
    return "".join(char if char.isprintable() else repr(char).strip("'") for char in str(text))


def wrapped(text: str, stream: TextIO, indent: int = 0) -> str:
    """Break a text between words to fit a terminal. For a pipe it stays one line."""
    if not stream.isatty():
        return text
    width = shutil.get_terminal_size().columns
    margin = " " * min(indent, width // 2)
    return textwrap.fill(
        text, width, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )
