"""Variables may differ in cost, and the cheaper of two equal ones is chosen."""

import numpy as np
import pytest

from tests.tables import clinic, quick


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
