"""The estimators keep scikit-learn's conventions, and work among its tools."""

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from leanfit import InputError, LeanClassifier, LeanRegressor, LeanSurvival
from leanfit.settings import Options
from tests.outcomes import with_outcome


def expected_failures(estimator):
    refused = "its table has a class of one distinct row, which no fold can both learn and test"
    name = "check_sample_weight_equivalence_on_dense_data"
    return {name: refused} if isinstance(estimator, LeanClassifier) else {}


@pytest.mark.filterwarnings("ignore:No features were selected")
@parametrize_with_checks(
    [LeanClassifier(), LeanRegressor()], expected_failed_checks=expected_failures
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [LeanClassifier(), LeanRegressor()])
def test_column_names_are_checked(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_the_parameters_are_the_declared_options_and_include_the_released_ones():
    released = (
        "tolerance max_size rule method metric protocol keep drop only costs numeric categorical "
        "missing impute shape pairs monotone points family horizon inner_folds seed"
    )
    of_the_model = {name for name, one in Options.declared().items() if one.panel == "Model"}
    for kind in LeanClassifier, LeanRegressor, LeanSurvival:
        assert set(kind().get_params()) >= {*released.split(), *of_the_model}
        assert repr(clone(kind(0.1, seed=3))) == f"{kind.__name__}(seed=3, tolerance=0.1)"
    with pytest.raises(TypeError, match="repeats"):
        LeanClassifier(repeats=3)
    with pytest.raises(InputError, match="It means 5%"):
        LeanRegressor(tolerance=5).fit(np.eye(20), np.arange(20))


def test_they_work_in_pipelines_and_searches(clinic):
    X, y = clinic
    assert cross_val_score(LeanClassifier(), X, y > 0, cv=3, scoring="roc_auc").min() > 0.9
    search = GridSearchCV(LeanRegressor(), {"max_size": [1, 2]}, cv=2).fit(X, y)
    assert search.best_params_ == {"max_size": 2}
    numbers = X.drop(columns="ward").fillna(0)
    pipeline = make_pipeline(StandardScaler(), PCA(), LeanRegressor(tolerance=0)).fit(numbers, y)
    plain = LinearRegression().fit(numbers, y).score(numbers, y)
    assert pipeline.score(numbers, y) == pytest.approx(plain, abs=0.01)


def test_the_survival_estimator_works_in_pipelines_and_searches():
    table = with_outcome("survival", 300)
    X = table[["noise", "dose", "age"]]
    y = np.rec.fromarrays([table.y == 1, table.years], names=["dead", "age"])
    pipeline = make_pipeline(StandardScaler(), LeanSurvival())
    assert cross_val_score(clone(pipeline), X, y, cv=3).min() > 0.62
    search = GridSearchCV(LeanSurvival(), {"max_size": [0, 1]}, cv=2)
    search.fit(X, y, sample_weight=np.arange(300) % 3)
    assert search.best_estimator_.coef_ == pytest.approx([0, 0.2, 0], abs=0.06)


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_they_select_columns_and_have_no_slope_for_levels(clinic, library):
    X, y = clinic
    table = pl.from_pandas(X) if library == "polars" else X
    selector = LeanRegressor()
    assert selector.fit_transform(table, y).equals(table[["dose", "ward"]])
    assert selector.set_output(transform=library).transform(table).equals(table[["dose", "ward"]])
    assert selector.get_feature_names_out().tolist() == ["dose", "ward"]
    with pytest.raises(AttributeError, match="ward has levels"):
        _ = selector.coef_
