"""Finds the versions that a result depends on."""

import hashlib
import platform
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

_PACKAGES = ("recspread", "numpy", "numba", "scipy", "pandas", "igraph", "simpy")
_COMPUTING = ("analysis", "common", "engine", "inputs", "recommenders", "runs", "scenarios")


def _source_version() -> str:
    """Hash all the code that computes results, as a version number misses edits to a clone."""
    digest = hashlib.sha256()
    for package in _COMPUTING:
        folder = Path(import_module(f"recspread.{package}").__path__[0])
        for path in sorted(folder.rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


# Taken on import, so that it describes the code that is running, also after an upgrade on disk.
SOURCE_VERSION = _source_version()


@cache
def versions() -> dict[str, str]:
    packages = {package: version(package) for package in _PACKAGES}
    return {"python": platform.python_version(), **packages, "source": SOURCE_VERSION}
