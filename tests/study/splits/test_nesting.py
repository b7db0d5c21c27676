"""In a long table the outer folds are each other's inner folds, and still none sees itself."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from leanfit.study.execution.resume import Checkpoint
from leanfit.study.execution.runner import runner
from leanfit.study.folds import nesting
from leanfit.study.splits.nested import outer_splits
from leanfit.study.yardsticks import reference
from tests.tables import noise, problem_of


@pytest.fixture(scope="module")
def table():
    table = noise(5100, 40, seed=0, task="regression")
    return table.assign(y=table.y + table.iloc[:, 0])


def selections(problem, splits):
    with runner(problem, Checkpoint(problem, splits), 1, None, lambda _: None) as pool:
        return nesting.start_folds(problem, splits, pool)[1]()


def test_only_a_long_table_that_is_left_to_the_defaults_shares_its_fits(table):
    assert nesting.shares_fits(problem_of(table, method="ridge"))
    small, asked = problem_of(table.head(500)), problem_of(table, inner_folds=5)
    in_time = problem_of(table.assign(day=np.arange(len(table))), order="day")
    rare = problem_of(table.assign(y=table.y > 1))
    for problem in small, asked, in_time, rare:
        assert problem.settings.inner_folds == 5
        assert not nesting.shares_fits(problem)


def test_each_fold_chooses_by_cross_validating_over_the_other_four(table):
    problem = problem_of(table, method="ridge", repeats=2)
    splits = outer_splits(problem.dataset, problem.settings)
    x, y, at = table.drop(columns="y").to_numpy(), table.y.to_numpy(), 10
    own, *others = (splits.repeats[1][fold] for fold in (2, 0, 1, 3, 4))
    errors = []
    for other in others:
        train = np.setdiff1d(own.train, other.test)
        ridge = make_pipeline(
            StandardScaler(), Ridge(len(train) * problem.candidates[at].hyperparameter)
        )
        predicted = ridge.fit(x[train], y[train]).predict(x[other.test])
        errors.append(root_mean_squared_error(y[other.test], predicted))
    found = selections(problem, splits)[5 + 2].inner.score[at]
    assert -found == pytest.approx(np.mean(errors), rel=1e-4)


def test_a_fold_s_own_outcomes_change_nothing_in_its_choice(table):
    problem = problem_of(table, method="lasso", repeats=1)
    splits, outcome = outer_splits(problem.dataset, problem.settings), problem.dataset.outcome
    values = outcome.values.copy()
    values[splits.repeats[0][3].test] *= -5
    dataset = replace(problem.dataset, outcome=replace(outcome, values=values))
    before, after = (
        selections(one, splits) for one in (problem, replace(problem, dataset=dataset))
    )
    unchanged = [
        np.array_equal(a.inner.loss, b.inner.loss) for a, b in zip(before, after, strict=True)
    ]
    assert unchanged == [False, False, False, True, False]


def test_one_boosted_model_serves_several_folds_and_sees_none_of_them(table, monkeypatch):
    def marked(problem, split):
        assert len(split.train) >= 3000
        assert not np.isin(split.test, split.train).any()
        return split.test[None]

    monkeypatch.setattr(reference, "MOST_ROWS_BOOSTED", 3000)
    monkeypatch.setattr(reference, "boosted_sums", marked)
    problem = problem_of(table, repeats=1)
    splits = outer_splits(problem.dataset, problem.settings)
    tasks = reference.tasks(problem, splits).values()
    sums = [one for task in tasks for one in task.function(problem, *task.arguments)]
    assert len(tasks) == 3
    assert splits.gather(sums).ravel().tolist() == list(range(len(table)))
