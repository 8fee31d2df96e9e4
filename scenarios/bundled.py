"""The scenarios that ship with recspread."""

from pathlib import Path


def scenarios() -> dict[str, Path]:
    """Each one's file, by name."""
    return {path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))}
