"""Labels name what a study shows, and change nothing that it computes or reads."""

import re

import numpy as np
import pandas as pd
import pytest

import leanfit
from leanfit.cli.result import study_text
from leanfit.data.labels import Labels
from leanfit.errors import InputError
from tests.outcomes import with_outcome
from tests.report.tables import text_of
from tests.tables import quick

CODEBOOK = """Variable,Label,Unit,Values
y,Vital status,,0=alive; 1.0=death
dose,Daily dose,mg,
ward,Hospital wing,,west=Intensive care; east=Surgery
time,Follow-up,days,
"""


@pytest.fixture(scope="module")
def table():
    rows = with_outcome("survival")
    return rows.assign(time=np.ceil(rows.pop("years") * 730))


def design(source, **options):
    return " ".join(leanfit.check(source, "y", **options).summary()["design"])


def test_labels_are_shown_and_stored_but_change_no_number(table, tmp_path):
    (file := tmp_path / "labels.csv").write_text(CODEBOOK)
    options = {
        "time": "time",
        "horizon": 730,
        "points": 5,
        "keep": "ward",
        "folds": 3,
        "inner_folds": 3,
    }
    plain, named = (quick(table, "y", labels=given, **options) for given in (None, file))
    pd.testing.assert_frame_equal(plain.table(), named.table())
    named.model().save(tmp_path / "model.json")
    model = leanfit.load(tmp_path / "model.json")
    pd.testing.assert_frame_equal(model.results(table), plain.model().results(table))

    assert model.meaning == "the risk of death within 2 years"
    assert plain.model().meaning == "the risk of the event (y = 1) within 730 units of time"
    assert "had the event (death, y = 1)" in " ".join(named.result.dataset.design)
    for text in (model.card(), model.equation()):
        assert "Daily dose (mg)" in text and "Surgery" in text and "east" not in text


def test_a_mapping_and_a_line_for_each_value_say_the_same(table):
    lines = pd.DataFrame({"column": ["y", "y"], "value": [0, 1], "label": ["alive", "relapse"]})
    for labels in (lines, {"y": {"values": {1: "relapse"}}}, {"y": "relapse"}):
        said = design(table, time="time", horizon=365, time_unit="days", labels=labels)
        assert "The risk of relapse within 1 year is predicted." in said


def test_a_stata_file_brings_its_own(tmp_path):
    file = tmp_path / "ward.dta"
    with_outcome("binary").to_stata(file, write_index=False, variable_labels={"y": "Delirium"})
    assert "The probability of Delirium is predicted. The column y is 1" in design(file)
    assert "probability of a fall" in design(file, labels={"y": "a fall"})


@pytest.mark.parametrize(
    ("unit", "time", "said"),
    [
        ("days", 1826, "5 years"),
        ("days", 1825, "5 years"),
        ("days", 1800, "1,800 days"),
        ("days", 1, "1 day"),
        ("months", 18, "18 months"),
        ("months", 120, "10 years"),
        ("weeks", 52, "52 weeks"),
        ("years", 0.5, "0.5 years"),
    ],
)
def test_a_stretch_of_time(unit, time, said):
    assert Labels(time_unit=unit).duration("time", time) == said


def test_labels_that_cannot_be_used_say_why(table):
    def check(labels):
        return leanfit.check(table, "y", time="time", labels=labels).summary()

    assert "weight were not used" in str(check({"y": "Death", "weight": "Weight"})["findings"])
    assert "no such column" in str(check({"weight": "Weight"})["questions"])
    assert "heading named column" in str(check(pd.DataFrame({"a": ["y"], "b": ["z"]}))["questions"])
    with pytest.raises(InputError, match="0=alive; 1=death"):
        leanfit.run(table, "y", time="time", labels={"y": {"values": "alive, dead"}})


def test_no_table_or_figure_falls_back_on_a_columns_own_name():
    rows = with_outcome("binary", 300)[["dose", "ward", "smoker", "y"]]
    rows["site"] = np.where(np.arange(300) < 220, "here", "there")
    labels = {
        "dose": "Daily amount",
        "ward": {"label": "Wing", "values": {"west": "Intensive care"}},
        "smoker": "Tobacco",
    }
    options = {"by": "smoker", "only": ["dose", "ward"], "threshold": 0.4, "test": "site=there"}
    options |= {"method": "lasso", "keep": "ward", "repeats": 1, "jobs": 1}
    study = leanfit.run(rows, "y", labels=labels, **options)
    raw, report = re.compile(r"\b(dose|ward|west)\b"), study._report()

    terminal = study_text(study).split("\n!")[0]  # Findings name columns, as their answers do.
    assert not raw.search(terminal.split("\n  model ")[1])
    studied, tested = terminal.split("On 80 new rows")
    assert studied.count("Tobacco = yes") == 2 and "Daily amount" in tested
    for name, column in ("paths", "term"), ("test-drift", "variable"):
        [table] = report.figures[name].tables.values()
        assert "Daily amount" in set(table[column]) and not raw.search(" ".join(table[column]))
    assert "Wing = Intensive care" in set(report.figures["paths"].tables["paths"]["term"])


def test_confounds_go_by_their_labels_except_in_the_summary():
    labels = {"dose": "Daily amount", "age": "Years lived"}
    study = quick(with_outcome("binary"), labels=labels, confound="age", method="stepwise")
    for text in (study_text(study), text_of(study._report())):
        assert "Years lived alone" in text and "Daily amount, per" in text
        assert "age alone" not in text
    assert "dose" in [one["variable"] for one in study.summary()["confounds"]["effects"]]
