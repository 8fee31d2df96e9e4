"""Reads a result folder, and refuses one that is no longer as it was written.

Opening a result
----------------

``load`` gives what was written, with the column types and ids exact, or refuses. It refuses a table
in which any value has changed, a folder with no manifest, and one in a later format. The order of
columns and the line ends may change, and so may ``scenario.yaml``.

Format 1 has no hashes. There ``load`` finds only a file that is missing, unreadable or cut short in
a row, and missing rows in a single run's ``runs.csv``.
"""

import hashlib
import io
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
import yaml

from recspread.common.errors import InputError
from recspread.common.tables import Tables
from recspread.output.folder.manifest import (
    FORMAT,
    MANIFEST,
    SCENARIO,
    Manifest,
    has_hashes,
    is_as_written,
    read_manifest,
)
from recspread.output.folder.replacing import ASIDE
from recspread.output.folder.tables import file_of, read_csv, write_csv

_UNREADABLE = OSError, KeyError, TypeError, ValueError, pa.ArrowException, yaml.YAMLError


class Stored(NamedTuple):
    tables: Tables
    scenario: dict[str, Any]
    manifest: Manifest


def read_result(folder: Path) -> Stored:
    """Read a result without a lock, so that a read-only folder opens too.

    If a writer replaces the result in the meantime, the hashes show it and reading starts again.
    """
    last_failed_manifest = None
    while True:
        manifest = _manifest(folder)
        try:
            if has_hashes(manifest):
                tables = {name: _table(folder, manifest, name) for name in manifest["tables"]}
                return Stored(tables, yaml.safe_load(manifest["scenario"]), manifest)
            stored = _read_format_1(folder, manifest)
            if not has_hashes(_manifest(folder)):
                return stored
        except InputError:
            if last_failed_manifest == repr(manifest):
                raise
            last_failed_manifest = repr(manifest)


def _places(folder: Path, name: str) -> list[Path]:
    """List where to look for a file, which a replacement moves aside, and back if it fails."""
    return [folder / name, folder / ASIDE / name, folder / name]


def _manifest(folder: Path) -> Manifest:
    candidates = (read_manifest(path) for path in _places(folder, MANIFEST))
    manifest = next((found for found in candidates if found is not None), None)
    if manifest is None:
        raise InputError(f"{folder} is not a finished result: it has no {MANIFEST} of ours.")
    if manifest["format"] > FORMAT:
        raise InputError(f"{folder} has format {manifest['format']}. Upgrade recspread to open it.")
    if not is_as_written(manifest):
        raise _changed_file_error(folder, MANIFEST)
    return manifest


def _changed_file_error(folder: Path, name: str) -> InputError:
    return InputError(
        f"{folder / name} was changed or removed after the result was written. Restore it, or "
        f"run the folder's {SCENARIO} again."
    )


def _table(folder: Path, manifest: Manifest, name: str) -> pd.DataFrame:
    file = file_of(name)
    for path in _places(folder, file):
        try:
            content = path.read_bytes()
            table = _parsed(content, file, manifest["tables"][name])
        except _UNREADABLE:
            continue
        if hashlib.sha256(content).hexdigest() == manifest["sha256"][file]:
            return table
        if file.endswith(".csv"):
            # Another order of columns, or the line ends that git gives a file, change no value.
            rewritten = io.BytesIO()
            write_csv(table, rewritten)
            if hashlib.sha256(rewritten.getbuffer()).hexdigest() == manifest["sha256"][file]:
                return table
    raise _changed_file_error(folder, file)


def _parsed(content: bytes, file: str, types: dict[str, str]) -> pd.DataFrame:
    if file.endswith(".parquet"):
        return pd.read_parquet(io.BytesIO(content))
    if not content.endswith(b"\n"):
        raise ValueError("its last row is cut short")
    return read_csv(io.BytesIO(content), types)


def _read_format_1(folder: Path, manifest: Manifest) -> Stored:
    """Read a result of format 1. It has no hashes, so only damage that shows in a file is found."""

    def content(file: str) -> bytes:
        is_aside = (folder / ASIDE / file).exists()
        return (folder / ASIDE / file if is_aside else folder / file).read_bytes()

    file, tables = SCENARIO, {}
    try:
        scenario = yaml.safe_load(content(file))
        replicates = scenario["replicates"]
        for name, types in manifest["tables"].items():
            file = file_of(name)
            tables[name] = _parsed(content(file), file, types)
    except _UNREADABLE:
        raise _changed_file_error(folder, file) from None
    if "runs" in tables and "swept" not in manifest:
        strategies = tables["summary"]["strategy"].nunique()
        if len(tables["runs"]) != strategies * len(manifest["items"]) * replicates:
            raise InputError(
                f"In {folder}, runs.csv does not have a row for each cascade of {SCENARIO}. One "
                "of them was changed after the result was written. Restore it."
            )
    return Stored(tables, scenario, manifest)
