"""Turns docstrings into Markdown, and finds the sections of rules in those of modules."""

import configparser
import inspect
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MODULE_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
HEADING = re.compile(r"^(.+)\n-{4,}\n", re.MULTILINE)


def markdown(docstring: str | None) -> str:
    """Remove the indentation, and write double backticks as single ones."""
    return re.sub(r"(?<!`)``(?!`)", "`", inspect.cleandoc(docstring or ""))


def source_files() -> list[Path]:
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    lines = setup["options"]["package_dir"].strip().splitlines()
    return sorted(path for line in lines for path in (ROOT / line.split(" = ")[1]).rglob("*.py"))


def sections() -> dict[str, str]:
    """Give each section that has an underlined heading in a module's docstring, by that heading."""
    found = {}
    for path in source_files():
        docstring = MODULE_DOCSTRING.match(path.read_text(encoding="utf-8"))
        _, *parts = HEADING.split(docstring[1] if docstring else "")
        for heading, text in zip(parts[::2], parts[1::2], strict=True):
            if heading in found:
                raise ValueError(f"{path} repeats the heading {heading!r}")
            origin = f"<!-- From {path.relative_to(ROOT).as_posix()} -->"
            found[heading] = f"## {heading}\n\n{origin}\n\n{markdown(text)}"
    return found
