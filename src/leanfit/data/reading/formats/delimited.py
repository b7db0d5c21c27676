"""Read delimited text. Arrow takes as much as is regular, and the csv module the rest."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.data import limits
from leanfit.data.cells import (
    DELIMITERS,
    Cells,
    by_place,
    end_to_end,
    equal_to,
    is_number,
    rows_as_columns,
)
from leanfit.data.reading.encoding import TextFile
from leanfit.data.reading.formats.delimited_arrow import Regular, read_regular
from leanfit.data.reading.formats.delimited_dialect import Dialect, find_dialect, split_lines
from leanfit.data.reading.layout.header import filled
from leanfit.data.reading.layout.margins import titles_skipped
from leanfit.data.reading.layout.two_rows import Row
from leanfit.data.values.numbers import EXACT, all_readings, marks_shown
from leanfit.findings import Finding
from leanfit.settings import FileOptions

LONG_FILE_LINES = 20_000  # A file with more lines is long.
_SPARE_LINES = 1_000  # Notes may take so many lines beyond the limit on rows.
_BLOCK_CELLS = 2_000_000
_PLAIN = re.compile(r"-?\d{1,15}(\.\d+)?([eE][+-]?\d\d?)?|NA|")


def read_delimited(
    file: BinaryIO, names: Sequence[str], options: FileOptions, as_typed: bool
) -> Cells:
    """Read delimited text. Unless `as_typed`, a long file's plain numbers never become text."""
    stated = options.encoding
    text = TextFile(file, stated)
    dialect = find_dialect(text, names, options)
    header, head = dialect.header, dialect.head
    limits.check_shape(text.most_lines - _SPARE_LINES, header.width)
    long = not as_typed and text.most_lines > LONG_FILE_LINES
    cells = _body(text, dialect, *(_plain_columns(dialect) if long else (set(), None)))

    first, *_, last = [*cells.columns.values()] * 2
    named = max(len(record.cells) for record in head[header.top : header.row + 1])
    if header.width > named and not options.no_header and not equal_to(last, "").all():
        # A header that is one short stands over row names, which never repeat.
        if len(pc.unique(first)) >= 0.9 * len(cells):
            moved = ["", *cells.typed_names[:-1]]
            cells = replace(cells, header=dict(zip(cells.names, moved, strict=True)))
        else:
            cells = replace(cells, surplus=(~equal_to(last, "")).astype(int))
    above = [it for it in head[: header.top] if filled(it.cells)]
    findings = titles_skipped([it.line for it in above if it.cells[0][:4].lower() != "sep="])
    if not text.encoding.startswith(("utf", "ascii")):
        message = f"The text is not Unicode, and was read as {text.encoding}."
        if stated is None:
            message += " If letters look wrong, name another encoding."
        about = () if stated else ("encoding",)
        findings = (Finding("encoding", (), message, about=about), *findings)
    return replace(cells, findings=findings, marked=text.marked)


def _plain_columns(dialect: Dialect) -> tuple[set[int], str | None]:
    """Find the columns that start with only bare numbers, and the decimal mark they show."""
    header = dialect.header
    rows = [record.cells[: header.width] for record in dialect.head[header.row + 1 :][:50]]
    marks = marks_shown(*all_readings([cell for row in rows for cell in row[:100]]))
    if "," in marks or (dialect.separator == ";" and not marks):
        return set(), None
    columns = enumerate(zip(*rows, strict=False))
    plain = {place for place, cells in columns if any(cells) and all(map(_PLAIN.fullmatch, cells))}
    return plain, "." if marks else None


def _body(text: TextFile, dialect: Dialect, numeric: set[int], decimal: str | None) -> Cells:
    separator, header, width = dialect.separator, dialect.header, dialect.header.width
    storage = np.empty((text.most_lines if numeric else 0, width), order="F")
    start = Regular(
        [pa.chunked_array([], pa.string())] * width,
        np.arange(0),
        dialect.body_start,
        dialect.body_line,
    )
    if separator in DELIMITERS and not dialect.padded_quotes:
        start = read_regular(text, dialect, numeric, storage)
    columns, stop, done = start.columns, start.stop, len(start.lines)
    # The rest of an irregular file is text, and a long serial number loses digits.
    numbers = filter(is_number, columns)
    largest = (np.fmax.reduce(column.to_numpy(), initial=0) for column in numbers)
    if numeric and (stop is not None or max(largest, default=0) >= EXACT):
        return _body(text, dialect, set(), decimal)

    lines, surplus = [], []

    def other_rows() -> Iterator[Row]:
        rest = () if stop is None else text.lines(stop)
        for record in split_lines(rest, separator, dialect.padded_quotes, start.next_line):
            cells = record.cells
            if len(cells) >= width or filled(cells):
                lines.append(record.line)
                # A trailing separator leaves no room for more cells.
                spare = cells[max(len(header.cells), width - 1) :]
                surplus.append(len(cells) - width if len(cells) < width or filled(spare) else 0)
                yield cells[:width] + [""] * (width - len(cells))

    rows = other_rows()
    while block := list(chain.from_iterable(islice(rows, max(1, _BLOCK_CELLS // width)))):
        limits.check_shape(done + len(lines), width)
        more = rows_as_columns(pa.array(block, pa.string()), width)
        columns = [end_to_end(pair) for pair in zip(columns, more, strict=True)]
    return replace(
        by_place(header.cells, columns),
        lines=np.append(start.lines, np.array(lines, int)),
        surplus=np.pad(surplus, (done, 0)) if any(surplus) else None,
        separator=separator,
        decimal=decimal,
        storage=storage if numeric else None,
    )
