"""YAML as plain text, lists and mappings, with the line of every key.

Scalars stay text and the schema converts them, because YAML's own guesses go wrong: it reads
``1e-3`` as text, the id ``no`` as false and ``010`` as 8.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import yaml

from recspread.common.errors import InputError, Key

MOST_BYTES = 2_000_000
MOST_VALUES = 300_000
MOST_DEPTH = 20


@dataclass
class Document:
    value: Any = None
    lines: dict[Key, int] = field(default_factory=dict)


def parse(text: str, name: str, scalar: Callable[[str], str] = str, at: Key = ()) -> Document:
    """``at`` is the key of the scenario that the text is the value of."""
    if len(text) > MOST_BYTES:
        raise InputError(f"{name} is over the limit of 2 MB. Put long lists of users in a file.")
    document, visited = Document(), itertools.count(1)

    def fail(node: yaml.Node, problem: str) -> InputError:
        return InputError(f"{name}, line {node.start_mark.line + 1}: {problem}")

    def convert(node: yaml.Node, key: Key) -> Any:
        document.lines.setdefault(key, node.start_mark.line + 1)
        if next(visited) > MOST_VALUES or len(key) > MOST_DEPTH:
            raise fail(node, f"The limits are {MOST_VALUES:,} values, {MOST_DEPTH} levels deep.")
        if not node.tag.startswith("tag:yaml.org,2002:") or "python" in node.tag:
            raise fail(node, "Tags are not allowed. Put quotes around text that starts with '!'.")
        if isinstance(node, yaml.ScalarNode):
            is_swept = len(place := (*at, *key)) == 3 and place[0] == "sweep"
            return None if is_swept and node.tag.endswith(":null") else scalar(node.value)
        if isinstance(node, yaml.SequenceNode):
            return [convert(part, (*key, str(row))) for row, part in enumerate(node.value)]
        mapping: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for label, part in node.value:
            if label.tag.endswith(":merge"):  # `<<: *base` adds the keys that are not given here.
                for base in part.value if isinstance(part, yaml.SequenceNode) else [part]:
                    if not isinstance(base, yaml.MappingNode) or base is node:
                        raise fail(label, "`<<` takes another mapping, or a list of them.")
                    merged = convert(base, key) | merged
                continue
            if not isinstance(label, yaml.ScalarNode):
                raise fail(label, "A key must be plain text.")
            if label.value in mapping:
                raise fail(label, f"The key {label.value!r} is given twice.")
            document.lines[*key, label.value] = label.start_mark.line + 1
            is_null = part.tag.endswith(":null") and not (
                label.value in ("id", "item", "users") and part.value
            )
            mapping[label.value] = None if is_null else convert(part, (*key, label.value))
        return merged | mapping

    try:
        # Editors and web pages slip no-break spaces into indentation.
        root = yaml.compose(text.replace("\N{NO-BREAK SPACE}", " "), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        tabs = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        raise InputError(
            f"{name}, line {line}: This is not valid YAML: {error.problem}.{tabs}"
        ) from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{name} is not valid YAML: {str(error).splitlines()[0]}.") from None
    document.value = None if root is None else convert(root, ())
    return document
