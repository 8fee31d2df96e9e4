"""Running a scenario that was saved with a result: finding its inputs again, unchanged."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recspread.engine.errors import InputError, some
from recspread.scenarios.readers.contents import sha256_of_input
from recspread.scenarios.schema.values import with_paths
from recspread.scenarios.storage.manifest import MANIFEST, SCENARIO, Manifest, read_manifest


@dataclass(frozen=True)
class Replay:
    """The files and folders that a replay reads, and the hash that each file in them had."""

    places: list[Path] = field(default_factory=list)
    hashes: dict[Path, str] = field(default_factory=dict)

    def check(self, read: Iterable[Path] = ()) -> None:
        """Refuse if a file has changed, or if one of those now ``read`` is new in its folder."""
        changed = [
            path
            for path in dict.fromkeys([*self.hashes, *read])
            if any(path.is_relative_to(place) for place in self.places)
            and path.is_file()
            and sha256_of_input(path) != self.hashes.get(path)
        ]
        missing = [
            path
            for path in self.hashes
            if not path.is_file() and any(p.is_dir() and p in path.parents for p in self.places)
        ]
        if changed or missing:
            raise InputError(
                f"This would not replay the result, as its input has changed since: "
                f"{some([*changed, *missing])}. Restore it. To run on the input as it is now, "
                f"name it with --set, or copy {SCENARIO} out of the result's folder."
            )


def as_saved(file: Path, values: Any) -> tuple[Any, dict[Path, str]]:
    """Point a saved scenario at where its inputs are now, and give the hashes that they must have.

    Any other scenario is left as it is. Only ``scenario.yaml`` is a replay: the other scenarios
    in a result are there to be run on whatever the inputs hold.
    """
    folder = file.resolve().parent
    manifest = read_manifest(folder / MANIFEST)
    if manifest is None or file.name not in manifest["files"]:
        return values, {}
    hashes = {}

    def relocated(old: Path) -> Path:
        recorded = {
            Path(path).relative_to(old): digest
            for path, digest in manifest["inputs"].items()
            if Path(path).is_relative_to(old)
        }
        new = _present_place(old, recorded, folder, manifest)
        hashes.update({new / part: digest for part, digest in recorded.items()})
        return new

    values = with_paths(values, relocated)
    return values, hashes if file.name == SCENARIO else {}


def _present_place(old: Path, recorded: dict[Path, str], folder: Path, manifest: Manifest) -> Path:
    """Look where it would be had it moved with the result, then where it was, then nearby."""
    if "folder" in manifest and old.anchor == Path(manifest["folder"]).anchor:
        moved = (folder / os.path.relpath(old, manifest["folder"])).resolve()
        if any((moved / part).exists() for part in recorded or [Path()]):
            return moved
    if old.exists() or not recorded:
        return old
    for start in range(1, len(old.parts)):
        for parent in folder, *folder.parents:
            place = parent.joinpath(*old.parts[start:]).resolve()
            if all(
                (place / part).is_file() and sha256_of_input(place / part) == digest
                for part, digest in recorded.items()
            ):
                return place
    return old
