"""Finds the scenarios that ship with recspread."""

from pathlib import Path


def scenarios() -> dict[str, Path]:
    """Return each bundled scenario's file, by its name."""
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
