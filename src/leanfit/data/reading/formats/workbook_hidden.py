"""Find the rows that a sheet hides, which calamine does not tell."""

import io
import posixpath
import re
import zipfile
from xml.etree.ElementTree import fromstring, iterparse

import numpy as np

from leanfit.arrays import Ints
from leanfit.data.reading.formats.workbook_merged import ODS_TABLE, ods_number
from leanfit.data.wording import count
from leanfit.findings import Finding

_HIDDEN_ROW = re.compile(rb"""<(?:\w+:)?row\b[^>]*\bhidden=["'](?:1|true)[^>]*>""")
# This search is far quicker, so it comes first.
_ANYTHING_HIDDEN = re.compile(rb"""hidden=["'][1t]""")
_ROW_NUMBER = re.compile(rb"""\br=["'](\d+)""")


def hidden_rows_findings(data: bytes, title: str, lines: Ints) -> tuple[Finding, ...]:
    """Say how many of the table's `lines` are hidden, since whoever filtered may not mean them."""
    hidden = np.intersect1d(lines, _hidden_lines(data, title, lines.max(initial=0)))
    if not len(hidden):
        return ()
    message = (
        f"The sheet hides {len(hidden):,} of its {count(len(lines), 'row')}, by a filter or by "
        f"hand (first in line {hidden[0]}). They were read like the others. To leave them out, "
        "copy the visible rows to a new sheet."
    )
    return (Finding("hidden-rows", (), message),)


def _hidden_lines(data: bytes, title: str, last: int) -> list[int]:
    """Return the hidden rows of an .xlsx or .ods sheet, numbered from 1, up to the row `last`."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "content.xml" in archive.namelist():
        return _in_opendocument(archive.read("content.xml"), title, last)
    if "xl/workbook.xml" not in archive.namelist():
        return []
    path = _sheet_path(archive, title)
    content = archive.read(path) if path in archive.namelist() else b""
    rows = _HIDDEN_ROW.findall(content) if _ANYTHING_HIDDEN.search(content) else []
    return [int(number[1]) for row in rows if (number := _ROW_NUMBER.search(row))]


def _sheet_path(archive: zipfile.ZipFile, title: str) -> str:
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == title)
    link = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _in_opendocument(content: bytes, title: str, last: int) -> list[int]:
    lines: list[int] = []
    if b":visibility=" not in content:
        return lines
    sheet, line = "", 1
    for event, element in iterparse(io.BytesIO(content), ("start", "end")):
        tag = element.tag.removeprefix(ODS_TABLE)
        if (event, tag) == ("start", "table"):
            sheet, line = element.get(f"{ODS_TABLE}name"), 1
        elif (event, tag) == ("end", "table-row"):
            following = line + ods_number(element, "rows-repeated")
            if sheet == title and element.get(f"{ODS_TABLE}visibility", "visible") != "visible":
                lines += range(line, min(following, last + 1))
            line = following
            element.clear()
    return lines
