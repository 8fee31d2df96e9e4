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
_IN_THOUSANDS = r"[1-9]\d{0,2}(?:[,. ]\d{3}){1,2}"
_FULL_WIDTH = "[\uff10-\uff19]+"
_RESPELT = rf"{_IN_THOUSANDS}|\d+[.,]0+|\d(?:\.\d+)?[eE]\+\d\d|{_FULL_WIDTH}"
_ROUNDED = r"\d\.\d+[eE]\+(1[1-9]|[2-9]\d)"
_FEWEST_FOR_A_HUB, _LONGEST_ODD_ID = 5, 24


def settle_ids(table: InputTable, *roles: str) -> bool:
    """Turn columns into ids, in place, and say whether their numbers are to be spelt plainly.

    The columns name one kind of thing, as an edge's two ends do. Rows whose id is a word that the
    format calls missing are removed from the table.
    """
    form = table.form
    if form.missing:
        is_missing = np.any([table.text(role).isin(form.missing) for role in roles], axis=0)
        table.drop(is_missing)
        table.note(f"Left out {count(is_missing.sum(), 'row')} of {table.short_name} with no id.")
    for role in roles:
        table.cells[role] = table.ids(role)
    columns = [table.cells[role] for role in roles]
    if all(_odd_ones(ids).empty for ids in columns):
        return form.ids == "numbers"
    counts = pd.concat(columns).value_counts()
    if form.missing is None:
        _ask_about_hub(table, counts)
    are_numbers = form.ids == "numbers" if form.ids else _are_respelt(table, counts.index)
    for role in roles if are_numbers else ():
        table.cells[role] = spelt_plainly(table.cells[role])
    return are_numbers


def spelt_plainly(ids: pd.Series) -> pd.Series:
    """Write ids such as ``1e+05`` as plain numbers. Empty cells stay empty."""
    return ids.map(_plain_spellings(ids.dropna())).astype("str").fillna(ids)


def check_same_spelling(users: "pd.Index[str]", others: "pd.Index[str]", key: str) -> None:
    """Refuse if ``key`` has a user such as ``1e+05``, and another file that user as ``100000``."""
    for written, plain in _plain_spellings(pd.Series(users)).items():
        if written not in others and plain in others:
            raise InputError(
                f"The user {plain} is spelt {written!r} in {key}, and would count as two. Under "
                f"{key}, add `ids: numbers`, or `ids: text` if they are two."
            )


def _plain_spellings(ids: pd.Series) -> pd.Series:
    """Give the plain spelling of each whole number that is written otherwise, indexed by that."""

    def plain(text: str) -> str:
        is_in_thousands = re.fullmatch(_IN_THOUSANDS, text)
        number = re.sub(r"\D", "", text) if is_in_thousands else text.replace(",", ".")
        return re.sub(r"\.0*$", "", f"{Decimal(number):f}")

    written = [text for text in _odd_ones(ids).unique() if text not in MISSING_WORDS]
    numbers = pd.Series(map(plain, written), pd.Index(written, dtype="str"), dtype="str")
    return numbers[numbers.str.isdecimal()]


def _odd_ones(ids: pd.Series) -> pd.Series:
    """Give the words for a missing id and the respelt numbers. Quick tests rule most ids out."""
    text = pa.array(ids)
    are_long = len(ids) and pc.min(pc.binary_length(text)).as_py() > _LONGEST_ODD_ID
    if are_long or pc.all(pc.ascii_is_decimal(text)).as_py():
        return ids.head(0)
    starts_with_letter = pc.and_(pc.greater_equal(text, "A"), pc.less(text, "\uff10"))
    marked = ids[~np.asarray(pc.or_(starts_with_letter, pc.ascii_is_alnum(text)))]
    respelt = marked[marked.str.fullmatch(_RESPELT)]
    odd: pd.Series = pd.concat([ids[ids.isin(MISSING_WORDS)], respelt])
    return odd


def _ask_about_hub(table: InputTable, counts: pd.Series) -> None:
    is_word = counts.index.isin(MISSING_WORDS)
    words, others = counts[is_word], counts[~is_word]
    if words.empty or words.iloc[0] == 1:
        return
    is_common = words.iloc[0] >= _FEWEST_FOR_A_HUB and words.iloc[0] > 3 * others.mean()
    if is_common or others.index.str.fullmatch(rf"\d+|{_RESPELT}").all():
        cure = table.kind.settle(f"missing: ['{words.index[0]}']", "missing: []")
        raise InputError(
            f"In {table.name}, {words.index[0]!r} stands for an id {words.iloc[0]:,} times. It may "
            f"mark a missing one, and would then join all those rows. Leave them out, or keep it "
            f"as an id. {cure}"
        )


def _are_respelt(table: InputTable, ids: "pd.Index[str]") -> bool:
    """Say whether all the ids are whole numbers, which a program has saved in another spelling."""
    numbers = _plain_spellings(pd.Series(ids))
    written, cure = numbers.index, table.kind.settle("ids: numbers", "ids: text")
    if len(rounded := written[written.str.fullmatch(_ROUNDED)]):
        raise InputError(
            f"{table.name} has ids such as {rounded[0]!r}, which have lost digits as numbers, so "
            "different ones may have merged. Export them as text. To take them as they are: "
            + table.kind.settle("ids: text")
        )
    if len(twice := numbers[numbers.duplicated() | numbers.isin(ids)]):
        raise InputError(
            f"{table.name} spells the number {twice.iloc[0]} in two ways, also as "
            f"{twice.index[0]!r}. They may be one id or two. {cure}"
        )
    if numbers.empty:
        return False
    found = f"Ids in {table.short_name} such as {written[0]!r} look like reformatted numbers."
    if not (ids.str.isdecimal() | ids.isin(written) | ids.isin(MISSING_WORDS)).all():
        table.note(f"{found} They were kept as written; `ids: numbers` reads them as numbers.")
        return False
    if len(unclear := written[written.str.fullmatch(r"[1-9]\d{0,2}\.\d{3}")]):
        raise InputError(
            f"{table.name} has ids such as {unclear[0]!r}, whose point may separate thousands, or "
            f"be part of the id. {cure}"
        )
    table.note(f"{found} They were read as plain numbers; `ids: text` keeps them as written.")
    return True
