"""A header of one or two rows is found, and takes in no data."""

import openpyxl
import pandas as pd
import pytest

from tests.data.files import HEADER, ROWS, TABLE, Y, text, texts
from tests.data.plain import clean, dataset, values

SURVEY = [
    ["Respondent", "How do you travel?", "", "", "Age", "Tired?"],
    ["", "Bus", "Car", "Bicycle", "Open-Ended Response", "Response"],
    *(
        [
            f"R{i}",
            "Bus" * (i % 2),
            "Car" * (i % 3 == 0),
            "Bicycle" * (i % 5 == 0),
            20 + i,
            "YN"[i % 2],
        ]
        for i in range(30)
    ),
]
TRAVEL = [f"How do you travel? {way}" for way in ("Bus", "Car", "Bicycle")]


@pytest.mark.parametrize("form", ["text", "titled", "sheet", "merged"])
@pytest.mark.parametrize("sought", [[], ["Tired?"], [TRAVEL[1]], ["Age", TRAVEL[0]]])
def test_both_rows_of_a_surveys_header_make_the_names(saved, tmp_path, form, sought):
    path = saved(
        "Wave 2\n" * (form == "titled") + pd.DataFrame(SURVEY).to_csv(header=False, index=False)
    )
    if form in ("sheet", "merged"):
        book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
        for row in SURVEY:
            book.active.append(row)
        if form == "merged":
            book.active.merge_cells("B1:D1")
        book.save(path)
    table = texts(path, sought)
    assert list(table) == ["Respondent", *TRAVEL, "Age", "Tired?"]
    assert table["Tired?"] == ["Y", "N"] * 15


def test_a_name_from_the_lower_row_finds_the_same_header(saved):
    path = saved(pd.DataFrame(SURVEY).to_csv(header=False, index=False))
    assert list(texts(path, ["Car"])) == [
        "Respondent",
        TRAVEL[0],
        "Car",
        TRAVEL[2],
        "Age",
        "Tired?",
    ]


def test_the_number_of_header_rows_can_be_stated(saved):
    path = saved("Pressure,Pressure,y\nhigh,low,\n" + "120,80,1\n" * 9)
    assert list(texts(path, ["y"], header_rows=2)) == ["Pressure high", "Pressure low", "y"]
    path = saved(pd.DataFrame(SURVEY).to_csv(header=False, index=False))
    assert "column 3 (unnamed)" in texts(path, ["Age"], header_rows=1)


def test_an_unnamed_column_takes_no_data_into_the_header(saved):
    content = clean()[["site", "age", "y"]].to_csv(index=False, header=["site", "", "y"])
    assert len(texts(saved(content), ["y"])["y"]) == 60


@pytest.mark.parametrize("header", [["", *HEADER], HEADER])
def test_a_cell_that_spells_the_targets_name_is_no_header(saved, header):
    rows = [[number, *row[:3], "ny"[Y[number]]] for number, row in enumerate(ROWS)]
    assert values(dataset(saved(text([header, *rows]))).table) == TABLE
