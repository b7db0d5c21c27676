"""What `fit` takes as X, y, groups and weights."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.multiclass import OneVsRestClassifier

import leanfit
from leanfit import InputError, LeanClassifier, LeanRegressor, LeanSurvival
from tests.outcomes import with_outcome


def test_every_kind_of_table_gives_the_same_model(clinic):
    X, y = clinic
    expected = LeanRegressor().fit(X, y).predict(X)
    tables = [pl.from_pandas(X), X.astype({"ward": "category"}), X.convert_dtypes()]
    tables += [X.to_numpy(), X.to_numpy().tolist(), X.set_axis(range(5), axis=1)]
    for table in tables:
        fitted = pickle.loads(pickle.dumps(clone(LeanRegressor()).fit(table, y)))
        np.testing.assert_allclose(fitted.predict(table), expected)


def test_an_arrays_whole_numbers_are_numbers():
    X = np.column_stack([np.arange(60), np.arange(60) % 3])
    y = X @ [1.0, 20.0]
    fitted = LeanRegressor(tolerance=0).fit(X, y)
    assert fitted.predict([[100, 5]]) == pytest.approx([200], rel=0.03)
    np.testing.assert_array_equal(fitted.model_.predict(X), fitted.predict(X))
    levels = LeanRegressor(tolerance=0, categorical="x1").fit(X, y)
    assert levels.predict([[100, 5]]) == pytest.approx([140], rel=0.03)


@pytest.mark.parametrize("classes", [(0, 1), ("well", "ill"), (2, 1), (False, True), (-1.0, 1.0)])
def test_the_classifier_finds_the_variables_and_keeps_the_users_classes(clinic, classes, tmp_path):
    X, score = clinic
    y = (score > 0).map(dict(zip((False, True), classes, strict=True)))
    fitted = LeanClassifier().fit(X, y)
    assert set(fitted.variables_) == {"dose", "ward"}
    assert fitted.get_support().tolist() == [False, True, False, False, True]
    assert fitted.get_support(indices=True).tolist() == [1, 4]
    assert fitted.score(X, y) > 0.85

    fitted.model_.save(tmp_path / "model.json")
    event = fitted.predict_proba(X)[:, list(fitted.classes_).index(classes[1])]
    np.testing.assert_array_equal(leanfit.load(tmp_path).predict(X[["ward", "dose"]]), event)
    assert leanfit.validate(fitted.model_, X.assign(score=y)).table()["value"]["auroc"] > 0.9


def test_three_classes_share_one_model(clinic):
    X, y = clinic[0], clinic[0]["ward"].fillna("east")
    fitted = LeanClassifier().fit(X, y)
    assert (fitted.variables_.tolist(), fitted.model_.classes) == (["ward"], tuple(fitted.classes_))
    assert fitted.predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert fitted.score(X, y) > 0.97
    assert OneVsRestClassifier(LeanClassifier()).fit(X, y).score(X, y) > 0.97


def test_ordered_classes_keep_their_order_and_scikit_learns_columns(clinic):
    X, order = clinic[0], ["low", "medium", "high"]
    y = pd.cut(clinic[1], [-np.inf, -2, 1, np.inf], labels=order)
    fitted = LeanClassifier().fit(X, y)
    assert (fitted.model_.family, fitted.model_.classes) == ("ordinal", tuple(order))
    assert fitted.classes_.tolist() == sorted(order)
    assert fitted.score(X, y) > 0.7
    with pytest.raises(InputError, match="have no order"):
        LeanClassifier(family="ordinal").fit(X, y.cat.rename_categories(list("ktp")).astype(str))


def test_several_targets_keep_their_names_and_shape(clinic):
    X, y = clinic
    targets = pd.DataFrame({"up": y, "down": -2 * y})
    fitted = LeanRegressor().fit(X, targets)
    assert fitted.model_.targets == ("up", "down")
    assert fitted.predict(X).shape == targets.shape
    assert fitted.score(X, targets) > 0.75


def test_the_survival_estimator_takes_scikit_survivals_records():
    table = with_outcome("survival", 400)
    y = np.rec.fromarrays([table.y == 1, table.years], names=["dead", "years"])
    x = table.drop(columns=["y", "years"])
    fitted = LeanSurvival().fit(x, y)
    assert fitted.variables_[0] == "dose"
    assert 0.7 < fitted.score(x, y) < 0.82
    assert (fitted.predict_risk(x, 0.5) < fitted.predict_risk(x, 1.5)).all()
    with pytest.raises(InputError, match="structured array"):
        fitted.fit(x, table.years)


def test_weights_decide_whose_line_is_fitted():
    random, first = np.random.default_rng(0), np.arange(200) < 100
    X = random.normal(size=(200, 2))
    y = np.where(first, 1, -3) * X[:, 0] + random.normal(0, 0.1, 200)
    for light in 0, 1e-4:
        fitted = LeanRegressor().fit(X, y, sample_weight=np.where(first, 7, light))
        assert fitted.coef_ == pytest.approx([1, 0], abs=0.05)


@pytest.mark.filterwarnings("ignore:.*unlike any in training")  # Its blanks have no weight.
@pytest.mark.parametrize("estimator", [LeanClassifier, LeanRegressor])
def test_weights_are_sampling_weights(clinic, estimator):
    """Their scale changes nothing. Repeated rows only come close, since they claim more rows."""
    X, weights = clinic[0], np.arange(400) % 3 * np.where(clinic[1] > 0, 4, 1)
    y = clinic[1] > 0 if estimator is LeanClassifier else clinic[1]

    def fitted(rows, weights=None):
        found = estimator(only=["dose", "ward"]).fit(X.iloc[rows], y.iloc[rows], None, weights)
        return found.model_.predict(X)

    every_row, with_weight = np.arange(400), np.flatnonzero(weights)
    expected = fitted(every_row, weights)
    np.testing.assert_allclose(fitted(every_row, weights * 1000), expected, atol=1e-6)
    np.testing.assert_allclose(fitted(with_weight, weights[with_weight]), expected, atol=1e-6)
    repeated, unweighted = fitted(every_row.repeat(weights)), fitted(every_row)
    assert abs(repeated - expected).mean() < abs(unweighted - expected).mean() / 3


def test_groups_keep_a_subjects_rows_from_vouching_for_each_other():
    rng = np.random.default_rng(3)
    subject = np.repeat(np.arange(30), 8)
    X = rng.normal(size=(30, 25))[subject] + rng.normal(size=(240, 25)) / 2
    y = rng.normal(size=30)[subject]
    assert len(LeanRegressor().fit(X, y).variables_) > 10
    assert len(LeanRegressor().fit(X, y, groups=subject).variables_) < 5
    grouped = {"groups": subject, "params": {"groups": subject}, "cv": GroupKFold(2)}
    folds = cross_validate(LeanRegressor(), X, y, return_estimator=True, **grouped)
    assert max(len(fitted.variables_) for fitted in folds["estimator"]) < 10


@pytest.mark.parametrize(
    ("estimator", "weights", "message"),
    [
        (LeanClassifier(), np.arange(60) % 3 < 2, "a class of one row or none"),
        (LeanRegressor(), np.arange(60) % 3 == 0, "only one value"),
        (LeanClassifier(horizon=5), None, "is for LeanSurvival"),
        (LeanClassifier(family="count"), None, "cannot fit this y"),
    ],
)
def test_what_cannot_be_fitted_gets_a_message(estimator, weights, message):
    X = np.random.default_rng(0).normal(size=(60, 2))
    with pytest.raises(InputError, match=message):
        estimator.fit(X, np.arange(60) % 3, sample_weight=weights)
