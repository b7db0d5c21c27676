"""The default protocol, against known truths and a plain scikit-learn version."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import sem
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import leanfit
from leanfit import InputError
from leanfit.study.folds.inner import cross_validate, curve_of
from leanfit.study.problem import Problem
from leanfit.study.resampling.stability import stability_index
from tests.tables import clinic, kinds, noise, problem_of, quick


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
    choice = result.choices[result.recommended]
    dose, ward, age = choice.model.variables
    assert choice.model.names == ("dose", "ward", "age")
    assert (dose.shape.slope[0], age.shape.slope[0]) == pytest.approx((1 / 3, 1 / 14), rel=0.15)
    assert ward.levels["west"][0] - ward.levels["east"][0] == pytest.approx(2.4, rel=0.15)
    assert choice.held_out.calibration_slope.mean == pytest.approx(1, abs=0.1)
    assert result.stability[choice.candidate].frequency == {"dose": 1, "age": 1, "ward": 1}
    assert (result.signal, result.weak_evidence, result.findings) == (True, False, ())


def test_heart_gets_a_small_calibrated_model(public_tables):
    summary = leanfit.run(public_tables / "heart.csv", target="HeartDisease").summary()
    model = summary["models"][summary["recommended"]]
    assert len(model["variables"]) <= 5
    assert model["held_out"]["auprc"]["mean"] >= 0.905
    assert 0.8 <= model["calibration_slope"] <= 1.25


def test_cervical_without_its_other_tests_has_little_or_no_signal(public_tables):
    tests = ["Hinselmann", "Schiller", "Cytology"]
    answer = quick(public_tables / "cervical.csv", "Biopsy", drop=tests).summary()["answer"]
    assert answer.startswith(("No signal", "Weak evidence"))


def test_another_rule_is_scored_without_refitting(monkeypatch):
    table = clinic()
    asked, usual = quick(table, max_size=2), quick(table)
    monkeypatch.delattr(Problem, "fit")
    assert asked.result.recommended == "max-size-2"
    assert usual.model(max_size=2) == asked.model()
    later, first = usual.table(max_size=2), asked.table()
    pd.testing.assert_frame_equal(*(one.drop(columns="recommended") for one in (later, first)))


def test_the_table_is_scored_on_the_predictions_that_are_handed_out():
    table = clinic()
    table.loc[3, "y"] = None
    study = quick(table, repeats=3, metric="auroc", by="smoker")
    rows = study.predictions()
    assert rows.observed.tolist() == table.y[rows.row - 1].tolist()
    assert rows.groupby(["repeat", "fold"]).size().between(31, 32).all()

    def auroc(part):
        return np.mean([roc_auc_score(r.observed, r.prediction) for _, r in part.groupby("repeat")])

    shown = study.table().loc
    assert shown["within-5", "auroc"] == pytest.approx(auroc(rows))
    gap = shown["within-5", "auroc"] - shown["best", "auroc"]
    assert shown["within-5", "versus_best"] == pytest.approx(gap)
    assert shown["within-5", "share_of_gain"] == pytest.approx(
        1 + gap / (shown["best", "auroc"] - 0.5)
    )
    smokers = rows[(table.smoker[rows.row - 1] == "yes").to_numpy()]
    assert study.result.subgroups[1].performance.scores["auroc"].mean == pytest.approx(
        auroc(smokers)
    )


def test_kept_variables_are_in_every_model_and_are_the_baseline():
    result = quick(clinic(400), keep="noise").result
    assert all("noise" in choice.model.names for choice in result.choices.values())
    assert result.choices["none"].model.names == ("noise",)
    assert result.signal
    enough = quick(clinic(400), keep=["dose", "ward", "age"], repeats=3).summary()
    assert (enough["signal"], enough["recommended"]) == (False, "none")
    assert enough["answer"].startswith("No other variable adds")


@pytest.mark.parametrize("cheap", ["dose", "twin"])
def test_of_two_near_equal_variables_the_cheap_one_wins(cheap):
    table = clinic(400)
    table["twin"] = table.dose + np.random.default_rng(1).normal(0, 0.3, 400)
    costs = dict.fromkeys(table.columns.drop("y"), 2.0) | {"dose": 40, "twin": 40, cheap: 1.5}
    study = quick(table, costs=costs)
    assert {"dose", "twin"} & set(study.model().names) == {cheap}
    assert study.table().cost["within-5"] == sum(costs[name] for name in study.model().names)
    assert set(study.model(max_size=3.6).names) == {cheap, "ward"}


def test_a_free_variable_is_within_any_budget():
    table = clinic(400)
    costs = dict.fromkeys(table.columns.drop("y"), 1.0) | {"dose": 0.0}
    assert quick(table, costs=costs, max_size=0).model().names == ("dose",)


def test_several_targets_are_scored_by_their_mean_r2():
    table = clinic(task="regression")
    table["z"] = 1000 * (table.echo + table.noise.shift(1, fill_value=0) * 9)
    study = quick(table, ["y", "z"], reference=True)
    result, rows = study.result, study.predictions()
    assert (result.settings.methods, result.settings.metric) == (
        ("stepwise", "ridge", "pca", "pls"),
        "r2",
    )
    each = [r2_score(table[name], rows[f"prediction_{name}"]) for name in "yz"]
    held_out = result.choices[result.recommended].held_out
    assert held_out.scores["r2"].mean == pytest.approx(np.mean(each))
    assert [one.scores["r2"].mean for one in held_out.per_target.values()] == pytest.approx(each)
    assert min(each) > 0.6


def test_the_stability_index():
    assert stability_index(np.arange(60).reshape(20, 3) > 0) > 0.95
    assert stability_index(~np.eye(20, dtype=bool)) == pytest.approx(1 - 1 / 9.5)
    assert stability_index(np.tile([True, False, True], (5, 1))) == 1
    assert stability_index(np.ones((5, 3), bool)) is None
    by_chance = np.random.default_rng(0).random((400, 30)) < 0.2
    assert stability_index(by_chance) == pytest.approx(0, abs=0.01)
    # p = (1, ½, ½, 0) and k/d = ½, so 1 − (2 × ⅛) / ¼
    assert stability_index(np.array([[1, 1, 0, 0], [1, 0, 1, 0]], bool)) == 0


def test_twins_stand_in_for_each_other():
    table = clinic(300, "regression")
    random = np.random.default_rng(2)
    table = table.assign(twin=table.dose + random.normal(0, 0.1, 300))
    table["dose"] += random.normal(0, 0.1, 300)
    summary = quick(table, method="stepwise", max_size=3, resamples=60).summary()
    (pair,) = summary["stability"]["substitutes"]
    assert {pair["variable"], pair["substitute"]} == {"dose", "twin"}
    assert pair["rate"] == 1


def test_a_variable_that_gives_the_outcome_away_is_questioned():
    table = clinic()
    table["discharge"] = np.where(table.y == 1, "died", table.ward)
    study = quick(table)
    assert kinds(study)["leak"].variables == ("discharge",)
    assert study.model().names == ("discharge",)


def test_a_variable_that_predicts_by_being_blank_is_named():
    table = clinic(400, blanks=0.05)
    table["lab"] = table.noise.mask((table.y == 1) & (table.smoker == "yes"))
    assert kinds(quick(table.drop(columns="noise")))["informative-blank"].variables == ("lab",)


def test_boosting_is_mentioned_only_when_it_clearly_wins():
    table = clinic(600, "regression")
    assert "non-linear" not in kinds(quick(table, reference=True))
    bent = table.assign(y=table.y + 2 * table.noise**2)
    assert "non-linear" not in kinds(quick(bent, reference=True))
    curved = quick(bent, reference=True, shape="line")
    assert "non-linear" in kinds(curved)
    assert curved.model().method != "boosting"


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"tolerance": "2%", "max_size": 3}, "--tolerance, --max-size: Different ways"),
        ({"tolerance": 5}, "It means 5%"),
        ({"metric": "rmse"}, "score rmse does not suit y"),
        ({"keep": ["dose", "age"], "max_size": 1}, "kept columns .* limit of 1"),
        ({"method": "ridge", "max_size": 2}, "only ridge, .* limit of 2"),
        ({"cv": KFold(3), "repeats": 2}, "splitter and the number of repeats"),
        ({"target": ["dose", "age"], "method": "lasso"}, "method lasso does not suit several"),
        ({"target": ["dose", "age"], "metric": "mae"}, "score mae does not suit several"),
        ({"tolerence": 0.1}, "Did you mean tolerance"),
    ],
)
def test_options_that_contradict_are_both_named(options, names):
    with pytest.raises(InputError, match=names):
        leanfit.run(clinic(), **{"target": "y"} | options)


def test_the_summary_leaves_out_a_subgroup_that_would_give_its_rows_away():
    table = clinic().assign(site=["small"] * 4 + ["large"] * 156)
    assert [one["level"] for one in quick(table, by="site").summary()["subgroups"]] == ["large"]


def test_a_leak_is_found_among_more_variables_than_are_ranked():
    table = noise(80, 700, seed=0)
    table["x650"] = table.x650 / 10 + table.y
    found = quick(table, method="kbest", folds=2, inner_folds=2).result.findings
    assert [one.variables for one in found if one.kind == "leak"] == [("x650",)]
