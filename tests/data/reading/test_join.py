"""A second table adds its columns to the rows that share its key."""

import pandas as pd
import pyreadstat
import pytest

from leanfit.data.reading.read import read
from leanfit.errors import InputError
from leanfit.settings import FileOptions
from tests.data.files import CLEAN_VALUES, PEOPLE, columns, question, texts
from tests.data.plain import clean, dataset, values


@pytest.mark.parametrize("corner", ["sample", "probe", None, "upright", "frame", "sideways frame"])
@pytest.mark.parametrize("people_first", [True, False])
def test_a_join_gives_the_whole_table(saved, corner, people_first):
    features = PEOPLE[["age", "dose"]].sample(frac=1, random_state=0)
    made = {
        "upright": saved(features.to_csv(), "f.csv"),
        "frame": features,
        "sideways frame": features.T,
    }
    source = made.get(corner, saved(features.T.to_csv(index_label=corner), "t.csv"))
    people = saved(PEOPLE[["site", "y"]].to_csv())
    first, second = (people, source) if people_first else (source, people)
    data = dataset(first, join=second, on="sample", positive="case")
    whole = PEOPLE if people_first else PEOPLE.loc[features.index]
    assert values(data.table) == whole.drop(columns="y").to_dict("list")
    assert data.outcome.values[:, 0].tolist() == (whole.y == "case").tolist()


def test_unmatched_rows_are_counted_for_all_and_named_in_private():
    other = PEOPLE[["dose"]].rename(index={"S3": "T3", "S4": " s4"}).drop("S7")
    cells = read(PEOPLE[["y"]], ["y"], FileOptions(join=other, on="sample"))
    assert columns(cells)["dose"] == [None if r in (3, 7) else d for r, d in enumerate(PEOPLE.dose)]
    first, second = cells.findings
    assert (first.message[:19], first.private) == (
        "2 rows of the first",
        "Unmatched: 'S3' and 'S7'.",
    )
    assert (second.message[:19], second.private) == ("1 row of the second", "Unmatched: 'T3'.")
    assert "S3" not in first.message


def test_keys_are_exact_and_each_file_keeps_its_decimal_mark(saved):
    keys = ["1000000000000000001", "1000000000000000002", "7", "7", ""]
    first = saved("key,x\n" + "".join(f"{key},1.200\n" for key in keys))
    other = saved(f"key;z\n{keys[1]};1.200\n{keys[0]};2,5\n007;3\n;4\n", "b.csv")
    joined = columns(read(first, ["x"], FileOptions(join=other, on="key")))
    assert (joined["x"], joined["z"]) == (["1.200"] * 5, [2.5, 1200, 3, 3, None])


@pytest.mark.parametrize(
    ("other", "on", "message"),
    [
        (PEOPLE[["dose"]].iloc[[0, 1, 1]], "sample", "several rows whose sample is 'S1'"),
        (PEOPLE[["dose"]].rename(index=lambda it: f"x{it}"), "sample", "share no value"),
        (PEOPLE[["age"]] + 1, "sample", "Both tables have a column age"),
        (PEOPLE[["dose"]], "site", "The second table has no column 'site'"),
        (PEOPLE[["dose"]], None, "go together"),
        ("nowhere.csv", "sample", "--join: In the second table: There is no file"),
    ],
)
def test_joins_that_cannot_be_made(other, on, message):
    with pytest.raises(InputError, match=message):
        dataset(PEOPLE.drop(columns="dose"), join=other, on=on)


CODED = clean(code=[f"S{row}" for row in range(60)])
CODED_DOSES = CODED[["code", "dose"]][::-1].rename(columns={"code": "sample"})


@pytest.mark.parametrize("sideways", [False, True])
def test_keys_of_different_names(saved, sideways):
    other = saved(
        CODED_DOSES.set_index("sample").T.to_csv() if sideways else CODED_DOSES.to_csv(index=False)
    )
    assert (
        values(dataset(CODED.drop(columns="dose"), join=other, on="code=sample").table)
        == CLEAN_VALUES
    )


def test_a_key_whose_name_holds_an_equals_sign():
    first, other = (
        CODED[["code"]].set_axis(["a=b"], axis=1),
        CODED_DOSES.set_axis(["a=b", "dose"], axis=1),
    )
    assert texts(first, join=other, on="a=b")["dose"] == texts(CODED)["dose"]


@pytest.mark.parametrize("on", ["code", "code=sample"])
@pytest.mark.parametrize("sideways", [False, True])
def test_no_key_matches(saved, on, sideways):
    other = CODED_DOSES.assign(sample=CODED_DOSES["sample"] + "-01A").set_index("sample")
    path = saved(other.T.to_csv(index_label="probe") if sideways else other.to_csv())
    asked = question(CODED.drop(columns="dose"), join=path, on=on)
    assert "no key matches" in asked.message.lower()


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_labels_reach_the_cells_through_a_join(tmp_path, write):
    frame = pd.DataFrame({"code": ["S0", "S1", "S2"], "pain": [3, 1, 2]})
    labels = {3: "severe", 1: "none", 2: "mild", 9: "refused"}
    write(
        frame,
        tmp_path / "a",
        column_labels={"pain": "Pain today"},
        variable_value_labels={"pain": labels},
    )
    assert read(tmp_path / "a", [], FileOptions()).columns["pain"].chunk(
        0
    ).dictionary.to_pylist() == ["none", "mild", "severe"]
    cells = read(CODED, [], FileOptions(join=tmp_path / "a", on="code"))
    assert list(cells.value_labels["pain"].items()) == sorted(labels.items())
    assert cells.column_labels == {"pain": "Pain today"}
