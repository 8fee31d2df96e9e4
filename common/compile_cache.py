"""A disk cache for Numba's compiled code, whose failures cost only the time to compile again.

This builds on Numba's internals, which is why pyproject.toml bounds Numba's version.
"""

import hashlib
import pickle
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile


def cache_on_disk(dispatcher: Any, folder: str, version: str) -> None:
    """Cache a function from `numba.njit` in a folder, for as long as its ``version`` is the same.

    If no folder is writable or its disk is full, the function runs uncached. A damaged file is
    ignored, and replaced once the function has been compiled again.
    """
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, folder
    try:
        with suppress(RuntimeError, OSError):  # Numba raises if it finds no writable folder.
            dispatcher._cache = _TolerantCache(dispatcher.py_func, version)
    finally:
        numba.config.CACHE_DIR = usual


def is_cached(dispatcher: Any, signature: tuple[Any, ...]) -> bool:
    """Say whether a function has been compiled for these types, here or by an earlier process."""
    if signature in dispatcher.overloads:
        return True
    cache = dispatcher._cache
    if not isinstance(cache, _TolerantCache):
        return False
    return (
        cache._index_key(signature, dispatcher.targetctx.codegen())
        in cache._cache_file._load_index()
    )


class _TolerantCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Any, version: str) -> None:
        super().__init__(function)
        # Numba's own cache could not read these files, so they get names of their own.
        name = f"{self._impl.filename_base}.verified"
        self._cache_file = _VerifiedFiles(self.cache_path, name, version)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # The code is already compiled and in memory, so no failure to keep it should stop a run.
        with suppress(Exception):
            super().save_overload(signature, compiled)


class _VerifiedFiles(IndexDataCacheFile):  # type: ignore[misc]
    """Each entry carries a checksum, and says what it was compiled from.

    Damaged machine code can still unpickle, and would then crash the process. And Numba writes
    its index before the entry, so after a failed write the index may point to older code.
    """

    def save(self, key: Any, data: Any) -> None:
        entry = self._dump((self._origin(key), data))
        super().save(key, (hashlib.sha256(entry).digest(), entry))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # Unpickling a damaged file can raise almost anything.
            checksum, entry = super().load(key)
            if hashlib.sha256(entry).digest() == checksum:
                origin, data = pickle.loads(entry)
                if origin == self._origin(key):
                    return data
        return None

    def _origin(self, key: Any) -> tuple[Any, ...]:
        return self._version, self._source_stamp, key

    def _load_index(self) -> dict[Any, str]:
        try:
            return dict(super()._load_index())
        except Exception:  # Saving reads the index too, and must be able to replace a bad one.
            return {}
