"""The keys that say how a file is written, for when its content leaves that open.

Questions and their answers
---------------------------

A file that can be read in two ways with different results is refused, with the line of YAML that
settles it. These keys go under ``network``, ``data`` or ``log``. Any other table takes them beside
its file, as in ``users: {file: people.csv, separator: ";"}``.

- ``separator`` settles rows that split in two ways, such as ``a b 1,5``, or seeds such as
  ``Ann Lee`` with no header.
- ``skip`` and ``header`` settle a first line that may be a title, a header, a count of nodes and
  edges, or data.
- ``footer`` settles a last row that may be a remark, or a total that does not add up.
- ``encoding`` settles a file with too little text to show its encoding; a note names any guess
  other than UTF-8
  or UTF-16.
- ``decimal`` settles a file whose only numbers are like ``1,234``.
- ``dates`` settles dates that are all like ``01/02/2024``, and numbers that may be dates.
- ``ids`` settles one number in two spellings, such as ``100000`` and ``1e+05``, or ids such as
  ``1.305``.
- ``missing`` settles a word such as ``NULL`` for an id in many rows.
- ``columns`` settles a column whose role is unclear, or an unread one that may be a weight, a time
  or a rating.
- ``min_rating`` settles ratings beyond 10, or a few beyond the scale of the rest.
- ``network.reverse`` and ``network.directed`` settle ``follower`` and ``followee``, with no
  direction
  given.
- ``network.layout`` settles numbers that may be edges, a matrix or lists of friends.
"""

import codecs
from typing import Annotated, Literal

from pydantic import Field, field_validator

from recspread.common.errors import InputError
from recspread.engine.settings import Settings

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_DATE_FORMS = "day_first", "month_first", "spreadsheet", "numbers"


class TableFormat(Settings):
    """How a table is written. A message says which key to set, if one is needed."""

    separator: Annotated[str, Field(min_length=1)] | None = None
    """What stands between cells, such as `";"`, `tab` or `space`."""
    header: bool | None = None
    """Whether the first row names the columns."""
    skip: Annotated[int, Field(ge=0, le=100_000)] | None = None
    """How many lines stand above the table, such as its title."""
    footer: Annotated[int, Field(ge=0)] | None = None
    """How many rows to leave out at the end, such as totals. With 0, no row counts as a total."""
    encoding: str | None = None
    """The text's encoding, such as `utf-8` or `cp1252`."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark of numbers."""
    dates: str | None = None
    """How times are written: `day_first` or `month_first` for 01/02/2024, `spreadsheet` for day
    numbers, `numbers` for plain times, or a pattern such as `%d.%m.%Y %H:%M`."""
    ids: Literal["text", "numbers"] | None = None
    """With `numbers`, the ids `100000`, `100000.0` and `1e+05` are one. With `text`, each is kept
    as written."""
    missing: list[str] | None = None
    """Words such as `NULL` that stand for no id, so that their rows are left out. With `[]`, they
    are ids like any other."""

    @field_validator("separator")
    @classmethod
    def _is_a_mark(cls, separator: str) -> str:
        if set(separator) & set('"\r\n'):
            raise InputError("A quotation mark or a line break cannot separate cells.")
        return _SEPARATORS.get(separator, separator)

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, encoding: str) -> str:
        try:
            "".encode(codecs.lookup(encoding).name)
        except LookupError:
            raise InputError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from None
        return encoding

    @field_validator("dates")
    @classmethod
    def _is_a_form_of_dates(cls, dates: str) -> str:
        if dates not in _DATE_FORMS and "%" not in dates:
            raise InputError(f"Choose {', '.join(_DATE_FORMS)} or a pattern such as %d.%m.%Y.")
        return dates


FORMAT_KEYS = list(TableFormat.model_fields)
AS_IT_COMES = TableFormat.model_construct()
