"""The file from which a run that was cut short picks up its finished chunks."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import fields
from pathlib import Path

from recspread.scenarios.running.chunks import Chunk
from recspread.scenarios.storage import JOURNAL, explaining

SECONDS_BETWEEN_SAVES = 2.0
MOST_BYTES = 200_000_000  # Saving copies a chunk twice, so a larger one is simply run again.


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
