"""An export reads the table that its model was fitted to, however that was written."""

import csv
import sqlite3

import duckdb
import numpy as np
import pandas as pd
import pytest

import leanfit

QUICK = {"target": "y", "method": ["ridge"], "repeats": 1, "jobs": 1}


def python_predictions(fitted, rows):
    module = {}
    exec(fitted.export("python"), module)
    return [module["predict"](row) for row in rows]


def test_a_header_with_a_line_break_a_date_a_duration_and_odd_spaces():
    rng = np.random.default_rng(0)
    days, hours = rng.integers(0, 3000, 80), rng.integers(-30, 20000, 80)
    wards = ["a\tb", "c\r\nd", "e\xadf", "g  h\xa0i"]
    frame = pd.DataFrame(
        {
            "blood\npressure": rng.normal(120, 15, 80).round(1),
            "seen": pd.Timestamp("2015-01-01") + pd.to_timedelta(days, "D"),
            "stay": pd.to_timedelta(hours, "h"),
            "ward": wards * 20,
        }
    )
    frame["y"] = frame.iloc[:, 0] / 9 + days / 500 + hours / 3000 + [0, 4, 8, 2] * 20
    frame["y"] += rng.normal(size=80)
    keep = ["blood pressure", "seen", "stay", "ward"]
    fitted = leanfit.run(frame, keep=keep, numeric=["seen"], order="none", **QUICK).model()
    expected = pytest.approx(fitted.predict(frame), rel=1e-9)

    assert python_predictions(fitted, frame.to_dict("records")) == expected
    with duckdb.connect() as connection:
        connection.register("data", frame)
        assert connection.execute(fitted.export("sql")).df()["prediction"].tolist() == expected


def test_a_point_that_marked_thousands_in_training_is_never_a_decimal_point(tmp_path):
    rng = np.random.default_rng(0)
    incomes, file = rng.integers(9000, 60000, 60), tmp_path / "german.csv"
    lines = [f"{n:_};{n / 1000 + rng.normal():.2f}".replace(".", ",") for n in incomes]
    file.write_text("\n".join(["income;y", *lines]).replace("_", "."))
    fitted = leanfit.run(file, keep=["income"], **QUICK).model()
    assert fitted.predict(file) == pytest.approx(incomes / 1000, rel=0.2)

    rows = list(csv.DictReader(file.read_text().splitlines(), delimiter=";"))
    with pytest.raises(ValueError, match="not a plain number"):
        python_predictions(fitted, rows)
    connection = sqlite3.connect(":memory:")
    pd.DataFrame(rows).to_sql("data", connection)
    assert pd.read_sql(fitted.export("sql"), connection)["prediction"].isna().all()
    connection.close()
