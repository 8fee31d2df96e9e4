"""A file, perhaps compressed, as blocks of numbered lines."""

import bz2
import gzip
import io
import lzma
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recspread.engine.errors import InputError, some
from recspread.scenarios.readers.contents import Reading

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


def _open_zipped(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX")]
        names = [name for name in names if not name.endswith("/")]
        if len(names) != 1:
            raise InputError(
                f"{path} holds {len(names)} files ({some(names)}). "
                "Unpack it, and name the folder or the one file."
            )
        return archive.open(names[0])


_UNPACKERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zipped,
}


def unpacked_name(path: Path) -> Path:
    """``blogs.gml`` for ``data/Blogs.GML.gz``."""
    name = Path(path.name.lower())
    return name.with_suffix("") if name.suffix in _UNPACKERS else name


def format_of(path: Path) -> str:
    return unpacked_name(path).suffix


@contextmanager
def open_bytes(path: Path, key: str) -> Iterator[IO[bytes]]:
    """The unpacked bytes. A failure to read them names the scenario key that gave the path."""
    if not path.is_file():
        problem = "is a folder, not a file" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {problem}. Check {key}.")
    try:
        unpack = _UNPACKERS.get(path.suffix.lower())
        with unpack(path) if unpack else path.open("rb") as stream:
            yield stream
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path} cannot be read: {error}. Copy or export it again.") from error


@contextmanager
def open_text(path: Path, key: str, reading: Reading) -> Iterator[IO[str]]:
    """The file's text with plain line ends."""
    with open_bytes(path, key) as stream:
        start = stream.read(BLOCK_SIZE)
        stream.seek(0)
        encoding = chardet.detect(start, max_bytes=BLOCK_SIZE)["encoding"]
        unreadable = InputError(
            f"{path} is not plain text: it holds control codes or mixes encodings. "
            "Save it as CSV in UTF-8."
        )
        if encoding is None:
            raise unreadable
        encoding = encoding.replace("ascii", "utf-8")  # Only the start is known to be ASCII.
        if not encoding.lower().startswith("utf"):
            reading.notes.append(
                f"{path.name} is not UTF-8 and was read as {encoding}. "
                "If names look wrong, save it as UTF-8."
            )
        try:
            yield io.TextIOWrapper(stream, encoding)
        except UnicodeError as error:
            raise unreadable from error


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
