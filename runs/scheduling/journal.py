"""Keeps the file from which a run that was cut short picks up its finished chunks.

Resuming
--------

A run with a result folder saves finished chunks of replicates there, in ``.unfinished-chunks``,
every few seconds. After a kill or Ctrl-C, the same command goes on from them and gives the tables
of an unbroken run. This holds for single runs and fidelity studies too. Only the run that saved a
chunk removes it, once its result is written; delete the file to give that work up. If the file is
damaged, the work is done again.

Chunks are used only if the scenario, the contents of its input files and the versions are
unchanged. ``report``, ``description``, ``name_users``, threads and scheduler may differ. A changed
sweep reuses the points it still has, if ``--out`` names the folder.

Scenarios with a plug-in recommender or a Python object, such as a graph, a DataFrame or a process,
start afresh, because there is no telling whether it has changed.
"""

import sqlite3
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from pathlib import Path

from recspread.common.errors import writing_to
from recspread.runs.scheduling.chunks import Chunk

SECONDS_BETWEEN_SAVES = 2.0
MOST_BYTES = 200_000_000  # Saving copies a chunk twice, so a larger one is simply run again.
_DAMAGED = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB
_TABLES = """
CREATE TABLE IF NOT EXISTS saved (run, fingerprint, strategy, checksum, chunk);
CREATE INDEX IF NOT EXISTS saved_by_fingerprint ON saved (fingerprint, run);
"""


class Journal:
    """Keeps chunks by the fingerprint of what they depend on, so that no change can mix two runs.

    Any run may use a chunk that fits it, but only the ``run`` that saved one removes it. A run that
    is over before the first save touches no file.
    """

    def __init__(self, path: Path, run: str) -> None:
        self._path, self._run = path, run
        self._fingerprints: set[str] = set()
        self._unsaved: list[tuple[str, str, Chunk]] = []
        self._saved_at: float | None = None

    @property
    def has_work(self) -> bool:
        return self._path.exists()

    def runs(self) -> set[str]:
        """Give the runs that have work saved here."""
        if self._path.exists():
            with self._database() as database:
                return {run for (run,) in database.execute("SELECT DISTINCT run FROM saved")}
        return set()

    def chunks(self, fingerprint: str) -> Iterator[tuple[str, Chunk]]:
        """Give each chunk that is intact, with its strategy."""
        self._fingerprints.add(fingerprint)
        if self._path.exists():
            with self._database() as database:
                query = "SELECT strategy, checksum, chunk FROM saved WHERE fingerprint = ?"
                for strategy, checksum, data in database.execute(query, [fingerprint]):
                    if isinstance(data, bytes) and _checksum(strategy, data) == checksum:
                        yield strategy, Chunk.from_bytes(data)

    def add(self, fingerprint: str, strategy: str, chunk: Chunk) -> None:
        if sum(getattr(chunk, field.name).nbytes for field in fields(chunk)) < MOST_BYTES:
            self._unsaved.append((fingerprint, strategy, chunk))
        if self._saved_at is None:  # Only the time spent simulating counts.
            self._saved_at = time.monotonic() - float(chunk.seconds)
        if time.monotonic() - self._saved_at < SECONDS_BETWEEN_SAVES:
            return
        with self._database() as database:
            for fingerprint, strategy, chunk in self._unsaved:
                data = chunk.to_bytes()
                row = self._run, fingerprint, strategy, _checksum(strategy, data), data
                database.execute("INSERT INTO saved VALUES (?, ?, ?, ?, ?)", row)
        self._unsaved, self._saved_at = [], time.monotonic()

    def forget(self) -> None:
        """Remove this run's chunks, once its result is written, and the file if that was all."""
        if not self._path.exists():
            return
        own = [(fingerprint, self._run) for fingerprint in self._fingerprints]
        with self._database() as database:
            database.executemany("DELETE FROM saved WHERE fingerprint = ? AND run = ?", own)
        if not self.runs():
            self._remove()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """Open the database for one transaction.

        A damaged file ends the block and is discarded, so that its work is simply done again.
        """
        with writing_to(self._path, sqlite3.Error):
            try:
                with closing(self._connect()) as database, database:
                    yield database
            except sqlite3.Error as error:
                self._discard_if_damaged(error)

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path)
        try:
            database.executescript(_TABLES)
        except sqlite3.Error as error:
            database.close()
            self._discard_if_damaged(error)
            return self._connect()
        return database

    def _discard_if_damaged(self, error: sqlite3.Error) -> None:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
        primary_code = code & 0xFF  # The higher bits only refine it.
        if primary_code not in _DAMAGED:
            raise error
        self._remove()

    def _remove(self) -> None:
        for path in self._path, Path(f"{self._path}-journal"):
            path.unlink(missing_ok=True)


def _checksum(strategy: object, data: bytes) -> int:
    """Return a chunk's checksum, since SQLite silently reads a file's missing end as zeros."""
    return zlib.crc32(data, zlib.crc32(repr(strategy).encode()))
