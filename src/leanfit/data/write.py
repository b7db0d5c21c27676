"""Hand a table back: the user's cells as typed, with new columns beside them."""

import codecs
import gzip
import io
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from leanfit.data.cells import Cells, as_text, end_to_end, in_threads, is_number
from leanfit.data.limits import SHEET_COLUMNS, SHEET_ROWS
from leanfit.data.names import name_key
from leanfit.data.values.numbers import point_may_group
from leanfit.data.wording import count
from leanfit.errors import InputError
from leanfit.findings import Finding

Destination = str | os.PathLike[str] | None  # None stands for standard output.
_CELLS_PER_WRITE = 500_000
_OTHER_WORKBOOKS = {".xls", ".xlsm", ".xlsb", ".ods"}
_UNWRITABLE = {*_OTHER_WORKBOOKS, ".dta", ".sav", ".zsav", ".sas7bdat", ".xpt"}
_REMARK = r"^(\D+$|[<>])"  # Such a cell has no digit, or is a limit of detection.
# A spreadsheet runs a cell that starts so.
_STARTS_A_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
# A signed number or a row of dashes starts like a formula, but does no harm.
_HARMLESS = r"^ *(-+|[+-] ?\p{Sc}?[\d.,' \x{a0}\x{202f}]*([eE][+-]?\d+)? ?[%\p{Sc}]?) *$"


def free_name(name: str, taken: Sequence[str]) -> str:
    """Return `name`, or `name_2`, `name_3`, ... where a column has it already."""
    keys = {name_key(other) for other in taken}
    tries = (name, *(f"{name}_{number}" for number in range(2, len(keys) + 2)))
    return next(one for one in tries if name_key(one) not in keys)


def nearest_writable(name: str) -> str:
    """Return the extension that gives a file of this name back in its own form, or the nearest."""
    suffix = _suffix(name)
    if suffix in (*_TYPED_WRITERS, ".tsv", ".tab"):
        return suffix
    return ".xlsx" if suffix in _OTHER_WORKBOOKS else ".csv"


def table_bytes(cells: Cells | None, new: Mapping[str, Any], path: Destination = None) -> bytes:
    """Return the whole file that `table_parts` writes. Without `cells`, it holds only `new`."""
    parts, _ = table_parts(Cells({}, {}, np.arange(0)) if cells is None else cells, new, path)
    return b"".join(parts)


def table_parts(
    cells: Cells, new: Mapping[str, Any], path: Destination, text: Collection[str] = ()
) -> tuple[Iterable[bytes], list[Finding]]:
    """Write the cells and the `new` columns in the format that `path` ends in, or else as CSV.

    The file comes in parts, so that a large one need not be held whole. In a format that has
    types, the columns named in `text` never become numbers.
    """
    header, columns = cells.typed_names, list(cells.columns.values())
    for name, values in new.items():
        header.append(free_name(name, header))
        columns.append(pa.chunked_array([pa.array(values, from_pandas=True)]))

    suffix = _suffix(path or "")
    if suffix in _UNWRITABLE:
        raise InputError(f"Cannot write a {suffix} file. Use .csv, .tsv, .xlsx or .parquet.")
    parts: Iterable[bytes]
    findings: list[Finding]
    if suffix in _TYPED_WRITERS:
        parts, findings = [_typed_file(header, columns, suffix, _decimal_mark(cells), text)], []
    else:
        parts, findings = _text_file(header, columns, path, cells)
    if str(path).lower().endswith(".gz"):  # Several gzip members unpack as one file.
        parts = in_threads(lambda part: gzip.compress(part, compresslevel=1, mtime=0), parts)
    return parts, findings


def _suffix(path: str | os.PathLike[str]) -> str:
    """Return the extension in lower case, and look past a final `.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def _typed_file(
    header: list[str],
    columns: list[pa.ChunkedArray],
    suffix: str,
    mark: str | None,
    text: Collection[str],
) -> bytes:
    keys = set(map(name_key, text))
    convert, write = _TYPED_WRITERS[suffix]
    named = zip(header, columns, strict=True)
    return write(header, [convert(column, mark, name_key(name) in keys) for name, column in named])


def _text_file(
    header: list[str], columns: list[pa.ChunkedArray], path: Destination, given: Cells
) -> tuple[Iterator[bytes], list[Finding]]:
    """Write delimited text with the separator and decimal mark of the file that was `given`."""
    decimal_comma = given.separator is not None and _decimal_mark(given) == ","
    if _suffix(path or "") in (".tsv", ".tab"):
        separator = "\t"
    elif given.separator in (",", ";", "|"):
        separator = given.separator
    else:
        separator = ";" if decimal_comma else ","

    names, start, findings = pa.chunked_array([header], pa.string()), b"", list[Finding]()
    if path is not None:  # A spreadsheet may open a file, but standard output goes to a program.
        (names, *columns), findings = guard_formulas([names, *columns])
        if given.needs_bom:  # Without the mark, Excel reads UTF-8 as the encoding of its country.
            start = codecs.BOM_UTF8
    return _delimited_blocks(start, names, columns, separator, decimal_comma), findings


def _decimal_mark(given: Cells) -> str | None:
    """Return the decimal mark, or None if a point may mark thousands and no comma is seen."""
    if given.decimal or not point_may_group(given):
        return given.decimal or "."
    # Codes such as 250.1 may have left it open.
    start = end_to_end([as_text(column[:100]) for column in given.columns.values()])
    return "," if pc.any(pc.match_substring_regex(start, r"^-?\d+,\d+$")).as_py() else None


def guard_formulas(columns: list[pa.ChunkedArray]) -> tuple[list[pa.ChunkedArray], list[Finding]]:
    """Put an apostrophe before each cell that a spreadsheet would run."""
    safe, guarded = [], 0
    for column, risky in zip(columns, in_threads(_formulas, columns), strict=True):
        if risky is not None:
            guarded += risky.true_count
            text = as_text(column)
            column = pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)
        safe.append(column)
    message = (
        f"An apostrophe was put before {count(guarded, 'cell')} that a spreadsheet would run as a "
        "formula. To keep the text as typed, save the table as .xlsx."
    )
    return safe, [Finding("guarded", (), message)] if guarded else []


def _formulas(column: pa.ChunkedArray) -> pa.Array | None:
    """Mark the cells that a spreadsheet would run, or return None if there are none."""
    if is_number(column):
        return None
    text = as_text(column).combine_chunks()
    if _holds_only_numerals(text):
        return None
    starts = pc.match_substring_regex(text, _STARTS_A_FORMULA)
    risky = pc.and_not(starts, pc.match_substring_regex(text, _HARMLESS))
    return risky if risky.true_count else None


def _holds_only_numerals(text: pa.Array) -> bool:
    """Tell by counting bytes, which is quicker than a pattern, that all cells are numbers or NA."""
    codes = np.frombuffer(_utf8_bytes(text), np.uint8)
    not_digits = np.count_nonzero(codes - ord("0") > 9)  # The bytes below "0" wrap around.
    allowed = sum(np.count_nonzero(codes == code) for code in b".,NA")
    return not_digits == allowed + pc.starts_with(text, "-").true_count


def _delimited_blocks(
    start: bytes,
    names: pa.ChunkedArray,
    columns: list[pa.ChunkedArray],
    separator: str,
    decimal_comma: bool,
) -> Iterator[bytes]:
    def spelled(column: pa.ChunkedArray) -> pa.ChunkedArray:
        text = as_text(column)
        needs_comma = decimal_comma and is_number(column)
        return pc.replace_substring(text, ".", ",") if needs_comma else text

    def block(first: int) -> bytes:
        return _lines([spelled(column.slice(first, step)) for column in columns], separator)

    step = max(1000, _CELLS_PER_WRITE // len(columns))
    yield start + _lines([spelled(names.slice(i, 1)) for i in range(len(names))], separator)
    yield from in_threads(block, range(0, len(columns[0]), step))


def _lines(columns: list[pa.ChunkedArray], separator: str) -> bytes:
    # Arrow quotes all text or none, and 12 must not come back as "12".
    bare = csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none")
    sink = pa.BufferOutputStream()
    with suppress(pa.ArrowInvalid):  # This fails if some cell needs quotes.
        csv.write_csv(pa.table(columns, names=[""] * len(columns)), sink, bare)
        return sink.getvalue().to_pybytes()
    cells = [_quote(column.combine_chunks(), separator) for column in columns]
    cells[-1] = pc.binary_join_element_wise(cells[-1], "", "\n")
    return bytes(_utf8_bytes(pc.binary_join_element_wise(*cells, separator)))


def _utf8_bytes(text: pa.Array) -> memoryview:
    """Return all the cells' bytes, end to end."""
    _, offsets, data = text.buffers()
    start, stop = np.frombuffer(offsets, np.int32)[[text.offset, text.offset + len(text)]]
    return memoryview(data[start:stop] if stop > start else b"")


def _quote(text: pa.Array, separator: str) -> pa.Array:
    special = f'{separator}"\r\n'
    characters = bytes(_utf8_bytes(text))
    if not any(character in characters for character in special.encode()):
        return text
    wrapped = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, f"[{special}]"), wrapped, text)


def _as_numbers_if_lossless(
    column: pa.ChunkedArray, mark: str | None, keep_text: bool
) -> pa.ChunkedArray:
    """Turn text into numbers, unless something that was typed would be lost.

    Where the decimal `mark` is None, it is in doubt, and only whole numbers are converted.
    """
    if is_number(column):
        return column
    text = column.cast(pa.string())
    text = pc.if_else(pc.equal(text, ""), None, text)
    fraction = rf"([{mark}]\d+)?" if mark else ""
    plain = pc.match_substring_regex(text, rf"^-?(0|[1-9]\d{{0,14}}){fraction}$")
    if keep_text or not pc.all(plain).as_py():
        return text
    mark = mark or "."
    pointed = pc.replace_substring(text, mark, ".")
    numbers = pointed.cast(
        pa.float64() if pc.any(pc.match_substring(text, mark)).as_py() else pa.int64()
    )
    # As numbers, 250.1 and 250.10 would merge.
    return numbers if len(pc.unique(numbers)) == len(pc.unique(text)) else text


def _sheet_cells(column: pa.ChunkedArray, mark: str | None, keep_text: bool) -> list[Any]:
    """Give each cell its own type, so that numbers stay numbers beside n/a or <0.5."""
    if is_number(column):
        cells = column.to_pylist()
        # Excel keeps 15 digits of a number.
        is_long = any(isinstance(cell, int) and abs(cell) >= 10**15 for cell in cells)
        return column.cast(pa.string()).to_pylist() if is_long else cells
    text = column.cast(pa.string())
    is_remark = pc.fill_null(pc.match_substring_regex(text, _REMARK), False)
    others = _as_numbers_if_lossless(pc.if_else(is_remark, None, text), mark, keep_text).to_pylist()
    remarks = pc.if_else(is_remark, text, None).to_pylist()
    return [remark or other for remark, other in zip(remarks, others, strict=True)]


def _parquet(header: list[str], columns: list[pa.ChunkedArray]) -> bytes:
    from pyarrow.parquet import write_table

    stream = io.BytesIO()
    write_table(pa.table(columns, names=header), stream)
    return stream.getvalue()


def _workbook(header: list[str], columns: list[list[Any]]) -> bytes:
    from xlsxwriter import Workbook

    if len(columns[0]) >= SHEET_ROWS or len(columns) > SHEET_COLUMNS:
        raise InputError("The table is too large for an Excel sheet. Write .csv or .parquet.")
    stream = io.BytesIO()
    as_typed = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with Workbook(stream, {"in_memory": True, **as_typed}) as workbook:
        sheet = workbook.add_worksheet()
        # Without this, text such as {=1+1} is still taken for a formula.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        for place, (name, cells) in enumerate(zip(header, columns, strict=True)):
            if sheet.write_column(0, place, [name, *cells]):
                raise InputError(f"A cell of {name} is too long for Excel. Write .csv instead.")
    return stream.getvalue()


# Each format has a function that gives a column its types, and one that writes such columns.
_TYPED_WRITERS: dict[str, tuple[Callable[..., Any], Callable[..., bytes]]] = {
    ".parquet": (_as_numbers_if_lossless, _parquet),
    ".xlsx": (_sheet_cells, _workbook),
}
