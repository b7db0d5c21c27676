"""A column is set aside where it would mislead, and an honest measurement is not."""

import numpy as np
import pandas as pd
import pytest

from leanfit.errors import InputError
from tests.data.checking.tables import ROWS, SHUFFLED, SHUFFLED_DAYS, far, measured
from tests.data.plain import clean, dataset, found, kinds, values


def test_a_clean_table_is_quiet():
    data = dataset(clean())
    assert kinds(data) == {"age": "numeric", "dose": "numeric", "site": "categorical"}
    assert (data.findings, data.set_aside, data.groups) == ((), {}, None)
    assert data.table.numbers.flags.f_contiguous
    assert data.table.variables[2].levels == ("north", "south", "west")


def test_few_values_are_levels_only_under_the_classic_protocol():
    frame = clean(two=ROWS // 2 % 2, ten=ROWS % 10 + 2, eleven=ROWS % 11, halves=ROWS % 4 / 2)
    for protocol, few in ("default", "numeric"), ("classic", "categorical"):
        data = dataset(frame, protocol=protocol, only=["two", "ten", "eleven", "halves"])
        assert kinds(data) == {"two": "categorical", "ten": few, "eleven": "numeric", "halves": few}
    assert data.table.variables[1].levels == tuple(map(str, range(2, 12)))
    assert kinds(dataset(frame.astype({"ten": "category"})))["ten"] == "categorical"


@pytest.mark.parametrize(
    ("name", "column", "kind"),
    [
        ("name", [f"person{row}" for row in SHUFFLED], "identifier"),
        ("customerID", SHUFFLED, "identifier"),
        ("patient_id", SHUFFLED, "identifier"),
        ("Subject", SHUFFLED, "identifier"),
        ("id", SHUFFLED + 2**60, "identifier"),
        ("Unnamed: 0", SHUFFLED, "identifier"),
        ("serial", np.r_[500:530, 100:130], "identifier"),
        ("serial", 900 - ROWS, "identifier"),
        *((name, SHUFFLED + 1, "identifier") for name in ("index", "rownames", "Sl. No.", "#")),
        ("Unnamed: 0", np.r_[0:25, 0:35], "identifier"),
        *((name, ROWS // 4 + (ROWS % 4 + 1) / 10, "identifier") for name in ("rownames", "...1")),
        ("row.names", SHUFFLED * 3, "identifier"),
        ("x", np.full(60, 7), "constant"),
        ("x", np.full(60, 1), "constant"),
        ("x", [0.3, 0.1 + 0.2] * 30, "constant"),
        ("x", ["same"] * 58 + [None] * 2, "constant"),
        ("x", np.full(60, np.nan), "empty"),
        ("x", ["NA", "-", ""] * 20, "empty"),
        ("x", SHUFFLED_DAYS.strftime("%Y%m%d").astype(int), "date"),
        ("visit_date", SHUFFLED + 44000, "date"),
        *(
            ("x", SHUFFLED_DAYS.strftime(spelling), "date")
            for spelling in [
                *("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%d%b%Y", "%b %Y"),
                *("%B %d, %Y", "%A, %d %B %Y", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%Y-%m"),
                *("%Y年%m月%d日", "%d. März %Y", "%c"),
            ]
        ),
    ],
)
def test_columns_that_are_set_aside_and_brought_back(name, column, kind):
    frame = clean(**{name: column})
    data = dataset(frame)
    assert (data.set_aside, found(data)) == ({name: kind}, [(kind, name)])
    assert kinds(dataset(frame, categorical=name))[name] == "categorical"


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("volume", SHUFFLED * 137 + 9000),
        ("middle", SHUFFLED % 50),
        ("platelets", np.sort(SHUFFLED**2 * 61 + 120_000)),
        ("ID1", SHUFFLED % 40),
        ("minutes_on_phone", SHUFFLED % 40),
        ("lipid", ROWS % 25),
        ("patient_age", ROWS % 25 + 30),
        ("id_score", SHUFFLED / 7),
        ("x", SHUFFLED * 1e-12),
        ("x", SHUFFLED * 1e100),
        ("x", SHUFFLED / 60 + 1e9),
        ("x", ROWS / 7),
        ("SalePrice", ROWS**2 + 9000),
        ("year", ROWS + 1960),
        ("NO", SHUFFLED * 3 + 20),
        ("x", 9000 - ROWS**2),
        ("lines_of_code", SHUFFLED * 7),
        ("pack_number", ROWS % 25),
    ],
)
def test_measurements_are_not_set_aside(name, column):
    data = dataset(clean(**{name: column}))
    assert (kinds(data)[name], data.findings) == ("numeric", ())


def test_free_text_is_set_aside():
    frame = clean(400, job=[f"job {letter}" for letter in np.arange(400) % 101])
    assert dataset(frame).set_aside == {"job": "text"}


@pytest.mark.parametrize("name", ["zip", "ZipCode", "home_postcode", "occupation code"])
def test_numbers_that_are_codes_are_no_measurements(name):
    assert kinds(dataset(clean(**{name: SHUFFLED % 15 * 701 + 10_000})))[name] == "categorical"
    data = dataset(clean(400, **{name: np.arange(400) % 150 * 71 + 10_000}))
    assert data.set_aside == {name: "text"}
    assert data.findings[0].answers[0].options == {"categorical": [name]}


def test_numbered_and_lettered_labels_are_levels():
    data = dataset(clean(240, chromosome=[*map(str, range(1, 23)), "X", "Y"] * 10))
    assert (len(data.table.variables[-1].levels), found(data)) == (24, [("mixed", "chromosome")])


@pytest.mark.parametrize("tick", ["x", "Yes", 1])
def test_a_column_of_ticks_and_blanks_is_a_variable(tick):
    data = dataset(clean(smoker=[tick, None, None] * 20))
    assert (values(data.table)["smoker"][:2], data.findings) == ([str(tick), None], ())
    assert data.table.variables[-1].level_numbers is None


def test_codes_that_are_mostly_digits_are_text():
    codes = [f"V{row}" if row < 20 else str(100 + row % 150) for row in range(400)]
    assert dataset(clean(400, diagnosis=codes)).set_aside == {"diagnosis": "text"}


def test_a_date_can_be_a_number_of_days():
    frame = clean(day=SHUFFLED_DAYS.normalize(), us=SHUFFLED_DAYS.strftime("%m/%d/%Y"))
    days = (SHUFFLED_DAYS.normalize() - pd.Timestamp("1970-01-01")).days
    assert values(dataset(frame, numeric="day").table)["day"] == days.tolist()
    with pytest.raises(InputError, match=r"column us .* 2024-01-31"):
        dataset(frame, numeric="us")


def test_the_id_of_a_kind_of_row_is_a_variable():
    data = dataset(clean(admission_type_id=SHUFFLED % 25))
    assert (kinds(data)["admission_type_id"], data.findings) == ("categorical", ())


def test_long_columns_are_judged_on_every_row():
    frame = measured(30_000, 3).assign(x1=lambda f: f.x0, x2=lambda f: f.x2 + 50, n=range(30_000))
    frame.loc[29_998, "x1"] = 0.5
    frame.loc[12_346, "x2"] = 0
    data = dataset(frame, protocol="classic")
    assert (found(data), list(kinds(data))) == ([("identifier", "n")], ["x0", "x1", "x2"])
    assert [(one.kind, *one.variables) for one in far(data)] == [("sentinel", "x2")]


@pytest.mark.parametrize("order", [np.sort, np.asarray])
def test_a_measurement_without_ties_stays_one_unless_named_as_a_counter(order):
    grams = order(np.random.default_rng(0).choice(np.arange(2500, 3500), 200, replace=False))
    assert kinds(dataset(clean(200, grams=grams)))["grams"] == "numeric"
    assert dataset(clean(200, index=grams)).set_aside == {"index": "identifier"}


@pytest.mark.parametrize("rows", [60, 24_000])
def test_declared_codes_that_are_equal_as_numbers_differ(rows, saved):
    codes = ["042", "250.1", "250.10", "42", "428", "428.0"]
    frame = clean(rows, dx=codes * (rows // 6))
    data = dataset(saved(frame.to_csv(index=False)), categorical="dx")
    assert values(data.table)["dx"] == codes * (rows // 6)
    assert values(dataset(frame.astype({"dx": "category"})).table)["dx"] == codes * (rows // 6)


def test_declared_levels_that_differ_in_a_final_zero_alone_are_one():
    data = dataset(clean(grade=["1", "1.0", "2"] * 20), categorical="grade")
    assert data.table.variables[-1].level_numbers == (1, 2)
