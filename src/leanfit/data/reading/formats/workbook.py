"""Read a sheet of an Excel or OpenDocument workbook."""

import fnmatch
import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from leanfit.data import limits
from leanfit.data.cells import Cells, grid_of
from leanfit.data.limits import unreadable
from leanfit.data.names import Names
from leanfit.data.reading.formats.frames import cell_text
from leanfit.data.reading.formats.sheets import choose_sheet, stated_sheet
from leanfit.data.reading.formats.workbook_hidden import hidden_rows_findings
from leanfit.data.reading.formats.workbook_merged import (
    MergedRange,
    fill_merged,
    merged_in_opendocument,
)
from leanfit.data.reading.layout.header import Header, filled, find_header
from leanfit.data.reading.layout.margins import titles_skipped
from leanfit.data.reading.source import ZIP
from leanfit.data.spelling import number_label
from leanfit.findings import Finding
from leanfit.settings import FileOptions

_HEAD_ROWS = 300  # The header is sought among this many rows.
_CELL_BYTES = 64  # A loaded cell takes about this much memory, even if it is empty.
_VAST_DIMENSION = re.compile(rb'<dimension ref="\w+:([A-Z]{3}\d{4,}|[A-Z]{2}\d{6,})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')


@dataclass(frozen=True)
class _Sheet:
    page: Any  # This is calamine's sheet.
    merged: Sequence[MergedRange]

    def rows(self, names: Sequence[str], most: int | None = None) -> list[list[Any]]:
        rows = self.page.to_python(skip_empty_area=False, nrows=most) if self.page.height else []
        fill_merged(rows, self.merged, names)
        return rows


def read_workbook(data: bytes, names: Sequence[str], options: FileOptions) -> Cells:
    """Read the sheet that the user named, or else the one whose header holds the `names`."""
    if data.startswith(ZIP):
        _check_size(zipfile.ZipFile(io.BytesIO(data)))
    sheets = _sheets(data, options.sheet)
    title, header, findings = _find_table(sheets, names, options)
    sheet = sheets[title]

    limits.check_shape(sheet.page.height, sheet.page.width)
    rows = sheet.rows(names)
    titles = [line for line, row in enumerate(rows[: header.top], 1) if filled(_texts(row))]
    typed = [number_label(v) if isinstance(v, float) else cell_text(v) for v in rows[header.row]]
    if header.top < header.row:
        typed = [*header.cells, *typed[len(header.cells) :]]
    body = rows[header.row + 1 :]
    columns = [
        _column([None if row[place] == "" else row[place] for row in body])
        for place in range(len(typed))
    ]
    lines = np.arange(header.row + 2, len(rows) + 1)
    durations = {
        str(i) for row in body[:50] for i, cell in enumerate(row) if isinstance(cell, timedelta)
    }
    findings += titles_skipped(titles)
    if data.startswith(ZIP):
        is_filled = [row.count("") < len(row) for row in body]
        findings += hidden_rows_findings(data, title, lines[is_filled])
    cells = grid_of(typed, columns)
    return replace(cells, lines=lines, durations=frozenset(durations), findings=findings)


def _sheets(data: bytes, stated: str | None) -> dict[str, _Sheet]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    titles = _titles_to_try(workbook, stated)
    try:
        pages = {it: workbook.get_sheet_by_name(it, load_merged_cells=True) for it in titles}
        merged = {title: page.merged_cell_ranges for title, page in pages.items()}
    except MergedCellsNotSupported:
        pages = {it: workbook.get_sheet_by_name(it, load_merged_cells=False) for it in titles}
        merged = merged_in_opendocument(data)
    return {title: _Sheet(page, merged.get(title, ())) for title, page in pages.items()}


def _check_size(archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that would not fit in memory, before calamine loads it."""
    size = sum(member.file_size for member in archive.infolist())
    limits.check_bytes(size)
    limits.check_memory(4 * size)
    # A sheet is loaded as a full rectangle, so one stray cell in a far corner can fill the memory.
    for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
        with archive.open(name) as sheet:
            start = sheet.read(2048)
            far = (
                _FILLED_CELL.findall(start + sheet.read()) if _VAST_DIMENSION.search(start) else []
            )
        rows = max((int(row) for _, row in far), default=0)
        columns = max(map(_column_number, {letters for letters, _ in far}), default=0)
        if _CELL_BYTES * rows * columns > limits.available_memory():
            raise unreadable(
                f"A sheet has values as far out as row {rows:,} and column {columns:,}, which "
                "needs more memory than is available. Delete stray cells, or save it as CSV."
            )


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _column(values: Sequence[Any]) -> pa.ChunkedArray:
    if set(map(type, values)) <= {float, int, type(None)}:
        return pa.chunked_array([pa.array(np.array(values, dtype=float), from_pandas=True)])
    return pa.chunked_array([_texts(values)], pa.string())


def _texts(row: Sequence[Any]) -> list[str]:
    return [cell_text(value) for value in row]


def _titles_to_try(workbook: CalamineWorkbook, stated: str | None) -> list[str]:
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    titles = [sheet.name for sheet in sheets]
    if stated is None:
        return [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible] or titles
    return [stated_sheet(titles, stated, "sheet")]


def _find_table(
    sheets: Mapping[str, _Sheet], names: Sequence[str], options: FileOptions
) -> tuple[str, Header, tuple[Finding, ...]]:
    """Return the title of the sheet that holds the table, its header, and any finding."""
    headers = {}
    for title, sheet in sheets.items():
        head = [_texts(row) for row in sheet.rows(names, _HEAD_ROWS)]
        if header := find_header(head, names, options):
            headers[title] = header
    if not headers:
        raise unreadable("The sheet is empty. It needs a header and some rows.")

    # A codebook holds the names too, but not in its header.
    ranks = {title: (header.names_across, header.is_first) for title, header in headers.items()}
    best = [title for title, rank in ranks.items() if rank == max(ranks.values())]
    sizes = {title: sheets[title].page.height * sheets[title].page.width for title in best}
    first = headers[best[0]]
    held = list(filter(Names(first.cells).get, names)) or names
    title, findings = choose_sheet(sizes, held if first.names_across else (), "sheet")
    return title, headers[title], findings
