"""Alternatives, added value and the learning curve, on tables with a known truth."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from leanfit.cli.result import study_text
from leanfit.report.text.paper.methods import methods_text
from leanfit.study.resampling.stand_ins import chance_of_so_few
from tests.tables import quick


def table_of(rows=200, columns=6, effects=(1, 1, 1), seed=0):
    random = np.random.default_rng(seed)
    x = pd.DataFrame(random.normal(size=(rows, columns))).add_prefix("x")
    y = x.to_numpy()[:, : len(effects)] @ effects + random.normal(size=rows)
    return pd.concat([x, pd.Series(y, name="y")], axis=1)


def with_twin():
    table = table_of()
    return table.assign(twin=table.x0 + np.random.default_rng(1).normal(0, 0.05, len(table)))


def test_a_twin_takes_its_variables_place_and_a_lone_variable_is_missed():
    study = quick(with_twin(), alternatives=True, max_size=3)
    found = study.summary()["alternatives"]
    (used,) = {"x0", "twin"} & set(found)
    (other,) = {"x0", "twin"} - {used}
    assert set(found[used]["variables"]) == {other, "x1", "x2"}
    assert abs(found[used]["versus_recommended"]["mean"]) < 0.02
    for lone in "x1", "x2":
        assert lone not in found[lone]["variables"]
        assert found[lone]["versus_recommended"]["mean"] == pytest.approx(2**0.5 - 1, abs=0.12)
        assert found[lone]["versus_recommended"]["interval"][0] > 0
    assert "may be overstated" in study_text(study) and "overstated" in methods_text(study.result)


def test_a_block_is_left_out_whole_within_the_budget_and_a_kept_variable_never():
    options = {"block": ["a=x0", "a=x1"], "costs": {"a": 2, "twin": 2, "*": 1}, "keep": "x2"}
    found = quick(with_twin(), alternatives=True, max_size=3, **options).summary()["alternatives"]
    assert list(found) == ["a"] and set(found["a"]["variables"]) == {"twin", "x2"}


def test_added_value_is_the_difference_of_two_plain_regressions():
    table, cv = table_of(), PredefinedSplit(np.arange(200) % 5)
    study = quick(table, keep="*", added_value=["x2", "x5"], cv=cv)

    def error(*markers):
        x = table[["x0", "x1", "x3", "x4", *markers]]
        predicted = cross_val_predict(LinearRegression(), x, table.y, cv=cv)
        return root_mean_squared_error(table.y, predicted)

    found = study.summary()["added_value"]
    for marker in "x2", "x5":
        assert found[marker]["mean"] == pytest.approx(error(marker) - error(), abs=0.002)
    assert found["x2"]["interval"][1] < 0 < found["x5"]["interval"][1]
    assert set(study.model().names) == {"x0", "x1", "x3", "x4"}
    assert "Adding x2 changes RMSE" in study_text(study)


def test_a_marker_changes_nothing_about_the_model_and_a_copy_adds_nothing():
    table = with_twin()
    study, plain = quick(table, added_value="twin"), quick(table, drop="twin")
    assert study.summary()["models"] == plain.summary()["models"]
    assert abs(study.summary()["added_value"]["twin"]["mean"]) < 0.02


def test_a_marker_is_measured_where_nothing_else_predicts():
    study = quick(table_of(effects=(1,)), added_value="x0", alternatives=True, method="stepwise")
    assert not study.model().names and study.summary()["alternatives"] == {}
    assert study.summary()["added_value"]["x0"]["mean"] == pytest.approx(1 - 2**0.5, abs=0.12)


def outcomes(table):
    y, random = table.y, np.random.default_rng(2)
    grades = pd.qcut(y, 3, ["low", "mid", "top"])
    wait, end = random.exponential(np.exp(-y / 2)), random.exponential(3, len(y))
    return {
        "event": ({"y": y > 0}, {}),
        "count": ({"y": random.poisson(np.exp(y / 2))}, {"family": "count", "metric": "deviance"}),
        "classes": ({"y": grades.astype(str)}, {"family": "multiclass"}),
        "grades": ({"y": grades}, {"family": "ordinal"}),
        "time": ({"y": 1 * (wait < end), "t": np.minimum(wait, end)}, {"time": "t"}),
        "targets": ({"z": table.x2 - table.x0 + end / 9}, {"target": ["y", "z"]}),
        "groups": ({"g": np.arange(len(y)) // 4}, {"groups": "g"}),
        "forecast": ({"day": pd.date_range("2020", periods=len(y))}, {"order": "day"}),
        "confound": ({}, {"confound": "x1"}),
    }


@pytest.mark.parametrize("kind", list(outcomes(table_of())))
def test_every_kind_of_study_finds_the_marker_and_the_loss(kind):
    table = table_of(300, 5, (1.5, 0.7, 1.5))
    columns, options = outcomes(table)[kind]
    given = {"added_value": ["x2", "x4"], "alternatives": True, "method": "stepwise"}
    result = quick(table.assign(**columns), **given, **options).result
    found, sign = result.what_if, result.metric.sign
    gain, useless = (sign * found.added_value[name].mean for name in ("x2", "x4"))
    assert gain > 5 * abs(useless)
    assert sign * found.alternatives["x0"].versus_recommended.mean < -5 * abs(useless)
    quarter, half, whole = found.learning_curve.points
    assert (quarter.rows, half.rows) == pytest.approx((whole.rows / 4, whole.rows / 2), abs=4)
    assert whole.score == result.recommended_choice.judged.held_out.scores[result.metric.name]


def test_the_curve_rises_among_many_small_effects_and_replaces_rileys_figure():
    study = quick(table_of(200, 220, np.full(220, 0.2)), method="ridge")
    summary = study.summary()
    assert summary["learning_curve"]["rising"] is True and "still rising" in study_text(study)
    assert summary["sample_size"]["rows_needed"] is None
    assert "Riley" not in study_text(study) + methods_text(study.result)


def test_the_curve_is_flat_on_a_tall_table_and_says_nothing_of_noise():
    tall = quick(table_of(1500), method="stepwise")
    assert tall.summary()["learning_curve"]["rising"] is False and "Riley" in methods_text(
        tall.result
    )
    assert quick(table_of(effects=(0,))).summary()["learning_curve"]["rising"] is None


def test_the_chance_of_a_stand_in_is_fishers():
    for one, other in np.random.default_rng(0).random((10, 2, 40)) < 0.4:
        expected = fisher_exact(pd.crosstab(one, other), alternative="less").pvalue
        assert chance_of_so_few(one * 1.0, other * 1.0) == pytest.approx(expected)
