"""Held-out scores, their intervals and the calibration match plain twins."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, r2_score, roc_auc_score

from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import family_of
from leanfit.metrics.errors import R2
from leanfit.metrics.intervals import Draws, estimate
from leanfit.metrics.predicted import Predicted
from leanfit.study.scoring.scorer import Scorer


def predicted_as(outcome, predictions):
    link = family_of(outcome).link
    return Predicted(np.ascontiguousarray(link.linear(predictions).swapaxes(1, 2)), link)


def assess(outcome, predictions, groups, seed):
    scorer = Scorer.of(outcome, groups, seed)
    return scorer.performance(predicted_as(outcome, predictions), scorer.family.scoring.metrics)


def overconfident(rows=400, repeats=1, seed=0):
    random = np.random.default_rng(seed)
    truth = random.normal(-0.5, 1.3, rows)
    y = (random.random(rows) < expit(truth)).astype(float)
    predictions = expit(1.6 * truth + 0.4 + random.normal(0, 0.3, (repeats, rows)))
    return Outcome(("y",), "binary", y[:, None]), predictions[..., None]


def slope_of(y, p, weights=None):
    model = LogisticRegression(C=1e12, tol=1e-10)
    return model.fit(logit(p)[:, None], y, weights).coef_.item()


def test_calibration_matches_a_plain_logistic_fit():
    outcome, predictions = overconfident()
    y, p = outcome.values[:, 0], predictions.ravel()
    found = assess(outcome, predictions, None, 0)
    shift = brentq(lambda a: (y - expit(logit(p) + a)).sum(), -5, 5)
    assert found.calibration_slope.mean == pytest.approx(slope_of(y, p), abs=1e-6)
    assert found.calibration_intercept.mean == pytest.approx(shift, abs=1e-6)


def test_the_slope_interval_is_as_wide_as_refitting_each_resample():
    outcome, predictions = overconfident()
    scorer = Scorer.of(outcome, None, 0)
    refitted = [slope_of(outcome.values[:, 0], predictions.ravel(), w) for w in scorer.counts.T]
    low, high = assess(outcome, predictions, None, 0).calibration_slope.interval
    assert (high - low) / 2 == pytest.approx(2.064 * np.std(refitted, ddof=1), rel=0.06)


def test_numeric_calibration_is_a_straight_line():
    random = np.random.default_rng(1)
    predicted = random.normal(50, 5, 80)
    y = 0.7 * predicted + random.normal(18, 2, 80)
    found = assess(Outcome(("y",), "regression", y[:, None]), predicted[None, :, None], None, 0)
    assert found.calibration_slope.mean == pytest.approx(np.polyfit(predicted, y, 1)[0])
    assert found.calibration_intercept.mean == pytest.approx((y - predicted).mean())


def test_intervals_follow_the_recipe():
    outcome, predictions = overconfident(120, repeats=3)
    scorer, y = Scorer.of(outcome, None, 0), outcome.values[:, 0]
    found = assess(outcome, predictions, None, 0).scores

    def mean_and_margin(metric):
        each = [metric(y, p) for p in predictions[..., 0]]
        resampled = [
            [metric(y, p, sample_weight=w) for w in scorer.counts.T] for p in predictions[..., 0]
        ]
        variance = np.var(resampled, axis=1, ddof=1).mean() + np.var(each, ddof=1)
        return np.mean(each), 2.064 * np.sqrt(variance) * np.array([-1, 1]), each

    mean, margin, each = mean_and_margin(roc_auc_score)
    assert found["auroc"].interval == pytest.approx(expit(logit(mean) + margin / mean / (1 - mean)))
    assert found["auroc"].split_range == pytest.approx(np.percentile(each, [2.5, 97.5]))
    mean, margin, _ = mean_and_margin(brier_score_loss)
    assert found["brier"].interval == pytest.approx(mean * np.exp(margin / mean))


def test_copies_in_one_group_do_not_narrow_the_interval():
    outcome, predictions = overconfident(100)
    copies = Outcome(("y",), "binary", outcome.values.repeat(6, axis=0))
    grouped = assess(copies, predictions.repeat(6, axis=1), np.arange(100).repeat(6), 0)
    alone = assess(outcome, predictions, None, 0)
    assert grouped.scores["auroc"].interval == pytest.approx(alone.scores["auroc"].interval)


def test_a_perfect_ranking_has_an_interval_and_no_slope():
    y = np.arange(40.0)[:, None] % 2
    found = assess(Outcome(("y",), "binary", y), (0.1 + 0.8 * y)[None], None, 0)
    assert found.scores["auroc"].mean == 1
    assert 0.85 < found.scores["auroc"].interval[0] < 0.97
    assert found.calibration_slope is None


def test_a_constant_outcome_has_no_r2_however_its_mean_is_rounded():
    outcome = Outcome(("y",), "regression", np.full((3, 1), 0.1))
    assert set(assess(outcome, np.zeros((1, 3, 1)), None, 0).scores) == {"rmse", "mae"}


def test_r2_varies_as_it_does_when_each_resample_is_scored():
    random = np.random.default_rng(2)
    predicted = random.normal(size=500)
    y = predicted + random.normal(size=500)
    scorer = Scorer.of(Outcome(("y",), "regression", y[:, None]), None, 0)
    (found,) = scorer.draws(predicted_as(scorer.outcome, predicted[None, :, None]), [R2])[
        "r2"
    ].resamples
    exact = np.array([r2_score(y, predicted, sample_weight=w) for w in scorer.counts.T])
    assert (found - exact).std() < 0.15 * exact.std()


def test_a_noisy_score_near_one_does_not_reach_below_chance():
    draws = Draws(np.array([0.95]), 0.95 + np.array([[-0.07, 0, 0.07]]), np.empty(0))
    assert estimate(draws, 2, "logit", rarer=25).interval[0] == pytest.approx(0.95 - 2 * 0.14)


def test_weighted_calibration_matches_a_weighted_fit():
    outcome, predictions = overconfident()
    weights = np.random.default_rng(0).lognormal(size=len(outcome))
    found = assess(replace(outcome, score_weights=weights), predictions, None, 0)
    expected = slope_of(outcome.values[:, 0], predictions.ravel(), weights)
    assert found.calibration_slope.mean == pytest.approx(expected, abs=1e-6)


def test_a_counts_slope_is_that_of_its_rate():
    random = np.random.default_rng(0)
    years, rate = random.uniform(1, 900, 300), random.lognormal(size=300)
    y = random.poisson(years * rate**0.7).astype(float)
    outcome = Outcome(("y",), "count", y[:, None], exposure=years)
    found = assess(outcome, (years * rate)[None, :, None], None, 0)
    twin = sm.GLM(y, sm.add_constant(np.log(rate)), sm.families.Poisson(), exposure=years).fit()
    assert found.calibration_slope.mean == pytest.approx(twin.params[1], abs=1e-6)
    assert found.calibration_intercept.mean == pytest.approx(np.log(y.sum() / (years @ rate)))
