"""The calculator is recalculated in LibreOffice, with each row typed into a copy of its sheet."""

import csv
import datetime
import io
import subprocess

import openpyxl
import pytest

from leanfit.data.table import Written
from tests.model.examples import (
    AWKWARD,
    CLINIC,
    IMPUTING,
    POINTS,
    SHAPED,
    categorical,
    model,
    naive,
    numeric,
    random_rows,
    wide,
)
from tests.model.export.cases import BLANK_NUMBER, CASES, THOUSANDS, assert_agrees

# This asks for UTF-8, unrounded numbers and every sheet. It takes half as long as saving workbooks.
EACH_SHEET_AS_CSV = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,true,false,false,false,false,-1"
WIDE = wide(300)
DATED = model(numeric("day", 1e-3, 19000.0, sd=1e3), written=Written(dates=("day",)))
SHEET_CASES = CASES | {
    "wide": (WIDE, random_rows(WIDE, 1)),
    "dates": (DATED, [{"day": datetime.date(2024, 2, 29)}]),
    # The shapes are the same for every link.
    **{name: (SHAPED[name], CASES[name][1][::5]) for name in SHAPED if name != "binary"},
}


def parts(sheet):
    """Give the rows of the results, and those of the inputs."""
    rows = list(sheet.iter_rows(min_row=4, max_col=4))
    gap = next(i for i, row in enumerate(rows) if row[0].value is None)
    return rows[:gap], [row for row in rows[gap + 2 :] if row[0].value is not None]


def shown(file):
    """Read the results and each input's note from a sheet that was saved as CSV."""
    with file.open(encoding="utf-8", newline="") as lines:
        rows = list(csv.reader(lines))[3:]
    gap = next(i for i, row in enumerate(rows) if not row[0])
    results = {
        name: float(text[:-1]) / 100 if text.endswith("%") else text
        for name, text, *_ in rows[:gap]
    }
    return results, [row[3] or None for row in rows[gap + 2 :] if row[0]]


@pytest.fixture(scope="module")
def recalculated(program, tmp_path_factory):
    """Give the results and each variable's note, for each case and row."""
    soffice, folder = program("soffice"), tmp_path_factory.mktemp("xlsx")
    texts = [{"a": text, "g": "p"} for text in ("12 kg", "90+")]
    cases = SHEET_CASES | {"unusable": (IMPUTING, [*BLANK_NUMBER, *texts])}
    cases["thousands"] = THOUSANDS, [{"x": "22.739"}]
    for name, (fitted, rows) in cases.items():
        book = openpyxl.load_workbook(io.BytesIO(fitted.export("xlsx")))
        for _, result, *_ in parts(book["Calculator"])[0]:
            result.number_format = "0%"  # In a CSV file, the sign then tells a number from text.
        for i, row in enumerate(rows):
            sheet = book.copy_worksheet(book["Calculator"])
            sheet.title = f"row {i}"
            for label, box, *_ in parts(sheet)[1]:
                box.value = row[label.value]
                if isinstance(box.value, str):
                    box.data_type = "s"
        book.save(folder / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [
        soffice,
        profile,
        "--headless",
        "--convert-to",
        EACH_SHEET_AS_CSV,
        "--outdir",
        folder,
    ]
    subprocess.run([*command, *folder.glob("*.xlsx")], check=True, capture_output=True, timeout=300)
    return {
        name: [shown(folder / f"{name}-row {i}.csv") for i in range(len(rows))]
        for name, (_, rows) in cases.items()
    }


@pytest.mark.parametrize("name", SHEET_CASES)
def test_results_and_notes_are_those_of_predict(recalculated, name):
    fitted, rows = SHEET_CASES[name]
    found = []
    for results, notes in recalculated[name]:
        pairs = zip(notes, fitted.columns, strict=True)
        said = [f"{note} in {name}" for note, name in pairs if note not in (None, "not measured")]
        found.append(results | {"notes": "; ".join(said)})
    assert_agrees(found, fitted, rows)


def test_an_unusable_input_gets_no_number_and_a_note(recalculated):
    (first, notes), *others = recalculated["unusable"]
    assert_agrees([first], IMPUTING, BLANK_NUMBER[:1])
    assert notes == [None, "blank (none in training)"]
    none = {"prediction": "none: see the notes"}
    assert others == [
        (none, ["blank that needs imputing", None]),
        *[(none, ["not a plain number", None])] * 2,
    ]
    assert recalculated["thousands"] == [(none, ["not a plain number"])]


def test_its_card_gives_the_risk_of_each_total():
    rows = list(openpyxl.load_workbook(io.BytesIO(POINTS.export("xlsx")))["Card"].values)
    assert ("pain", "Sharp", 3) in rows
    assert rows[-1][:2] == (7, pytest.approx(naive(POINTS, {"age": 70, "pain": "Sharp"})[0]))


@pytest.mark.parametrize("fitted", [CLINIC, POINTS, SHAPED["multiclass"], SHAPED["count"]])
def test_it_opens_showing_the_prediction_for_its_inputs(fitted):
    sheet = openpyxl.load_workbook(io.BytesIO(fitted.export("xlsx")), data_only=True).active
    results, inputs = ({row[0].value: row[1].value for row in part} for part in parts(sheet))
    assert_agrees([results], fitted, [inputs])


def test_it_keeps_text_as_text_and_formulas_within_excels_limits():
    labels = [*AWKWARD, "<r>&</r>", "{=1+1}", *(f"level {i}" for i in range(1000))]
    fitted = model(categorical("=1+1", dict.fromkeys(labels, 0.5)))
    book = openpyxl.load_workbook(io.BytesIO(fitted.export("xlsx")))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    assert set(labels) <= {cell.value for cell in cells if cell.data_type == "s"}
    formulas = [cell.value for cell in cells if cell.data_type == "f"]
    assert not any("level 1" in formula or "1+1" in formula for formula in formulas)
    assert max(map(len, formulas)) < 1000
