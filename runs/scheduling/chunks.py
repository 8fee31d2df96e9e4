"""Defines a chunk: a finished piece of work, in a form that can be sent and saved."""

import io
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

EVENT = np.dtype(
    [
        ("item", "i4"),
        ("replicate", "i8"),
        ("time", "f8"),
        ("user", "i4"),
        ("source", "i4"),
        ("state", "i1"),
    ]
)
SEED = np.dtype(
    [("item", "i4"), ("replicate", "i8"), ("user", "i4"), ("time", "f8"), ("accepted", "?")]
)
EXPOSURE = np.dtype(
    [("item", "i4"), ("replicate", "i8"), ("time", "f8"), ("source", "i4"), ("user", "i4")]
)


def records(dtype: "np.dtype[np.void]", *columns: Any) -> NDArray[Any]:
    """Make a record array from one column or constant for each field."""
    rows = np.empty(np.broadcast(*columns[:8]).shape, dtype)
    for name, column in zip(dtype.names or (), columns, strict=True):
        rows[name] = column
    return rows


@dataclass(frozen=True)
class Chunk:
    """Holds what some replicates of one strategy gave, for the items that ran together."""

    items: NDArray[np.int64]
    """These are the items' positions in the campaign."""
    replicates: NDArray[np.int64]
    counts: NDArray[np.int64]
    """The axes are replicates × items × user cells × measures × times."""
    shown: NDArray[np.int64]
    """The axes are replicates × items × user cells."""
    by_user: NDArray[np.int64]
    """This counts each user's adoptions in all, and is empty if users are not grouped."""
    runs: NDArray[Any]
    """The axes are replicates × items, and each measure has a named field."""
    events: NDArray[Any]
    seeds: NDArray[Any]
    exposures: NDArray[Any]
    measured: NDArray[np.float64]
    """This has what the job's probe found, as replicates × measures × times, or is empty."""
    last_event: NDArray[np.float64]
    seconds: NDArray[np.float64]
    checked: NDArray[np.int64]
    """This counts the cascades of the whole job in which SimPy confirmed the solver."""

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        for field in fields(self):
            np.save(stream, getattr(self, field.name), allow_pickle=False)
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Chunk":
        stream = io.BytesIO(data)
        return cls(*(np.load(stream, allow_pickle=False) for _ in fields(cls)))
