"""Read any file or frame as `Cells`. Every table enters the program through `read`."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, BinaryIO

from leanfit.data import limits
from leanfit.data.cells import Cells
from leanfit.data.limits import unreadable
from leanfit.data.reading.encoding import codec_name, which_encoding
from leanfit.data.reading.formats.arff import read_arff
from leanfit.data.reading.formats.delimited import read_delimited
from leanfit.data.reading.formats.frames import from_frame
from leanfit.data.reading.formats.json_records import read_json
from leanfit.data.reading.formats.parquet import read_parquet
from leanfit.data.reading.formats.statistical import read_statistical
from leanfit.data.reading.formats.workbook import read_workbook
from leanfit.data.reading.garbled import refuse_garbled
from leanfit.data.reading.join import join, key_names, keys_head_columns, reading_other_file
from leanfit.data.reading.layout import grid
from leanfit.data.reading.source import ZIP, open_file, starts_with
from leanfit.data.values.numbers import decimal_mark
from leanfit.errors import InputError
from leanfit.findings import Answer
from leanfit.settings import FileOptions


def _read_r(data: bytes, names: Sequence[str], options: FileOptions) -> Cells:
    from leanfit.data.reading.formats.r_tables import read_r  # Its libraries are slow to import.

    return read_r(data, names, options)


# After a comment or a code fence JSON is not valid, but the message should still call it JSON.
_JSON = rb'(\xef\xbb\xbf)?((//|```).*)?\s*(\[\s*)?\{\s*"(\\.|[^"\\])*"\s*:'
# A file is known by how it starts, whatever its extension.
_FORMATS: Sequence[tuple[bytes, str, Callable[..., Cells]]] = (
    (ZIP + b"|\xd0\xcf\x11\xe0", "an Excel or OpenDocument workbook", read_workbook),
    (b"PAR1\x15", "Parquet", read_parquet),
    (b"<stata_dta>|[h-s][\1\2]\1", "a Stata file", partial(read_statistical, "dta")),
    (rb"\$FL[23]", "an SPSS file", partial(read_statistical, "sav")),
    (b"(?s).{40,50} SPSS PORT FILE", "an SPSS file", partial(read_statistical, "por")),
    (b"\0{12}\xc2\xea\x81\x60", "a SAS file", partial(read_statistical, "sas7bdat")),
    (rb"HEADER RECORD\*{7}LIB", "a SAS file", partial(read_statistical, "xport")),
    (b"RD[XAB][23]\r?\n|X\n\0\0\0[\2\3]", "an R file", _read_r),
    (rb"(?i)(\xef\xbb\xbf)?(\s|%.*+)*+@relation\b", "ARFF", read_arff),
    (_JSON, "JSON", read_json),
)


def read(
    source: Any,
    names: Sequence[str],
    options: FileOptions,
    as_typed: bool = True,
    every_row: bool = False,
) -> Cells:
    """Read a table, without giving its columns a type.

    Parameters
    ----------
    source
        A path, `-` for standard input, or a frame.
    names
        Columns that the caller expects. They show which row is the header, which sheet holds the
        table, and whether it is transposed.
    options
        What the user said about the file.
    as_typed
        Whether every cell must keep its spelling. Otherwise a long file's plain numbers are parsed
        at once, which saves time and memory.
    every_row
        Whether a row that has values for `names` stays, even if it looks like totals or a note.
    """
    if isinstance(source, Cells):
        return source
    if (options.join is None) != (options.on is None):
        raise InputError(
            "A second table and the column that matches its rows go together. Give both, or "
            "neither.",
            about=["join", "on"],
        )
    as_typed = as_typed or options.decimal == "," or options.no_header
    if options.on is not None:
        cells = _joined(source, names, options, options.on, every_row)
    else:
        cells = _read_grid(source, names, options, as_typed)
        cells = grid.transpose(cells) if options.transpose else cells
        cells = _as_table(cells, names, options, every_row)
    if options.encoding is None and any(one.kind == "encoding" for one in cells.findings):
        refuse_garbled(cells, names)
    return cells


def _joined(
    source: Any, names: Sequence[str], options: FileOptions, on: str, every_row: bool
) -> Cells:
    """Read two tables and join them. One whose header holds the other's keys is transposed."""
    key, _ = key_names(on)
    sought = [*names, key]
    first = _read_grid(source, sought, replace(options, on=key), as_typed=True)
    key, other_key = key_names(on, first)  # The first table may have a column named `A=B`.

    may_transpose = options.transpose is not False
    other_options = FileOptions(
        encoding=options.encoding,
        decimal=options.decimal,
        on=other_key,
        sheet=options.join_sheet,
        transpose=None if may_transpose else False,
    )
    with reading_other_file("join", "second"):
        second = _read_grid(options.join, [*names, other_key], other_options, as_typed=True)
        if may_transpose and keys_head_columns(second, other_key, first, key):
            second = grid.transpose(second)
        other = _as_table(second, [*names, other_key], other_options, every_row=False)

    # The option `transpose` means the first table, unless the second was found to need it.
    asked = options.transpose and not second.transposed
    if asked or (may_transpose and keys_head_columns(first, key, second, other_key)):
        first = grid.transpose(first)
    return join(_as_table(first, sought, options, every_row), other, (key, other_key))


def _as_table(cells: Cells, names: Sequence[str], options: FileOptions, every_row: bool) -> Cells:
    """Name a grid's columns, remove the rows that are no data, and settle the decimal mark."""
    known = every_row and set(names) <= set(cells.typed_names)  # A model may have numbers as names.
    if options.no_header:
        cells = grid.with_numbered_columns(cells)
    elif cells.lines is not None and not known and options.header_rows is None:
        grid.check_header(cells, names, is_target=len(names) == 1 and not every_row)
    cells = grid.as_table(cells, names, every_row)
    limits.check_shape(len(cells), 0)
    return replace(cells, decimal=options.decimal or cells.decimal or decimal_mark(cells))


def _read_grid(source: Any, names: Sequence[str], options: FileOptions, as_typed: bool) -> Cells:
    """Read a grid, and transpose it if the `names` run down its first column."""
    names = () if options.no_header else names
    if isinstance(source, str | os.PathLike):
        with open_file(os.fspath(source)) as file:
            cells = _read_file(file, names, options, as_typed)
    else:
        cells = from_frame(source, names, row_names=bool(options.transpose or options.on))
    cells = cells if cells.lines is None else grid.without_empty_columns(cells)
    if options.on is not None and not cells.columns:
        raise unreadable("The table has no columns.")
    variables = [name for name in names if name != options.on]
    sideways = options.transpose is None and grid.is_sideways(cells, variables)
    return grid.transpose(cells) if sideways else cells


def _read_file(file: BinaryIO, names: Sequence[str], options: FileOptions, as_typed: bool) -> Cells:
    """Call the reader of the file's format, and turn a library's error into a message."""
    known = ((what, reader) for start, what, reader in _FORMATS if starts_with(file, start))
    what, reader = next(known, ("text", None))
    if options.sheet is not None and reader not in (read_workbook, _read_r):
        raise InputError(
            "The file is not a workbook, so it has no sheets.",
            Answer("Read its one table", {"sheet": None}),
            kind="no-sheet",
            about=["sheet"],
        )
    try:
        if reader is None:
            return read_delimited(file, names, options, as_typed)
        return reader(file.read(), names, options)
    # Each library has errors of its own, and a Rust panic is no Exception.
    except BaseException as error:
        if isinstance(error, InputError | KeyboardInterrupt | SystemExit):
            raise
        if isinstance(error, UnicodeError) or "requested encoding" in str(error):
            tried = codec_name(options.encoding or "utf-8")
            raise which_encoding(f"The file is not {tried} text throughout.", tried) from None
        if reader is None:
            raise
        cause = " ".join(str(error).split())[:100]
        raise unreadable(
            f"The file cannot be read as {what} ({cause}). It may be damaged, or locked by a "
            "password. Save it again, or as CSV."
        ) from error
