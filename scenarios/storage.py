"""Result folders: written whole or not at all, and never over someone else's files."""

import itertools
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from recspread.engine.errors import InputError, some

MANIFEST = "manifest.json"
JOURNAL = ".unfinished-chunks"
_UNFINISHED = ".unfinished-"
_RETIRED = ".manifest.replaced"

# A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. Text that
# starts with an apostrophe gets one too, so that reading can always take one off.
_RISKY = r"['=+\-@\t\r]"
_NUMBER = r"-\d+(\.\d+)?"


def write_table(table: pd.DataFrame, path: Path) -> None:
    if path.suffix == ".parquet":
        table.to_parquet(path, index=False)
        return
    texts = {name: column for name, column in table.items() if column.dtype == "str"}
    safe = {
        name: text.mask(text.str.match(_RISKY) & ~text.str.fullmatch(_NUMBER), "'" + text)
        for name, text in texts.items()
    }
    table = table.assign(**{str(name): text for name, text in safe.items()})
    header = ["'" * bool(re.match(_RISKY, name)) + name for name in table.columns]
    table.to_csv(path, index=False, header=header, lineterminator="\r\n")


def read_table(path: Path, types: dict[str, str]) -> pd.DataFrame:
    if path.suffix == ".parquet":
        return pd.read_parquet(path)
    missing = {name: [""] for name, kind in types.items() if kind != "str"}
    floats = {name: kind for name, kind in types.items() if kind == "float64"}
    # Before 3.1, pandas' own parser can miss a float's last digit. Converting text never does.
    table = pd.read_csv(
        path,
        header=0,
        names=list(types),
        dtype=dict(types | dict.fromkeys(floats, "str")),
        keep_default_na=False,
        na_values=missing,
    ).astype(floats)
    texts = [name for name, kind in types.items() if kind == "str"]
    return table.assign(**{name: table[name].str.removeprefix("'") for name in texts})


def _is_free(folder: Path) -> bool:
    """Whether a folder holds nothing but what a run that was cut short left there."""
    if not folder.is_dir():
        return not folder.exists()
    return all(path.name.startswith(_UNFINISHED) for path in folder.iterdir())


def free_folder(wanted: Path) -> Path:
    """That one, or else the first with a number after its name that is free."""
    numbered = (Path(f"{wanted}-{number}") for number in itertools.count(2))
    return next(filter(_is_free, itertools.chain([wanted], numbered)))


def check_destination(folder: Path, force: bool) -> None:
    """Refuse a folder before the work is done, rather than after."""
    with explaining(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Choose a folder for the result.")
        if not _is_free(folder) and not force:
            raise InputError(
                f"{folder} already has files. Choose another folder, or use --force to replace "
                "an earlier result in it."
            )
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=nearest).close()


@contextmanager
def writing(folder: Path, manifest: dict[str, Any], force: bool) -> Iterator[Path]:
    """A scratch folder whose files become the result. The manifest marks it whole."""
    check_destination(folder, force)
    with explaining(folder):
        # Renaming is atomic only within one file system, so the draft is made in or beside it.
        place = folder if folder.exists() else folder.absolute().parent
        place.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=_UNFINISHED, dir=place) as scratch:
            draft = Path(scratch, "result")
            draft.mkdir()
            yield draft
            files = sorted(p.relative_to(draft).as_posix() for p in draft.rglob("*") if p.is_file())
            text = json.dumps(manifest | {"files": files}, indent=2, ensure_ascii=False)
            Path(scratch, MANIFEST).write_text(text + "\n", encoding="utf-8")
            if place == folder:
                _move_in(draft, files, folder)
                Path(scratch, MANIFEST).replace(folder / MANIFEST)
                (folder / _RETIRED).unlink()
            else:
                Path(scratch, MANIFEST).replace(draft / MANIFEST)
                draft.rename(folder)
        for leftover in folder.glob(f"{_UNFINISHED}*"):
            shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()


def read_manifest(path: Path) -> dict[str, Any] | None:
    """None unless the file is one of ours."""
    try:
        manifest = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    return manifest if isinstance(manifest, dict) and manifest.get("tool") == "recspread" else None


def _move_in(draft: Path, files: list[str], folder: Path) -> None:
    current = read_manifest(folder / MANIFEST)
    ours = set((current or read_manifest(folder / _RETIRED) or {}).get("files", []))
    wanted = [*files, *[MANIFEST] * (current is None)]
    if theirs := [name for name in wanted if name not in ours and (folder / name).exists()]:
        raise InputError(
            f"{folder} has {some(theirs)}, which recspread did not write. Choose another folder."
        )
    # Should this be cut short, the folder is no result, but its files are still known to be ours.
    record = {"tool": "recspread", "files": sorted(ours | set(files))}
    (folder / _RETIRED).write_text(json.dumps(record), encoding="utf-8")
    (folder / MANIFEST).unlink(missing_ok=True)
    for name in ours - set(files):
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(draft / name, folder / name)


@contextmanager
def explaining(place: Path, *others: type[Exception]) -> Iterator[None]:
    failures: tuple[type[Exception], ...] = OSError, *others
    try:
        yield
    except failures as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"The result cannot be written to {place}: {reason}.") from error
