"""Numbers are read as people write them, and text among them is asked about."""

import numpy as np
import pytest

from leanfit.data.reading.read import read
from leanfit.data.values.columns import limit_findings, read_columns
from leanfit.errors import InputError
from leanfit.settings import FileOptions
from tests.data.files import CLEAN_VALUES, DOSES, PLAIN, Y, question, text, with_column
from tests.data.plain import answered, clean, dataset, kinds, values


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize(
    ("spelled", "value"),
    [
        ("1,234.5", 1234.5),
        ("1 234,5", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1.234,5", 1234.5),
        ("1'234.5", 1234.5),
        ("12,34,567", 1234567),
        ("1.234.567", 1234567),
        ("1e3", 1000),
        ("1,5E-3", 0.0015),
        ("$1,234.50", 1234.5),
        ("-$5", -5),
        ("£-5", -5),
        ("12,5 €", 12.5),
        ("₹ 99", 99),
        ("R$ 7", 7),
        ("(1,234.50)", -1234.5),
        ("(4)", -4),
        ("1.5-", -1.5),
        ("12%", 0.12),
        ("7.1 %", 0.071),
        ("−3.5", -3.5),
        ("１２．５", 12.5),
        ("  +4.5\xa0", 4.5),
        (".5", 0.5),
        ("0.1234567890123456789", 0.1234567890123456789),
    ],
)
def test_numbers_as_people_write_them(saved, spelled, value):
    data = dataset(saved(with_column([spelled, "8", "9"])), numeric="x")
    assert values(data.table)["x"][:3] == [value, 8, 9]


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize(
    ("doubtful", "other", "separator", "decimal", "value"),
    [
        ("1,200", "2,5", ";", None, 1.2),
        ("1,200", "2.5", ";", None, 1200),
        ("1,200", "2.5", ",", None, 1200),
        ("1.200", "2,5", ";", None, 1200),
        ("1.200", "2,5", "\t", None, 1200),
        ("1.200", "2.5", ";", None, 1.2),
        ("1.200", "2", ",", None, 1.2),
        ("1,200", "2", ",", ".", 1200),
        ("1,200", "2", ";", ",", 1.2),
        ("1.200", "2", ",", ",", 1200),
    ],
)
def test_other_columns_settle_two_readings(saved, doubtful, other, separator, decimal, value):
    rows = [["x", "other", "y"], *([doubtful if y else "7", other, y] for y in Y)]
    data = dataset(saved(text(rows, separator)), decimal=decimal, numeric="x")
    assert values(data.table)["x"][:2] == [7, value]


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize(("cell", "separator"), [("1,200", ","), ("1,200", ";"), ("1.200", ";")])
def test_two_readings_that_nothing_settles(saved, cell, separator):
    with pytest.raises(
        InputError, match=rf"(?s)row 2 \(line 3\), column x holds '{cell}'.*--decimal"
    ):
        dataset(saved(with_column(["950", cell, "7", "8"], separator)))


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize(
    "blank",
    ["", " ", "NA", "na", "N/A", "n/A", "NaN", "NULL", "Null", "?", ".", "-", "#N/A", "#div/0!"],
)
def test_blanks_among_numbers(saved, blank):
    data = dataset(saved(with_column([blank, "1.5", "2.5"])))
    assert values(data.table)["x"][:3] == [None, 1.5, 2.5]
    assert not data.findings


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize("stray", ["~0.5", "12 kg", "Inf", "-inf", "1e999", "see notes"])
@pytest.mark.parametrize("row", [0, 5, 11])
def test_text_among_numbers_is_named(saved, stray, row):
    cells = [stray if place == row else str(dose) for place, dose in enumerate(DOSES)]
    shown = "inf" if stray in ("Inf", "1e999") else stray
    place = rf"row {row + 1} \(line {row + 2}\), column x holds '({stray}|{shown})'"
    with pytest.raises(InputError, match=place):
        dataset(saved(with_column(cells)))


def test_text_among_numbers_can_be_blanked_dropped_or_made_levels(saved):
    path = saved(with_column(["<=0.5", *map(str, DOSES[1:])]))
    assert values(dataset(path, missing="<=0.5").table)["x"] == [None, *DOSES[1:]]
    assert values(dataset(path, missing="x=<=0.5").table)["x"] == [None, *DOSES[1:]]
    assert values(dataset(path, categorical="x").table)["x"][0] == "<=0.5"
    assert kinds(dataset(path, drop="x")) == {"age": "numeric"}


@pytest.mark.usefixtures("either_length")
def test_a_laboratorys_limits_are_read_as_their_values(saved):
    path = saved(with_column(["<0,05", "0,07", "< 0,05", "≥50", ">=50", "0,3", "1,2"], ";"))
    at_limit = {}
    column = read_columns(read(path, ["y"], FileOptions()), {}, at_limit=at_limit)["x"]
    assert column[:6].tolist() == [0.05, 0.07, 0.05, 50, 50, 0.3]
    assert "In x, 4 cells gave only a limit" in limit_findings(at_limit)[0].message


@pytest.mark.usefixtures("either_length")
@pytest.mark.parametrize("zero", ["5.397605346934028e-79", "5.4e-79"])
def test_the_zero_that_pandas_reads_from_sas(saved, zero):
    data = dataset(saved(PLAIN.replace(",0\n", f",{zero}\n").replace("34,1.5", f"34,{zero}")))
    assert data.outcome.values[:, 0].tolist() == Y
    assert values(data.table)["dose"] == [0, *DOSES[1:]]


def test_a_spreadsheets_day_numbers_are_dates_under_any_name():
    draw = np.random.default_rng(0).integers
    money = {"pay": 100 * draw(420, 450, 60), "price": draw(37_000, 50_000, 60)}
    assert dataset(clean(seen=draw(44_197, 45_100, 60), **money)).set_aside == {"seen": "date"}


def test_a_percentage_that_lost_its_sign(saved):
    with pytest.raises(InputError, match=r"row 12 .* '14', among percentages"):
        dataset(saved(with_column(["12%"] * 11 + ["14"])))
    data = dataset(saved(with_column(["12%"] * 10 + ["0", "0.14"])))
    assert values(data.table)["x"][-3:] == [0.12, 0, 0.14]


@pytest.mark.parametrize("blank", ["[Not Available]", "'--", "Not applicable", "[Not Evaluated]"])
def test_a_registrys_words_for_a_blank(saved, blank):
    frame = clean().astype(str)
    frame.loc[::7, ["age", "dose"]] = blank
    expected = [None if row % 7 == 0 else dose for row, dose in enumerate(CLEAN_VALUES["dose"])]
    assert values(dataset(saved(frame.to_csv(index=False))).table)["dose"] == expected


def test_other_words_are_one_question_however_wide_the_table(monkeypatch):
    monkeypatch.setattr("leanfit.data.cells._BATCH_CELLS", 100)
    frame = clean().astype(str)
    frame.loc[4, "age"], frame.loc[[7, 8], "dose"] = "withheld", ["clotted", "a=b"]
    asked = question(frame)
    assert asked.variables == ("age", "dose")
    assert "dose ('clotted' and 'a=b')" in asked.message
    blanked = values(answered(frame)[0].table)
    assert (blanked["age"][3:5], blanked["dose"][7:9]) == (
        [CLEAN_VALUES["age"][3], None],
        [None, None],
    )
