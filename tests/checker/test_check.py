"""`leanfit.check`: the columns, the design, and all questions at once."""

import numpy as np
import pandas as pd
import pytest

import leanfit
from leanfit.study.problem import Problem
from tests.tables import clinic


def test_without_a_target_it_describes_the_columns():
    table = clinic(blanks=0.1).assign(patient=[f"P{row}" for row in range(160)])
    summary = leanfit.check(table).summary()
    assert list(summary) == ["columns", "design", "findings", "questions"]
    assert summary["questions"] == []
    columns = summary["columns"]
    assert list(columns) == list(table)
    assert {name: one["blanks"] for name, one in columns.items()} == table.isna().sum().to_dict()
    assert columns["patient"]["type"] == "identifier"
    assert columns["patient"]["role"] == "set-aside"
    assert columns["ward"]["summary"]["commonest"] == table.ward.value_counts().to_dict()
    dose, known = columns["dose"]["summary"], table.dose.dropna()
    assert [dose["min"], dose["median"], dose["max"]] == pytest.approx(known.quantile([0, 0.5, 1]))
    assert dose["histogram"] == np.histogram(known, 10)[0].tolist()


def test_each_column_has_its_role():
    table = clinic(200).assign(
        patient_id=np.arange(200) // 2, weight=np.linspace(1, 2, 200) ** 2, same=1
    )
    columns = leanfit.check(table, "y", drop="noise", compare="echo", weights="weight").columns
    assert {name: one.role for name, one in columns.items() if one.role != "predictor"} == {
        "y": "target",
        "noise": "dropped",
        "echo": "compare",
        "weight": "weights",
        "patient_id": "groups",
        "same": "set-aside",
    }


def test_it_fits_nothing_and_writes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(Problem, "fit", lambda *_: pytest.fail("a model was fitted"))
    skewed = clinic(task="number").assign(y=lambda table: np.exp(table.y / 2))
    assert not leanfit.check(skewed, "y", out=tmp_path / "out").questions
    assert not list(tmp_path.iterdir())


def followed(rows=400):
    random = np.random.default_rng(0)
    age = random.normal(60, 10, rows)
    death, end = random.exponential(2000 * np.exp((60 - age) / 20)), random.uniform(900, 2000, rows)
    table = {"age": age, "followup_days": np.minimum(death, end).round(), "died": 1 * (death < end)}
    return pd.DataFrame(table | {"sex": random.choice(["F", "M"], rows)})


def test_all_that_would_stop_a_run_is_asked_at_once(tmp_path):
    (tmp_path / "taken").write_text("")
    options = {
        "drop": ["nothing", "nor this"],
        "metric": "rmse",
        "compare": "flat",
        "out": tmp_path / "taken",
    }
    table = followed().assign(flat=1)
    questions = leanfit.check(table, "died", **options).questions
    assert len(questions) == 6
    assert sum("followup_days" in question.variables for question in questions) == 1
    with pytest.raises(leanfit.InputError) as stop:
        leanfit.run(table, "died", **options)
    assert stop.value.questions == questions


def test_it_looks_behind_a_question_that_hides_others():
    first, second = leanfit.check(followed(), "diedd").questions
    assert first.answers[0].options == {"target": "died"}
    assert "followup_days" in second.variables


def test_a_file_that_is_not_there_is_an_error(tmp_path):
    with pytest.raises(leanfit.InputError, match="no file"):
        leanfit.check(tmp_path / "absent.csv")


def test_the_design_stands_in_the_study_too():
    table = clinic(200).assign(patient_id=np.arange(200) // 2)
    table.loc[:3, "y"] = None
    options = {"target": "y", "drop": "noise"}
    design = leanfit.check(table, **options).summary()["design"]
    text = " ".join(design)
    for fact in "196 rows", "98 groups", "patient_id", f"{table.y.sum():.0f} ", "4 rows", "noise":
        assert fact in text
    study = leanfit.run(table, **options, repeats=1, jobs=1, method="lasso")
    assert study.summary()["design"] == design
    assert design[0] in study._report().files(())["report.html"].decode()


def test_the_column_of_the_test_rows_can_be_given_a_direction():
    random = np.random.default_rng(0)
    year = random.integers(2012, 2022, 300)
    table = pd.DataFrame({"year": year, "x": random.normal(size=300)})
    table["y"] = year - 2000 + random.normal(size=300)
    study = leanfit.run(table, "y", test="year>=2020", monotone="year=up", repeats=1, jobs=1)
    assert study.model().names == ("year",)
    assert "test-column" not in {finding.kind for finding in study.result.findings}


def test_a_fixed_model_has_only_the_columns_that_are_allowed():
    table = followed()[["age", "sex", "died"]]
    two = ["age", "sex"]
    dataset = leanfit.check(table.assign(z=table.index % 7), "z", only=two, keep="*").dataset
    assert [variable.name for variable in dataset.table.variables] == two
    assert dataset.is_fixed


def test_the_design_says_that_empty_cells_of_a_cross_table_count_no_one():
    table = pd.DataFrame({"a": list("ppqqrr"), "y": [0, 1] * 3, "n": [30, 20, 0, 25, 40, 10]})
    design = leanfit.check(table, "y", weights="n", weights_are="counts").design
    assert "The study leaves out 1 row with 0 in n." in design


def test_a_column_named_as_categories_is_not_offered_as_a_number():
    table = clinic().assign(stage=np.arange(160) % 4)
    (question,) = leanfit.check(table, "y", categorical="Stage", monotone="stage=up").questions
    assert (question.kind, question.answers) == ("not-a-number", ())
    assert question.about == ("monotone", "categorical")
    # A name is the exception to a pattern, so there the answer works.
    options = {"categorical": "sta*", "monotone": "stage=up"}
    (question,) = leanfit.check(table, "y", **options).questions
    assert not leanfit.check(table, "y", **options, **question.answers[0].options).questions
