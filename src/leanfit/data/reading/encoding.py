"""Find a file's encoding, or ask for it, and decode its bytes."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO

import numpy as np
from charset_normalizer import from_bytes

from leanfit.data.limits import unreadable
from leanfit.errors import InputError
from leanfit.findings import Answer

PART_BYTES = 2**21  # This many bytes are read at a time.
SAMPLE_BYTES = 30_000_000  # The encoding is judged by this many of the first bytes.
_GUESSED_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1f]")


def refuse_binary(data: bytes) -> None:
    """Refuse a PDF, or any file whose start has too many control codes for text."""
    start = data[:4096]
    if len(_CONTROL.findall(start)) > 3 + len(start) // 20 or start.startswith(b"%PDF-"):
        raise unreadable(
            "The file is not a table in a known format (delimited text, Excel, Parquet, JSON, "
            "Stata, SPSS, SAS, R or ARFF). If it is text, save it as UTF-8."
        )


def encoding_of(data: bytes) -> str:
    # With no chunk to judge as prose, the first encoding that decodes every byte wins. Judged as
    # prose, UTF-8 with a lone − or ₹ among digits loses to cp1252.
    match = from_bytes(
        data, cp_isolation=_GUESSED_ENCODINGS, steps=1, chunk_size=0, preemptive_behaviour=False
    ).best()
    if match is None:
        refuse_binary(data)
        raise which_encoding("The file is neither Unicode nor Western European text.", "cp1252")
    return match.encoding


def decoded(data: bytes, stated: str | None) -> str:
    return data.decode(codec_name(stated or encoding_of(data))).removeprefix("\ufeff")


@dataclass
class TextFile:
    """A text file that is read in parts, since allocating memory for all of it is slow."""

    stream: BinaryIO
    stated: str | None  # This is the encoding that the user gave.

    @cached_property
    def encoding(self) -> str:
        return codec_name(self.stated or encoding_of(next(self._as_stored(SAMPLE_BYTES), b"")))

    @property
    def needs_bom(self) -> bool:
        self.stream.seek(0)
        return self.stream.read(3) == codecs.BOM_UTF8 or self.encoding != "utf-8"

    @cached_property
    def most_lines(self) -> int:
        """Return an upper bound on the number of lines, if they end in line feeds."""
        self.stream.seek(0)
        return 1 + sum(map(line_feeds, iter(lambda: self.stream.read(PART_BYTES), b"")))

    def parts(self, start: int = 0, least: int = 0) -> Iterator[bytes]:
        """Yield whole lines in UTF-8, from byte `start`, and `least` bytes or more at a time."""
        size, encoding = max(PART_BYTES, least), self.encoding
        for data in self._as_stored(size):
            text = data if encoding == "utf-8" else data.decode(encoding).encode()
            text = text.removeprefix(codecs.BOM_UTF8)
            while start < len(text):
                stop = text.find(b"\n", start + 2 * size) + 1 or len(text)
                yield text[start:stop]
                start = stop
            start -= len(text)

    def lines(self, start: int = 0) -> Iterator[str]:
        for part in self.parts(start):
            yield from io.TextIOWrapper(io.BytesIO(part), "utf-8", newline="")

    def _as_stored(self, size: int) -> Iterator[bytes]:
        """Yield the undecoded bytes in parts that end with a line."""
        self.stream.seek(0)
        while data := self.stream.read(size):
            # Where characters are wider than a byte, a line does not end at the byte 10.
            yield data + (self.stream.read() if b"\0" in data else self.stream.readline())


def line_feeds(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


def codec_name(stated: str) -> str:
    """Return Python's own name for an encoding, or refuse an unknown one."""
    try:
        "a".encode(stated)  # This refuses codecs such as hex.
        return codecs.lookup(stated).name
    except (LookupError, ValueError):
        raise InputError(
            f"{stated!r} is not a known encoding. Try utf-8, cp1250 or shift-jis.",
            Answer("Read the file without it", {"encoding": None}),
            kind="no-encoding",
            about=["encoding"],
        ) from None


# Windows and old Macs save text in these. Nothing in a file says which, so the user does.
_OFFERED_ENCODINGS = {
    "gb18030": "Simplified Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp950": "Traditional Chinese",
    "cp1251": "Cyrillic",
    "cp1250": "Central European",
    "cp1254": "Turkish",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1252": "Western European",
    "mac-roman": "Western European, from an old Mac",
    "utf-8": "Unicode",
}


def which_encoding(cause: str, tried: str | None = None) -> InputError:
    """Return the question about the encoding, which offers all but the one that was `tried`."""
    answers = (
        Answer(f"The text is {writing}", {"encoding": encoding})
        for encoding, writing in _OFFERED_ENCODINGS.items()
        if encoding != tried
    )
    message = f"{cause} Say how its text is encoded, or save it as UTF-8."
    return InputError(message, *answers, kind="which-encoding", about=["encoding"])
