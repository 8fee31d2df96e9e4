"""Turns pydantic's complaints into one message about one key."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from recspread.common.errors import Key, KeyedError, suggest


def explain(error: ValidationError, values: Any) -> tuple[Key, str]:
    """Return the key and the reason of the most specific complaint, in the user's own terms."""
    complaints = []
    for detail in error.errors():
        key, cause = _key_in(values, detail["loc"]), detail.get("ctx", {}).get("error")
        if isinstance(cause, KeyedError):
            key, reason = (*key, *cause.key), cause.reason
        elif cause is not None:
            reason = str(cause)
        elif detail["type"] == "missing":
            key, reason = (*key, str(detail["loc"][-1])), "This key is needed."
        elif detail["type"] == "literal_error":
            choices = detail["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            reason = f"{detail['input']!r} is not allowed. {suggest(str(detail['input']), choices)}"
        elif detail["type"] in ("model_type", "dict_type"):
            reason = "This takes keys, written as `key: value` with a space after the colon."
        else:
            rule = detail["msg"].replace("Input should", "This must")
            reason = f"{rule}, not {detail['input']!r:.60}."
        complaints.append((key, reason))
    # A value that may have several forms draws one complaint for each.
    first = complaints[0][0]
    related = [complaint for complaint in complaints if complaint[0][: len(first)] == first]
    return max(related, key=lambda complaint: len(complaint[0]))


def _key_in(values: Any, location: tuple[int | str, ...]) -> Key:
    """Return the parts of a location that the user wrote, without those that pydantic adds."""
    key = []
    for part in location:
        if isinstance(values, Mapping):
            values = {str(name): value for name, value in values.items()}
            if str(part) not in values:
                continue
            values = values[str(part)]
        elif isinstance(values, list | tuple) and isinstance(part, int):
            values = values[part]
        else:
            continue
        key.append(str(part))
    return tuple(key)
