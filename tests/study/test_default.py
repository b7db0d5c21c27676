"""The default protocol, against known truths and a plain scikit-learn version."""

import numpy as np
import pytest
from scipy.stats import sem
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import leanfit
from leanfit.study.folds.inner import cross_validate, curve_of
from tests.outcomes import with_outcome
from tests.tables import clinic, noise, problem_of, quick


def test_a_kbest_study_matches_a_pipeline_and_grid_search():
    table = noise(90, 4, seed=3, task="regression")
    table["y"] += table.x0 + 0.5 * table.x1 + 0.15 * table.x2
    x, y = table.drop(columns="y"), table.y
    ridges = sorted({key.variant for key in problem_of(table, method="kbest").candidates[1:]})
    pipeline = make_pipeline(StandardScaler(), SelectKBest(f_regression), Ridge())
    result = quick(table, method="kbest", cv=KFold(3), inner_folds=3).result

    def searched(sizes):
        grid = {"selectkbest__k": sizes, "ridge__alpha": ridges}
        inner = KFold(3, shuffle=True, random_state=42)
        search = GridSearchCV(pipeline, grid, scoring="neg_mean_squared_error", cv=inner)
        folds = KFold(3).split(x)
        return np.concatenate([search.fit(x.iloc[a], y[a]).predict(x.iloc[b]) for a, b in folds])

    best = result.choices["best"]
    assert best.predictions.ravel() == pytest.approx(searched([int(best.size)]))
    alone = result.methods["kbest"].scores["r2"].mean
    assert alone == pytest.approx(r2_score(y, searched([1, 2, 3, 4])))


def test_inner_scores_and_their_errors_match_cross_val_score():
    table = noise(60, 3, seed=0, task="regression")
    table["y"] += table.x0
    problem = problem_of(table, method="kbest")
    inner, _ = cross_validate(problem, problem.all_rows)
    pipeline = make_pipeline(StandardScaler(), Ridge(problem.candidates[-1].variant))
    folds, scoring = KFold(5, shuffle=True, random_state=42), "neg_root_mean_squared_error"
    each = cross_val_score(pipeline, table.drop(columns="y"), table.y, cv=folds, scoring=scoring)
    assert (inner.score[-1], inner.error[-1]) == pytest.approx((each.mean(), sem(each)))


def test_rules_see_the_frontier_of_the_loss_and_measure_from_no_model():
    problem = problem_of(clinic())
    inner, _ = cross_validate(problem, problem.all_rows)
    curve = curve_of(problem, inner)
    for candidate in curve.candidates:
        rivals = problem.eligible & (inner.size <= inner.size[candidate])
        assert inner.loss[candidate] == pytest.approx(inner.loss[rivals].min(), rel=1e-4)
    assert curve.floor == pytest.approx(problem.dataset.outcome.values.mean())


def test_each_method_scores_as_it_does_alone():
    table = clinic(80)
    together = quick(table).methods()
    for method in ("kbest", "pca"):
        alone = quick(table, method=method).methods().loc[method, "log-loss"]
        assert together.loc[method, "log-loss"] == pytest.approx(alone)


@pytest.mark.parametrize("task", ["binary", "regression"])
def test_the_true_variables_are_found_with_their_true_effects(task):
    result = quick(clinic(3000, task), resamples=10).result
    choice = result.recommended_choice
    dose, ward, age = choice.model.variables
    assert choice.model.names == ("dose", "ward", "age")
    assert (dose.shape.slope[0], age.shape.slope[0]) == pytest.approx((1 / 3, 1 / 14), rel=0.15)
    assert ward.levels["west"][0] - ward.levels["east"][0] == pytest.approx(2.4, rel=0.15)
    assert choice.held_out.calibration_slope.mean == pytest.approx(1, abs=0.1)
    assert result.stability[choice.candidate].frequency == {"dose": 1, "age": 1, "ward": 1}
    assert (result.signal, result.weak_evidence, result.findings) == (True, False, ())


def test_heart_gets_a_small_calibrated_model(public_tables):
    summary = leanfit.run(public_tables / "heart.csv", target="HeartDisease", jobs=1).summary()
    model = summary["models"][summary["recommended"]]
    assert len(model["variables"]) <= 5
    assert model["held_out"]["auprc"]["mean"] >= 0.905
    assert 0.8 <= model["calibration_slope"] <= 1.25


def test_cervical_without_its_other_tests_has_little_or_no_signal(public_tables):
    tests = ["Hinselmann", "Schiller", "Cytology"]
    answer = quick(public_tables / "cervical.csv", "Biopsy", drop=tests).summary()["answer"]
    assert answer.startswith(("No signal", "Weak evidence"))


@pytest.mark.parametrize("unit", [1e-12, 1e100])
def test_the_units_of_the_target_change_nothing_else(unit):
    table = clinic(80, "regression")
    usual, scaled = (quick(table.assign(y=table.y * each)).table() for each in (1, unit))
    assert scaled.names.tolist() == usual.names.tolist()
    for column in ("rmse", "rmse_low", "versus_best_high"):
        assert (scaled[column] / unit).tolist() == pytest.approx(usual[column].tolist(), abs=1e-6)


def test_a_time_to_event_with_no_censored_row_gives_a_model():
    study = quick(with_outcome("survival").assign(y=1), time="years", method="kbest")
    assert study.model().names[0] == "dose"
