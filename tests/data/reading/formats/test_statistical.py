"""The files of Stata and SPSS bring their labels, missing codes and dates."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from leanfit.data.reading.read import read
from leanfit.data.values.conform import conform
from leanfit.settings import FileOptions
from tests.data.plain import clean, dataset, values


def test_a_portable_spss_file(frame, tmp_path):
    pyreadstat.write_por(frame.rename(columns=str.upper), tmp_path / "a.por")
    data = dataset(tmp_path / "a.por")
    np.testing.assert_allclose(data.table.numbers, frame[["age", "dose"]], rtol=1e-14)


def test_statas_lettered_blanks(tmp_path):
    frame = clean(30, sex=[1, 2, "a"] * 10)
    labels = {"sex": {1: "male", 2: "female", "a": "refused"}}
    pyreadstat.write_dta(
        frame, tmp_path / "a.dta", variable_value_labels=labels, missing_user_values={"sex": ["a"]}
    )
    assert values(dataset(tmp_path / "a.dta").table)["sex"][:3] == ["male", "female", None]


def test_value_labels_and_declared_blanks(tmp_path):
    frame = clean(30, sex=[1.0, 2.0, 9.0] * 10, pain=[0.0, 1.0, 2.0] * 10)
    labels = {"sex": {1: "male", 2: "female"}, "pain": {0: "none"}}
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=labels, missing_ranges={"sex": [9]})
    data = dataset(path)
    assert values(data.table)["sex"][:3] == ["male", "female", None]
    assert values(data.table)["pain"][:3] == [0, 1, 2]
    assert values(dataset(path, numeric="sex").table)["sex"][:3] == [1, 2, None]

    # In other rows, the labels happen to be complete for pain and not for sex.
    later = pd.DataFrame({"sex": [2.0, 3.0], "pain": [0.0, 0.0]})
    pyreadstat.write_sav(later, path, variable_value_labels=labels)
    table = conform(read(path, [], FileOptions()), data.table.variables[-2:], {})
    assert values(table) == {"sex": ["female", "3"], "pain": [0, 0]}


def test_a_missing_code_in_single_precision(frame, tmp_path):
    frame.loc[0, "dose"] = -99.9
    frame.astype({"dose": "float32"}).to_stata(tmp_path / "a.dta", write_index=False)
    assert values(dataset(tmp_path / "a.dta", missing="dose=-99.9").table)["dose"][0] is None


@pytest.mark.parametrize("form", ["tm", "tq", "tw", "td"])
def test_statas_months_are_dates(frame, tmp_path, form):
    frame["seen"] = pd.date_range("2001-01-01", periods=30, freq="QS")[np.arange(30) * 7 % 30]
    frame.to_stata(tmp_path / "a.dta", write_index=False, convert_dates={"seen": form})
    assert dataset(tmp_path / "a.dta").set_aside == {"seen": "date"}
