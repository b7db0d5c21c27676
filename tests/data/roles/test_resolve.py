"""The options that name columns give them their roles, or get a message."""

import numpy as np
import pandas as pd
import pytest

from leanfit.errors import InputError
from tests.data.plain import clean, dataset, kinds, values


@pytest.fixture
def frame():
    sizes = np.random.default_rng(1).normal(size=(3, 60))
    extra = dict(zip(["left_volume", "right_volume", "a.b[0]"], sizes, strict=True))
    return clean(**extra, flat=1)


@pytest.mark.parametrize(
    ("options", "variables"),
    [
        ({"only": "*_volume"}, ["left_volume", "right_volume"]),
        ({"only": "*_VOLUME", "drop": "Left Volume"}, ["right_volume"]),
        ({"only": ["a.b[0]", "y"], "keep": "AGE"}, ["age", "a.b[0]"]),
        ({"drop": ["*e", "a.b[0]"], "only": ["dose", "*e"]}, ["dose"]),
        ({"drop": ["*_volume", "[sd]*"]}, ["age", "a.b[0]"]),
    ],
)
def test_names_and_patterns_choose_columns(frame, options, variables):
    assert list(kinds(dataset(frame, **options))) == variables


def test_keep_marks_variables(frame):
    assert dataset(frame, keep=["site", "*_volume"]).keep.tolist() == [0, 0, 1, 1, 1, 0]


def test_a_name_is_the_exception_to_a_pattern(frame):
    typed = kinds(dataset(frame, numeric="*", categorical=["site", "y"]))
    assert (typed["site"], typed["flat"]) == ("categorical", "numeric")


def test_a_missing_code_for_every_column():
    frame = clean()
    frame.loc[0, ["age", "site"]] = -999, "-999.0"
    frame.loc[1, "y"] = -999
    data = dataset(frame, missing=["-999", "site=WEST"])
    assert values(data.table)["age"][0] is values(data.table)["site"][0] is None
    assert (data.table.variables[2].levels, data.rows_dropped) == (("north", "south"), 1)
    assert data.missing_codes["y"] == ("-999",)


def test_subgroups_need_not_be_variables(frame):
    data = dataset(frame, by="Site", drop="site")
    assert values(data.subgroups) == {"site": frame.site.tolist()}
    assert "site" in kinds(dataset(frame, by="site"))


def test_a_number_with_many_values_gives_round_bands():
    frame = clean(400)
    bands = values(dataset(frame, by="age").subgroups)["age"]
    labels = ["under 40", "40 to under 50", "50 to under 70", "70 or more"]
    assert bands == pd.cut(frame.age, [0, 40, 50, 70, 99], right=False, labels=labels).tolist()


def test_a_score_to_compare_with_is_no_predictor():
    score = np.r_[np.nan, np.arange(59) / 9]
    data = dataset(clean(score=score), compare="Score")
    np.testing.assert_array_equal(data.compared, score)
    assert (data.compared_column, "score" in kinds(data)) == ("score", False)


def test_a_rare_subgroup_is_not_named():
    subgroups = dataset(clean(ward=["a"] * 57 + ["bed 9", "b", "b"]), by="ward").subgroups
    assert subgroups.variables[0].levels == ("a", "(rare levels)")


@pytest.mark.parametrize(
    "costs",
    [
        {"age": 1, "Dose": 2.5, "site": 0},
        {"site": 0, "*": 1, "dose": 2.5},
        pd.Series({"age": 1, "dose": 2.5, "site": 0}),
        pd.DataFrame({"variable": ["site", "age", "dose", "y"], "cost": [0, 1, 2.5, 9]}),
        "variable,cost\nage,$1\ndose,$2.50\nsite,0\n",
        "Prices in euros\nname;price\nage;1\ndose;2,5\nsite;0\nTotal;3,5\n",
        "age,1\ndose,2.5\nsite,0\n",
        "cost,variable\n1,age\n2.5,dose\n0,site\n",
    ],
)
def test_costs(saved, costs):
    source = saved(costs) if isinstance(costs, str) else costs
    assert dataset(clean(), costs=source).costs.tolist() == [1, 2.5, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": None}, "--target"),
        ({"target": "dosee"}, "--target: There is no column 'dosee'. Did you mean 'dose'"),
        ({"drop": "zzz"}, "--drop: .* The columns are 'age', 'dose'"),
        ({"only": "*_area"}, "--only: No column matches"),
        ({"missing": "agee=0"}, "--missing: .* Did you mean 'age'"),
        ({"keep": "age", "drop": "age"}, "--keep, --drop: The column age"),
        ({"keep": "age", "drop": "a*"}, "--keep, --drop: The column age"),
        ({"only": "age", "drop": "age"}, "--only, --drop"),
        ({"numeric": "age", "categorical": "age"}, "--numeric, --categorical"),
        ({"keep": "site", "groups": "site"}, "--keep, --groups"),
        ({"drop": "y"}, "--target, --drop"),
        ({"groups": "y"}, "--target, --groups"),
        ({"positive": 1, "numeric": "y"}, "--positive, --numeric"),
        ({"keep": "flat"}, "flat is to be in every model, but.* constant"),
        ({"keep": "fl*"}, "in every model has been left out"),
        ({"numeric": "site"}, "column site holds 'north'|'south'|'west'"),
        ({"only": "flat"}, r"No column is left.* flat \(constant\)"),
        ({"drop": "*"}, "No column is left"),
        ({"test": "site"}, "COL=VALUE"),
        ({"test": "site=east"}, "site is never 'east'"),
        ({"test": "site>3"}, "site cannot be compared"),
        ({"test": "age>old"}, "age cannot be compared"),
        ({"test": "flat=1"}, "holds back every row"),
        ({"costs": {"age": 1}}, "no cost for dose, site"),
        ({"costs": {"agee": 1}}, "--costs: .*Did you mean 'age'"),
        ({"costs": {"*": -1}}, "0 or more"),
        ({"costs": {"age": 1, "AGE": 2}}, "two costs"),
        ({"costs": {"age": 1, "dose": "dear"}}, "--costs: .* holds 'dear'"),
    ],
)
def test_options_that_get_a_message(frame, options, message):
    with pytest.raises(InputError, match=message):
        dataset(frame, **options)


def test_a_name_that_fits_two_columns_is_not_guessed():
    with pytest.raises(InputError, match="Did you mean 'age' or 'AGE'"):
        dataset(clean(AGE=1), drop="Age")


def test_a_misspelled_target_still_finds_the_header(saved):
    path = saved(
        "A title\n" + clean().rename(columns={"y": "outcome"}).to_csv(sep=";", index=False)
    )
    with pytest.raises(InputError, match="Did you mean 'outcome'"):
        dataset(path, target="outcom")
