"""Grants the right to write to a result folder, which one run or save holds at a time."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from recspread.common.errors import InputError, writing_to
from recspread.output.folder.replacing import UNFINISHED, is_vacant, numbered, settle

_CLAIM, _QUEUE = f"{UNFINISHED}lock", f"{UNFINISHED}queue"
_MOST_TRIES = 20


class FolderInUseError(InputError):
    """Another run holds the claim."""


@contextmanager
def claimed(folder: Path) -> Iterator[Path]:
    """Hold the folder, or refuse at once. What a killed writer left there is cleared up first."""
    with _locked(folder, _CLAIM, waits=False):
        with writing_to(folder):
            settle(folder)
        yield folder


@contextmanager
def claimed_in_turn(folder: Path) -> Iterator[Path]:
    """Hold the folder after any saves that came first.

    A run may take hours, so a folder that a run holds is refused rather than waited for.
    """
    with _locked(folder, _QUEUE, waits=True), claimed(folder):
        yield folder


@contextmanager
def first_free(wanted: Path, is_reserved: Callable[[Path], bool]) -> Iterator[Path]:
    """Hold the first of ``wanted``, ``wanted-2``, ... that is vacant, unclaimed and unreserved."""
    for folder in numbered(wanted):
        with writing_to(folder):
            if folder.exists() and not (folder.is_dir() and _may_be_vacant(folder)):
                continue
        with ExitStack() as stack:
            try:
                stack.enter_context(claimed(folder))
            except FolderInUseError:
                continue
            if is_vacant(folder) and not is_reserved(folder):
                yield folder
                return


def _may_be_vacant(folder: Path) -> bool:
    """Say whether a folder may be vacant, without touching a finished result.

    Only the holder of the claim can tell for sure.
    """
    return is_vacant(folder) or any(folder.glob(f"{UNFINISHED}*"))


@contextmanager
def _locked(folder: Path, name: str, *, waits: bool) -> Iterator[None]:
    """Hold a lock file in the folder, and then remove it and any empty folders made for it.

    The system frees the lock if its holder dies.
    """
    lock = filelock.FileLock(folder / name, blocking=waits)
    with writing_to(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Choose a folder for the result.")
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        tries = 0
        while not lock.is_locked:
            try:
                folder.mkdir(parents=True, exist_ok=True)
                lock.acquire()
            except FileNotFoundError:
                # The last holder may just have removed the empty folder.
                tries += 1
                if tries == _MOST_TRIES:
                    raise
            except filelock.Timeout:
                raise FolderInUseError(
                    f"Another run is writing to {folder}. Wait for it, or choose another folder."
                ) from None
    try:
        yield
    finally:
        with suppress(OSError):
            # Removed while it is held, so that whoever opened it meanwhile sees that it is gone.
            (folder / name).unlink()
            for path in made:
                path.rmdir()
        lock.release()
