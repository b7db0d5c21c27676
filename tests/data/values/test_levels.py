"""The spellings of one level are folded together, and different levels stay apart."""

import pytest

from leanfit.data.reading.read import read
from leanfit.data.values.conform import conform
from leanfit.settings import FileOptions
from tests.data.files import with_column
from tests.data.plain import dataset, found, values


def test_blanks_and_levels_among_text(saved):
    cells = ["NA", "N/A", "?", "None", "unknown", "-", "Na", "red", "blue"]
    assert values(dataset(saved(with_column(cells))).table)["x"][:9] == [None] * 3 + cells[3:]


def test_spellings_of_a_level_are_folded_under_the_commonest(saved):
    cells = ["yes", " YES ", "Ｙｅｓ", "Y\x00es\u200b", "\x1b[1mYes\x1b[0m", "Yes", "No"]
    data = dataset(saved(with_column(cells)))
    assert values(data.table)["x"][:7] == ["Yes"] * 6 + ["No"]
    assert found(data) == [("folded-levels", "x")]


@pytest.mark.parametrize("cells", [["AA", "Aa", "aa"], ["AA", "Aa", "aa", "failed"], ["b", "B"]])
def test_case_is_kept_where_it_is_the_meaning(saved, cells):
    assert set(values(dataset(saved(with_column(cells))).table)["x"]) == set(cells)


@pytest.mark.parametrize(
    ("cells", "levels"),
    [(["1.0", "1", "2"], ("1", "2")), (["True", "TRUE", "FALSE"], ("FALSE", "TRUE"))],
)
def test_one_level_in_two_spellings(saved, cells, levels):
    assert dataset(saved(with_column(cells))).table.variables[0].levels == levels


@pytest.mark.parametrize("cells", [["<50", ">=50"], ["0", "1", ">1"], ["<5", "5-10", ">10"]])
def test_bands_are_no_limits(saved, cells):
    assert set(values(dataset(saved(with_column(cells))).table)["x"]) == set(cells)


def test_among_text_codes_every_digit_counts(saved):
    cells = ["250.1", "250.10", "042", "42", "250", "250.0", "V10", "E880"]
    path = saved(with_column(cells))
    data = dataset(path, categorical="x")
    assert values(data.table)["x"][:8] == cells
    later = read(saved("x\n250.10\n042\n250.1\n", "later.csv"), ["x"], FileOptions())
    assert values(conform(later, data.table.variables[:1], {}))["x"] == ["250.10", "042", "250.1"]


def test_a_final_full_stop_makes_no_level(saved):
    path = saved(with_column(["north.", "north", "south"]))
    data = dataset(path)
    assert values(data.table)["x"][:3] == ["north", "north", "south"]
    assert found(data) == [("folded-levels", "x")]
    again = conform(read(path, ["x"], FileOptions()), data.table.variables[:1], {})
    assert values(again)["x"] == values(data.table)["x"]


def test_a_scale_with_an_open_end_is_levels_and_is_reported(saved):
    data = dataset(saved(with_column(["0", "1", "2", "3+"])))
    assert data.table.variables[0].levels == ("0", "1", "2", "3+")
    assert found(data) == [("mixed", "x")]
