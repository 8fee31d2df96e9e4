"""Compiles functions with Numba, and caches the result on disk."""

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

from recspread.common.compile_cache import cache_on_disk
from recspread.common.compiler import EntryCompiler, HelperCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_CACHE = numba.config.CACHE_DIR or platformdirs.user_cache_dir("recspread")
_IMPORT = re.compile(r"^from (recspread[\w.]*) import (\([^)]*|.*)", re.MULTILINE)

PARTS: list[Any] = []
"""Every helper, so that compiling can show its progress."""


def entry(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    return _cached(function, no_cfunc_wrapper=True)


def vectorised(function: Function) -> Function:
    """Compile like `entry`, but let sums be reordered so that they can use vector lanes."""
    return _cached(function, fastmath={"reassoc", "contract"})


def part(function: Function) -> Function:
    """Compile a helper that only compiled code may call."""
    return _helper(function, inline=False)


def hot(function: Function) -> Function:
    """Compile a helper like `part`, but always inline it: for the path that every event takes."""
    return _helper(function, inline=True)


def _cached(function: Function, **options: Any) -> Function:
    compiled = numba.njit(
        function, nogil=True, error_model="numpy", pipeline_class=EntryCompiler, **options
    )
    # Numba notices edits only to a function's own file, not to the helpers compiled into it.
    version = _version_of(function.__module__)
    variant = "checked" if numba.config.BOUNDSCHECK else "plain"
    cache_on_disk(compiled, str(Path(_CACHE, variant)), version)
    return cast(Function, compiled)


def _helper(function: Function, *, inline: bool) -> Function:
    PARTS.append(
        numba.njit(
            function,
            error_model="numpy",
            no_cpython_wrapper=True,
            no_cfunc_wrapper=True,
            forceinline=inline,
            pipeline_class=HelperCompiler,
        )
    )
    return cast(Function, PARTS[-1])


def _version_of(module: str) -> str:
    """Hash a module's source with that of all our modules that it imports, directly or not."""
    digests, waiting = {}, [module]
    while waiting:
        if (name := waiting.pop()) not in digests:
            digests[name], imported = _source_of(name)
            waiting += imported
    return hashlib.sha256(repr(sorted(digests.items())).encode()).hexdigest()


@cache
def _source_of(module: str) -> tuple[str, list[str]]:
    """Give the hash of a module's source, and those of our modules that it takes names from."""
    source = Path(sys.modules[module].__file__ or "").read_text(encoding="utf-8")
    imported = [
        f"{package}.{name}" if f"{package}.{name}" in sys.modules else package
        for package, names in _IMPORT.findall(source)
        for name in re.findall(r"\w+", names)
    ]
    loaded = [name for name in dict.fromkeys(imported) if name in sys.modules]
    return hashlib.sha256(source.encode()).hexdigest(), loaded
