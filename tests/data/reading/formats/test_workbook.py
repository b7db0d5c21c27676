"""Workbooks are read as people lay them out, with several sheets and merged or hidden cells."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest

from leanfit.data.reading.read import read
from leanfit.errors import InputError
from leanfit.settings import FileOptions
from tests.data.files import CLEAN_VALUES, columns, expected
from tests.data.plain import clean, dataset, found, values


def test_a_sheet_as_people_lay_it_out(frame, tmp_path):
    seen = [datetime.date(2020, 1, 1 + day) for day in range(30)]
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        codebook = pd.DataFrame({"name": frame.columns, "meaning": "as named"})
        codebook.to_excel(book, sheet_name="Codebook", index=False)
        frame.assign(seen=seen).to_excel(
            book, sheet_name="Data", index=False, startrow=3, startcol=1
        )
        book.sheets["Data"].write(0, 0, "Doses by site")
        book.sheets["Data"].write_row(35, 1, ["Total", frame.dose.sum(), None, 15])
    data = dataset(tmp_path / "a.xlsx")
    assert values(data.table) == expected(frame)
    assert found(data) == [("skipped-rows",), ("skipped-rows",), ("date", "seen")]


def test_several_sheets_that_hold_the_target(frame, tmp_path):
    path = tmp_path / "a.xlsx"
    with pd.ExcelWriter(path) as book:
        frame.to_excel(book, sheet_name="Wave 1", index=False)
        frame[:20].to_excel(book, sheet_name="Wave 2", index=False)
    with pytest.raises(InputError, match=r"(?s)'Wave 1' and 'Wave 2' each hold y.*--sheet"):
        dataset(path)
    assert len(dataset(path, sheet="wave 2").table) == len(dataset(path, sheet=2).table) == 20
    with pytest.raises(InputError, match="no sheet 'Wave 3'"):
        dataset(path, sheet="Wave 3")


def test_a_stray_cell_in_the_far_corner_of_a_sheet(frame, tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        frame.to_excel(book, index=False)
        book.sheets["Sheet1"].write("XFD1048576", 1)
    with pytest.raises(InputError, match="row 1,048,576 and column 16,384"):
        dataset(tmp_path / "a.xlsx")


def test_a_name_merged_over_two_columns_takes_no_data_into_the_header(tmp_path):
    book = openpyxl.Workbook()
    for row in [["y", "note", "Pressure", None], [1, None, 120, 80], [0, "a", 130, 85]]:
        book.active.append(row)
    book.active.merge_cells("C1:D1")
    book.save(tmp_path / "a.xlsx")
    assert columns(read(tmp_path / "a.xlsx", ["y"], FileOptions()))["Pressure"] == [120, 130]


@pytest.mark.parametrize("target_below", [False, True])
def test_merged_cells(tmp_path, target_below):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["Visits in 2024"])
    sheet.append(["site", "Blood pressure", None, "Dose", None, "Outcome" if target_below else "y"])
    sheet.append([None, "Systolic", "Diastolic", 2023, 2024, "y" if target_below else None])
    numbers = np.random.default_rng(0).normal(90, 9, (30, 4)).round(1)
    for row, cells in enumerate(numbers.tolist()):
        sheet.append([f"ward {'ABC'[row * 2 // 10 % 3]}", *cells, row % 2])
    sheet.append(["Source: the registry"])
    sites = [f"A{top}:A{top + 4}" for top in range(4, 34, 5)]
    for cells in "A1:F1", "A2:A3", "B2:C2", "D2:E2", "A34:F34", *sites:
        sheet.merge_cells(cells)
    if not target_below:
        sheet.merge_cells("F2:F3")
    book.save(tmp_path / "a.xlsx")

    names = ["Blood pressure Systolic", "Blood pressure Diastolic", "Dose 2023", "Dose 2024"]
    data = dataset(tmp_path / "a.xlsx")
    assert values(data.table) == {
        "site": [f"ward {letter}" for letter in "ABCABC" for _ in range(5)],
        **dict(zip(names, numbers.T.tolist(), strict=True)),
    }
    assert len(read(tmp_path / "a.xlsx", names[:1], FileOptions(), every_row=True)) == 30


def test_merged_cells_in_opendocument(tmp_path):
    from odf.opendocument import OpenDocumentSpreadsheet
    from odf.table import CoveredTableCell, Table, TableCell, TableRow
    from odf.text import P

    book, sheet = OpenDocumentSpreadsheet(), Table(name="visits")

    def add_row(*cells):
        sheet.addElement(row := TableRow())
        for cell in cells:
            if cell is None:
                row.addElement(CoveredTableCell())
                continue
            text, down, across = cell if isinstance(cell, tuple) else (cell, 1, 1)
            spans = {"numberrowsspanned": down, "numbercolumnsspanned": across}
            row.addElement(element := TableCell(valuetype="string", **spans))
            element.addElement(P(text=text))

    add_row(("y", 2, 1), ("site", 2, 1), ("Pressure", 1, 2), None)
    add_row(None, None, "high", "low")
    for row in range(4):
        add_row(row % 2, None if row % 2 else (f"ward {row}", 2, 1), 120 + row, 80 + row)
    book.spreadsheet.addElement(sheet)
    book.save(tmp_path / "a.ods")
    table = columns(read(tmp_path / "a.ods", ["y"], FileOptions()))
    assert list(table) == ["y", "site", "Pressure high", "Pressure low"]
    assert table["site"] == ["ward 0", "ward 0", "ward 2", "ward 2"]


def test_hidden_rows_are_read_and_reported(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"note": ["none"]}).to_excel(book, sheet_name="Notes")
        clean().to_excel(book, sheet_name="Data", index=False)
        for sheet, row in ("Notes", 1), *(("Data", row) for row in (4, 5, 30, 200)):
            book.sheets[sheet].set_row(row, options={"hidden": True})
    data = dataset(tmp_path / "a.xlsx")
    assert (values(data.table), found(data)) == (CLEAN_VALUES, [("hidden-rows",)])
    assert "hides 3 of its 60 rows" in data.findings[0].message


def test_hidden_rows_in_opendocument(tmp_path):
    from odf.table import TableRow

    with pd.ExcelWriter(tmp_path / "a.ods", engine="odf") as book:
        clean().to_excel(book, index=False)
        book.book.spreadsheet.getElementsByType(TableRow)[7].setAttribute("visibility", "filter")
    assert "first in line 8" in dataset(tmp_path / "a.ods").findings[0].message
