"""Write the reference page and the JSON Schema from the scenario's models. Run by `make docs`."""

import json
import re
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from pydantic.fields import FieldInfo
from pydantic.json_schema import SkipJsonSchema

from recspread.engine import by_user
from recspread.engine import settings as fields
from recspread.engine.settings import Settings
from recspread.scenarios.schema import Scenario, replicates, values
from recspread.scenarios.schema.table_format import TableFormat

HEAD = """\
# Scenario reference

<!-- Written by `make docs` from the docstrings of the scenario's models. Edit those instead. -->

Every key of a scenario. A number in parentheses in a meaning is the default where that key
applies. [Scenarios](scenarios.md#units) says how to write durations, rates and shares.
"""

# Where one kind refines another, it comes first.
KINDS: dict[str, Any] = {
    "rate": fields.Rate,
    "duration": fields.Duration,
    "time": fields.Moment,
    "share": fields.Share,
    "number above 0": fields.Positive,
    "number": fields.Factor,
    "count or share": values.HowMany,
    "count": values.Count,
    "whole number": values.Whole,
    "path": values.Source,
    "one or more names": values.Names,
}
PLAIN = {str: "text", bool: "true or false", int: "whole number", float: "number", Any: "value"}

# Models that several keys take. The others are named after their key.
TITLES = {
    "Wait": "Waits",
    "PerUser": "Numbers by user",
    "RateByUser": "Rates by user",
    "MeanByUser": "Mean waits by user",
    "Selection": "Selections",
    "TableFile": "A table and its format",
}


class Reference:
    """One section for each model, in the order in which keys lead to them."""

    def __init__(self) -> None:
        self.paths: dict[type[Settings], str] = {}
        self.listed: set[tuple[type, str]] = set()

    def sections(self, model: type[Settings], path: str = "") -> list[str]:
        hints, rows, known = get_type_hints(model, include_extras=True), [], set(self.paths)
        for name, field in model.model_fields.items():
            owner = next(base for base in model.__mro__ if name in base.__annotations__)
            if owner is TableFormat and model is not values.TableFile:
                continue
            if (owner, name) in self.listed:
                continue  # A layer does not repeat the keys of a network.
            self.listed.add((owner, name))
            key = field.alias or name
            kind = self.kind(hints[name], f"{path}.{key}".lstrip("."))
            meaning = field.description
            rows.append(f"| `{key}` | {kind} | {default(field)} | {one_line(meaning)} |")
        heading = (
            f"## {title(model, path)}\n\n{one_line(model.__doc__ or '')}"
            if path
            else "## Top level"
        )
        table = "\n".join(["| key | value | default | meaning |", "|---|---|---|---|", *rows])
        if not rows:
            shared = ", ".join(f"`{name}`" for name in model.model_fields)
            table = f"It takes {shared}, as described above."
        elif issubclass(model, TableFormat) and model is not values.TableFile:
            table += "\n\nIt also takes the keys of [a table's format](#a-table-and-its-format)."
        sections = [f"{heading}\n\n{table}\n"]
        for part in [part for part in self.paths if part not in known]:
            sections += self.sections(part, self.paths[part])
        return sections

    def kind(self, hint: Any, path: str) -> str:
        origin, parts = get_origin(hint), get_args(hint)
        if hint == values.TableSource:
            return f"path or {self.kind(values.TableFile, path)}"
        if hint == by_user.OneRateOrEach:
            return f"rate or {self.kind(by_user.RateByUser, path)}"
        if hint == by_user.OneMeanOrEach:
            return f"duration or {self.kind(by_user.MeanByUser, path)}"
        if hint == by_user.Friends:
            return "count or share"
        if hint == replicates.Replicates:
            return f"count, `auto` or {self.kind(replicates.AutoReplicates, path)}"
        if origin is Annotated:
            if any(isinstance(part, SkipJsonSchema) for part in parts):
                return "Python object"
            names = (
                name for name, kind in KINDS.items() if all(p in parts for p in get_args(kind))
            )
            return next(names, None) or self.kind(parts[0], path)
        if origin is Literal:
            return ", ".join(f"`{part}`" for part in parts)
        if origin is list:
            return f"a list: {self.kind(parts[0], f'{path}.N')}"
        if origin is dict:
            key = "name" if parts[0] is str else self.kind(parts[0], path)
            return f"{{{key}: {self.kind(parts[1], f'{path}.NAME')}}}"
        if parts:
            return " or ".join(self.kind(part, path) for part in parts if part is not NoneType)
        if hint in PLAIN:
            return PLAIN[hint]
        heading = title(hint, self.paths.setdefault(hint, path))
        anchor = re.sub(r"[^\w ]", "", heading).replace(" ", "-").lower()
        return f"[keys](#{anchor})"


def title(model: type[Settings], path: str) -> str:
    return TITLES.get(model.__name__, f"`{path}`")


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if isinstance(field.default, float):
        return f"`{field.default:g}`"
    return f"`{str(field.default).lower()}`" if isinstance(field.default, str | int) else ""


def one_line(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|")


def files() -> dict[str, str]:
    """The text of each generated file, by name."""
    return {
        "reference.md": "\n".join([HEAD, *Reference().sections(Scenario)]),
        "scenario.schema.json": json.dumps(Scenario.model_json_schema(), indent=2) + "\n",
    }


if __name__ == "__main__":
    for name, text in files().items():
        Path(__file__).with_name(name).write_text(text, encoding="utf-8", newline="\n")
