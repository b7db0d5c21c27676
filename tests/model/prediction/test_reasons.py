"""Reasons name the variables with the largest Shapley values."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from leanfit import InputError
from leanfit.model.definition.arithmetic import Arithmetic
from leanfit.model.definition.transform import recentred, rescaled
from leanfit.model.prediction.reasons import shapley_values
from leanfit.model.prediction.rows import Rows
from tests.model.examples import (
    IGNORE_NOTES,
    SHAPED,
    categorical,
    model,
    numeric,
    random_rows,
    table_of,
    trained,
)

pytestmark = pytest.mark.filterwarnings(IGNORE_NOTES)


def shapley_values_of(fitted, rows):
    [steps] = shapley_values(Arithmetic(fitted))
    return Rows(fitted, table_of(fitted, rows)).evaluate(steps)


def test_reasons_are_ranked_by_shapley_values_against_the_training_rows():
    rows = random_rows(SHAPED["binary"], 40)
    *numbers, ward = SHAPED["binary"].variables
    wards = pd.Series([row["ward"] for row in rows])
    shares = {level: (wards == level).mean() for level in ward.levels}
    others = {"blank_share": wards.isna().mean(), "pooled_share": (wards == "other").mean()}
    variables = (*numbers, replace(ward, shares=shares, **others))
    fitted = trained(replace(SHAPED["binary"], variables=variables), rows)
    partner = {"age": "ward", "ward": "age", "marker": "height", "height": "marker"}

    def mean_log_odds(row, *drawn):
        """With these variables drawn from the training rows, each by itself."""
        grid = pd.DataFrame([row]).drop(columns=list(drawn))
        for name in drawn:
            grid = grid.merge(pd.DataFrame(rows)[[name]], "cross")
        chance = fitted.predict(grid)
        return np.log(chance / (1 - chance)).mean()

    found = fitted.predict(pd.DataFrame(rows[:6]), reasons=5).filter(like="reason_")
    exported = np.transpose(shapley_values_of(recentred(fitted), rows[:6]))
    for row, reasons, sizes in zip(rows[:6], found.to_numpy().tolist(), exported, strict=True):
        rises = {}
        for name in fitted.names:
            orders = [(), (partner[name],)] if name in partner else [()]
            rises[name] = np.mean(
                [mean_log_odds(row, *o) - mean_log_odds(row, name, *o) for o in orders]
            )
        assert sizes == pytest.approx(list(rises.values()))
        expected = sorted((name for name in rises if rises[name] > 0), key=lambda n: -rises[n])
        assert reasons == expected + [""] * (5 - len(expected))


def test_a_new_slope_scales_every_reason_alike():
    rows = random_rows(SHAPED["binary"], 20)
    fitted = trained(SHAPED["binary"], rows)
    halved = shapley_values_of(rescaled(fitted, (0.5,), (1.0,)), rows)
    np.testing.assert_allclose(
        halved, np.multiply(shapley_values_of(fitted, rows), 0.5), atol=1e-12
    )


def test_among_classes_a_reason_raises_the_likeliest_against_the_mean():
    classes = {"link": "softmax", "classes": ("a", "b", "c"), "intercept": (0.0, 0.0, 0.0)}
    fitted = model(numeric("x", (4.0, 1.0, 1.0)), **classes)
    assert shapley_values_of(fitted, [{"x": 1.0}, {"x": -1.0}])[0] == pytest.approx([2, 1])


def test_equal_reasons_come_in_the_models_order_and_a_bad_count_gets_a_message():
    fitted = model(numeric("a", 0.3), numeric("b", 0.1), categorical("c", {"p": -1, "q": 1}))
    frame = pd.DataFrame({"a": [1.0], "b": [3.0], "c": ["p"]}, index=["row"])
    found = fitted.predict(frame, reasons=3).loc["row"][1:].to_dict()
    assert found == {"reason_1": "a", "reason_2": "b", "reason_3": "", "notes": ""}
    with pytest.raises(InputError, match="--reasons"):
        fitted.predict(frame, reasons=-1)
