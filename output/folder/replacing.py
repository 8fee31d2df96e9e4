"""Puts a new result in the place of an earlier one, as a whole or not at all.

The folder may hold the user's own files too, so it cannot be swapped in one rename. Instead the
new files are drafted in a scratch folder, the earlier ones step aside into it, and the new ones
move in. The new manifest moves last, and that one rename decides: until then `settle` can put
everything back, and readers find the earlier result in the scratch folder.

Writing and replacing
---------------------

A folder has one writer. A run holds it from the start, so another run or save into it is refused.
Saves from Python wait for each other.

A folder with ``manifest.json`` is one whole result. After a full disk, a kill or Ctrl-C, ``load``
gives the earlier result, and the next writer clears up what was left.

- A folder that is new or empty, or has only unfinished work, is always written. Any other needs
  ``--force``.
- With ``--force``, an earlier result's files are replaced or removed, unless you edited that result
  or this run reads it, in which case the folder is still refused.
- A result in format 1, where edits would not show, is moved into ``earlier-result/``.
- Other files are kept, and the folder is refused if one has a name that the result needs.

Without ``--out``, the folder is ``results/NAME``, or for the other commands
``results/NAME-COMMAND``. If that has files, is being written, or holds another run's saved work,
``-2``, ``-3`` and so on are added, unless you give ``--force``.
"""

import itertools
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from recspread.common.errors import InputError, some
from recspread.common.files import sha256_of
from recspread.output.folder.manifest import (
    FORMAT,
    MANIFEST,
    SCENARIO,
    Manifest,
    has_hashes,
    is_as_written,
    read_manifest,
    write_manifest,
)

UNFINISHED = ".unfinished-"
"""This starts the name of every file that is neither part of a result nor the user's."""
JOURNAL = f"{UNFINISHED}chunks"
SCRATCH = Path(f"{UNFINISHED}result")
DRAFT, ASIDE = SCRATCH / "new", SCRATCH / "old"
KEPT = "earlier-result"


def is_vacant(folder: Path) -> bool:
    """Say whether a folder holds nothing but unfinished work."""
    return all(path.name.startswith(UNFINISHED) for path in folder.iterdir())


def numbered(wanted: Path) -> Iterator[Path]:
    """Give ``name``, ``name-2``, ``name-3`` and so on."""
    yield wanted
    for number in itertools.count(2):
        yield Path(f"{wanted}-{number}")


def replaceable_files(folder: Path, force: bool, inputs: Collection[Path]) -> list[str]:
    """List the files of the earlier result, or refuse if replacing them would lose anything."""
    if not force and not is_vacant(folder):
        raise InputError(
            f"{folder} already has files. Choose another folder, or use --force to replace "
            "an earlier result in it."
        )
    earlier = read_manifest(folder / MANIFEST)
    if earlier is None:
        _refuse_files_in_the_way(folder, [MANIFEST, SCENARIO])
        return []
    if earlier["format"] > FORMAT:
        raise InputError(f"{folder} is from a later version of recspread. Choose another folder.")
    if not is_as_written(earlier):
        raise _edited_files_error(folder, [MANIFEST])
    names = [name for name in earlier["files"] if _is_file_in(folder, name)]
    if needed := [name for name in names if (folder / name).resolve() in inputs]:
        raise InputError(
            f"This run reads {some(needed)} in {folder}, so its result cannot replace the one "
            "there. Choose another folder."
        )
    if has_hashes(earlier):
        edited = [name for name in names if sha256_of(folder / name) != earlier["sha256"][name]]
        if edited:
            raise _edited_files_error(folder, edited)
    return [MANIFEST, *names]


def _refuse_files_in_the_way(folder: Path, names: list[str]) -> None:
    if in_the_way := [name for name in names if os.path.lexists(folder / name)]:
        raise InputError(
            f"{folder} has {some(in_the_way)}, which recspread did not write. Choose another "
            "folder."
        )


def _is_file_in(folder: Path, name: str) -> bool:
    path = folder / name
    is_inside = not Path(name).is_absolute() and ".." not in Path(name).parts
    return is_inside and path.is_file() and not path.is_symlink()


def _edited_files_error(folder: Path, names: list[str]) -> InputError:
    return InputError(
        f"In {folder}, someone has changed {some(names)} since recspread wrote the result, and "
        "--force never discards that. Move or delete what was changed, or choose another folder."
    )


@contextmanager
def replacing(
    folder: Path, manifest: Manifest, force: bool, inputs: Collection[Path]
) -> Iterator[Path]:
    """Give a folder whose files then become the result. The caller must hold the claim.

    The manifest is written last, so the caller may still add to it.
    """
    draft = folder / DRAFT
    try:
        draft.mkdir(parents=True)
        yield draft
        hashes = {name: sha256_of(draft / name) for name in _files_in(draft)}
        record = {"format": FORMAT, "folder": str(folder.resolve())}
        record |= {"files": list(hashes), "sha256": hashes}
        write_manifest(manifest | record, folder / SCRATCH / MANIFEST)

        earlier = replaceable_files(folder, force, inputs)
        _refuse_files_in_the_way(folder, [name for name in hashes if name not in earlier])
        _move(earlier, folder, folder / ASIDE)
        _move(list(hashes), draft, folder)
        _move([MANIFEST], folder / SCRATCH, folder)
    finally:
        settle(folder)


def settle(folder: Path) -> None:
    """Undo a replacement that was cut short, or tidy up after one that was completed.

    This can itself be cut short and run again.
    """
    if not (folder / SCRATCH).exists():
        return
    aside, pending = folder / ASIDE, read_manifest(folder / SCRATCH / MANIFEST)
    if pending and not (folder / MANIFEST).exists():
        moved_in = [
            name
            for name, digest in pending["sha256"].items()
            if not (folder / DRAFT / name).exists()
            and _is_file_in(folder, name)
            and sha256_of(folder / name) == digest
        ]
        _move(moved_in, folder, folder / DRAFT)
        missing = [name for name in _files_in(aside) if not (folder / name).exists()]
        manifest_last = sorted(missing, key=lambda name: name == MANIFEST)
        _move(manifest_last, aside, folder)
    elif (earlier := read_manifest(aside / MANIFEST)) and not has_hashes(earlier):
        # Without hashes, an edit to the earlier result would go unnoticed, so it is kept.
        aside.rename(next(path for path in numbered(folder / KEPT) if not path.exists()))
    shutil.rmtree(folder / SCRATCH)


def _files_in(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _move(names: list[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).replace(target / name)
        if (source / name).parent != source:
            with suppress(OSError):  # A subfolder goes with its last file.
                (source / name).parent.rmdir()
