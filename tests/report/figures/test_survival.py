"""The figures of a time to an event agree with statsmodels and with `predict`.

Observed risks must come from each group's own follow-up, since dropout may depend on risk.
"""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.duration.survfunc import CumIncidenceRight

import leanfit
from leanfit.data.outcome import Outcome
from leanfit.metrics.censoring import incidence, risk_sets
from leanfit.metrics.cox import drift_p_values, factors_by_period
from leanfit.report.figures.risks.calibration import observed_by_bin
from leanfit.report.figures.risks.decision_curve import net_benefit
from leanfit.report.render import validation_report
from tests.outcomes import with_outcome
from tests.report.figures.looking import held_out, opening_rows, percents


def times_to(status, time, weights=None):
    values = np.asarray(status, float)[:, None]
    return Outcome(("y",), "survival", values, time=time, score_weights=weights)


def test_observed_risk_is_aalen_and_johansens():
    random = np.random.default_rng(1)
    time, status = random.integers(1, 30, 200).astype(float), random.integers(3, size=200)
    weights = random.integers(1, 4, 200)
    twin = CumIncidenceRight(time.repeat(weights), status.repeat(weights))
    found = incidence(times_to(status, time, weights.astype(float)), twin.times)
    assert_allclose(found, twin.cinc[0])


def test_risk_groups_are_drawn_at_round_times_several_events_apart(studies, reports):
    result, report = studies["survival"].result, reports["survival"]
    outcome, table = result.dataset.outcome, opening_rows(report, "risk-groups")
    times = np.unique(table["time"])
    assert_allclose(times, times.round(1))
    assert np.histogram(outcome.time[outcome.values[:, 0] == 1], times)[0].min() >= 5
    at_risk = report.figures["risk-groups"].tables["risk-groups-at-risk"]
    at_one = at_risk.query("model == @report.state.predictions and time == 1")["at_risk"]
    assert at_one.astype(int).sum() == (outcome.time >= 1).sum()


def test_a_risk_groups_curve_is_predict_at_each_horizon(studies):
    model, rows = studies["survival"].model(), with_outcome("survival", 400, seed=1)
    table = opening_rows(validation_report(leanfit.validate(model, rows)), "risk-groups")
    at_horizon = model.predict(rows)
    cuts = [float(f"{one:.2g}") for one in np.quantile(at_horizon, [0.25, 0.5, 0.75])]
    groups = np.digitize(at_horizon, cuts)
    for time, part in table[table["time"] > 0].groupby("time"):
        risks = model.predict(rows, horizon=time)
        assert_allclose(
            part["predicted"], (np.bincount(groups, risks) / np.bincount(groups)).round(5)
        )


def test_the_outer_risk_groups_are_quoted_at_the_horizon(studies, reports):
    outcome = studies["survival"].result.dataset.outcome
    status, risks = held_out(studies["survival"])
    expected = []
    lowest, highest = np.quantile(risks, [0.25, 0.75]).round(2)
    for rows in (risks[0, :, 0] < lowest, risks[0, :, 0] >= highest):
        twin = CumIncidenceRight(outcome.time[rows], status[rows].astype(int))
        expected += [twin.cinc[0][twin.times <= outcome.horizon][-1], risks[0, rows].mean()]
    assert_allclose(percents(reports["survival"], "risk-groups"), expected, atol=0.0051)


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


def frail_drop_out(rows, competing):
    """Give the true risks by time 1 of people who are lost sooner the higher their risk is."""
    random = np.random.default_rng(0)
    rate = 0.6 * np.exp(random.normal(size=rows).clip(-1.5, 1.5))
    ends = random.exponential(1 / np.array([0.8 * rate, rate, np.full(rows, competing)]))
    outcome = Outcome(
        ("y",), "survival", ends.argmin(axis=0)[:, None] * 1.0, time=ends.min(axis=0), horizon=1.0
    )
    return rate / (rate + competing) * -np.expm1(-rate - competing), outcome


@pytest.mark.parametrize("competing", [1e-9, 0.5])
def test_true_risks_are_drawn_on_the_diagonal_and_have_their_true_net_benefit(competing):
    risks, outcome = frail_drop_out(200_000, competing)
    table = observed_by_bin(risks[None], outcome, 10)
    assert table["observed"].tolist() == pytest.approx(table["predicted"].tolist(), abs=0.015)
    curve = net_benefit(risks[None], outcome)
    for place in 9, 29, 49:
        cut = curve["threshold"][place]
        truth = np.mean((risks >= cut) * (risks - (1 - risks) * cut / (1 - cut)))
        assert curve["net_benefit"][place] == pytest.approx(truth, abs=0.01)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
def test_each_bin_has_the_estimate_of_statsmodels():
    risks, outcome = frail_drop_out(400, 0.5)
    outcome.time[:] = np.ceil(outcome.time * 4) / 4
    halves = risks < np.median(risks), risks >= np.median(risks)
    twins = [CumIncidenceRight(outcome.time[rows], outcome.values[rows, 0]) for rows in halves]
    expected = [twin.cinc[0][twin.times <= 1][-1] for twin in twins]
    assert observed_by_bin(risks[None], outcome, 2)["observed"].tolist() == pytest.approx(expected)
