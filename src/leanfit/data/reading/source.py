"""Open a path or standard input, unpack it if it is compressed, and keep within the limits."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from typing import Any, BinaryIO

from leanfit.data import limits
from leanfit.data.limits import unreadable
from leanfit.data.wording import listing, quoted
from leanfit.errors import InputError

ZIP = b"PK\x03\x04"
_READ_BYTES = 2**24
# These members of an archive are hidden files, folders or documentation.
_NO_TABLE = re.compile(r"(?i)(^|/)(\.[^./]|readme|licen[cs]e(\.txt)?$)|(/|\.(pdf|md|docx?|names))$")


def open_file(given: str) -> BinaryIO:
    """Open a stream that can be read again. Only a pipe or a packed file is held in memory."""
    try:
        stream = _in_memory(sys.stdin.buffer) if given == "-" else _open_path(given)
    except OSError as error:
        raise unreadable(f"Cannot read {given}: {error.strerror or error}.") from None
    for signature, unpack in _UNPACKERS.items():
        if starts_with(stream, signature):
            stream = _unpacked(stream, unpack, given)
    return stream


def starts_with(stream: BinaryIO, pattern: bytes) -> bool:
    start = stream.read(2**18)  # The comments of an ARFF file can be long.
    stream.seek(0)
    return bool(re.match(pattern, start))


def _open_path(given: str) -> BinaryIO:
    path = Path(given).expanduser()
    if path.is_file():
        limits.check_bytes(path.stat().st_size)
        return path.open("rb")
    if path.is_dir():
        raise unreadable(f"{given} is a folder. Name the file in it that holds the table.")
    if not path.exists():
        close = get_close_matches(path.name, [it.name for it in path.parent.glob("*")], 1, 0.75)
        hint = f"Did you mean {path.with_name(close[0])}?" if close else "Check its path."
        raise unreadable(f"There is no file {given}. {hint}")
    with path.open("rb") as pipe:
        return _in_memory(pipe)


def _unpacked(packed: BinaryIO, unpack: Callable[[BinaryIO], Any], given: str) -> BinaryIO:
    with packed:
        size = packed.seek(0, io.SEEK_END)
        packed.seek(0)
        try:
            return _in_memory(unpack(packed), lambda: packed.tell() / size)
        except InputError:
            raise
        except _UNPACKING_ERRORS:
            raise unreadable(
                f"{given} is damaged, cut short or locked by a password. Save or copy it again."
            ) from None


def _unzip(packed: BinaryIO) -> Any:
    """Open the table in a zip archive. A workbook is such an archive too, and stays whole."""
    archive = zipfile.ZipFile(packed)
    if {"[Content_Types].xml", "content.xml"}.intersection(archive.namelist()):
        packed.seek(0)
        return packed
    files = [name for name in archive.namelist() if not _NO_TABLE.search(name)]
    if len(files) != 1:
        held = listing([quoted(name) for name in files]) or "no table"
        raise unreadable(f"The archive holds {held}. Unpack it, and name the table's file.")
    limits.check_bytes(archive.getinfo(files[0]).file_size)
    return archive.open(files[0])


def _in_memory(stream: Any, share_read: Callable[[], float] = lambda: 1) -> BinaryIO:
    """Read a stream whole.

    After a few blocks, its final size is extrapolated from the share of the packed file that has
    been read, so that a file past the limit is refused early.
    """
    kept = io.BytesIO()
    while kept.write(stream.read(_READ_BYTES)):
        share = share_read() if kept.tell() > 3 * _READ_BYTES else 1
        limits.check_bytes(kept.tell() / share)
    kept.seek(0)
    return kept


_UNPACKERS: dict[bytes, Callable[[BinaryIO], Any]] = {
    ZIP: _unzip,
    b"\x1f\x8b": gzip.open,
    b"BZh[1-9]1AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_UNPACKING_ERRORS = (
    *(OSError, EOFError, RuntimeError, ValueError),
    *(zlib.error, lzma.LZMAError, zipfile.BadZipFile),
)
