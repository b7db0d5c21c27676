"""`leanfit predict`, `validate` and `export`, as a user calls them."""

import csv
import io
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.command import exit_code
from tests.model.examples import (
    IMPUTING,
    POINTS,
    SEVERAL,
    SHAPED,
    categorical,
    model,
    naive,
    numeric,
)

MODEL = model(numeric("x", 1.5), categorical("[red]", {"p": 0.5, "=1+1": -0.5}))
ROWS = 'id,[red],X,prediction,y\n007, p ,1.50,"a, b",yes\n008,=1+1,-.5,,no\n009,p,0,NA,no\n'


@pytest.fixture
def leanfit(tmp_path, monkeypatch, capfdbinary):
    """Run the command beside model.json and rows.csv, and return its code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    MODEL.save("model.json")
    (tmp_path / "rows.csv").write_text(ROWS)

    def run(line):
        code = exit_code(*line.split())
        sys.stdout.flush()
        out, err = capfdbinary.readouterr()
        return code, out.decode(errors="replace"), err.decode()

    return run


def test_predict_keeps_the_users_cells_and_replaces_no_column(leanfit):
    code, out, err = leanfit("predict model.json rows.csv")
    header, *rows = csv.reader(io.StringIO(out))
    assert (code, err, header[-1]) == (0, "", "prediction_2")
    assert [row[:-1] for row in (header, *rows)] == list(csv.reader(io.StringIO(ROWS)))
    clean = [{"x": 1.5, "[red]": "p"}, {"x": -0.5, "[red]": "=1+1"}, {"x": 0, "[red]": "p"}]
    np.testing.assert_allclose([[float(row[-1])] for row in rows], [naive(MODEL, r) for r in clean])


def test_predict_flags_and_counts_unusual_rows(leanfit, tmp_path):
    (tmp_path / "odd.csv").write_text("x,[red]\n0,p\n0,new\n99,p\n")
    code, out, err = leanfit("predict model.json odd.csv -o out.csv")
    notes = pd.read_csv("out.csv", keep_default_na=False)["notes"].tolist()
    assert (code, out) == (0, "")
    assert notes == ["", "unseen level in [red]", "value far above the training range in x"]
    assert "2 of 3 rows" in err


def test_predict_names_a_column_for_each_target(leanfit, tmp_path):
    SEVERAL.save("several.json")
    (tmp_path / "two.csv").write_text("g;x\np;2,5\n")
    out = leanfit("predict several.json two.csv")[1]
    predicted = pd.read_csv(io.StringIO(out), sep=";", decimal=",")
    expected = naive(SEVERAL, {"g": "p", "x": 2.5})
    assert predicted[["prediction_u", 'prediction_v "2"']].iloc[0].tolist() == pytest.approx(
        expected
    )


def test_predict_reads_stdin_without_loading_the_fitting_libraries(leanfit):
    command = [sys.executable, "-X", "importtime", "-m", "leanfit", "predict", "model.json", "-"]
    done = subprocess.run(command, input=ROWS, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == leanfit("predict model.json rows.csv")[1]
    assert "numpy" in imported
    assert not imported & {"numba", "sklearn", "scipy", "altair"}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("predict model.json rows.csv -o ./rows.csv", "never overwritten"),
        ("predict . rows.csv -o model.json", "never overwritten"),
        ("export model.json --format sql -o model.json", "never overwritten"),
        ("validate model.json rows.csv --out .", "holds a study"),
        ("predict rows.csv model.json", "not a leanfit model file"),
        ("predict model.json nothing.csv", "nothing.csv"),
        ("validate model.json rows.csv --by nothing", "--by"),
        ("export model.json", "--format"),
        ("export model.json --format sql -o calculator.xlsx", "xlsx, not sql"),
    ],
)
def test_a_fault_gets_one_message_and_loses_nothing(leanfit, tmp_path, line, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    code, out, err = leanfit(line)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_validate_prints_its_result_as_text_or_as_the_json_in_its_report(leanfit, tmp_path):
    code, text, _ = leanfit("validate model.json rows.csv --by [red]")
    assert code == 0
    assert all(word in text for word in ("3 new rows", "1 event", "Gini", "KS", "PSI", "[red] = "))
    code, out, _ = leanfit("validate model.json rows.csv --json --out checked")
    assert json.loads(out)["scores"]["auroc"]["mean"] == 1
    assert (tmp_path / "checked" / "summary.json").read_text() == out
    assert (tmp_path / "checked" / "report.html").read_bytes().lower().startswith(b"<!doctype")


def test_export_writes_to_stdout_or_to_a_file_in_the_format_of_its_extension(leanfit, tmp_path):
    query = MODEL.export("sql", table="people")
    assert leanfit("export model.json --format sql --table people") == (0, query, "")
    assert leanfit("export model.json -o calculator.xlsx") == (0, "", "")
    assert (tmp_path / "calculator.xlsx").read_bytes() == MODEL.export("xlsx")


def test_export_says_that_it_leaves_out_iterative_imputation(leanfit):
    IMPUTING.save("imputing.json")
    assert "iterative imputation" in leanfit("export imputing.json --format python")[2]


def test_predict_takes_a_horizon_and_gives_reasons(leanfit, tmp_path):
    SHAPED["survival"].save("survival.json")
    (tmp_path / "one.csv").write_text("age,marker,score,height,ward\n90,3,-3,170,North\n")
    out = leanfit("predict survival.json one.csv --horizon 10 --reasons 1")[1]
    [row] = pd.read_csv(io.StringIO(out)).to_dict("records")
    assert row["prediction"] == pytest.approx(1 - (1 - naive(SHAPED["survival"], row)[0]) ** 3)
    assert row["reason_1"] == "age"


def test_a_scorecard_comes_with_its_rounding_loss(leanfit, tmp_path):
    POINTS.save("points.json")
    code, _, err = leanfit("export points.json -o card.csv --pdo 40")
    assert (code, (tmp_path / "card.csv").read_text()) == (0, POINTS.export("scorecard", pdo=40))
    assert "Whole points move a score by at most" in err
