"""Which model `fit` chooses, and how `coef_` and `intercept_` state it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import leanfit
from leanfit import LeanClassifier, LeanRegressor
from tests.outcomes import with_outcome


def test_options_reach_the_selection(clinic):
    X, y = clinic
    fitted = LeanRegressor(keep="hum", drop=["ward"], method="lasso").fit(X, y)
    assert (set(fitted.variables_), fitted.model_.method) == ({"dose", "hum"}, "lasso")


@pytest.mark.parametrize("slope", [0, 0.7])
def test_variables_are_kept_just_where_a_study_finds_a_signal(slope):
    """Five rows of one person are no more evidence than one."""
    found, people = [], np.repeat(np.arange(40), 5)
    for seed in range(3):
        rng = np.random.default_rng(seed)
        own = rng.normal(size=(40, 4))
        X = pd.DataFrame(own[people] + rng.normal(size=(200, 4)) / 3, columns=list("abcd"))
        y = (slope * own[:, 0] + rng.normal(size=40))[people] > 0
        fitted = LeanClassifier(method="stepwise").fit(X, y, groups=people)
        table, quick = X.assign(y=y, person=people), {"repeats": 1, "jobs": 1}
        study = leanfit.run(table, "y", groups="person", method="stepwise", shape="line", **quick)
        assert bool(len(fitted.variables_)) == study.result.signal
        found.append(study.result.signal)
    assert any(found) if slope else not all(found)


def test_shapes_are_searched_only_when_asked_for():
    rng = np.random.default_rng(0)
    X = rng.uniform(-2, 3, size=(200, 2))
    y = abs(X[:, 0]) + rng.normal(0, 0.1, 200)
    assert LeanRegressor().fit(X, y).model_.shapes == {"x0": "line"}
    bent = LeanRegressor(shape="auto").fit(X, y)
    assert bent.model_.shapes == {"x0": "curve"}
    assert not hasattr(bent, "coef_")


def test_an_estimator_with_shapes_stops_at_zero_and_a_plain_one_does_not():
    table = with_outcome("regression")
    x, y = table[["dose"]], table.y.clip(0)
    assert LeanRegressor(shape="line").fit(x, y).predict(x).min() == 0
    assert LeanRegressor().fit(x, y).predict(x).min() < 0


@pytest.mark.parametrize("classes", [("no", "yes"), ("well", "ill")])
def test_slopes_and_log_odds_are_those_of_the_second_class(clinic, classes):
    X = clinic[0].drop(columns="ward").fillna(0) + 100
    fitted = LeanClassifier().fit(X, np.where(clinic[1] > 1, classes[1], classes[0]))
    assert (fitted.coef_.shape, fitted.intercept_.shape) == ((1, 4), (1,))
    assert np.sign(fitted.coef_[0]).tolist() == [0, 1 if classes[1] == "yes" else -1, 0, 0]
    line = X.to_numpy() @ fitted.coef_[0] + fitted.intercept_
    np.testing.assert_allclose(fitted.decision_function(X), line, atol=1e-9)
    np.testing.assert_allclose(fitted.predict_proba(X)[:, 1], 1 / (1 + np.exp(-line)))


def test_the_regressors_slopes_are_shaped_as_linear_regressions(clinic):
    X, y = clinic[0].drop(columns="ward").fillna(0) + 100, clinic[1].to_numpy()
    X["west"] = np.where(clinic[0]["ward"] == "west", 3, 1)
    for target in (y, y[:, None], np.column_stack([y, -y])):
        fitted, plain = LeanRegressor().fit(X, target), LinearRegression().fit(X, target)
        assert "west" in fitted.variables_
        assert fitted.coef_.shape == plain.coef_.shape
        assert np.shape(fitted.intercept_) == np.shape(plain.intercept_)
        line = X.to_numpy() @ fitted.coef_.T + fitted.intercept_
        np.testing.assert_allclose(fitted.predict(X), line, atol=1e-9)
