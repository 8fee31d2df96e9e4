"""Relabels a sweep's values, which are also columns of every table and words in the verdict."""

import json
import re
from typing import Any

import pandas as pd

from recspread.output.result import Result
from recspread.studies.shared.privacy.settings import LeftOut, SettingsFilter


class SweptLabels:
    """Decides what the page calls each swept key, and each value that it may not show as it is."""

    def __init__(self, result: Result, settings: SettingsFilter) -> None:
        self.keys: dict[str, str] = {
            key: settings.key(key) for key in result.manifest.get("swept", [])
        }
        self._values = {key: _labels(result.points[key], key, settings) for key in self.keys}

    def relabel(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return the table with the page's names for its swept columns and their values."""
        columns = {
            key: table[key].map(labels).astype("str")
            for key, labels in self._values.items()
            if labels and key in table
        }
        return table.assign(**columns).rename(columns=self.keys)

    def reword(self, sentence: str) -> str:
        """Relabel the values that follow their key, since alone an id may be any other word."""
        for key, labels in self._values.items():
            sentence = _with_labels(sentence, key, labels)
        for key, shown in self.keys.items():
            if shown != key:
                sentence = shown.join(re.split(rf"{re.escape(key)}(?!\w)", sentence))
        return sentence


def _with_labels(sentence: str, key: str, labels: dict[str, str]) -> str:
    present = sorted((label for label in labels if label in sentence), key=len, reverse=True)
    if not present:
        return sentence
    value = re.compile(rf"(?:{'|'.join(map(re.escape, present))})(?!\w)")
    series = rf"({re.escape(key)}\W+?)((?:{value.pattern}(?:, | and | or | to )?)+)"

    def relabelled(match: re.Match[str]) -> str:
        return match[1] + value.sub(lambda found: labels[found[0]], match[2])

    return re.sub(series, relabelled, sentence)


def _labels(column: pd.Series, key: str, settings: SettingsFilter) -> dict[str, str]:
    """Map each of a column's values to a distinct label, unless all can stay as they are."""
    if pd.api.types.is_numeric_dtype(column):
        return {}
    values = {text: _parsed(text) for text in column.unique()}
    shown = {text: settings.to_show(value, tuple(key.split("."))) for text, value in values.items()}
    if shown == values:
        return {}
    labels = {text: _written(value) for text, value in shown.items()}
    if len(set(labels.values())) == len(labels):
        return labels
    # The number goes first, since figures cut long labels short.
    return {text: f"#{at}: {label}" for at, (text, label) in enumerate(labels.items(), start=1)}


def _parsed(text: str) -> Any:
    """Read a value that a table holds as JSON. Plain text is held as it is."""
    try:
        return json.loads(text) if text.startswith(("[", "{")) or text == "null" else text
    except ValueError:
        return text


def _written(value: Any) -> str:
    if isinstance(value, LeftOut):
        return value.size
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_written(part)}" for name, part in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_written, value)) + "]"
    return value if isinstance(value, str) else json.dumps(value)
