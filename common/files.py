"""Opens users' files, which may be compressed or in any encoding, and hashes them."""

import bz2
import gzip
import hashlib
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import chardet

from recspread.common.errors import InputError, some

BYTES_FOR_ENCODING = 1 << 23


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
def open_text(
    path: Path, key: str, note: Callable[[str], None] = lambda sentence: None
) -> Iterator[IO[str]]:
    """The file's text with plain line ends."""
    with open_bytes(path, key) as stream:
        start = stream.read(BYTES_FOR_ENCODING)
        stream.seek(0)
        encoding = chardet.detect(start, max_bytes=BYTES_FOR_ENCODING)["encoding"]
        unreadable = InputError(
            f"{path} is not plain text: it holds control codes or mixes encodings. "
            "Save it as CSV in UTF-8."
        )
        if encoding is None:
            raise unreadable
        encoding = encoding.replace("ascii", "utf-8")  # Only the start is known to be ASCII.
        if not encoding.lower().startswith("utf"):
            note(
                f"{path.name} is not UTF-8 and was read as {encoding}. "
                "If names look wrong, save it as UTF-8."
            )
        try:
            yield io.TextIOWrapper(stream, encoding)
        except UnicodeError as error:
            raise unreadable from error


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def sha256_of_input(path: Path) -> str:
    stat = path.stat()
    return _remembered_sha256(path, stat.st_size, stat.st_ctime_ns)


@lru_cache(maxsize=256)
def _remembered_sha256(path: Path, size: int, changed: int) -> str:
    return sha256_of(path)
