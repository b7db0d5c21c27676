"""The metrics of two classes and of numbers, against scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import ks_2samp
from sklearn import metrics

from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import FAMILIES
from leanfit.metrics.predicted import Predicted

BINARY = {
    "auprc": metrics.average_precision_score,
    "auroc": metrics.roc_auc_score,
    "log-loss": metrics.log_loss,
    "brier": metrics.brier_score_loss,
    "gini": lambda y, p: 2 * metrics.roc_auc_score(y, p) - 1,
    "ks": lambda y, p: ks_2samp(p[y == 1], p[y == 0], method="asymp").statistic,
}
NUMERIC = {
    "rmse": metrics.root_mean_squared_error,
    "mae": metrics.mean_absolute_error,
    "r2": metrics.r2_score,
}


def scored(name, y, linear, task=None, weights=None):
    """Return the metric, with the outcome and the predictions that it takes."""
    family = FAMILIES[task or ("binary" if name in BINARY else "regression")]
    outcome = Outcome(tuple("abc"[: len(y)]), family.name, y.T, score_weights=weights)
    return family.scoring.metric(name), outcome, Predicted(linear, family.link)


def scores(*given, **more):
    metric, outcome, predicted = scored(*given, **more)
    return metric.scores(outcome, predicted)


def rankings(seed, decimals):
    """Return classes, three models' sums and the generator. Few decimals give many ties."""
    random = np.random.default_rng(seed)
    y = np.append([0.0, 0.0, 1.0, 1.0], random.random(random.integers(0, 60)) < random.random())
    return y, (random.normal(size=(3, len(y))) + y).round(decimals), random


@given(st.integers(0, 999), st.sampled_from([-1, 0, 1, 8]), st.sampled_from(list(BINARY)))
def test_binary_metrics_match_scikit_learn(seed, decimals, metric):
    y, linear, _ = rankings(seed, decimals)
    expected = [BINARY[metric](y, expit(row)) for row in linear]
    assert scores(metric, y[None], linear[:, None]) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("metric", NUMERIC)
def test_numeric_metrics_are_the_mean_over_targets(metric):
    random = np.random.default_rng(0)
    y, predicted = random.normal(size=(2, 30)), random.normal(size=(4, 2, 30))
    expected = [NUMERIC[metric](y.T, one.T) for one in predicted]
    assert scores(metric, y, predicted) == pytest.approx(expected)


def test_the_deviance_matches_scikit_learn():
    random = np.random.default_rng(0)
    y, linear = random.poisson(1.5, 40) * 0.7, random.normal(size=40)
    expected = metrics.mean_poisson_deviance(y, np.exp(linear))
    assert scores("deviance", y[None], linear[None, None], "count") == pytest.approx(expected)


@given(st.integers(0, 999), st.sampled_from([0, 1, 8]), st.sampled_from(list(BINARY)))
def test_weights_and_resamples_count_as_repeated_rows(seed, decimals, name):
    y, linear, random = rankings(seed, decimals)
    weights, counts = random.integers(1, 4, len(y)), random.integers(0, 4, (len(y), 2), np.uint8)
    counts[:4] = 1
    metric, outcome, predicted = scored(name, y[None], linear[:, None], weights=weights * 0.37)

    def repeated(times):
        return [BINARY[name](y.repeat(times), expit(row).repeat(times)) for row in linear]

    assert metric.scores(outcome, predicted) == pytest.approx(repeated(weights), abs=1e-12)
    resampled = metric.resampled(outcome, predicted, counts)[name]
    for found, drawn in zip(resampled.T, counts.T, strict=True):
        assert found == pytest.approx(repeated(weights * drawn), abs=1e-12)


def test_a_last_digit_does_not_break_a_tie():
    y = np.array([[0.0, 1.0, 0.0, 1.0]])
    assert scores("auroc", y, 0.7 + 3e-16 * y[None]) == 0.5


def test_what_one_class_or_one_value_cannot_define_is_nan():
    assert np.isnan(scores("auprc", np.ones((1, 4)), np.zeros((1, 1, 4))))
    assert np.isnan(scores("r2", np.ones((1, 4)), np.zeros((1, 1, 4))))
