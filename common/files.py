"""Opens users' files, which may be compressed or in any encoding, and hashes them."""

import bz2
import gzip
import hashlib
import lzma
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import chardet

from recspread.common.errors import InputError, some

_DETECTED_BYTES = 1 << 23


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


def read_text(
    path: Path,
    key: str,
    encoding: str | None = None,
    note: Callable[[str], None] = lambda sentence: None,
) -> bytes:
    """Give a text file as UTF-8, with accents in composed form. The encoding is detected."""
    with open_bytes(path, key) as stream:
        content = stream.read()
    if encoding is None and content.isascii() and b"\0" not in content:
        return content
    detected = encoding or _encoding_of(content)
    try:
        text = content.decode("utf-8" if detected == "ascii" else detected or "")
    except (UnicodeError, LookupError):
        raise InputError(
            f"{path} is not plain text: it holds control codes or mixes encodings. "
            "Save it as CSV in UTF-8, or give its `encoding`."
        ) from None
    if encoding is None and not str(detected).lower().startswith(("utf", "ascii")):
        note(
            f"{path.name} is not UTF-8 and was read as {detected}. "
            "If names look wrong, save it as UTF-8, or give its `encoding`."
        )
    # macOS and Windows spell the same accented letter with different code points.
    composed = unicodedata.normalize("NFC", text.removeprefix("\ufeff"))
    return content if detected == "utf-8" and composed == text else composed.encode()


def _encoding_of(content: bytes) -> str | None:
    # No program writes UTF-7, and ids such as +AGEAYgBj- would pass for it.
    found = chardet.detect(content, max_bytes=_DETECTED_BYTES, exclude_encodings=["utf-7"])
    return found["encoding"]


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def sha256_of_input(path: Path) -> str:
    stat = path.stat()
    return _remembered_sha256(path, stat.st_size, stat.st_ctime_ns)


@lru_cache(maxsize=256)
def _remembered_sha256(path: Path, size: int, changed: int) -> str:
    return sha256_of(path)
