"""How often each variable is chosen again, and which variables stand in for each other."""

import numpy as np
import pytest

from leanfit.study.resampling.stability import stability_index
from tests.tables import clinic, quick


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
