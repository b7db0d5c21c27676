"""A model that is rewritten keeps the predictions that it should."""

import numpy as np
import pytest

from leanfit.model.checks import first_fault
from leanfit.model.definition.transform import rescaled
from leanfit.model.prediction.predict import linear_predictor
from tests.model.examples import (
    POINTS,
    SHAPED,
    edge_rows,
    table_of,
)


@pytest.mark.parametrize("fitted", [SHAPED["regression"], POINTS])
def test_a_rescaled_model_has_the_new_slope_and_intercept(fitted):
    factors, intercept = (0.5, 2.0)[: len(fitted.intercept)], (1.0, -1.0)[: len(fitted.intercept)]
    table, new = table_of(fitted, edge_rows(fitted)), rescaled(fitted, factors, intercept)
    expected = (linear_predictor(fitted, table) - fitted.intercept) * factors + intercept
    np.testing.assert_allclose(linear_predictor(new, table), expected)
    assert first_fault(new) is None
