"""Takes folders and users out of a result, in one step, before any section reads it.

Privacy
-------

The page and its figures are made for sending, so they name no folder and no user. Users appear as
“person 1”, notes lose their example ids, and lists of users become counts. A group appears as
“unnamed 1” if it has under three users, is named after a user, or comes from a mostly personal
attribute. Descriptions and the names of strategies, items and files appear as you typed them.
``name_users: true`` shows the users; the tables, ``scenario.yaml`` and the manifest always have
them.

Someone who has only the page can replay it: they save ``scenario.yaml`` from it, and put the input
files beside that. A scenario from which users were left out is not offered.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from recspread.output.result import Result
from recspread.studies.shared.privacy.groups import GroupLabels
from recspread.studies.shared.privacy.people import People
from recspread.studies.shared.privacy.sentences import without_users
from recspread.studies.shared.privacy.settings import SettingsFilter, UserFilter
from recspread.studies.shared.privacy.swept import SweptLabels

# These serve to open the folder again, and repeat its path, its scenario and its swept columns.
_FOR_LOADING = ("folder", "scenario", "tables")


def fit_to_send(result: Result) -> Result:
    """Return a copy that names no folder, and no user unless the scenario sets ``name_users``.

    The copy has the shape of the original, so a section can use any part of it without care.
    """
    # Results that were saved before the key existed lack it.
    scenario = result.scenario | {"name_users": result.scenario.get("name_users", False)}
    manifest = {key: part for key, part in result.manifest.items() if key not in _FOR_LOADING}
    result = replace(result, scenario=scenario, manifest=manifest, scenario_file=None)
    if scenario["name_users"]:
        return _with_short_settings(result, SettingsFilter())
    people = People(result)
    groups = GroupLabels(result, people)
    result = _with_short_settings(result, SettingsFilter(UserFilter(scenario, people, groups)))
    return replace(
        result,
        tables={name: groups.hide(people.hide(table)) for name, table in result.tables.items()},
        manifest=_reworded(result.manifest, lambda sentence: without_users(sentence, people)),
        network=None if result.network is None else people.hide_network(result.network),
    )


def _with_short_settings(result: Result, settings: SettingsFilter) -> Result:
    """Shorten the scenario, and the values of it that the tables and the manifest repeat."""
    swept, paths = SweptLabels(result, settings), list(result.manifest["inputs"])
    manifest = _reworded(result.manifest, lambda text: _without_folders(swept.reword(text), paths))
    manifest["inputs"] = dict(zip(_file_names(paths), manifest["inputs"].values(), strict=True))
    if "swept" in manifest:
        manifest["swept"] = list(swept.keys.values())
    for name in {"fitted", "compare"} & set(manifest):
        manifest[name] = settings.to_show(manifest[name])
    return replace(
        result,
        tables={name: swept.relabel(table) for name, table in result.tables.items()},
        scenario=settings.to_show(result.scenario),
        manifest=manifest,
    )


def _reworded(manifest: dict[str, Any], reword: Callable[[str], str]) -> dict[str, Any]:
    """Return a copy of the manifest in which every sentence has passed through ``reword``."""
    manifest = dict(manifest)
    for key in "notes", "caveats":
        manifest[key] = list(dict.fromkeys(map(reword, manifest[key])))
    for key in {"verdict", "run_verdict"} & set(manifest):
        manifest[key] = reword(manifest[key])
    return manifest


def _without_folders(sentence: str, paths: Iterable[str]) -> str:
    for path in sorted(paths, key=len, reverse=True):
        sentence = sentence.replace(path, Path(path).name)
    return sentence


def _file_names(paths: Iterable[str]) -> list[str]:
    """Name each file without its folder, and number those that would then share a name."""
    names, seen = [], Counter[str]()
    for name in (Path(path).name for path in paths):
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names
