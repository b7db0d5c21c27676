"""Intervals allow for how the folds differ from the final model's rows."""

import numpy as np
import pytest

from leanfit.metrics.errors import RMSE
from leanfit.metrics.intervals import Draws
from leanfit.metrics.performance import Estimate
from leanfit.metrics.probabilities import AUROC
from leanfit.study.scoring.optimism import (
    difference,
    for_more_rows,
    for_stratified_folds,
    within_reach,
)
from tests.tables import noise, quick


def draws(mean, spread):
    return Draws(np.array([mean]), mean + spread * np.array([[-1.0, 0.0, 1.0]]), np.empty(0))


@pytest.mark.parametrize(
    ("metric", "apparent", "interval"),
    [(AUROC, 0.9, (0.6, 0.84)), (AUROC, 0.6, (0.6, 0.8)), (RMSE, 0.5, (0.56, 0.8))],
)
def test_only_the_favourable_end_moves(metric, apparent, interval):
    widened = for_more_rows(Estimate(0.7, (0.6, 0.8)), metric, apparent, folds=5)
    assert (widened.mean, widened.interval) == (0.7, pytest.approx(interval))


def test_final_models_that_differ_get_an_interval_though_the_folds_picked_alike():
    found = difference(draws(0, 0), draws(-0.04, 0.04), multiplier=2)
    assert (found.mean, found.interval) == (0, pytest.approx((-0.1, 0.1)))


def test_the_interval_between_a_final_model_and_itself_holds_zero():
    assert difference(draws(-0.1, 0.01), draws(0, 0), multiplier=1.3).interval[1] == 0


def test_a_paired_interval_stays_within_what_the_two_scores_allow():
    own, other = Estimate(2.0, (1.9, 2.1)), Estimate(1.0, (0.6, 1.5))
    found = within_reach(Estimate(1.0, (-0.1, 1.2)), own, other)
    assert found.interval == pytest.approx((0.4, 1.2))


@pytest.mark.parametrize("classes", [2, 4, 8])
def test_with_no_model_the_log_loss_of_even_classes_is_within_its_interval(classes):
    """Stratified folds score the shares by their own entropy, whose error is next to nothing."""
    rows = 40 * classes
    shares = np.random.default_rng(0).multinomial(rows, [1 / classes] * classes, 2000) / rows
    surprise = -np.log(shares)
    held_out, truth = (shares * surprise).sum(axis=1), surprise.mean(axis=1)
    error = np.sqrt(((shares * surprise**2).sum(axis=1) - held_out**2).clip(0) / rows)
    plain = [Estimate(m, (m - 2 * e, m + 2 * e)) for m, e in zip(held_out, error, strict=True)]
    low, high = np.transpose([for_stratified_folds(one, classes, rows).interval for one in plain])
    assert np.mean((low <= truth) & (truth <= high)) >= 0.9


def test_a_study_without_a_model_allows_for_its_stratified_folds():
    table = noise(80, 2, 0).assign(y=[*"abcd"] * 20)
    none = quick(table, method="ridge", inner_folds=2).result.choices["none"]
    interval = none.held_out.scores["log-loss"].interval
    assert interval == pytest.approx((np.log(4), np.log(4) + 2 * 3 / 80), abs=1e-3)
