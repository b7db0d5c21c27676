"""The metrics of a time to event, against plain twins and statsmodels."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import CumIncidenceRight

from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import FAMILIES
from leanfit.metrics.censoring import pseudo_values
from leanfit.metrics.predicted import Predicted
from leanfit.metrics.survival import PARTIAL_LOSS

SURVIVAL = FAMILIES["survival"]


def followed(seed, rows=60, competing=True, decimals=1):
    """Return an outcome and its predictions. Few decimals give many ties in both."""
    random = np.random.default_rng(seed)
    linear = random.normal(size=rows).round(decimals) - 1
    ends = random.exponential([[1.5], [1], [2 if competing else 1e9]], (3, rows))
    ends[1] /= np.exp(linear + 1)
    status, time = ends.argmin(axis=0)[:, None] * 1.0, ends.min(axis=0).round(decimals)
    outcome = Outcome(("y",), "survival", status, time=time, horizon=0.5)
    return outcome, Predicted(linear[None, None], SURVIVAL.link)


def plain_c_index(time, status, linear):
    pairs = [
        (np.sign(linear[i] - linear[j]) + 1) / 2
        for i, j in product(range(len(time)), repeat=2)
        if status[i] == 1 and (status[j] == 2 or (time[j], status[j] == 0) > (time[i], False))
    ]
    return np.mean(pairs)


def plain_followed(time, status, before):
    """Return the chance of not being censored before a time, where events come first."""
    chance = 1.0
    for moment in np.unique(time[time < before]):
        lost = np.sum((time == moment) & (status == 0))
        chance *= 1 - lost / (lost + np.sum(time > moment))
    return chance


@settings(max_examples=20)
@given(st.integers(0, 999), st.booleans())
def test_each_metric_matches_its_plain_twin(seed, competing):
    outcome, predicted = followed(seed, competing=competing)
    time, status, linear = outcome.time, outcome.values[:, 0], predicted.linear.ravel()
    known = (status > 0) | (time >= 0.5)
    weights = known / [plain_followed(time, status, min(own, 0.5)) for own in time]
    happened, risk = (status == 1) & (time <= 0.5), 1 - np.exp(-np.exp(linear))
    pairs = np.outer(weights * happened, weights * ~happened)
    stays = np.array([plain_followed(time, status, own) for own in time])
    partial = []
    for i in np.flatnonzero(status == 1):
        at_risk = np.where(time >= time[i], 1, (status == 2) * stays[i] / stays)
        tied = (time == time[i]) & (status == 1)
        partial.append(np.log((at_risk - tied * tied[:i].sum() / tied.sum()) @ np.exp(linear)))
        partial[-1] -= linear[i]
    expected = {
        "c-index": plain_c_index(time, status, linear),
        "auroc": np.average((np.sign(linear[:, None] - linear) + 1) / 2, weights=pairs),
        "brier": np.mean(weights * (happened - risk) ** 2),
        PARTIAL_LOSS.name: np.sum(partial) / len(time),
    }
    found = {
        name: SURVIVAL.scoring.metric(name).scores(outcome, predicted).item() for name in expected
    }
    assert found == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
@pytest.mark.parametrize("bins", [1, 3])
def test_the_observed_risk_is_the_mean_of_aalen_and_johansens_in_bins_of_risk(bins):
    outcome, predicted = followed(0, 100 * bins, decimals=6)
    expected = []
    for rows in np.split(predicted.linear.ravel().argsort(), bins):
        twin = CumIncidenceRight(outcome.time[rows], outcome.values[rows, 0].astype(int))
        expected.append(twin.cinc[0][twin.times <= 0.5][-1])
    observed, _ = SURVIVAL.calibration.observed_and_expected(outcome, predicted)
    assert observed == pytest.approx(np.mean(expected))


def the_frail_drop_out(rows=20_000):
    """Give an outcome, its true risks by the horizon, and who really had the event by then."""
    random = np.random.default_rng(0)
    linear = random.normal(-1, 1, rows)
    event, dropout = random.exponential(np.exp(-linear), (2, rows)) / [[1], [2]]
    status, time = 1.0 * (event < dropout)[:, None], np.minimum(event, dropout)
    outcome = Outcome(("y",), "survival", status, time=time, horizon=1)
    return outcome, Predicted(linear[None, None], SURVIVAL.link), event <= 1


def test_true_risks_need_no_shift_though_the_frail_drop_out():
    outcome, predicted, happened = the_frail_drop_out()
    assert pseudo_values(outcome).mean() < happened.mean() - 0.05
    observed, _ = SURVIVAL.calibration.observed_and_expected(outcome, predicted)
    assert observed == pytest.approx(happened.mean(), abs=0.015)
    assert SURVIVAL.calibration.shifts(outcome, predicted).item() == pytest.approx(0, abs=0.06)


def test_sensitivity_is_right_though_the_frail_drop_out():
    outcome, predicted, happened = the_frail_drop_out()
    risks = predicted.mean[:, 0]
    known, flagged = SURVIVAL.scoring.at_horizon(outcome, risks), risks[0] > 0.4
    found = np.average(flagged, weights=known.score_weights * known.values[:, 0])
    assert found == pytest.approx(flagged[happened].mean(), abs=0.025)


@pytest.mark.parametrize("short", [slice(0, 100), slice(100, 200), slice(200, 300)])
def test_a_bin_that_is_not_followed_to_the_horizon_joins_a_neighbour(short):
    outcome, predicted = followed(0, 300, decimals=6)
    rows = predicted.linear.ravel().argsort()[short]
    outcome.values[rows[outcome.time[rows] > 0.3]] = 0
    outcome.time[rows] = outcome.time[rows].clip(max=0.3)
    weights = SURVIVAL.scoring.at_horizon(outcome, predicted.linear[:, 0]).score_weights
    assert weights.sum() == pytest.approx(300)


def test_the_slope_and_its_robust_error_are_those_of_a_cox_model():
    outcome, predicted = followed(1, 300, competing=False, decimals=6)
    twin = PHReg(outcome.time, predicted.linear.ravel(), outcome.values[:, 0]).fit()
    slope, _ = SURVIVAL.calibration.slope_and_intercept(outcome, predicted)
    assert slope.estimate == pytest.approx(twin.params, abs=1e-6)
    assert slope.influence.std() / np.sqrt(300) == pytest.approx(twin.bse[0], rel=0.15)
    loss = PARTIAL_LOSS.scores(outcome, replace(predicted, linear=predicted.linear * twin.params))
    assert loss == pytest.approx(-twin.llf / 300)


def test_the_baseline_is_breslows_at_round_times_with_five_events_between():
    outcome, predicted = followed(2, 300, competing=False, decimals=6)
    linear, event = predicted.linear.ravel(), outcome.values[:, 0] == 1
    times, hazard = SURVIVAL.likelihood.baseline(outcome, linear)
    steps = np.array([1 / np.exp(linear)[outcome.time >= own].sum() for own in outcome.time[event]])
    expected = np.array([steps[outcome.time[event] <= time].sum() for time in times])
    assert hazard == pytest.approx(expected / expected[times.index(0.5)])
    assert all(float(f"{time:.2g}") == time for time in times)
    assert np.histogram(outcome.time[event], [0, *times])[0].min() >= 5


def test_the_scores_are_those_recorded_from_scikit_survival():
    outcome, predicted = followed(7, 200, competing=False, decimals=6)
    found = [metric.scores(outcome, predicted).item() for metric in SURVIVAL.scoring.metrics]
    assert found == pytest.approx([0.75653441, 0.80538427, 0.17136924])


def test_with_ties_and_weights_the_slope_and_baseline_are_those_recorded_from_coxph():
    outcome, predicted = followed(8, 300, competing=False)
    outcome = outcome.weighted(1.0 + np.arange(300) % 3)
    slope, _ = SURVIVAL.calibration.slope_and_intercept(outcome, predicted)
    error = np.linalg.norm(slope.influence * outcome.weights) / 300
    assert [slope.estimate.item(), error] == pytest.approx([1.0474666, 0.0806226], rel=1e-5)
    times, hazard = SURVIVAL.likelihood.baseline(outcome, slope.estimate * predicted.linear.ravel())
    assert [hazard[times.index(time)] for time in (0.1, 1)] == pytest.approx(
        [0.31049885, 1.66451273]
    )


def test_with_competing_events_the_slope_is_that_recorded_from_cmprsk():
    slope, _ = SURVIVAL.calibration.slope_and_intercept(*followed(3, 300, decimals=6))
    assert slope.estimate == pytest.approx([0.86977347])
    assert slope.influence.std() / np.sqrt(300) == pytest.approx(0.0948955, rel=0.01)


def test_the_observed_risk_and_its_error_are_those_recorded_from_rs_survival():
    values = pseudo_values(followed(3, 300)[0])
    assert [values.mean(), values.std() / np.sqrt(300)] == pytest.approx([0.45848971, 0.031392595])


def test_the_intercept_makes_the_mean_risk_the_observed_one():
    outcome, predicted = followed(4, 300)
    shift = SURVIVAL.calibration.slope_and_intercept(outcome, predicted)[1].estimate
    moved = replace(predicted, linear=predicted.linear + shift)
    observed, expected = SURVIVAL.calibration.observed_and_expected(outcome, moved)
    assert expected == pytest.approx(observed)


def test_no_model_has_one_partial_loss_whatever_its_folds_intercepts():
    outcome, predicted = followed(5)
    flat = replace(predicted, linear=0 * predicted.linear)
    alone = replace(predicted, intercept_only=True)
    assert PARTIAL_LOSS.scores(outcome, alone) == pytest.approx(PARTIAL_LOSS.scores(outcome, flat))


def test_a_rows_partial_loss_is_what_more_of_its_weight_would_add():
    outcome, predicted = followed(6, competing=False)
    flat = replace(predicted, linear=0 * predicted.linear)

    def gain(more):
        weighted = outcome.weighted(1 + more)
        difference = PARTIAL_LOSS.scores(weighted, flat) - PARTIAL_LOSS.scores(weighted, predicted)
        return difference.item() * (1 + more).sum()

    by_row = PARTIAL_LOSS.by_row(outcome, flat) - PARTIAL_LOSS.by_row(outcome, predicted)
    slopes = [(gain(step) - gain(-step)) / 2e-5 for step in 1e-5 * np.eye(60)]
    assert by_row.ravel() == pytest.approx(slopes, abs=1e-6)


def test_no_risk_is_observed_beyond_the_end_of_follow_up():
    status, time = np.array([[1.0], [0], [1], [0]]), np.arange(1.0, 5)
    outcome = Outcome(("y",), "survival", status, time=time, horizon=4)
    assert pseudo_values(outcome).mean() == pytest.approx(1 - 3 / 4 * 1 / 2)
    assert np.isnan(pseudo_values(replace(outcome, horizon=5))).all()


def test_whole_weights_give_the_pseudo_values_of_repeated_rows():
    (outcome, _), weights = followed(9), 1 + np.arange(60) % 4
    copies = np.arange(60).repeat(weights)
    weighted = pseudo_values(outcome.weighted(weights))
    assert weighted[copies] == pytest.approx(pseudo_values(outcome.take(copies)))
