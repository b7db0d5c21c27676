"""Read delimited text, such as CSV.

Arrow parses the file for as long as every line is one row of the header's width. Python's csv
module, which is slower but forgives more, parses the rest.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leanfit.arrays import Ints
from leanfit.data import limits
from leanfit.data.cells import (
    DELIMITERS,
    Cells,
    end_to_end,
    equal_to,
    grid_of,
    is_number,
    rows_as_columns,
)
from leanfit.data.reading.encoding import TextFile
from leanfit.data.reading.formats.delimited_arrow import RegularRows, read_regular
from leanfit.data.reading.formats.delimited_dialect import TextDialect, find_dialect, split_lines
from leanfit.data.reading.layout.header import filled
from leanfit.data.reading.layout.margins import titles_skipped
from leanfit.data.reading.layout.two_rows import Row
from leanfit.data.values.numbers import EXACT_INTEGERS, all_readings, marks_shown
from leanfit.findings import Finding
from leanfit.settings import FileOptions

LONG_FILE_LINES = 20_000  # In a longer file, plain numbers can be parsed at once.
_SPARE_LINES = 1_000  # Notes may take this many lines beyond the limit on rows.
_CELLS_PER_READ = 2_000_000
_PLAIN_CELL = re.compile(r"-?\d{1,15}(\.\d+)?([eE][+-]?\d\d?)?|NA|")


def read_delimited(
    file: BinaryIO, names: Sequence[str], options: FileOptions, as_typed: bool
) -> Cells:
    """Read delimited text. Unless `as_typed`, a long file's plain numbers never become text."""
    text = TextFile(file, options.encoding)
    dialect = find_dialect(text, names, options)
    limits.check_shape(text.most_lines - _SPARE_LINES, dialect.header.width)
    if as_typed or text.most_lines <= LONG_FILE_LINES:
        cells = _body(text, dialect, numeric=set(), decimal=None)
    else:
        cells = _body(text, dialect, *_plain_columns(dialect))
    if not options.no_header:
        cells = _mend_short_header(cells, dialect)
    above = [one for one in dialect.head[: dialect.header.top] if filled(one.cells)]
    titles = [one.line for one in above if one.cells[0][:4].lower() != "sep="]
    findings = (*_encoding_findings(text), *titles_skipped(titles))
    return replace(cells, findings=findings, needs_bom=text.needs_bom)


def _mend_short_header(cells: Cells, dialect: TextDialect) -> Cells:
    """Explain a header that has one cell fewer than the rows.

    R writes such a header over row names, which never repeat, so it is moved to the right.
    Otherwise the rows that fill the last column are marked as too long.
    """
    header, columns = dialect.header, list(cells.columns.values())
    named = max(len(one.cells) for one in dialect.head[header.top : header.row + 1])
    if header.width <= named or (last_is_empty := equal_to(columns[-1], "")).all():
        return cells
    if len(pc.unique(columns[0])) >= 0.9 * len(cells):
        moved = ["", *cells.typed_names[:-1]]
        return replace(cells, header=dict(zip(cells.names, moved, strict=True)))
    return replace(cells, extra_cells=(~last_is_empty).astype(int))


def _encoding_findings(text: TextFile) -> list[Finding]:
    if text.encoding.startswith(("utf", "ascii")):
        return []
    message = f"The text is not Unicode, and was read as {text.encoding}."
    if text.stated is None:
        message += " If letters look wrong, name another encoding."
    return [Finding("encoding", (), message, about=() if text.stated else ("encoding",))]


def _plain_columns(dialect: TextDialect) -> tuple[set[int], str | None]:
    """Find the columns that start with only bare numbers, and the decimal mark they show."""
    header = dialect.header
    rows = [record.cells[: header.width] for record in dialect.head[header.row + 1 :][:50]]
    marks = marks_shown(*all_readings([cell for row in rows for cell in row[:100]]))
    if "," in marks or (dialect.separator == ";" and not marks):
        return set(), None
    columns = enumerate(zip(*rows, strict=False))
    plain = {
        place for place, cells in columns if any(cells) and all(map(_PLAIN_CELL.fullmatch, cells))
    }
    return plain, "." if marks else None


def _body(text: TextFile, dialect: TextDialect, numeric: set[int], decimal: str | None) -> Cells:
    """Read the rows under the header. The `numeric` columns become numbers if all goes well."""
    width = dialect.header.width
    storage = np.empty((text.most_lines if numeric else 0, width), order="F")
    if dialect.separator in DELIMITERS and not dialect.padded_quotes:
        regular = read_regular(text, dialect, numeric, storage)
    else:
        empty = [pa.chunked_array([], pa.string())] * width
        regular = RegularRows(empty, np.arange(0), dialect.body_start, dialect.body_line)
    # The rest of an irregular file is text, and a long serial number loses digits as a float.
    if numeric and (regular.stop is not None or _largest(regular.columns) >= EXACT_INTEGERS):
        return _body(text, dialect, set(), decimal)

    columns, lines, extra_cells = _with_the_rest(regular, text, dialect)
    return replace(
        grid_of(dialect.header.cells, columns),
        lines=lines,
        extra_cells=extra_cells,
        separator=dialect.separator,
        decimal=decimal,
        storage=storage if numeric else None,
    )


def _largest(columns: list[pa.ChunkedArray]) -> float:
    numbers = filter(is_number, columns)
    return max((np.fmax.reduce(column.to_numpy(), initial=0) for column in numbers), default=0)


def _with_the_rest(
    regular: RegularRows, text: TextFile, dialect: TextDialect
) -> tuple[list[pa.ChunkedArray], Ints, Ints | None]:
    """Append the rows that Arrow left, cut or padded to the table's width.

    Return the columns, with the `lines` and `extra_cells` that `Cells` records for them.
    """
    width = dialect.header.width
    # A trailing separator makes an empty last column, in which a value is one too many.
    first_spare = max(len(dialect.header.cells), width - 1)
    lines, extra_cells = [], []

    def rows() -> Iterator[Row]:
        rest = () if regular.stop is None else text.lines(regular.stop)
        for one in split_lines(rest, dialect.separator, dialect.padded_quotes, regular.next_line):
            extra = len(one.cells) - width
            if extra >= 0 or filled(one.cells):
                lines.append(one.line)
                extra_cells.append(extra if extra < 0 or filled(one.cells[first_spare:]) else 0)
                yield one.cells[:width] + [""] * -extra

    columns, done, remaining = regular.columns, len(regular.lines), rows()
    while block := list(chain.from_iterable(islice(remaining, max(1, _CELLS_PER_READ // width)))):
        limits.check_shape(done + len(lines), width)
        more = rows_as_columns(pa.array(block, pa.string()), width)
        columns = [end_to_end(pair) for pair in zip(columns, more, strict=True)]
    all_lines = np.append(regular.lines, np.array(lines, int))
    return columns, all_lines, np.pad(extra_cells, (done, 0)) if any(extra_cells) else None
