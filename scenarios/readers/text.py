"""A file, perhaps compressed or a spreadsheet, as blocks of numbered lines."""

import bz2
import gzip
import io
import lzma
import unicodedata
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import chardet
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from recspread.engine.errors import InputError, some
from recspread.scenarios.readers.contents import Reading

BLOCK_SIZE = 1 << 23
MOST_LINES_IN_A_CELL = 100
SPREADSHEETS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}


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
    """The file's text with plain line ends; for a spreadsheet, its first table as CSV."""
    with open_bytes(path, key) as stream:
        if format_of(path) in SPREADSHEETS:
            yield io.StringIO(_sheet_as_csv(stream, path, reading), newline=None)
            return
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


def _sheet_as_csv(stream: IO[bytes], path: Path, reading: Reading) -> str:
    from python_calamine import CalamineError

    try:
        with warnings.catch_warnings():
            # pandas leaves this argument out, and merged cells play no part here.
            warnings.filterwarnings("ignore", ".*load_merged_cells", DeprecationWarning)
            sheets = pd.read_excel(
                stream, None, header=None, dtype=object, na_filter=False, engine="calamine"
            )
    except CalamineError as error:
        raise InputError(f"{path} is not a spreadsheet ({error}). Save it again.") from error
    # A cover sheet holds a column of remarks at most.
    name = max(sheets, key=lambda name: min(sheets[name].shape[1], 2))
    sheet = sheets.pop(name)
    if sheets:
        reading.notes.append(f"Only sheet {name!r} of {path.name} was read, not {some(sheets)}.")
    return sheet.to_csv(header=False, index=False)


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
