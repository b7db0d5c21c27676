"""Keeping every variable validates a model that was fixed in advance."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import leanfit
from leanfit.cli.result import study_text
from tests.outcomes import OPTIONS, with_outcome
from tests.tables import clinic, quick


def fixed(table, target="y", **options):
    return leanfit.run(table, target, keep="*", repeats=1, jobs=1, **options)


def numbers(effect, rows=300):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 3)), columns=list("abc"))
    linear = effect * (table.a + table.b**2 - 1)
    return table.assign(y=(linear + random.logistic(size=rows) > 0).astype(int))


@pytest.mark.parametrize("family", OPTIONS)
def test_every_family_gets_its_model_an_answer_and_a_page(family, tmp_path):
    study = fixed(with_outcome(family), **OPTIONS[family])
    summary = study.summary()
    assert set(study.model().names) == set(summary["data"]["variables"])
    assert summary["signal"] and "> fixed model" in study_text(study)
    study.save(tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "fixed in advance" in page and 'id="tolerance"' not in page


def test_its_held_out_risks_are_those_of_a_plain_logistic_regression():
    table = numbers(1.0)
    held_out = fixed(table).predictions()
    plain = make_pipeline(StandardScaler(), LogisticRegression(C=2, tol=1e-8))
    folds = PredefinedSplit(held_out.fold)
    theirs = cross_val_predict(plain, table[list("abc")], table.y, cv=folds, method="predict_proba")
    assert held_out.iloc[:, -1].to_numpy() == pytest.approx(theirs[:, 1], abs=1e-3)


def test_it_is_the_answer_even_if_it_predicts_nothing():
    study = fixed(numbers(0.0))
    assert len(study.model().names) == len(study.model(tolerance="10%").names) == 3
    assert study.summary()["answer"].startswith("No signal: this model does not predict y")


def test_it_has_the_shapes_that_are_asked_for_and_no_others():
    assert set(fixed(numbers(1.0)).model().shapes.values()) == {"line"}
    shapes = fixed(numbers(1.0), shape="b=curve").model().shapes
    assert shapes == {"a": "line", "b": "curve", "c": "line"}


@pytest.mark.parametrize(
    "options", [{"method": "ridge"}, {"method": "lasso"}, {"protocol": "classic"}, {"points": 5}]
)
def test_other_options_leave_it_every_variable(options, tmp_path):
    assert len(fixed(numbers(1.0), out=tmp_path, **options).model().names) == 3


def test_its_ridge_penalty_is_tuned_under_the_classic_protocol_too():
    table = numbers(1.0)
    twin = LogisticRegression(C=1e6).fit(table[["a", "b", "c"]], table.y)
    risk = fixed(table, method="ridge", protocol="classic").model().predict(table)
    spread = twin.predict_proba(table[["a", "b", "c"]])[:, 1].std()
    assert np.asarray(risk).std() == pytest.approx(spread, rel=0.25)


def test_kept_variables_are_in_every_model_and_are_the_baseline():
    result = quick(clinic(400), keep="noise").result
    assert all("noise" in choice.model.names for choice in result.choices.values())
    assert result.choices["none"].model.names == ("noise",)
    assert result.signal
    enough = quick(clinic(400), keep=["dose", "ward", "age"], repeats=3).summary()
    assert (enough["signal"], enough["recommended"]) == (False, "none")
    assert enough["answer"].startswith("No other variable adds")
