"""Reads and writes the manifest, which marks a result as whole and has the hashes of its files.

What a folder holds
-------------------

A result folder has a file for each table, ``scenario.yaml``, ``manifest.json``, ``report.html`` and
``figures/``, with each figure as PNG and SVG. ``report: false`` skips the last two. The tables
``events`` and ``exposures`` are Parquet files, and the others are CSV.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

MANIFEST, SCENARIO = "manifest.json", "scenario.yaml"
FORMAT = 2

_OPENING = b'{"tool":"recspread"'

Manifest = dict[str, Any]


def write_manifest(manifest: Manifest, path: Path) -> None:
    sealed = manifest | {"checksum": _checksum(manifest)}
    path.write_text(json.dumps(sealed, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def read_manifest(path: Path) -> Manifest | None:
    """Read a manifest, or return None if the file is not one of ours."""
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    is_ours = isinstance(manifest, dict) and manifest.get("tool") == "recspread"
    return manifest if is_ours and isinstance(manifest.get("format"), int) else None


def is_damaged(path: Path) -> bool:
    """Say whether a file begins as our manifests do, yet cannot be read as one."""
    if read_manifest(path) is not None or not path.is_file():
        return False
    with path.open("rb") as stream:
        without_spaces = b"".join(stream.read(100).split())
    return _OPENING.startswith(without_spaces[: len(_OPENING)])


def has_hashes(manifest: Manifest) -> bool:
    """Say whether a manifest has the hashes that would show an edit. Format 1 has none."""
    return bool(manifest["format"] > 1)


def is_as_written(manifest: Manifest) -> bool:
    return not has_hashes(manifest) or manifest.get("checksum") == _checksum(manifest)


def _checksum(manifest: Manifest) -> str:
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
