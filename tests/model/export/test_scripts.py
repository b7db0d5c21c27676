"""The Python module, the R script and the page's JavaScript, each run in a bare interpreter."""

import datetime
import json
import subprocess
import sys

import pandas as pd
import pytest
from msgspec.structs import replace

from leanfit.data.table import Written
from leanfit.model.export import browser
from tests.model.examples import (
    IMPUTING,
    SEVERAL,
    SHAPED,
    categorical,
    model,
    numeric,
    random_rows,
    wide,
)
from tests.model.export.cases import BLANK_NUMBER, CASES, assert_agrees

PLAIN = model(numeric("x", 1.0), link="identity")
GERMAN = model(numeric("x", 1.0, -2e4, sd=1e4), link="identity", written=Written(decimal=","))
AGREEING = CASES | {
    "wide": (wide(300), random_rows(wide(300), 2)),
    "many notes": (wide(7), [dict.fromkeys(wide(7).names, 1e3)]),
    "dates": (PLAIN, [{"x": "2024-02-29"}, {"x": "1969-07-20"}]),
    "times": (PLAIN, [{"x": "2024-02-29 17:45:30"}]),
}
UNUSABLE = {
    "text": (PLAIN, [{"x": text} for text in ("1,200", "abc", "1-2", "1e2e3", "<0.05", "1_0")]),
    "infinite": (PLAIN, [{"x": "inf"}]),
    "thousands": (GERMAN, [{"x": "22.739"}]),
    "imputed": (IMPUTING, BLANK_NUMBER[1:]),
    "imputed, for a chance": (
        model(*IMPUTING.variables, imputation=IMPUTING.imputation),
        BLANK_NUMBER[1:],
    ),
}
AS_WRITTEN = [{"x": text} for text in ("12%", "−3", "$1,234.5", "１２", "0,8")]
JOBS = AGREEING | UNUSABLE | {f"written {i}": (PLAIN, [row]) for i, row in enumerate(AS_WRITTEN)}

PYTHON = """
import json, runpy
def attempt(results, row):
    try:
        return results(row)
    except ValueError as error:
        return {"prediction": None, "notes": str(error)}
jobs = json.load(open("jobs.json"))
modules = [runpy.run_path(f"{i}.py") for i in range(len(jobs))]
print(json.dumps([[attempt(m["results"], row) for row in rows] for m, rows in zip(modules, jobs)]))
"""
JAVASCRIPT = """
const jobs = JSON.parse(require("fs").readFileSync("jobs.json"));
const flat = ({ results, notes }) => ({ ...results, notes });
const found = jobs.map(([recipe, rows]) => rows.map((row) => flat(leanfit.predict(recipe, row))));
console.log(JSON.stringify(found));
"""
R = """
source("{0}.R")
found <- leanfit_predict(list2DF(setNames(list({1}), c({2}))))
write.csv(format(found, digits = 17, justify = "none"), "{0}.csv", row.names = FALSE)
"""


def run(command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=300)
    assert (done.returncode, done.stderr.decode()) == (0, "")
    return done.stdout


def in_python(jobs, folder, program, **options):
    for i, (fitted, _) in enumerate(jobs):
        fitted.export("python", folder / f"{i}.py", **options)
    (folder / "jobs.json").write_text(json.dumps([rows for _, rows in jobs]))
    return json.loads(run([sys.executable, "-I", "-S", "-c", PYTHON], folder))


def in_javascript(jobs, folder, program):
    (folder / "jobs.json").write_text(json.dumps([(browser.recipe(m), rows) for m, rows in jobs]))
    (folder / "run.js").write_text(browser.script() + JAVASCRIPT, encoding="utf-8")
    return json.loads(run([program("node"), "run.js"], folder))


def in_r(jobs, folder, program, **options):
    def literal(value):
        if value is None or isinstance(value, bool):
            return "NA" if value is None else str(value).upper()
        return json.dumps(value)

    script = ['invisible(Sys.setlocale("LC_CTYPE", "C.UTF-8"))']
    for i, (fitted, rows) in enumerate(jobs):
        fitted.export("r", folder / f"{i}.R", **options)
        columns = (f"c({', '.join(literal(row[name]) for row in rows)})" for name in rows[0])
        script.append(R.format(i, ",\n".join(columns), ",\n".join(map(literal, rows[0]))))
    (folder / "run.R").write_text("\n".join(script))
    run([program("Rscript"), "--vanilla", "run.R"], folder)
    frames = [
        pd.read_csv(folder / f"{i}.csv", keep_default_na=False, na_values=["NA"])
        for i in range(len(jobs))
    ]
    return [f.astype(object).where(f.notna(), None).to_dict("records") for f in frames]


@pytest.fixture(scope="module", params=[in_python, in_javascript, in_r])
def results(request, program, tmp_path_factory):
    found = request.param(list(JOBS.values()), tmp_path_factory.mktemp("scripts"), program)
    return dict(zip(JOBS, found, strict=True)) | {"language": request.param}


@pytest.mark.parametrize("name", AGREEING)
def test_results_and_notes_are_those_of_predict(results, name):
    assert_agrees(results[name], *JOBS[name])


@pytest.mark.parametrize("name", UNUSABLE)
def test_what_cannot_be_read_gets_no_prediction_and_says_why(results, name):
    for found in results[name]:
        assert found["prediction"] is None
        assert "not a plain number" in found["notes"] or "imputing" in found["notes"]


def test_notes_stop_after_five(results):
    assert results["many notes"][0]["notes"].endswith("in v_4; and more")


def test_numbers_are_read_as_people_write_them(results):
    for i, row in enumerate(AS_WRITTEN):
        if results["language"] is in_r:
            assert results[f"written {i}"][0]["prediction"] is None
        else:
            assert_agrees(results[f"written {i}"], PLAIN, [row])


@pytest.mark.parametrize("language", [in_python, in_r])
def test_reasons_and_another_horizon(language, program, tmp_path):
    fitted, options = SHAPED["survival"], {"reasons": 2, "horizon": 8}
    rows = random_rows(fitted, 30)
    [found] = language([(fitted, rows)], tmp_path, program, **options)
    assert_agrees(found, fitted, rows, **options)


def test_r_reads_levels_that_read_csv_took_for_truth_values_or_numbers(program, tmp_path):
    fitted = model(
        categorical("sex", {"M": 0, "F": 1}), categorical("code", {"V1": 0, "100000": 2})
    )
    [[found]] = in_r([(fitted, [{"sex": False, "code": 100000}])], tmp_path, program)
    assert_agrees([found], fitted, [{"sex": "F", "code": "100000"}])


def test_r_takes_its_own_kinds_of_column(program, tmp_path):
    model(numeric("a b", 1.0), link="identity", intercept=(0.0,)).export("r", tmp_path / "model.R")
    script = """source("model.R")
    cells <- list(as.Date("1970-01-04"), as.POSIXct("1970-01-04", "UTC"), factor("3"),
                  as.difftime(72, units = "hours"), Inf)
    for (cell in cells) cat(leanfit_predict(data.frame(a.b = cell))$prediction, "")"""
    (tmp_path / "run.R").write_text(script)
    found = run([program("Rscript"), "--vanilla", "run.R"], tmp_path)
    assert found.decode().split() == ["3", "3", "3", "3", "NA"]


def predict_of(fitted):
    module = {}
    exec(fitted.export("python"), module)
    return module["predict"]


def test_python_predicts_a_float_or_a_dict():
    row = {"x": 1.0, "g": "p"}
    expected = dict(zip(SEVERAL.targets, SEVERAL.predict(pd.DataFrame([row]))[0], strict=True))
    assert predict_of(SEVERAL)(row) == pytest.approx(expected)
    assert predict_of(IMPUTING)(BLANK_NUMBER[1]) is None
    with pytest.raises(ValueError, match="x is '1,200'"):
        predict_of(PLAIN)({"x": "1,200"})


def test_python_takes_headers_dates_and_durations_as_they_come():
    predict = predict_of(replace(PLAIN, variables=(numeric("a b", 1.0),), intercept=(0.0,)))
    assert [predict({name: "3"}) for name in ("a b", " a b ", "\ufeffa b", "a\nb")] == [3] * 4
    cells = [datetime.date(1970, 1, 4), pd.Timestamp("1970-01-04"), pd.Timedelta(hours=72), pd.NaT]
    assert [predict({"a b": cell}) for cell in cells] == [3, 3, 3, 0]
    assert predict({"a b": "1970-01-04T06:00:00+06:00"}) == 3
    assert predict_of(GERMAN)({"x": 22.739}) == pytest.approx(22.739 + 2e4 - 0.3)
