"""The public tables, with nothing but a target."""

import numpy as np
import pandas as pd
import pytest

from tests.data.plain import dataset, found, kinds

ROW_NAMES = ("identifier", "column 1 (unnamed)")
DROPPED = {"support2.csv": "d.time"}  # the time of follow-up
# file: target, rows, event, numeric and categorical variables, groups, findings
EXPECTED = {
    "heart.csv": (
        "HeartDisease",
        918,
        "1",
        5,
        6,
        None,
        [],
    ),
    "ixi.csv": ("Age", 638, None, 68, 0, 563, [("groups", "ID"), ("duplicate",)]),
    "german-credit.csv": ("default", 1000, "2", 6, 14, None, [("guessed-event", "default")]),
    "telco.csv": ("Churn", 7043, "Yes", 3, 16, None, [("identifier", "customerID")]),
    "cervical.csv": (
        "Biopsy",
        858,
        "1",
        12,
        22,
        835,
        [("duplicate",), ("duplicate", "STDs:AIDS", "STDs:cervical condylomatosis")],
    ),
    "support2.csv": ("hospdead", 9105, "1", 34, 11, None, [ROW_NAMES]),
    "gasoline.csv": ("octane", 60, None, 401, 0, None, [ROW_NAMES]),
    "leukemia.csv": ("CLASS", 72, "1", 7129, 0, None, []),
    "prostate.data": ("lpsa", 97, None, 7, 2, None, [ROW_NAMES]),
    "nhanes2.dta": (
        "diabetes",
        10349,
        "1",
        31,
        25,
        None,
        [("missing-target", "diabetes"), ("identifier", "sampl"), ("survey-weight", "finalwgt")],
    ),
    "mice.xls": (
        "Genotype",
        1080,
        "Ts65Dn",
        76,
        3,
        72,
        [("groups", "MouseID"), ("duplicate", "pS6_N", "ARC_N")],
    ),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_types_and_findings(public_tables, name):
    target, rows, event, numeric, categorical, groups, findings = EXPECTED[name]
    data = dataset(public_tables / name, target=target, drop=DROPPED.get(name))
    assert data.table.numbers.shape == (rows, numeric)
    assert data.table.codes.shape == (rows, categorical)
    assert (data.outcome.positive, found(data)) == (event, findings)
    assert (None if data.groups is None else data.groups.max() + 1) == groups


@pytest.mark.parametrize("name", ["telco.csv", "support2.csv", "cervical.csv", "gasoline.csv"])
def test_numbers_agree_with_pandas(public_tables, name):
    data = dataset(public_tables / name, target=EXPECTED[name][0], drop=DROPPED.get(name))
    frame = pd.read_csv(public_tables / name, na_values=["?", " "])
    numeric = [variable for variable, kind in kinds(data).items() if kind == "numeric"]
    np.testing.assert_allclose(data.table.numbers, frame[numeric].to_numpy(float), rtol=1e-14)


def test_particular_columns(public_tables):
    def variable(name, column, **options):
        data = dataset(public_tables / name, target=EXPECTED[name][0], only=column, **options)
        return data.table.variables[0], len(data.table)

    assert variable("telco.csv", "TotalCharges")[0].kind == "numeric"
    assert "unknown" in variable("german-credit.csv", "savings_balance")[0].levels
    assert variable("nhanes2.dta", "race")[0].levels == ("White", "Black", "Other")
    assert variable("prostate.data", "age", test="train=F")[1] == 67
