"""Reads ids as text, and asks where one user may have two ids, or many users one."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from recspread.common.errors import InputError
from recspread.common.wording import count
from recspread.inputs.readers.numbers import GAPS
from recspread.inputs.readers.tables import InputTable

MISSING_WORDS = [
    *GAPS,
    *("Null", "None", "none"),
    *("<NA>", "\\N", "nil", "undefined", "unknown", "Unknown", "?", "-", "#REF!", "#VALUE!"),
]
_IN_THOUSANDS = r"[1-9]\d{0,2}([,. ]\d{3}){1,2}"
_RESPELT = rf"{_IN_THOUSANDS}|\d+\.0+|\d(\.\d+)?[eE]\+\d\d"
_ROUNDED = r"\d\.\d+[eE]\+(1[1-9]|[2-9]\d)"
_FEWEST_FOR_A_HUB, _LONGEST_ODD_ID = 5, 24


def settle_ids(table: InputTable, *roles: str) -> None:
    """Turn columns into ids, in place. They name one kind of thing, as an edge's two ends do.

    Rows whose id is a word that the format calls missing are removed from the table.
    """
    if table.form.missing:
        is_missing = np.any([table.text(role).isin(table.form.missing) for role in roles], axis=0)
        table.drop(is_missing)
        table.note(
            f"Left out {count(int(is_missing.sum()), 'row')} of {table.short_name} with no id."
        )
    for role in roles:
        table.cells[role] = table.ids(role)
    columns = [table.cells[role] for role in roles]
    odd = pd.concat([_odd_ones(ids) for ids in columns])
    if odd.empty:
        return
    counts = odd.value_counts()
    if table.form.missing is None:
        _ask_about_hub(table, counts, columns)
    if table.form.ids == "numbers":
        for role in roles:
            table.cells[role] = spelt_plainly(table.cells[role])
    elif table.form.ids is None and (numbers := _plain_spellings(counts.index)):
        _ask_about_spellings(table, numbers, columns)


def spelt_plainly(ids: pd.Series) -> pd.Series:
    """Write ids such as ``1e+05`` as plain numbers. Empty cells stay empty."""
    numbers = _plain_spellings(pd.Index(_odd_ones(ids.dropna()).unique()))
    return ids.map(numbers).fillna(ids).astype("str")


def check_same_spelling(users: "pd.Index[str]", others: "pd.Index[str]", key: str) -> None:
    """Refuse if ``key`` has a user such as ``1e+05``, and another file that user as ``100000``."""
    for written, plain in _plain_spellings(pd.Index(_odd_ones(users.to_series()))).items():
        if written not in others and plain in others:
            raise InputError(
                f"The user {plain} is spelt {written!r} in {key}, and would count as two. Under "
                f"{key}, add `ids: numbers`, or `ids: text` if they are two."
            )


def _plain_spellings(ids: "pd.Index[str]") -> dict[str, str]:
    def plain(text: str) -> str:
        is_in_thousands = re.fullmatch(_IN_THOUSANDS, text)
        return re.sub(r"\D", "", text) if is_in_thousands else f"{Decimal(text):.0f}"

    return {text: plain(text) for text in ids[ids.str.fullmatch(_RESPELT)]}


def _odd_ones(ids: pd.Series) -> pd.Series:
    """Give the ids that may be at fault, so that the checks need not look at the many others."""
    text = pa.array(ids)
    are_long = len(ids) and pc.min(pc.binary_length(text)).as_py() > _LONGEST_ODD_ID
    if are_long or pc.all(pc.ascii_is_decimal(text)).as_py():
        return ids.head(0)
    starts_with_digit = pc.and_(pc.greater_equal(text, "0"), pc.less(text, ":"))
    is_odd = pc.and_not(starts_with_digit, pc.ascii_is_alnum(text))
    odd: pd.Series = ids[ids.isin(MISSING_WORDS) | np.asarray(is_odd)]
    return odd


def _ask_about_hub(table: InputTable, odd_counts: pd.Series, columns: list[pd.Series]) -> None:
    words = odd_counts[odd_counts.index.isin(MISSING_WORDS)]
    if words.empty or words.iloc[0] == 1:
        return
    others = pd.concat(columns).value_counts().drop(words.index)
    is_common = words.iloc[0] >= _FEWEST_FOR_A_HUB and words.iloc[0] > 3 * others.mean()
    if is_common or others.index.str.isdecimal().all():
        cure = table.kind.settle(f"missing: ['{words.index[0]}']", "missing: []")
        raise InputError(
            f"In {table.name}, {words.index[0]!r} stands for an id {words.iloc[0]:,} times. It may "
            f"mark a missing one, and would then join all those rows. Leave them out, or keep it "
            f"as an id. {cure}"
        )


def _ask_about_spellings(
    table: InputTable, numbers: dict[str, str], columns: list[pd.Series]
) -> None:
    spellings = pd.Series(numbers)
    if len(rounded := spellings.index[spellings.index.str.fullmatch(_ROUNDED)]):
        raise InputError(
            f"{table.name} has ids such as {rounded[0]!r}, which have lost digits as numbers, so "
            "different ones may have merged. Export them as text. To take them as they are: "
            + table.kind.settle("ids: text")
        )
    is_twice = spellings.duplicated() | spellings.isin(pd.concat(columns).unique())
    if len(twice := spellings[is_twice]):
        raise InputError(
            f"{table.name} spells the number {twice.iloc[0]} in two ways, also as "
            f"{twice.index[0]!r}. They may be one id or two. "
            + table.kind.settle("ids: numbers", "ids: text")
        )
    table.note(
        f"Ids in {table.short_name} such as {spellings.index[0]!r} look like reformatted numbers. "
        "They were kept as written; `ids: numbers` reads them as plain numbers."
    )
