"""Nothing about a test fold reaches its models, and chance is reported as chance."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit

from leanfit import InputError
from leanfit.study.folds.fold import run_fold
from leanfit.study.problem import Problem
from leanfit.study.resampling import stability
from leanfit.study.result import Verdict
from leanfit.study.splits.pairs import Split
from tests.tables import by_default, clinic, noise, problem_of, quick


@pytest.mark.parametrize("task", ["binary", "regression"])
@pytest.mark.parametrize("options", [{}, {"impute": "iterative"}, {"protocol": "classic"}])
def test_a_test_fold_changes_nothing_in_its_models(task, options):
    table, test = clinic(task=task, blanks=0.05), np.arange(160) >= 120
    other = clinic(task=task, seed=1, blanks=0.3)
    other = other.assign(dose=other.dose * 50, noise=np.nan, smoker="cigars", grade=other.grade + 3)
    changed = pd.concat([table[~test], other[test]])
    fitted = []
    for problem in problem_of(table, **options), problem_of(changed, **options):
        fold = run_fold(problem, Split.of(~test, test))
        chosen = np.append(fold.curve.candidates, list(fold.best_of_method.values()))
        keys = [problem.candidates[candidate] for candidate in chosen]
        linear = fold.refit.linear(problem, np.arange(120), chosen)
        fitted.append((keys, fold.inner.score[chosen], linear))
    before, after = fitted
    assert after[0] == before[0]
    assert after[1] == pytest.approx(before[1], abs=1e-6)
    assert after[2] == pytest.approx(before[2], abs=1e-5)


def test_columns_that_fit_by_luck_win_nothing_in_the_default_study():
    """The verdict's rate of false alarms is in test_slope_test.py, and in the benchmark."""
    table = noise(60, 300, seed=0)
    result = by_default(table).result
    picked_on_all_rows = table.drop(columns="y").corrwith(table.y).abs().nlargest(5).index
    x = table[picked_on_all_rows]
    flattered = roc_auc_score(table.y, LogisticRegression().fit(x, table.y).decision_function(x))
    low, high = result.choices["best"].held_out.scores["auroc"].interval
    assert low <= 0.5 <= high
    assert result.choices["best"].held_out.scores["auroc"].mean < flattered - 0.1
    assert result.verdict < Verdict.CLEAR


def test_with_no_signal_no_model_is_recommended_whatever_the_rule():
    table = noise(100, 10, seed=0)
    study = quick(table, max_size=3)
    summary = study.summary()
    assert (summary["signal"], summary["recommended"]) == (False, "none")
    assert summary["answer"].startswith("No signal")
    none = summary["models"]["none"]
    assert (none["held_out"]["auprc"]["mean"], none["held_out"]["auroc"]["mean"]) == (0.5, 0.5)
    assert none["calibration_slope"] is None
    assert study.model().predict(table) == pytest.approx(0.5)


def visits(task="binary"):
    table = clinic(40, task)
    table = table.assign(person=np.arange(40)).loc[np.arange(40).repeat(1 + np.arange(40) % 4)]
    return table.assign(noise=np.random.default_rng(0).normal(size=100)).reset_index(drop=True)


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_every_training_set_holds_whole_groups(task, monkeypatch):
    table, seen, training = visits(task), [], Problem.training

    def recording(problem, rows=None, **how):
        seen.append(rows)
        return training(problem, rows, **how)

    monkeypatch.setattr(Problem, "training", recording)
    quick(table, groups="person", resamples=4, reference=True)
    assert len(seen) > 5 * 7 + 4
    for rows in seen:
        times = pd.Series(np.bincount(rows, minlength=len(table)))
        assert (times.groupby(table.person).nunique() == 1).all()


def test_resamples_draw_with_replacement():
    counts = np.bincount(stability._bootstrap_rows(problem_of(clinic(1000)), 0), minlength=1000)
    assert counts.sum() == 1000
    assert (counts == 0).mean() == pytest.approx(np.exp(-1), abs=0.04)


def test_a_splitter_of_ones_own_sets_the_outer_folds():
    (folds,) = quick(clinic(), cv=KFold(4)).result.splits.test_fold
    assert folds.tolist() == np.arange(4).repeat(40).tolist()
    assert quick(visits(), groups="person", cv=GroupKFold(3)).result.settings.folds == 3


def test_a_splitter_must_test_the_same_rows_in_each_repeat():
    with pytest.raises(InputError, match="the same rows once in every repeat"):
        quick(clinic(), cv=ShuffleSplit(3, test_size=0.4, random_state=0))


def test_a_splitter_may_not_cut_through_groups():
    with pytest.raises(InputError, match="person on both sides"):
        quick(visits(), groups="person", cv=KFold(3, shuffle=True, random_state=0))
