"""Iterative imputation agrees with scikit-learn's, and copes with a wide table."""

import numpy as np
import pytest
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from leanfit.design.impute import Imputer
from tests.tables import clinic, problem_of


def correlated_with_blanks(columns):
    random = np.random.default_rng(0)
    full = random.normal(size=(300, columns)) + 1.5 * random.normal(size=(300, 1))
    full = full * np.geomspace(1, 50, columns) + 100
    return full, np.where(random.random(full.shape) < np.linspace(0, 0.25, columns), np.nan, full)


@pytest.mark.filterwarnings("ignore:.*Early stopping")
def test_iterative_imputation_matches_scikit_learn():
    numbers = correlated_with_blanks(5)[1][:, ::-1]  # The fewest blanks come last.
    numbers[200:210, -1] = np.nan  # This column is blank in new rows only.
    train = numbers[:200]
    filled = Imputer.fit(train.T.copy(), np.arange(5)).fill(numbers.T.copy()).T
    scaler = StandardScaler().fit(train)
    twin = IterativeImputer(Ridge(1.0), tol=0).fit(scaler.transform(train))
    assert filled == pytest.approx(
        scaler.inverse_transform(twin.transform(scaler.transform(numbers)))
    )
    usual = IterativeImputer().fit(train).transform(numbers)
    assert (np.abs(filled - usual) / scaler.scale_)[:200].mean() < 0.02


def test_a_wide_table_is_imputed_from_its_most_correlated_columns():
    full, numbers = correlated_with_blanks(30)
    for values in full, numbers:
        values[:, ::2] *= -1
    unrelated = np.random.default_rng(1).normal(size=(300, 200))
    imputer = Imputer.fit(np.hstack([numbers, unrelated]).T.copy(), np.arange(30))
    assert imputer.predictors.shape == (30, 20)
    assert imputer.predictors.max() < 30
    errors = (imputer.fill(np.hstack([numbers, unrelated]).T.copy())[:30].T - full) / full.std(0)
    assert errors[np.isnan(numbers)].std() < 0.7  # The mean gives 1, and the truth 0.55.


def test_training_and_new_rows_are_imputed_alike():
    problem = problem_of(clinic(blanks=0.1), impute="iterative")
    encoder, training = problem.training()
    assert training.x == pytest.approx(problem.design(encoder, problem.all_rows))
