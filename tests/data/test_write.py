"""A table is handed back as it was typed, and is safe to open in a spreadsheet."""

import csv
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from leanfit.data.reading.read import read
from leanfit.data.write import table_bytes, table_parts
from leanfit.errors import InputError
from leanfit.settings import FileOptions
from tests.data.files import DOSE, cells_of

AWKWARD = [
    ["", " dose ", "Prediction", "a,b"],
    ["007", "1.50", "=1+1", 'O\'Brien "x"'],
    ["008", " NA", "{=1+1}", "two\nlines"],
    ["009", "$3", "12", ""],
]
NEW = {"prediction": np.array([0.1, 1 / 3, np.nan]), "notes": ["", "a, b", ""]}


@pytest.fixture
def awkward(saved):
    stream = io.StringIO()
    csv.writer(stream, delimiter=";").writerows(AWKWARD)
    return cells_of(saved(stream.getvalue()), DOSE)


@pytest.mark.parametrize(("name", "separator"), [(None, ";"), ("a.tsv", "\t"), ("a.csv.gz", ";")])
def test_cells_are_handed_back_as_typed(awkward, name, separator):
    data = table_bytes(awkward, NEW, name)
    text = (gzip.decompress(data) if name == "a.csv.gz" else data).decode()
    added = [["prediction_2", "notes"], ["0.1", ""], [repr(1 / 3), "a, b"], ["", ""]]
    rows = list(csv.reader(io.StringIO(text), delimiter=separator))
    typed = [own + new for own, new in zip(AWKWARD, added, strict=True)]
    if name is not None:
        typed[1][2] = "'=1+1"
    assert rows == typed


def test_a_file_is_guarded_against_spreadsheets_and_numbers_are_not(saved):
    risky, safe = (
        ["=A1", "@x", "-2+3", " +cmd|x", "\tx"],
        ["-1.5", "+2", "-", "-1e-3", "-$4", "a=b"],
    )
    cells = cells_of(saved("dose,=b\n" + "".join(f"1,{cell}\n" for cell in risky + safe)), DOSE)
    written = [row[1] for row in csv.reader(io.StringIO(table_bytes(cells, {}, "a.csv").decode()))]
    assert written == [f"'{cell}" for cell in ["=b", *risky]] + safe
    assert "before 6 cells" in table_parts(cells, {}, "a.csv")[1][0].message
    assert table_parts(cells, {}, None)[1] == table_parts(cells, {}, "a.xlsx")[1] == []


def test_decimal_commas_come_back_in_the_new_columns_too(saved):
    cells = cells_of(saved("dose;größe\n1,5;1.200\n".encode("cp1252")), DOSE)
    written = table_bytes(cells, {"p": [0.25]}, "a.csv")
    assert written == "dose;größe;p\n1,5;1.200;0,25\n".encode("utf-8-sig")
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(cells, {"p": [0.25]}, "a.xlsx"))).active
    assert [cell.value for cell in sheet[2]] == [1.5, "1.200", 0.25]


def test_decimal_commas_beside_codes_with_points(saved):
    cells = cells_of(saved("dose;dx\n1,5;250.1\n"), DOSE)
    assert table_bytes(cells, {"p": [0.25]}) == b"dose;dx;p\n1,5;250.1;0,25\n"


def test_codes_that_look_like_numbers_stay_text_in_a_workbook(saved):
    cells = cells_of(saved("dose,dx,Main dx\n1.50,250.1,250.10\n2,250.10,42\n"), DOSE)
    (written,), _ = table_parts(cells, {}, "a.xlsx", text=["main_dx"])
    rows = list(openpyxl.load_workbook(io.BytesIO(written)).active.values)
    assert rows[1:] == [(1.5, "250.1", "250.10"), (2, "250.10", "42")]


def test_the_numbers_of_a_sheet_are_handed_back_as_they_show(tmp_path):
    pd.DataFrame({"id": [12345678901234], "dose": [1.234]}).to_excel(
        tmp_path / "a.xlsx", index=False
    )
    cells = cells_of(tmp_path / "a.xlsx", DOSE)
    assert table_bytes(cells, {"p": [0.5]}) == b"id,dose,p\n12345678901234,1.234,0.5\n"


def test_text_stays_text_in_a_workbook_and_in_parquet(awkward):
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(awkward, NEW, "a.xlsx"))).active
    assert [(cell.value, cell.data_type) for cell in sheet["C"][1:3]] == [
        ("=1+1", "s"),
        ("{=1+1}", "s"),
    ]
    assert (sheet["A2"].value, sheet["E2"].value) == ("007", 0.1)
    frame = pd.read_parquet(io.BytesIO(table_bytes(awkward, NEW, "a.parquet")))
    assert frame.iloc[0].tolist()[:5] == [*AWKWARD[1], 0.1]
    with pytest.raises(InputError, match=r"Cannot write a \.sav"):
        table_bytes(awkward, NEW, "a.sav")


def test_decimal_commas_beside_codes_are_numbers_in_a_workbook(saved):
    cells = read(saved("dose;dx\n1,5;250.1\n2,5;042\n"), ["dose"], FileOptions())
    back = pd.read_excel(
        io.BytesIO(table_bytes(cells, {}, "a.xlsx")), engine="openpyxl", dtype=object
    )
    assert back.to_dict("list") == {"dose": [1.5, 2.5], "dx": ["250.1", "042"]}


def test_numbers_stay_numbers_beside_remarks_and_codes_stay_text(tmp_path):
    rows = [
        ("sodium", "troponin", "patient", "diagnosis"),
        (136, "<0.01", "007", "250.1"),
        ("n/a", 0.4, "123", "V10"),
        (0, None, "unknown", "401"),
    ]
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(tmp_path / "ward.xlsx")
    written = table_bytes(read(tmp_path / "ward.xlsx", (), FileOptions()), {}, "out.xlsx")
    assert list(openpyxl.load_workbook(io.BytesIO(written)).active.values) == rows


def test_a_frames_dates_come_back_without_added_zeros():
    frame = pd.DataFrame({"seen": pd.to_datetime(["2020-01-31 00:00", "2020-01-31 08:30", None])})
    written = table_bytes(read(frame.assign(n=1), [], FileOptions()), {})
    assert written == b"seen,n\n2020-01-31,1\n2020-01-31 08:30:00,1\n,1\n"
