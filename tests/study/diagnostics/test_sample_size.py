"""The number of rows that a study needs, by Riley's criteria where they apply."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

from leanfit.cli.result import study_text
from leanfit.report.text.paper.methods import methods_text
from tests.tables import normal_columns, quick


@pytest.mark.parametrize("other", [0, 0.4])
def test_keeping_a_strong_variable_leaves_the_rows_needed_as_they_were(other):
    table, random = normal_columns(600, 20)
    table["y"] = 1 * (random.random(600) < expit(2 * table.x0 + other * table.x1))
    free, kept = (quick(table, "y", keep=keep, method="stepwise").result for keep in ([], ["x0"]))
    twin = smf.logit("y ~ x0 + x1", table).fit(disp=0)
    assert kept.sample_size.rows_needed == pytest.approx(free.sample_size.rows_needed, rel=0.1)
    assert kept.sample_size.explained == pytest.approx(1 - np.exp(-twin.llr / 600), abs=0.03)
    assert "Riley" in methods_text(kept)
    assert f"R² of {kept.sample_size.explained:.2g}" in methods_text(kept)


def test_riley_is_not_credited_for_counts():
    table, random = normal_columns(100)
    study = quick(
        table.assign(y=random.poisson(np.exp(table.x0))), "y", family="count", method="stepwise"
    )
    assert "rough rule" in methods_text(study.result)
    assert "Riley" not in methods_text(study.result) + study_text(study)
