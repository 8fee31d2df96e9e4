"""Opens a scenario for a study, and finds a saved one's inputs again.

Replaying
---------

``recspread run DIR/scenario.yaml`` gives the same tables, with the same input files and versions.
The saved scenario has absolute paths, and bare numbers in ``time.unit``. A graph, DataFrame,
recommender or process passed from Python is saved as ``(passed from Python)`` and must be passed
again.

Inputs are looked for where they would be had they moved with the result, then where they were. This
holds for ``fitted.yaml`` and ``compare.yaml`` too. A replay refuses an input whose content has
changed, and names it. To run on it as it is now, name it with ``--set``.
"""

import os
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from recspread.common.errors import InputError
from recspread.common.files import sha256_of_input
from recspread.output.folder.manifest import MANIFEST, SCENARIO, Manifest, is_damaged, read_manifest
from recspread.scenarios.loading import Loaded, Log, ScenarioLike, load_scenario
from recspread.scenarios.schema.values import with_paths


def open_scenario(
    source: ScenarioLike, overrides: Mapping[str, Any] | None = None, log: Log = None
) -> Loaded:
    """Load a scenario. One that lies in a result folder follows its inputs if they have moved."""
    return load_scenario(source, overrides, log, relocate=_as_saved)


def _as_saved(file: Path, values: Any) -> tuple[Any, dict[Path, str]]:
    """Point a saved scenario at where its inputs are now, and give the hashes that they must have.

    Any other scenario is left as it is. Only ``scenario.yaml`` is a replay. The other scenarios in
    a result may run on inputs that have changed in place, but not on other files found elsewhere.
    """
    manifest = read_manifest(file.parent / MANIFEST)
    if manifest is None and file.name == SCENARIO and is_damaged(file.parent / MANIFEST):
        raise InputError(
            f"{file.parent / MANIFEST} is damaged, so there is no telling whether the inputs have "
            f"changed. Restore it, or delete it to run {SCENARIO} on the inputs as they are."
        )
    if manifest is None or file.name not in manifest["files"]:
        return values, {}
    hashes = {}

    def relocated(old: Path) -> Path:
        recorded = {
            Path(path).relative_to(old): digest
            for path, digest in manifest["inputs"].items()
            if Path(path).is_relative_to(old)
        }
        new = _present_place(old, recorded, file.parent, manifest)
        if file.name == SCENARIO or new != old:
            hashes.update({new / part: digest for part, digest in recorded.items()})
        return new

    return with_paths(values, relocated), hashes


def _present_place(old: Path, recorded: dict[Path, str], folder: Path, manifest: Manifest) -> Path:
    """Find an input that may have moved.

    Look where it would be had it moved with the result, then where it was, and then nearby.
    """
    if "folder" in manifest and old.anchor == Path(manifest["folder"]).anchor:
        moved = (folder.resolve() / os.path.relpath(old, manifest["folder"])).resolve()
        if any((moved / part).exists() for part in recorded or [Path()]):
            return moved
    # Through a link, the folder's own parents are not those of the project.
    parents = dict.fromkeys([*folder.absolute().parents, *folder.resolve().parents])
    endings = [old.parts[start:] for start in range(1, len(old.parts))]
    nearby = (parent.joinpath(*ending) for ending in endings for parent in parents)
    for place in chain([old], nearby):
        if all(
            (place / part).is_file() and sha256_of_input(place / part) == digest
            for part, digest in recorded.items()
        ):
            return place.resolve()
    return old
