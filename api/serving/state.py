"""Keeps posted interactions in an SQLite file.

The state file
--------------

Posted rows survive a crash and a restart, which fits afresh on the data and those rows. Your data
files are never changed. The state is an SQLite database, whose ``user_version`` is its format (1).

- If the data has moved, and has the same ids and pairs, the server goes on.
- If the data is in the same place, and has changed, the server warns and goes on; rows about items
  that are gone are kept, unused.
- If the data differs in both, or is other synthetic data, the server refuses the file, unless it
  has no rows.
- If another server has the file, which it marks by locking ``FILE-lock``, the server refuses it.

To get the rows out, even while the server runs:

```sh
sqlite3 -header -csv demo.state.sqlite 'SELECT * FROM interactions ORDER BY id' > posted.csv
```

The columns are ``id, user, item, rating, time, received``. A posted date is in Unix seconds. Stop
the server before you copy the file, since the latest rows wait in ``FILE-wal``; delete it to start
anew.
"""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from recspread.common.errors import InputError
from recspread.engine.ids import hashes
from recspread.recommenders import Interactions
from recspread.scenarios.schema.sources import DataSource
from recspread.serving.messages import Interaction

APPLICATION = int.from_bytes(b"RcSp")
FORMAT = 1
_ELSEWHERE = "Choose another file with --state."
_TABLES = f"""
BEGIN;
CREATE TABLE data (place TEXT NOT NULL, digest TEXT NOT NULL);
CREATE TABLE interactions (
    id INTEGER PRIMARY KEY,
    user TEXT NOT NULL,
    item TEXT NOT NULL,
    rating REAL,
    time REAL,
    received TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ'))
);
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Identity:
    """Data may move, or change in its place. Data that differs in both is other data."""

    place: str
    digest: str

    @classmethod
    def of(cls, source: DataSource, data: Interactions) -> "Identity":
        parts = hashes(data.users), hashes(data.items), data.ratings.indptr, data.ratings.indices
        digest = hashlib.sha256(
            b"".join(part.astype("<u8").tobytes() for part in parts)
        ).hexdigest()
        if isinstance(source.path, Path):
            return cls(str(source.path.resolve()), digest)
        kind = "synthetic data" if source.synthetic else "a table"
        return cls(f"{kind} {digest[:8]}", digest)


class State:
    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self.path, self._database = path, database

    def bind(self, data: Identity, warn: Callable[[str], None]) -> None:
        """Tie the file to this data, unless it holds rows that were posted about other data."""
        with self._database as database:
            # The join gives no row while nothing has been posted.
            row = database.execute("SELECT place, digest FROM data, interactions").fetchone()
            earlier = Identity(*row) if row else data
            if earlier.digest != data.digest:
                if earlier.place != data.place:
                    raise InputError(
                        f"{self.path} holds interactions about other data ({earlier.place}). "
                        + _ELSEWHERE
                    )
                warn(f"{data.place} has changed. What was posted before is applied on top of it.")
            database.execute("DELETE FROM data")
            database.execute("INSERT INTO data VALUES (?, ?)", (data.place, data.digest))

    def interactions(self) -> list[Interaction]:
        rows = self._database.execute(
            "SELECT user, item, rating, time FROM interactions ORDER BY id"
        )
        return [
            Interaction.model_construct(user=user, item=item, rating=rating, time=time)
            for user, item, rating, time in rows
        ]

    @contextmanager
    def adding(self, posted: Sequence[Interaction]) -> Iterator[None]:
        """Write the rows to the disk once the block has ended, or not at all if it fails."""
        with self._database as database:
            database.executemany(
                "INSERT INTO interactions (user, item, rating, time) VALUES (?, ?, ?, ?)",
                [(row.user, row.item, row.rating, row.time) for row in posted],
            )
            yield


@contextmanager
def open_state(path: Path) -> Iterator[State]:
    """Open or create the state file, and lock other servers out of it during the block."""
    path = path.expanduser().resolve()
    _create(path)
    with ExitStack() as stack:
        try:
            database = stack.enter_context(closing(sqlite3.connect(path, check_same_thread=False)))
            _check_format(path, database)
            # The system frees a lock when its holder dies. On a file of its own, it lets others
            # read the rows meanwhile.
            lock = stack.enter_context(closing(sqlite3.connect(f"{path}-lock", timeout=0)))
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"
            )
            if _is_blank(database):
                database.executescript(_TABLES)
            yield State(path, database)
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(
                    f"Another server is using {path}. Stop it, or choose another file with --state."
                ) from None
            raise InputError(f"{path} cannot hold the state: {error}. {_ELSEWHERE}") from None


def _create(path: Path) -> None:
    """Create the file for its owner's eyes only, since it tells what people did."""
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. {_ELSEWHERE}") from None


def _is_blank(database: sqlite3.Connection) -> bool:
    return not database.execute("SELECT 1 FROM sqlite_master").fetchone()


def _check_format(path: Path, database: sqlite3.Connection) -> None:
    if _is_blank(database):
        return
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION:
        raise InputError(f"{path} is another program's database. {_ELSEWHERE}")
    if (found := database.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
        raise InputError(
            f"{path} has format {found}, and this recspread reads format {FORMAT}. "
            "Upgrade recspread, or choose another file with --state."
        )
