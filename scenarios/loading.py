"""From a file, a bundled name or a dict to a checked scenario. Mistakes get their line.

Changing keys
-------------

An unknown key, a repeated key and a key that does not apply are errors. Ids need no quotes: ``007``
and ``no`` stay text. YAML tags are refused, so a scenario cannot run code.

Give ``--set`` once for each change.

- ``--set model.beta0=0.2/day`` sets one key.
- In ``--set 'seeding.strategies=[degree, random]'``, a value that starts with ``[``, ``{`` or a
  quote is read as YAML.
- In ``--set 'interventions.1.at=2 weeks'``, a number picks an entry of a list, from 0.
- In ``--set model.decay=``, an empty value restores the default.
- In ``--set network.file=friends.csv``, a path here is relative to the working folder.

Setting one alternative drops the keys of the others. The alternatives are ``network.file`` and
``generator``; ``data.path`` and ``synthetic``; ``items.top`` and ``ids``; ``seeding.strategies``,
``users`` and ``file``; and ``seeding.budget`` and ``lists``.

A section written in short form, such as ``network: friends.csv``, can only be set as a whole.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from recspread.common.errors import InputError, Key, KeyedError, suggest
from recspread.common.files import read_text
from recspread.engine.settings import Settings
from recspread.scenarios import bundled, sweeps
from recspread.scenarios.document import MOST_BYTES, parse
from recspread.scenarios.replay import Replay
from recspread.scenarios.schema import Scenario
from recspread.scenarios.schema.sources import FILE_KEYS, Graph
from recspread.scenarios.schema.table_format import FORMAT_KEYS
from recspread.scenarios.schema.values import PRESENTATION_KEYS, Typed, paths_in, relative_to

MOST_POINTS_WITH_EVENTS = 50

Log = str | PathLike[str] | pd.DataFrame | None
ScenarioLike = str | PathLike[str] | Mapping[str, Any] | Scenario

# Setting the first key of one alternative drops the keys of the others.
_ALTERNATIVES: dict[str, list[list[str]]] = {
    "network": [
        ["file", *FILE_KEYS],
        ["generator", *(set(Graph.model_fields) - {"file", "generator", *FILE_KEYS})],
    ],
    "data": [
        ["path", "users", "items", "columns", "min_rating", "features", "source", *FORMAT_KEYS],
        ["synthetic"],
    ],
    "items": [["top", "per"], ["ids"]],
    "seeding": [["strategies", "budget", "lists"], ["users"], ["file"]],
    "seeding.": [["budget"], ["lists"]],
}


@dataclass
class Origin:
    """Where a scenario came from, so that a mistake in it can be pointed at."""

    name: str = "scenario"
    file: str | None = None
    lines: dict[Key, int] = field(default_factory=dict)
    overridden: list[Key] = field(default_factory=list)
    swept: list[Key] = field(default_factory=list)

    def error(self, key: Key, reason: str) -> InputError:
        place = self.file
        for swept in self.swept:
            if (
                key
                and key[: len(swept)] == swept[: len(key)]
                and (len(key) > 1 or key not in self.lines)
            ):
                key = "sweep", ".".join(swept)
        known = [key[:length] for length in range(len(key), 0, -1) if key[:length] in self.lines]
        if any(key[: len(other)] == other for other in self.overridden):
            place = "--set" if self.file else None
        elif known:
            place = f"{place}, line {self.lines[known[0]]}"
        return InputError(": ".join(filter(None, [place, ".".join(key), reason])))

    @contextmanager
    def located(self) -> Iterator[None]:
        """Add the file and the line to mistakes that show only once the inputs are read."""
        try:
            yield
        except KeyedError as error:
            raise self.error(error.key, error.reason) from None


@dataclass(frozen=True)
class Loaded:
    """``points`` is the scenario alone unless it sweeps; ``swept`` has each point's values."""

    scenario: Scenario
    origin: Origin
    points: list[Scenario]
    swept: dict[str, list[Any]] = field(default_factory=dict)
    file: Path | None = None
    replay: Replay = field(default_factory=Replay)

    @property
    def paths(self) -> set[Path]:
        """The scenario's own file, and the files and folders that it names."""
        named = set(paths_in(self.scenario.as_dict()))
        return named | {self.file} if self.file else named

    @property
    def identity(self) -> str:
        """Equal for scenarios that ask for the same work."""
        settings = self.scenario.as_dict() | dict.fromkeys(PRESENTATION_KEYS)
        return hashlib.sha256(repr(sorted(settings.items())).encode()).hexdigest()

    def refuse_sweep(self) -> None:
        if self.swept:
            raise KeyedError(
                "sweep", "Only `run` takes a sweep. To leave it out, add: --set sweep="
            )


def load_scenario(
    source: ScenarioLike,
    overrides: Mapping[str, Any] | None = None,
    log: Log = None,
    relocate: Callable[[Path, Any], tuple[Any, dict[Path, str]]] = lambda file, values: (
        values,
        {},
    ),
) -> Loaded:
    """``overrides`` maps dotted keys, such as ``model.beta0``, to values. ``log`` is `log.file`.

    ``relocate`` may change the paths in a file's values, and gives the hashes that they must have.
    """
    if log is not None:
        file = Typed(log) if isinstance(log, str | PathLike) else log
        overrides = {"log.file": file, **(overrides or {})}
    if not isinstance(source, str | PathLike):
        return _checked(source, overrides, Origin(), Path())
    path = find(source)
    if path.stat().st_size > 4 * MOST_BYTES:
        raise InputError(f"{source} is over the limit of 2 MB. Put long lists of users in a file.")
    document = parse(read_text(path, "the scenario's name").decode(), str(source))
    values, hashes = relocate(path, document.value)
    origin = Origin(path.stem, str(source), document.lines)
    loaded = replace(_checked(values, overrides, origin, path.parent), file=path.resolve())
    if not hashes:
        return loaded
    # An input that the user has named afresh is theirs to choose.
    saved = loaded.scenario.as_dict()
    for key in origin.overridden:
        saved = _replaced(saved, key, 0, None)
    # So is one that they have written into the file since.
    places = [p for p in paths_in(saved) if any(path.is_relative_to(p) for path in hashes)]
    replay = Replay(places, hashes)
    replay.check()
    return replace(loaded, replay=replay)


def _checked(
    values: Any, overrides: Mapping[str, Any] | None, origin: Origin, folder: Path
) -> Loaded:
    """Apply the overrides and check the whole. Paths are relative to ``folder``."""
    if not isinstance(values, Mapping | Scenario):
        raise origin.error((), "A scenario is a mapping with keys such as network and model.")
    origin.overridden = [_parts(key) for key in overrides or ()]
    with origin.located(), relative_to(folder):
        for key, value in (overrides or {}).items():
            values = _replaced(values, _parts(key), 0, value)
        sweep = dict(values).get("sweep")
        if isinstance(sweep, Mapping) and overrides:  # Setting a swept key fixes it.
            sweep = {k: v for k, v in sweep.items() if k not in overrides and v is not None}
            sweep = sweep if set(sweep) - {"samples"} else None
        if sweep is not None:
            return _swept(values, sweep, origin)
        scenario = Scenario.checked(_replaced(values, ("sweep",), 0, None))
    return Loaded(scenario, origin, [scenario])


def _parts(key: str) -> Key:
    return tuple(key.split(".", 1 if key.startswith("sweep.") else -1))


def _swept(values: Any, sweep: Any, origin: Origin) -> Loaded:
    def build(point: sweeps.Point) -> Scenario:
        changed = values
        for key, value in {**point, "sweep": None}.items():
            changed = _replaced(changed, _parts(key), 0, value)
        return Scenario.checked(changed)

    origin.swept = [_parts(str(key)) for key in sweep] if isinstance(sweep, Mapping) else []
    settings = sweeps.expand(sweep, build)
    if len(settings) > MOST_POINTS_WITH_EVENTS and dict(values).get("keep_events") is None:
        values = _replaced(values, ("keep_events",), 0, 0)
    points = [*map(build, settings)]
    # Saved with the result, the sweep must not depend on where its paths were written.
    resolved = {
        key: [sweeps.value_of(build(settings[0] | {key: value}), key) for value in axis]
        if key in settings[0] and not isinstance(axis, Mapping)
        else axis
        for key, axis in sweep.items()
    }
    swept = {key: sweeps.labels(points, key) for key in settings[0]}
    return Loaded(points[0].model_copy(update={"sweep": resolved}), origin, points, swept)


def find(source: str | PathLike[str]) -> Path:
    if (path := Path(source).expanduser()).is_file():
        return path
    names = bundled.scenarios()
    if str(source) not in names:
        hint = "" if path.suffix else f" {suggest(str(source), names)}"
        raise InputError(f"{source} is neither a scenario file nor a bundled scenario.{hint}")
    return names[str(source)]


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """From ``key=value`` words, each value in YAML. An empty value restores the default."""
    overrides = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not key:
            raise InputError(f"--set {assignment}: Write it as key=value, such as model.beta0=0.2.")
        is_structured = text.startswith(("[", "{", '"', "'"))
        value: Any = Typed(text)
        if is_structured:
            value = parse(text, f"--set {key}", Typed, _parts(key)).value
        overrides[key] = None if text in ("", "null") else value
    return overrides


def _replaced(values: Any, key: Key, depth: int, value: Any) -> Any:
    """A copy with one value changed. The caller's dict is never touched."""
    if depth == len(key):
        return value
    part = key[depth]
    if isinstance(values, list):
        if not part.isdecimal() or int(part) >= len(values):
            raise KeyedError(key, f"Choose an entry of the list, 0 to {len(values) - 1}.")
        changed = _replaced(values[int(part)], key, depth + 1, value)
        return [*values[: int(part)], changed, *values[int(part) + 1 :]]
    if key[:depth] == ("log",) and isinstance(values, str | PathLike | pd.DataFrame):
        values = {"file": values}  # So that --log can replace one that is written in short.
    values = _as_keys(values, key[:depth])
    if depth == 1 and value is not None:
        for alternatives in (_ALTERNATIVES.get(name, []) for name in (key[0], f"{key[0]}.")):
            if any(part == keys[0] for keys in alternatives):
                dropped = {other for keys in alternatives if part != keys[0] for other in keys}
                values = {other: values[other] for other in values if other not in dropped}
    return values | {part: _replaced(values.get(part), key, depth + 1, value)}


def _as_keys(values: Any, key: Key) -> dict[str, Any]:
    if isinstance(values, Settings):
        return values.written()
    if key == ("replicates",) and not isinstance(values, Mapping):
        return {}  # Its keys ask for `auto`, in place of any number.
    if values is None or isinstance(values, Mapping):
        return {str(name): part for name, part in dict(values or {}).items()}
    raise KeyedError(key, "This is written in short form, so set the whole of it.")
