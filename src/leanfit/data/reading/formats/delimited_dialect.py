"""Find how a file's lines split into cells, and split them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from leanfit.data import limits
from leanfit.data.cells import DELIMITERS
from leanfit.data.limits import unreadable
from leanfit.data.reading.encoding import TextFile, refuse_binary
from leanfit.data.reading.layout.header import Header, find_header
from leanfit.settings import FileOptions

# As separators, the first stands for any run of spaces, and the second for runs of two or more.
_ANY_SPACES, _WIDE_GAPS = " ", "  "
_HEAD_LINES, _HEAD_CHARACTERS = 300, 500_000


@dataclass(frozen=True)
class SplitLine:
    line: int  # The first line of the file is 1.
    cells: list[str]


@dataclass(frozen=True)
class TextDialect:
    """How a delimited file is written, and where its header and body are."""

    separator: str
    padded_quotes: bool  # A space may come before a quote, as in: 1, "a, b"
    header: Header
    head: list[SplitLine]  # These are the first lines, among which the header was sought.
    body_line: int  # This is the first line under the header.
    body_start: int  # This is that line's first byte.


def find_dialect(text: TextFile, names: Sequence[str], options: FileOptions) -> TextDialect:
    """Find the separator under which a row holds the names and is as wide as the rows below."""
    csv.field_size_limit(2**31 - 1)
    lines = _head(text)
    head = "".join(lines)
    stated = re.match(r'"?sep=([^\w\r\n"])"?[\r\n,;]', head, re.IGNORECASE)
    # A semicolon is always tried, as it keeps a single column of numbers such as 1,5 whole.
    usual = [stated[1]] if stated else [s for s in DELIMITERS if s in head] + [";"]
    dialects = _dialects(lines, dict.fromkeys(usual), names, options)
    if not dialects:
        raise unreadable("The file is empty. It needs a header and some rows.")
    best = max(dialects, key=lambda dialect: dialect.header.score)
    header = best.header
    if stated or len(header.cells) > 1 or (header.names_across and header.is_first):
        return best
    # Each line is a single cell, so the columns may be parted by spaces.
    spaced = _dialects(lines, [_ANY_SPACES, _WIDE_GAPS], names, options)
    return max([best, *spaced], key=lambda dialect: dialect.header.score)


def _head(text: TextFile) -> list[str]:
    """Return the first lines, and fewer of them if they are very long."""
    lines, characters = [], 0
    for line in islice(text.lines(), _HEAD_LINES):
        if len(line) > limits.MAX_COLUMNS * 10:  # A vast row is refused before it is split.
            limits.check_shape(0, max(map(line.count, DELIMITERS)) + 1)
        lines.append(line)
        characters += len(line)
        if characters > _HEAD_CHARACTERS and len(line) * len(lines) > 2 * _HEAD_CHARACTERS:
            break
    refuse_binary("".join(lines)[:4096].encode())
    return lines


def _dialects(
    lines: list[str], separators: Iterable[str], names: Sequence[str], options: FileOptions
) -> list[TextDialect]:
    """Find the header under each of these separators."""
    dialects = []
    for separator in separators:
        padded = any(f'{separator} "' in line for line in lines)
        head = list(split_lines(lines, separator, padded, whole=False))
        header = find_header([record.cells for record in head], names, options)
        if header is None:
            continue
        line = head[header.row + 1].line if head[header.row + 1 :] else len(lines) + 1
        above, below = lines[: line - 1], lines[line - 1 :]
        one_column = len(head[header.row].cells) == 1 and header.width == 2
        if one_column and not any(text.startswith('"') for text in below):
            # Under a single name, 1,5 is one number, and not a row's name with its value.
            header = replace(header, width=1, regular_share=0.0)
        start = len("".join(above).encode())
        dialects.append(TextDialect(separator, padded, header, head, line, start))
    return dialects


def split_lines(
    lines: Iterable[str], separator: str, padded: bool, first: int = 1, whole: bool = True
) -> Iterator[SplitLine]:
    """Split lines, numbered from `first`. `whole` is false for a trial on the first lines."""
    latest = ""

    def feed() -> Iterator[str]:
        nonlocal latest
        for latest in lines:
            if separator == _WIDE_GAPS:
                latest = re.sub(r"\s\s+|\t", "\t", latest.strip())
            elif separator == _ANY_SPACES:
                latest = latest.strip().replace("\t", " ")
            yield latest

    delimiter = "\t" if separator == _WIDE_GAPS else separator
    skip = padded or separator == _ANY_SPACES
    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=skip, strict=True)
    while True:
        before = reader.line_num
        line = first + before
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if whole and (reader.line_num > before + 1 or "end of data" in str(error)):
                raise unreadable(
                    f'A quote (") opens a cell in line {line}, and is not closed where the cell '
                    "ends. Close it or remove it."
                ) from None
            # Text after a closing quote does no harm within one line.
            cells = next(csv.reader([latest], delimiter=delimiter, skipinitialspace=skip), [])
        yield SplitLine(line, cells)
