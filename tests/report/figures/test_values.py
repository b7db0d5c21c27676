"""The figures of numbers and counts agree with the rows that they are drawn from."""

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import leanfit
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.figures.values import agreement
from leanfit.report.render import validation_report
from leanfit.report.state import RulesShown
from tests.outcomes import with_outcome
from tests.report.figures.looking import opening_rows, table_of
from tests.tables import quick


def test_rates_are_counts_over_exposure(studies, reports):
    result, table = studies["count"].result, opening_rows(reports["count"], "rates")
    outcome = result.dataset.outcome
    expected = result.recommended_choice.predictions[0, :, 0]
    order = np.argsort(expected / outcome.exposure).reshape(10, -1)
    exposure = outcome.exposure[order].sum(axis=1)
    assert_allclose(table["observed"], outcome.values[order, 0].sum(axis=1) / exposure)
    assert_allclose(table["predicted"], expected[order].sum(axis=1) / exposure, rtol=1e-6)
    flat = reports["count"].figures["rates"].tables["rates"].query("model == 'none'")
    assert len(flat) == 1  # an intercept alone predicts one rate, whatever the exposure


def test_a_number_is_set_against_its_predictions_within_each_site():
    random, site = np.random.default_rng(0), np.arange(600) % 6
    x = random.normal(size=600)
    y = np.exp(site / 2) + x + random.normal(size=600)
    table = pd.DataFrame({"x": x, "site": [f"s{one}" for one in site], "y": y})
    result = quick(table, groups="site", method="kbest", family="regression").result
    figure = agreement.figure(ScoredModels.held_out(result, RulesShown.of(result)))
    lines = figure.tables["agreement"].query("model == 'best'").groupby("site")["observed"]
    assert lines.is_monotonic_increasing.tolist() == [True] * 6
    assert "Each line is one site" in figure.key


def test_new_rows_that_run_higher_are_said_to(studies):
    rows = with_outcome("count", 400, seed=1)
    validated = leanfit.validate(studies["count"].model(), rows.assign(y=3 * rows["y"]))
    report = validation_report(validated)
    for name in "residuals", "rates":
        assert "too low" in report.figures[name].reading.at(report.state)
    assert table_of(report, "drift")["psi"].tolist() == [one.index for one in validated.shifts.each]
