"""Holds the folder that a study writes to, from before its work until its result is there."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from recspread.common.errors import writing_to
from recspread.common.progress import Progress
from recspread.output.folder.claims import claimed, first_free
from recspread.output.folder.replacing import JOURNAL, replaceable_files
from recspread.output.result import Result, write_result
from recspread.runs.scheduling.journal import Journal
from recspread.scenarios.loading import Loaded


@dataclass(frozen=True)
class Destination:
    folder: Path
    journal: Journal
    force: bool

    def write(self, result: Result, progress: Progress) -> None:
        with progress.stage("Writing the result"):
            write_result(result, self.folder, self.force)
        self.journal.forget()


@contextmanager
def destination(
    command: str, loaded: Loaded, folder: Path | None, force: bool
) -> Iterator[Destination]:
    """Hold ``folder``, or else a free one in ``results``. Refuse now what could not be written."""
    run, name = f"{command} {loaded.identity}", loaded.origin.name

    def is_reserved(place: Path) -> bool:
        """Say whether another run has saved work here, and so needs the folder to go on."""
        saved = Journal(place / JOURNAL, run).runs()
        return bool(saved) and run not in saved

    usual = Path("results", name if command == "run" else f"{name}-{command}")
    claim = (
        claimed((folder or usual).expanduser())
        if folder or force
        else first_free(usual, is_reserved)
    )
    with claim as place:
        with writing_to(place):
            replaceable_files(place, force, loaded.paths)
        yield Destination(place, Journal(place / JOURNAL, run), force)
