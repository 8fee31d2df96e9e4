"""Lists the commands, recommenders, result tables and public names, as sections of Markdown."""

import ast
import inspect
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import typer
import yaml

import recspread
from generating.docstrings import ROOT, markdown
from generating.keys import one_line
from recspread.analysis import figures
from recspread.cli import app
from recspread.recommenders import catalogue
from recspread.recommenders.described import meaning
from recspread.scenarios import bundled
from recspread.studies.registry import STUDIES
from recspread.studies.shared.described import MANIFEST

PUBLIC_MEMBERS = {
    "Interactions": "users items by_item ratings has_ratings scale activity popularity adopters "
    "column",
    "Network": "of to_igraph repeated first_contacts",
    "Recommender": "fit score",
    "Result": "verdict notes save",
    "Scenario": "checked",
    "Simulation": "run at adoption adoptions change changes reached state counts reach events seed "
    "set scale revive block unblock",
}


def table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [" | ".join(map(one_line, row)) for row in [headers, *rows]]
    header, *body = (f"| {line} |" for line in lines)
    return "\n".join([header, "|" + "---|" * len(headers), *body])


def commands() -> list[str]:
    sections = []
    for name, command in typer.main.get_command(app).commands.items():
        usage, options = ["recspread", name], []
        for parameter in command.params:
            if parameter.param_type_name == "argument":
                usage.append(parameter.metavar or parameter.name.upper())
            else:
                written = f"{parameter.opts[0]} {parameter.metavar or ''}".strip()
                default = f"[default: {parameter.default}]" if parameter.default else ""
                options.append((f"`{written}`", f"{parameter.help or ''} {default}"))
        sections.append(f"## `{' '.join(usage)}`\n\n{command.help}")
        if options:
            sections.append(table(["option", "meaning"], options))
    return sections


def bundled_scenarios() -> list[str]:
    rows = [
        (f"`{name}`", yaml.safe_load(path.read_bytes())["description"])
        for name, path in bundled.scenarios().items()
    ]
    return ["## Bundled scenarios\n\nNone needs a download.", table(["name", "shows"], rows)]


@cache
def recommender_classes() -> dict[str, ast.ClassDef]:
    """Read the classes from their source, since some cannot be imported without PyTorch."""
    modules = [ast.parse(path.read_bytes()) for path in (ROOT / "recommenders").rglob("*.py")]
    nodes = [node for module in modules for node in module.body]
    return {node.name: node for node in nodes if isinstance(node, ast.ClassDef)}


def defaults(class_name: str) -> dict[str, Any]:
    """Give a recommender's options with their defaults, the inherited ones first."""
    node, found = recommender_classes().get(class_name), {}
    if node is None:
        return found
    for base in reversed(node.bases):
        found |= defaults(ast.unparse(base))
    for part in node.body:
        if isinstance(part, ast.AnnAssign) and part.value:
            if not ast.unparse(part.annotation).startswith("ClassVar"):
                found[ast.unparse(part.target)] = ast.literal_eval(part.value)
        elif isinstance(part, ast.FunctionDef) and part.name == "__init__":
            names = [argument.arg for argument in [*part.args.args[1:], *part.args.kwonlyargs]]
            values = map(ast.literal_eval, [*part.args.defaults, *part.args.kw_defaults])
            found = dict(zip(names, values, strict=True))
    return found


def written(default: Any) -> str:
    if default is None:
        return ""
    return f"`{default:g}`" if isinstance(default, float) else f"`{default}`"


def recommenders() -> list[str]:
    sections = []
    for name, place in catalogue.BUILT_IN.items():
        class_name = place.partition(":")[2]
        about = markdown(ast.get_docstring(recommender_classes()[class_name]))
        sections.append(f"## `{name}`\n\n{about}")
        rows = [
            (f"`{option}`", written(default), meaning(name, option))
            for option, default in defaults(class_name).items()
        ]
        if rows:
            sections.append(table(["option", "default", "meaning"], rows))
    return sections


def meanings(kind: str, described: dict[str, str]) -> str:
    rows = [("`" + names.replace(", ", "`, `") + "`", text) for names, text in described.items()]
    return table([kind, "meaning"], rows)


def tables() -> list[str]:
    sections, manifest = [], ["## The manifest", "Every study writes these keys where they apply."]
    manifest.append(meanings("key", MANIFEST))
    for study in STUDIES.values():
        described = study.module("described")
        sections.append(f"## Tables of `{study.name}`")
        for name, description in described.TABLES.items():
            sections += [f"### {name}", description.about, meanings("column", description.columns)]
            if description.notes:
                sections.append(description.notes)
        manifest += [f"`{study.name}` adds these.", meanings("key", described.MANIFEST)]
    return [*sections, *manifest]


def call(name: str, function: Any) -> str:
    """Write a function's name and arguments, without their types."""
    parameters = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name != "self"
    ]
    return f"`{name}{inspect.Signature(parameters)}`".replace(repr(str), "str")


def bullet(name: str, member: Any) -> str:
    label = call(name, member) if callable(member) else f"`{name}`"
    return f"- {label}: {' '.join(markdown(member.__doc__).split())}"


def public_names() -> list[str]:
    sections = []
    for name in sorted(recspread.__all__, key=lambda name: (name[0].isupper(), name)):
        value = getattr(recspread, name)
        sections.append(f"## `{name}`")
        if inspect.isfunction(value) or name in ("Adoption", "Change", "Simulation"):
            sections.append(call(f"recspread.{name}", value))
        if name in STUDIES:
            summary, _, *lines = markdown(value.__doc__).splitlines()
            arguments = ["- `{}`: {}.".format(*line.split(": ", 1)) for line in lines]
            sections += [summary, "\n".join(arguments)]
        else:
            sections.append(markdown(value.__doc__))
        if members := PUBLIC_MEMBERS.get(name, "").split():
            sections.append("\n".join(bullet(member, getattr(value, member)) for member in members))
    return sections


def figure_functions() -> list[str]:
    bullets = [bullet(name, getattr(figures, name)) for name in figures.__all__]
    return ["## Figures", "These are in `recspread.analysis.figures`.", "\n".join(bullets)]
