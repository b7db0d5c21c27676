"""A long table is searched on a sample, and refitted on all its rows."""

import numpy as np
import pytest

from leanfit.methods.shapes import long_tables
from leanfit.model.prediction.predict import linear_predictor
from tests.methods.shapes.planted import assert_models_predict_as_their_path, bent, models, outcomes
from tests.tables import noise, problem_of


@pytest.mark.parametrize("family", ["regression", "multiclass", "survival"])
def test_a_long_table_is_searched_on_a_sample_and_fitted_on_all_rows(family, monkeypatch):
    monkeypatch.setattr(long_tables, "_SAMPLE_ROWS", 200)
    table, options = outcomes(bent(2000))[family]
    problem, refit, found = models(table, **options)
    assert_models_predict_as_their_path(problem, refit, found)
    assert found[4].shapes["bmi"] == "curve"
    if family == "regression":
        assert linear_predictor(found[4], problem.dataset.table).mean() == pytest.approx(
            table.y.mean()
        )


def test_on_a_long_table_all_rows_may_overrule_the_samples_direction(monkeypatch):
    monkeypatch.setattr(long_tables, "_SAMPLE_ROWS", 100)
    monkeypatch.setattr(long_tables, "_FEWEST_OF_A_CLASS", 10)
    table = noise(1000, 2, 0, "regression")
    sampled = long_tables.sample(problem_of(table).training()[1]).encoded.rows
    table["y"] += table.x0 + table.x1 * np.where(table.index.isin(sampled), 1, -1)
    assert models(table, monotone="x1=up")[2][2].names == ("x0",)
