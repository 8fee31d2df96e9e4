"""How kernel functions are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

from recspread.common.compile_cache import cache_on_disk

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba notices edits only to a cached function's own file, not to the helpers compiled into it.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
KERNEL_VERSION = hashlib.sha256(_SOURCES).hexdigest()[:16]
_CACHE = Path(
    numba.config.CACHE_DIR or platformdirs.user_cache_dir("recspread"),
    KERNEL_VERSION + ("-checked" if numba.config.BOUNDSCHECK else ""),
)

PARTS: list[Any] = []
"""Every helper, so that compiling can show its progress."""


def entry(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    compiled = numba.njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    default, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        cache_on_disk(compiled)
    finally:
        numba.config.CACHE_DIR = default
    return cast(Function, compiled)


def _helper(function: Function, *, inline: bool) -> Function:
    PARTS.append(
        numba.njit(
            function,
            error_model="numpy",
            no_cpython_wrapper=True,
            no_cfunc_wrapper=True,
            forceinline=inline,
        )
    )
    return cast(Function, PARTS[-1])


def part(function: Function) -> Function:
    """Compile a helper that only compiled code may call."""
    return _helper(function, inline=False)


def hot(function: Function) -> Function:
    """Like `part`, but always inlined: for the path that every event takes."""
    return _helper(function, inline=True)
