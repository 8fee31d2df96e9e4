"""Finished pieces of work, and the journal from which a run that was cut short picks them up."""

import io
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from recspread.scenarios.storage import JOURNAL, explaining

EVENT = np.dtype(
    [
        ("item", "i4"),
        ("replicate", "i8"),
        ("time", "f8"),
        ("user", "i4"),
        ("source", "i4"),
        ("state", "i1"),
    ]
)
SEED = np.dtype(
    [("item", "i4"), ("replicate", "i8"), ("user", "i4"), ("time", "f8"), ("accepted", "?")]
)
EXPOSURE = np.dtype(
    [("item", "i4"), ("replicate", "i8"), ("time", "f8"), ("source", "i4"), ("user", "i4")]
)

SECONDS_BETWEEN_SAVES = 2.0
MOST_BYTES = 200_000_000  # Saving copies a chunk twice, so a larger one is simply run again.


def records(dtype: "np.dtype[np.void]", *columns: Any) -> NDArray[Any]:
    rows = np.empty(np.broadcast(*columns[:8]).shape, dtype)
    for name, column in zip(dtype.names or (), columns, strict=True):
        rows[name] = column
    return rows


@dataclass(frozen=True)
class Chunk:
    """What some replicates of one strategy gave, for the items that ran together."""

    items: NDArray[np.int64]
    """Their positions in the campaign."""
    replicates: NDArray[np.int64]
    counts: NDArray[np.int64]
    """Replicates × items × user cells × measures × times."""
    shown: NDArray[np.int64]
    """Replicates × items × user cells."""
    runs: NDArray[Any]
    """Replicates × items, with a named field for each measure."""
    events: NDArray[Any]
    seeds: NDArray[Any]
    exposures: NDArray[Any]
    cocoon: NDArray[np.float64]
    """Replicates × measures × times, or empty."""
    last_event: NDArray[np.float64]
    seconds: NDArray[np.float64]

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        for field in fields(self):
            np.save(stream, getattr(self, field.name), allow_pickle=False)
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Chunk":
        stream = io.BytesIO(data)
        return cls(*(np.load(stream, allow_pickle=False) for _ in fields(cls)))


class Journal:
    """Chunks by the fingerprint of what they depend on, so that no change can mix two runs.

    A run that is over before the first save touches no file.
    """

    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL
        self._unsaved: list[tuple[str, str, Chunk]] = []
        self._saved_at = time.monotonic()

    def chunks(self, fingerprint: str) -> Iterator[tuple[str, Chunk]]:
        """Each with its strategy."""
        if self._path.exists():
            with explaining(self._path, sqlite3.Error), closing(self._connect()) as database:
                query = "SELECT strategy, chunk FROM chunks WHERE fingerprint = ?"
                for strategy, data in database.execute(query, [fingerprint]):
                    yield strategy, Chunk.from_bytes(data)

    def add(self, fingerprint: str, strategy: str, chunk: Chunk) -> None:
        self._unsaved.append((fingerprint, strategy, chunk))
        if time.monotonic() - self._saved_at < SECONDS_BETWEEN_SAVES:
            return
        rows = (
            (*key, chunk.to_bytes())
            for *key, chunk in self._unsaved
            if sum(getattr(chunk, field.name).nbytes for field in fields(chunk)) < MOST_BYTES
        )
        with explaining(self._path.parent, sqlite3.Error):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(self._connect()) as database, database:
                database.executemany("INSERT INTO chunks VALUES (?, ?, ?)", rows)
        self._unsaved, self._saved_at = [], time.monotonic()

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path)
        database.execute("CREATE TABLE IF NOT EXISTS chunks (fingerprint, strategy, chunk)")
        database.execute("CREATE INDEX IF NOT EXISTS by_fingerprint ON chunks (fingerprint)")
        return database
