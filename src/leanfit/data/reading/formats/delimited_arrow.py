"""Parse a delimited file with Arrow, for as long as every line is one row or is empty.

Arrow's own threads hold the whole table beside its copy, which takes longer and far more memory.
Here small parts are parsed, and their numbers go straight into the array that a study will use.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from leanfit.arrays import Floats, Ints
from leanfit.data.cells import in_threads, is_text
from leanfit.data.reading.encoding import TextFile, line_feeds
from leanfit.data.reading.formats.delimited_dialect import TextDialect

_NULL_VALUES = ["", "NA"]


@dataclass(frozen=True)
class RegularRows:
    """The rows that Arrow could parse, which are the first of the file or all of them."""

    columns: list[pa.ChunkedArray]
    lines: Ints  # These are the rows' lines in the file, from 1.
    stop: int | None  # The rest of the file begins at this byte, if there is any.
    next_line: int  # The rest begins at this line.


@dataclass(frozen=True)
class _Chunk:
    """A run of whole lines, parsed into columns."""

    columns: list[pa.ChunkedArray]
    lines: Ints  # These are the rows' lines in the chunk, from 0.
    line_feeds: int
    size: int  # This counts bytes.


def read_regular(
    text: TextFile, dialect: TextDialect, numeric: Collection[int], storage: Floats
) -> RegularRows:
    """Put the `numeric` columns in `storage`. One that turns out to hold a word becomes text."""
    width, still_numeric = dialect.header.width, set(numeric)

    def parts() -> Iterator[bytes]:
        # Each part costs an array per column, so a wide table takes large parts.
        return text.parts(dialect.body_start, min(2**26, 2**11 * width))

    texts: list[dict[int, pa.ChunkedArray]] = []  # Each part has its text columns, by place.
    lines: list[Ints] = [np.arange(0)]
    rows, line, reached, stop = 0, dialect.body_line, dialect.body_start, None
    for part in in_threads(lambda data: _parse_chunk(data, dialect, still_numeric.copy()), parts()):
        if part is None:
            stop = reached
            break
        texts.append({place: it for place, it in enumerate(part.columns) if is_text(it)})
        still_numeric.difference_update(texts[-1])
        for place in still_numeric:
            storage[rows : rows + len(part.lines), place] = part.columns[place].to_numpy()
        lines.append(line + part.lines)
        rows += len(part.lines)
        line += part.line_feeds
        reached += part.size

    # A column that turned out to hold a word may hold codes such as 250.10, which must stay as
    # typed. So the parts in which it was parsed as numbers are parsed again.
    worded = {place: pa.string() for place in numeric if place not in still_numeric}
    redone = max((n for n, own in enumerate(texts, 1) if worded.keys() - own.keys()), default=0)
    again = in_threads(lambda data: _parse(data, dialect, worded), islice(parts(), redone))
    for own, columns in zip(texts, again, strict=False):
        own.update(zip(worded, columns, strict=True))

    columns = [
        pa.chunked_array([storage[:rows, place]])
        if place in still_numeric
        else pa.chunked_array([chunk for own in texts for chunk in own[place].chunks], pa.string())
        for place in range(width)
    ]
    return RegularRows(columns, np.concatenate(lines), stop, line)


def _parse_chunk(data: bytes, dialect: TextDialect, numeric: Collection[int]) -> _Chunk | None:
    """Parse a run of lines, or return None if some line is not one row."""
    as_text = dict.fromkeys(range(dialect.header.width), pa.string())
    try:
        columns = _parse(data, dialect, as_text | dict.fromkeys(numeric, pa.float64()))
    except pa.ArrowInvalid:  # Either a line is irregular, or a numeric column holds a word.
        try:
            columns = _parse(data, dialect, as_text)
        except pa.ArrowInvalid:
            return None
        for place in numeric:
            with suppress(pa.ArrowInvalid):
                blank = pc.is_in(columns[place], pa.array(_NULL_VALUES))
                columns[place] = pc.if_else(blank, None, columns[place]).cast(pa.float64())
    rows, feeds = len(columns[0]), line_feeds(data)
    lines = np.arange(rows) if rows == feeds + (data[-1:] != b"\n") else _filled_lines(data)
    open_quote = rows > 0 and "\n" in str(columns[-1][-1].as_py())
    if len(lines) != rows or open_quote:  # A quoted cell runs over the end of a line.
        return None
    return _Chunk(columns, lines, feeds, len(data))


def _parse(
    data: bytes, dialect: TextDialect, types: Mapping[int, pa.DataType]
) -> list[pa.ChunkedArray]:
    """Parse the columns at the places that have `types`."""
    own = pa.allocate_buffer(len(data))  # Arrow must never call back into Python.
    np.frombuffer(own, np.uint8)[:] = np.frombuffer(data, np.uint8)
    names = list(map(str, range(dialect.header.width)))
    wanted = {names[place]: kind for place, kind in types.items()}
    return csv.read_csv(
        pa.BufferReader(own),
        csv.ReadOptions(column_names=names, block_size=len(data), use_threads=False),
        csv.ParseOptions(delimiter=dialect.separator),
        csv.ConvertOptions(
            column_types=wanted, include_columns=list(wanted), null_values=_NULL_VALUES
        ),
    ).columns


def _filled_lines(data: bytes) -> Ints:
    """Return the lines that are not empty, numbered from 0. Arrow passes over the others."""
    codes = np.frombuffer(data + b"\n", np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    return np.flatnonzero(lengths > (codes[ends - 1] == ord("\r")))
