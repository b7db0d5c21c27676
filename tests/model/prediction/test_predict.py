"""`predict` agrees with the documented form of a model, however the rows are given."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from msgspec.structs import replace

from leanfit import InputError, link
from leanfit.model.definition.transform import recentred
from leanfit.model.prediction.predict import linear_predictor, result_columns
from tests.model.examples import (
    AWKWARDLY_NAMED,
    CLINIC,
    IGNORE_NOTES,
    IMPUTING,
    POINTS,
    SEVERAL,
    SHAPED,
    TYPICAL,
    categorical,
    edge_rows,
    model,
    naive,
    numeric,
    random_rows,
    table_of,
    wide,
)

pytestmark = pytest.mark.filterwarnings(IGNORE_NOTES)


@pytest.mark.parametrize(
    "fitted", [CLINIC, SEVERAL, AWKWARDLY_NAMED, wide(50), POINTS, *SHAPED.values()]
)
def test_predict_agrees_with_a_naive_twin_from_any_source(fitted, tmp_path):
    rows = random_rows(fitted, 60) + (edge_rows(fitted) if fitted.pairs else [])
    expected = np.squeeze([naive(fitted, row) for row in rows])
    frame = pd.DataFrame(rows).iloc[:, ::-1].assign(unused="x")
    frame.to_csv(tmp_path / "rows.csv", index=False)
    for source in (frame, pl.DataFrame(rows), tmp_path / "rows.csv"):
        np.testing.assert_allclose(fitted.predict(source), expected, rtol=1e-11, strict=True)
    np.testing.assert_allclose(recentred(fitted).predict(frame), expected, rtol=1e-11)


@pytest.mark.parametrize(
    ("name", "typed_as", "meant"),
    [
        ("pain", " SHARP ", "Sharp"),
        ("pain", "not asked", None),
        ("chol", "0.0", None),
        ("chol", "Refused", None),
        ("grade", "4.0", 4),
        ("grade", 99, None),
        ("grade", 3, 2),
        ("grade", 8, 10),
        ("grade", "high", "high"),
        ("gene", "aa", "aa"),
        ("smoker", True, "True"),
    ],
)
def test_one_row_is_read_as_training_read_it(name, typed_as, meant):
    predicted = CLINIC.predict(pd.DataFrame([TYPICAL | {name: typed_as}]))
    assert predicted == pytest.approx(naive(CLINIC, TYPICAL | {name: meant}), rel=1e-12)


@pytest.mark.parametrize("cells", [(False, True), (0, 1), ("FALSE", "1.0")])
@pytest.mark.parametrize(
    ("levels", "is_flag"),
    [
        (("No", "Yes"), True),
        (("N", "Y"), True),
        (("No", "Yes", "No phone"), True),
        (("F", "M"), False),
        (("N", "T", "S"), False),
    ],
)
def test_a_stored_truth_value_is_the_level_yes_or_no(levels, is_flag, cells):
    fitted = model(categorical("x", dict(zip(levels, (1, 2, 3), strict=False)), default=9))
    frame = pd.DataFrame({"x": cells})
    expected = [naive(fitted, {"x": level if is_flag else "other"})[0] for level in levels[:2]]
    assert fitted.predict(frame) == pytest.approx(expected)
    assert fitted.notes(frame) == ["" if is_flag else "unseen level in x"] * 2


def test_booleans_are_the_levels_0_and_1():
    fitted = model(categorical("x", {"0": 1, "1": 2}, numbered=True, nearest=True), link="identity")
    assert fitted.predict(pd.DataFrame({"x": [False, True]})) == pytest.approx([0.7, 1.7])


def test_a_missing_variable_is_named():
    with pytest.raises(InputError, match="chol"):
        CLINIC.predict(pd.DataFrame([TYPICAL]).drop(columns="chol"))


def test_an_intercept_only_model_predicts_for_every_row():
    predicted = model(intercept=(0.0,)).predict(pd.DataFrame({"anything": [1, 2, 3]}))
    assert predicted.tolist() == [0.5] * 3


@pytest.mark.filterwarnings("error", IGNORE_NOTES)
def test_probabilities_stay_inside_0_and_1():
    low, high = model(numeric("x", 1e10)).predict(pd.DataFrame({"x": [-1e300, 1e300]}))
    assert 0 < low < 1e-15
    assert 1 - 1e-15 < high < 1


def test_a_value_that_overflows_gets_a_message():
    with pytest.raises(InputError, match="row 2"):
        model(numeric("x", 1e10), link="identity").predict(pd.DataFrame({"x": [1, 1e300]}))


def test_imputation_is_replayed_and_its_further_columns_are_optional():
    frame = pd.DataFrame({"a": [12, None, None], "helper": [None, 150, None], "g": "p"})
    # With the helper at z = 1, a has z = 0.1 + 0.8; with both blank, z = 0.1 + 0.8 × 0.2.
    expected = -0.3 + 1 + 2 * (np.array([12, 10 + 2 * 0.9, 10 + 2 * 0.26]) - 10.123)
    np.testing.assert_allclose(IMPUTING.predict(frame), expected)
    np.testing.assert_allclose(recentred(IMPUTING).predict(frame), expected)
    np.testing.assert_allclose(IMPUTING.predict(frame.drop(columns="helper")), expected[[0, 2, 2]])


@pytest.mark.parametrize(
    ("family", "used"),
    [
        ("binary", link.LOGIT),
        ("count", link.LOG),
        ("multiclass", link.SOFTMAX),
        ("ordinal", link.CUMULATIVE_LOGIT),
        ("survival", link.CLOGLOG),
    ],
)
def test_a_model_predicts_what_fitting_takes_its_link_to_mean(family, used):
    fitted = replace(SHAPED[family], exposure=None)
    rows = random_rows(fitted, 30)
    rows += [rows[0] | {"age": age} for age in (-1e4, -1e9)]
    mean = used.mean(linear_predictor(fitted, table_of(fitted, rows)))
    np.testing.assert_allclose(fitted.predict(pd.DataFrame(rows)), mean.squeeze(), rtol=1e-12)
    np.testing.assert_allclose(used.mean(used.linear(mean[:30])), mean[:30], rtol=1e-9)


def test_classes_get_the_likeliest_and_points_their_total():
    fitted = SHAPED["multiclass"]
    rows = random_rows(fitted, 40)
    columns = result_columns(fitted, table_of(fitted, rows))
    assert list(columns) == ["prediction", "prediction_a", "prediction_b's", "prediction_=c"]
    assert list(columns["prediction"]) == [
        fitted.classes[np.argmax(naive(fitted, r))] for r in rows
    ]
    rows = [{"age": 65, "pain": "Sharp"}, {"age": 49, "pain": None}, {"age": 999, "pain": "x"}]
    assert result_columns(POINTS, table_of(POINTS, rows))["points"].tolist() == [7, 0, 3]


def test_another_horizon_scales_the_cumulative_hazard():
    fitted = SHAPED["survival"]
    frame = pd.DataFrame(random_rows(fitted, 10))
    for horizon, times in ((0.5, 1 / 6), (5, 1), (7.5, 2)):
        expected = 1 - (1 - fitted.predict(frame)) ** times
        np.testing.assert_allclose(fitted.predict(frame, horizon=horizon), expected)
    for horizon in (0, 10.5, float("nan")):
        with pytest.raises(InputError, match="at most 10, in the units of years"):
            fitted.predict(frame, horizon=horizon)
    late = replace(fitted, follow_up=replace(fitted.follow_up, baseline=(0.0, 0.3, 0.9)))
    with pytest.raises(InputError, match="say nothing of"):
        late.at_horizon(0.5)
    with pytest.raises(InputError, match="time to an event"):
        CLINIC.at_horizon(3)


@pytest.mark.parametrize("exposure", [None, -1.0])
def test_an_exposure_must_be_a_number_from_0_up(exposure):
    rows = random_rows(SHAPED["count"], 2)
    with pytest.raises(InputError, match="row 2, the exposure years"):
        SHAPED["count"].predict(pd.DataFrame([rows[0], rows[1] | {"years": exposure}]))


def test_imputation_clips_far_numbers_and_leaves_out_special_ones():
    guarded = {"lows": (None, 50.0), "highs": (None, 150.0), "specials": ((), (999.0,))}
    fitted = replace(IMPUTING, imputation=replace(IMPUTING.imputation, **guarded))
    frame = pd.DataFrame({"a": np.nan, "helper": [1e6, -1e6, 999], "g": "p"})
    np.testing.assert_allclose(
        fitted.predict(frame), IMPUTING.predict(frame.assign(helper=[150, 50, None]))
    )
