"""Notes and caveats lose the users that they quote.

A message quotes whatever it takes from the data, with `repr` or `some`. Such a quotation is left
out unless the words before it show that it holds something else, so a new message is safe from the
start. Saved results keep the wording of their release, so add to these patterns and remove none.
"""

import re
from ast import literal_eval
from collections.abc import Collection

from recspread.studies.shared.privacy.people import People

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_QUOTATION = re.compile(
    rf"(?<![^\s(])(?:{_QUOTED})(?:, (?:{_QUOTED}))*(?:, \.\.\.)?(?=[\s.,;:)]|$)"
)
_BEFORE_OTHER_THINGS = re.compile(
    r"(items that are not spread were left out:|have a launch, but are not in the log:"
    r"|items does not describe [\d,]+ items? of \S+ such as|^item\.\S+ holds"
    r"|rank items for a user:|Nobody adopted under|\bSheet|was read for \S+ not"
    r"|^Sources such as|were taken to name users such as) $"
)
_BEFORE_COLUMNS = re.compile(
    r"(\bfrom|Content flows from .* to|\bValues .* in|\bunder|known by their|were not used:"
    r"|\b(line|row) \d+:) $"
)
# A table of attributes always has its first row taken as the header, even if that row is a user's.
_ATTRIBUTES_HEADER = re.compile(r": user from $")
_NAME_FOR_USERS = re.compile(r"(?i)user|(\b|_)u?id\b|mail|name|node|member|account|customer|msno")

_GAP = "\0"
_AROUND_GAPS = {
    r" The network has (ids such as \0; the data, )?\0\.": "",
    r": the target has \0; the source, \0": "",
    r",? (such as|starting with) \0": "",
    r"(names no adopter): \0": r"\1",
    r"(^|: )\0( in .* was read as data)": r"\1A row\2",
    r"\0 holds \0": "a cell cannot be read",
    r"holds \0": "holds something else",
    r"the point in \0": "the point in a number",
    r"(from|to|in|under) \0": r"\1 a column",
    r"\0": "(left out)",
}
# igraph does not quote what it takes from a file, so nothing in its warnings can be told apart.
_FROM_IGRAPH = re.compile(r"(?is)\bIn (.+?\.(?:graphml|gml|net|pajek)(?:\.\w+)?): .*")


def without_users(sentence: str, people: People) -> str:
    """Return the sentence without its examples of users, and reworded where they stood."""
    sentence = _FROM_IGRAPH.sub(r"Reading \1 gave a warning, which is in manifest.json.", sentence)
    columns = [
        name
        for match in _QUOTATION.finditer(sentence)
        if _BEFORE_COLUMNS.search(sentence[: match.start()])
        for name in _values(match[0])
    ]
    # One user among the columns' names shows that a row of data was taken for the header.
    is_header = not are_personal(columns, people)

    def kept(match: re.Match[str]) -> str:
        before = sentence[: match.start()]
        if _BEFORE_OTHER_THINGS.search(before):
            return match[0]
        if _ATTRIBUTES_HEADER.search(before) and not _NAME_FOR_USERS.search(match[0]):
            return _GAP
        if is_header and _BEFORE_COLUMNS.search(before):
            return re.sub(_QUOTED, lambda name: _if_a_name(name[0]), match[0])
        return _GAP

    text = _QUOTATION.sub(kept, sentence)
    for pattern, replacement in _AROUND_GAPS.items():
        text = re.sub(pattern, replacement, text)
    return text


def are_personal(names: Collection[str], people: People) -> bool:
    """Say whether any of these supposed names of columns is a user, or an e-mail address."""
    return bool(names) and (any("@" in name for name in names) or bool(people.among(names)))


def looks_like_an_id(name: str) -> bool:
    """Say whether a column's name has more digits than ``node1`` or ``plays_2024`` does."""
    return sum(map(str.isdigit, name)) > 4 or not any(map(str.isalpha, name))


def _if_a_name(quoted: str) -> str:
    return _GAP if looks_like_an_id(quoted) else quoted


def _values(quotation: str) -> list[str]:
    return [_unquoted(quoted) for quoted in re.findall(_QUOTED, quotation)]


def _unquoted(quoted: str) -> str:
    try:
        return str(literal_eval(quoted))
    except (SyntaxError, ValueError):  # The marks were part of something else, such as a file name.
        return quoted[1:-1]
