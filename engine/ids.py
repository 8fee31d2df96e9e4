"""Sorts, finds and hashes ids, which are text, so that no result depends on the order of rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recspread.common.errors import InputError, some

_TEXT = pd.api.types.pandas_dtype("str")


def as_ids(values: Any) -> "pd.Index[str]":
    """Turn one id or many into text, so that 10 and "10" are the same user."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        values = [values]
    if not isinstance(values, pd.Index | pd.Series | np.ndarray):
        values = np.array([str(value) for value in values], dtype=object)
    elif pd.api.types.is_integer_dtype(values.dtype):
        values = pa.array(values).cast(pa.large_string())
    return pd.Index(pd.array(values, dtype="str"))


def in_order(*groups: "pd.Index[str] | pd.Series[str]") -> "pd.Index[str]":
    """Return the distinct ids, shortest first and then alphabetically, so that 9 precedes 10."""
    ids = pc.unique(_joined(groups))
    return pd.Index(pd.array(ids.take(_order(ids)), dtype="str"))


def _order(ids: pa.Array) -> pa.Array:
    keys = pa.table({"length": pc.binary_length(ids), "id": ids})
    return pc.sort_indices(keys, [("length", "ascending"), ("id", "ascending")])


def _joined(groups: Iterable[Any]) -> pa.ChunkedArray:
    arrays = [pa.table({"id": as_ids(group).array})["id"] for group in groups]
    chunks = [chunk for array in arrays for chunk in array.chunks]
    return pa.chunked_array(chunks, pa.large_string())


def encoded(*groups: Any) -> tuple["pd.Index[str]", list[NDArray[np.int32]]]:
    """Return the ids `in_order`, and the `positions` of each group among them, in one pass."""
    ids = _joined(groups)
    codes = _small_numbers(ids)
    if codes is None:
        coded = ids.dictionary_encode().combine_chunks()
        distinct, codes = as_ids(coded.dictionary.to_pandas()), np.array(coded.indices)
        order = _order(coded.dictionary).to_numpy()
        known, places = distinct[order], np.argsort(order)
    else:
        is_used = np.zeros(codes.max(initial=0) + 1, bool)
        is_used[codes] = True
        known, places = as_ids(np.flatnonzero(is_used)), is_used.cumsum() - 1
    for rows in blocks(len(codes)):
        codes[rows] = places[codes[rows]]
    return known, np.split(codes, np.cumsum([*map(len, groups)])[:-1])


def _small_numbers(ids: pa.ChunkedArray) -> NDArray[np.int32] | None:
    """Return the ids as numbers if all are small ones, and otherwise None. 007 is no number.

    Most large networks number their users, which spares a hash table.
    """
    numbers = np.empty(len(ids), np.int32)
    for rows in blocks(len(ids)):
        try:
            part = ids[rows].cast(pa.int32())
        except pa.ArrowInvalid:
            return None
        numbers[rows] = part.to_numpy()
        # Any spelling but the plain one has a leading zero or a sign, and so sorts before "1".
        is_plain = pc.or_(pc.greater_equal(ids[rows], "1"), pc.equal(ids[rows], "0"))
        if not pc.all(is_plain).as_py():
            return None
    is_dense = len(ids) and numbers.min() >= 0 and numbers.max() < 4 * len(ids)
    return numbers if is_dense else None


def positions(known: "pd.Index[str]", ids: Any, missing: str) -> NDArray[np.int32]:
    """Return where each id stands in ``known``. If any is absent, raise ``missing`` and name it."""
    ids = as_ids(ids)
    if 100 * len(ids) < len(known):
        found = known.get_indexer(ids)  # pandas keeps its table, which suits repeated look-ups.
    else:
        matches = pc.index_in(pa.array(ids.array), value_set=pa.array(known.array))
        found = matches.fill_null(-1).to_numpy()
    if (found < 0).any():
        raise InputError(f"{missing}: {some(ids[found < 0].unique())}.")
    return np.array(found, dtype=np.int32)


def hashes(ids: Any) -> NDArray[np.uint64]:
    """Return a 64-bit SipHash of each id, which is the same in every process."""
    ids = as_ids(ids)
    hashed = np.empty(len(ids), np.uint64)
    for rows in blocks(len(ids)):
        hashed[rows] = pd.util.hash_array(ids[rows].to_numpy(dtype=object), categorize=False)
    return hashed


def blocks(rows: int, size: int = 100_000) -> list[slice]:
    """Split rows into slices, so that temporary values take less memory than the network itself."""
    return [slice(start, start + size) for start in range(0, rows, size)]


def named(names: Any, codes: NDArray[Any]) -> Any:
    """Turn positions in ``names`` into a column of text. A negative one becomes missing."""
    texts = pa.array(names.array if isinstance(names, pd.Index) else names, pa.large_string())
    return pd.array(texts.take(pa.array(codes, mask=codes < 0)), _TEXT)
