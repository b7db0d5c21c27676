"""Give a sheet's merged cells their value, and a header of several rows its joined names."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import iterparse

from leanfit.data.names import name_key
from leanfit.data.reading.formats.frames import cell_text
from leanfit.data.reading.layout.header import filled
from leanfit.data.reading.layout.two_rows import joined_names

# This is the first and the last cell, each as a row and a column.
MergedRange = tuple[tuple[int, int], tuple[int, int]]
ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def merged_in_opendocument(data: bytes) -> dict[str, list[MergedRange]]:
    """Find each sheet's merged cells, which calamine tells only for Excel."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    content = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    ranges: dict[str, list[MergedRange]] = defaultdict(list)
    if b"-spanned=" not in content:
        return ranges
    sheet, row, column = "", 0, 0
    for event, element in iterparse(io.BytesIO(content), ("start", "end")):
        tag = element.tag.removeprefix(ODS_TABLE)
        if (event, tag) == ("start", "table"):
            sheet, row = element.get(f"{ODS_TABLE}name"), 0
        elif (event, tag) == ("end", "table-row"):
            row, column = row + ods_number(element, "rows-repeated"), 0
            element.clear()
        elif event == "end" and tag in ("table-cell", "covered-table-cell"):
            down = ods_number(element, "rows-spanned")
            across = ods_number(element, "columns-spanned")
            if down * across > 1:
                ranges[sheet].append(((row, column), (row + down - 1, column + across - 1)))
            column += ods_number(element, "columns-repeated")
    return ranges


def ods_number(element: Any, what: str) -> int:
    """Return a count such as `rows-repeated` of an OpenDocument element, which is 1 by default."""
    return int(element.get(f"{ODS_TABLE}number-{what}", 1))


def fill_merged(rows: list[list[Any]], ranges: Sequence[MergedRange], names: Sequence[str]) -> None:
    """Fill merged cells in place, and join a merged heading to the names below it."""
    given = [row.copy() for row in rows] if ranges else []
    spans = _fill_ranges(rows, given, ranges)
    _join_headings(rows, given, spans, set(map(name_key, names)))


def _fill_ranges(
    rows: list[list[Any]], given: list[list[Any]], ranges: Sequence[MergedRange]
) -> dict[int, set[int]]:
    """Copy each range's value to all of its cells. `given` holds the rows as they were.

    Return, by row, the columns in which a merged cell stands over several filled ones.
    """
    spans: dict[int, set[int]] = {}
    for (top, left), (bottom, right) in ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        below = given[bottom + 1] if bottom + 1 < len(rows) else []
        beside = below[:left] + below[right + 1 :]
        if right > left and _filled(given[top]) == 1 and not _filled(beside):
            continue  # A title or note that is alone in its row stays one cell.
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = [given[top][left]] * len(row[left : right + 1])
        if right > left and _filled(below[left : right + 1]) > 1:
            spans.setdefault(bottom, set()).update(range(left, right + 1))
    return spans


def _join_headings(
    rows: list[list[Any]], given: list[list[Any]], spans: dict[int, set[int]], sought: set[str]
) -> None:
    """Move each row of merged headings into the names of the row below it, and empty it."""
    for upper in sorted(spans):
        if any(_has_numbers(row) and _filled(row) > 2 for row in given[: upper + 1]):
            break  # The data have begun.
        above, lower = rows[upper], given[upper + 1]
        own = [cell_text(cell) for cell, over in zip(lower, above, strict=True) if over != ""]
        names_alone = all(own) and len(set(own)) == len(own) and upper + 1 not in spans
        if names_alone or _has_numbers([it for i, it in enumerate(lower) if i not in spans[upper]]):
            rows[upper] = given[upper]  # The lower row names its columns alone, or is data.
            continue
        headings, parts = (list(map(cell_text, row)) for row in rows[upper : upper + 2])
        rows[upper + 1] = joined_names(headings, parts, sought)
        rows[upper] = [""] * len(above)


def _filled(cells: Sequence[Any]) -> int:
    return filled([cell_text(cell) for cell in cells])


def _has_numbers(row: Sequence[Any]) -> bool:
    return any(isinstance(cell, float | int) for cell in row)
