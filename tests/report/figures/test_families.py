"""The figures of counts, classes and times to an event, against other implementations."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.metrics import confusion_matrix
from statsmodels.duration.survfunc import CumIncidenceRight

import leanfit
from leanfit.data.outcome import Outcome
from leanfit.metrics.censoring import incidence, risk_sets
from leanfit.metrics.cox import drift_p_values, factors_by_period
from leanfit.report.figures.classes import confusion
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.figures.values import agreement
from leanfit.report.render import validation_report
from leanfit.report.state import RulesShown
from tests.outcomes import with_outcome
from tests.tables import quick


def table_of(report, name):
    table = report.figures[name].tables[name]
    return table[table["model"] == report.state.predictions]


def times_to(status, time, weights=None):
    values = np.asarray(status, float)[:, None]
    return Outcome(("y",), "survival", values, time=time, score_weights=weights)


def test_rates_are_counts_over_exposure(studies, reports):
    result, table = studies["count"].result, table_of(reports["count"], "rates")
    outcome = result.dataset.outcome
    expected = result.choices[result.recommended].predictions[0, :, 0]
    order = np.argsort(expected / outcome.exposure).reshape(10, -1)
    exposure = outcome.exposure[order].sum(axis=1)
    assert_allclose(table["observed"], outcome.values[order, 0].sum(axis=1) / exposure)
    assert_allclose(table["predicted"], expected[order].sum(axis=1) / exposure, rtol=1e-6)
    flat = reports["count"].figures["rates"].tables["rates"].query("model == 'none'")
    assert len(flat) == 1  # an intercept alone predicts one rate, whatever the exposure


def test_the_confusion_matrix_is_scikit_learns():
    random = np.random.default_rng(0)
    chances, y = random.dirichlet([1, 1, 1], (2, 50)), random.integers(3, size=50)
    weights = random.lognormal(size=50)
    outcome = Outcome(("y",), "multiclass", y[:, None], classes=(*"abc",), score_weights=weights)
    each = [confusion_matrix(y, one.argmax(1), sample_weight=weights) for one in chances]
    assert_allclose(confusion.matrix(chances, outcome), np.mean(each, axis=0) / weights.mean())


def test_each_class_has_its_own_calibration(studies, reports):
    outcome = studies["ordinal"].result.dataset.outcome
    table = table_of(reports["ordinal"], "class-calibration")
    events = (table["observed"] * table["rows"]).groupby(table["class"]).sum()
    assert_allclose(events[list(outcome.classes)], np.bincount(outcome.values[:, 0].astype(int)))


def test_observed_risk_is_aalen_and_johansens():
    random = np.random.default_rng(1)
    time, status = random.integers(1, 30, 200).astype(float), random.integers(3, size=200)
    weights = random.integers(1, 4, 200)
    twin = CumIncidenceRight(time.repeat(weights), status.repeat(weights))
    found = incidence(times_to(status, time, weights.astype(float)), twin.times)
    assert_allclose(found, twin.cinc[0])


def test_risk_groups_are_drawn_at_round_times_several_events_apart(studies, reports):
    result, report = studies["survival"].result, reports["survival"]
    outcome, table = result.dataset.outcome, table_of(report, "risk-groups")
    times = np.unique(table["time"])
    assert_allclose(times, times.round(1))
    assert np.histogram(outcome.time[outcome.values[:, 0] == 1], times)[0].min() >= 5
    at_risk = report.figures["risk-groups"].tables["risk-groups-at-risk"]
    at_one = at_risk.query("model == @report.state.predictions and time == 1")["at_risk"]
    assert at_one.astype(int).sum() == (outcome.time >= 1).sum()


def test_a_risk_groups_curve_is_predict_at_each_horizon(studies):
    model, rows = studies["survival"].model(), with_outcome("survival", 400, seed=1)
    table = table_of(validation_report(leanfit.validate(model, rows)), "risk-groups")
    at_horizon = model.predict(rows)
    cuts = [float(f"{one:.2g}") for one in np.quantile(at_horizon, [0.25, 0.5, 0.75])]
    groups = np.digitize(at_horizon, cuts)
    for time, part in table[table["time"] > 0].groupby("time"):
        risks = model.predict(rows, horizon=time)
        assert_allclose(
            part["predicted"], (np.bincount(groups, risks) / np.bincount(groups)).round(5)
        )


@pytest.mark.parametrize("late_effect", [0.6, 0.0])
def test_the_check_of_hazards_is_coxs_model_within_each_period(late_effect):
    random = np.random.default_rng(2)
    x = random.normal(size=(2, 1200))
    early = random.exponential(size=1200) / np.exp(0.6 * x[0] + 0.5 * x[1])
    late = 0.5 + random.exponential(size=1200) / np.exp(late_effect * x[0] + 0.5 * x[1])
    time, status = np.where(early < 0.5, early, late), np.ones(1200)
    parts = sm.PHReg(time, x.T).fit().params[:, None] * x
    sets, cuts = risk_sets(times_to(status, time)), np.array([0.5])
    factors, errors = factors_by_period(sets, cuts, parts.sum(axis=0), parts)

    twins = [
        sm.PHReg(time.clip(max=0.5), parts.T, time < 0.5).fit(),
        sm.PHReg(time[time >= 0.5], parts.T[time >= 0.5]).fit(),
    ]
    assert_allclose(factors, [twin.params for twin in twins], atol=0.1)
    assert_allclose(errors, [twin.bse for twin in twins], rtol=0.1)
    changing = drift_p_values(factors, errors) < 0.01
    assert changing.tolist() == [late_effect == 0, False]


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


def test_each_site_has_its_line(studies, reports):
    sites = studies["sites"].result.sites
    table = reports["sites"].figures["sites"].tables["sites"]
    table = table[~table["yardstick"]].pivot(index="name", columns="measure", values="score")
    expected = pd.DataFrame(
        (one.scores["auroc"].mean, one.calibration_intercept.mean, one.calibration_slope.mean)
        for one in (site.performance for site in sites)
    )
    assert_allclose(table.loc[[f"{site.level} (n = {site.rows})" for site in sites]], expected)
