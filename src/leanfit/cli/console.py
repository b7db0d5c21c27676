"""Plain text for the terminal. Nothing here reads markup, so users' text stays text."""

import codecs
import io
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from leanfit.findings import Finding
from leanfit.flags import with_flags

_CONTROL_CODES = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_MINUS = re.compile(r"−(?=\d)")  # Other programs cannot read a number with this sign.
_WIDEST_LINE = 110
_LOOK_ALIKES = str.maketrans("²−–\N{NO-BREAK SPACE}", "2-- ")


def tolerate_any_text() -> None:
    """Have a character that the console lacks printed as a look-alike, or else as an escape."""

    def substitute(error: Any) -> tuple[str, int]:
        text = error.object[error.start : error.end].translate(_LOOK_ALIKES)
        return text.encode("ascii", "backslashreplace").decode(), error.end

    codecs.register_error("leanfit", substitute)
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="leanfit")


def say(text: str = "", stream: TextIO | None = None) -> None:
    """Print a result on stdout, with any control code in it made visible."""
    print(_CONTROL_CODES.sub(lambda code: repr(code[0])[1:-1], text), file=stream or sys.stdout)


def note(text: str) -> None:
    """Print progress, a remark or an error on stderr."""
    say(text, sys.stderr)


def emit(data: bytes) -> None:
    """Write exactly these bytes to stdout."""
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def wrapped(text: str, indent: str = "") -> str:
    """Break the text into lines for a terminal. For a pipe it stays whole, to be searched."""
    if not sys.stdout.isatty():
        return text
    width = min(shutil.get_terminal_size().columns, _WIDEST_LINE)
    return textwrap.fill(
        text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def joined(blocks: Iterable[str]) -> str:
    """Put an empty line between the blocks that have any text."""
    return "\n\n".join(filter(None, blocks))


def finding_text(finding: Finding, mark: str = "!") -> str:
    """Return a finding with its answers. These are not wrapped, so their flags can be copied."""
    message, *answers = with_flags(finding).split("\n")
    return "\n  ".join([wrapped(f"{mark} {message}", "  "), *answers])


def aligned(rows: Sequence[Sequence[str]], align: str) -> str:
    """Lay the rows out as a table. `align` has "<" or ">" for each column."""
    rows = [[_MINUS.sub("-", cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = zip(row, align, widths, strict=True)
        lines.append("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells).rstrip())
    return "\n".join(lines)
