"""A transposed table is found, and a header that is data or repeats a name is noticed."""

import numpy as np
import pandas as pd
import pytest

from leanfit.data.reading.read import read
from leanfit.data.values.conform import conform
from leanfit.errors import InputError
from leanfit.settings import FileOptions
from tests.data.files import CLEAN_VALUES, PEOPLE, SAMPLES, question, texts
from tests.data.plain import clean, dataset, found, values

PEOPLE_VALUES = PEOPLE.drop(columns="y").to_dict("list")


@pytest.mark.parametrize("order", [["y", "age", "dose", "site"], ["age", "dose", "site", "y"]])
@pytest.mark.parametrize("form", ["text", "no sample names", "title", "workbook", "frame"])
def test_a_table_on_its_side_is_found_and_turned(saved, tmp_path, order, form):
    sideways = PEOPLE[order].T
    sideways.to_excel(tmp_path / "a.xlsx")
    source = {
        "text": saved(sideways.to_csv(sep="\t", index_label="probe"), "a.txt"),
        "no sample names": saved(sideways.to_csv(header=False), "b.txt"),
        "title": saved("Expression, 2024\n\n" + sideways.to_csv(), "c.txt"),
        "workbook": tmp_path / "a.xlsx",
        "frame": sideways,
    }[form]
    data = dataset(source)
    assert values(data.table) == PEOPLE_VALUES
    assert ("transposed",) in found(data)
    new = read(source, ["dose", "age"], FileOptions(), every_row=True)
    assert values(conform(new, data.table.variables, {})) == PEOPLE_VALUES


def test_the_outcome_may_stand_far_below_the_first_rows(saved):
    genes = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 30)).round(3), columns=SAMPLES)
    genes.loc["y"] = np.arange(30) % 2
    data = dataset(saved(genes.to_csv()))
    np.testing.assert_array_equal(data.table.numbers, genes[:400].T)


def test_turning_can_be_forbidden_and_forced(saved):
    path = saved(PEOPLE.T.to_csv())
    with pytest.raises(InputError, match="no column 'y'"):
        dataset(path, transpose=False)
    assert len(read(path, [], FileOptions(transpose=True))) == 30


def test_a_fault_in_a_turned_table_names_the_files_column(saved):
    with pytest.raises(InputError, match=r"row 3 \(column 4\), column dose holds 'lost'"):
        dataset(
            saved(PEOPLE.assign(dose=PEOPLE.dose.mask(PEOPLE.index == "S2", "lost")).T.to_csv())
        )


@pytest.mark.parametrize("names", [[900, 902, 904], [3, 4, 5], [512.3, 208.1, 377.9]])
def test_numbers_may_be_names(saved, names):
    frame = pd.DataFrame(np.random.default_rng(0).uniform(0, 9, (30, 4)), columns=["y", *names])
    assert dataset(saved(frame.to_csv(index=False))).table.numbers.shape == (30, 3)


@pytest.mark.parametrize("joined", [False, True])
def test_masses_as_names_over_intensities_of_the_same_size(saved, joined):
    random = np.random.default_rng(0)
    masses = random.uniform(100, 900, 300).round(4)
    peaks = pd.DataFrame(random.uniform(0, 1000, (30, 300)), PEOPLE.index, masses)
    if joined:
        data = dataset(PEOPLE[["y"]], join=saved(peaks.to_csv()), on="sample")
    else:
        data = dataset(saved(peaks.assign(y=PEOPLE.y).to_csv()))
    np.testing.assert_array_equal(data.table.numbers, peaks)


@pytest.mark.parametrize("target", ["case", "control", "y"])
def test_a_header_that_is_data(saved, target):
    path = saved(PEOPLE.to_csv(header=False))
    with pytest.raises(InputError, match=r"(?s)no header.*--no-header"):
        dataset(path, target=target)
    data = dataset(path, no_header=True, target="column5")
    assert list(values(data.table).values()) == list(PEOPLE_VALUES.values())


def test_columns_of_one_name_are_numbered_apart(saved):
    path = saved(clean().to_csv(index=False, header=["Done?", "Done?", "Done? (2)", "y"]))
    data = dataset(path)
    assert values(data.table) == dict(
        zip(["Done? (1)", "Done? (3)", "Done? (2)"], CLEAN_VALUES.values(), strict=True)
    )
    assert found(data) == [("same-names", "Done? (1)", "Done? (3)")]
    assert question(path, drop="Done?").kind == "which-column"


@pytest.mark.parametrize("first", ["1,1,0,1", "1,1,0"])
def test_numbers_that_repeat_in_a_short_first_line_are_no_names(saved, first):
    rows = np.random.default_rng(0).integers(0, 2, (30, 5))
    path = saved(f"{first}\n" + pd.DataFrame(rows).to_csv(header=False, index=False))
    assert question(path, None).kind == "no-header"
    table = texts(path, no_header=True)
    assert table["column5"][-30:] == list(map(str, rows[:, 4]))
    assert table["column1"] == ["1", *map(str, rows[:, 0])]
