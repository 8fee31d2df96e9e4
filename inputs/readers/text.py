"""A file, perhaps compressed, as blocks of numbered lines."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

BLOCK_SIZE = 1 << 23
MOST_LINES_IN_A_CELL = 100


@dataclass
class Lines:
    """An Arrow array of lines, and the number that each has in its file."""

    text: Any
    numbers: NDArray[np.int64]

    def without(self, unwanted: Any) -> "Lines":
        keep = ~np.asarray(unwanted)
        return self if keep.all() else Lines(self.text.filter(keep), self.numbers[keep])


def blocks_of_lines(stream: IO[str]) -> Iterator[Lines]:
    """Read a block at a time, so that memory follows the columns kept and not the file's size."""
    first = 1
    while block := stream.read(BLOCK_SIZE) + stream.readline():
        block += _rest_of_quoted_cell(stream, block)
        # macOS and Windows spell the same accented letter with different code points.
        block = unicodedata.normalize("NFC", block.removesuffix("\n"))
        text = pc.split_pattern(pa.array([block], pa.large_string()), "\n").flatten()
        yield Lines(text, np.arange(first, first + len(text)))
        first += len(text)


def _rest_of_quoted_cell(stream: IO[str], block: str) -> str:
    rest, quotes = "", block.count('"')
    for _ in range(MOST_LINES_IN_A_CELL):
        if (quotes + rest.count('"')) % 2 == 0:
            break
        rest += stream.readline()
    return rest
