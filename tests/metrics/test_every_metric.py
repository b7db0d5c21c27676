"""What must hold for each metric of each family, with no model fitted."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from leanfit.families.catalogue import FAMILIES
from leanfit.metrics.errors import R2
from tests.data.plain import dataset
from tests.outcomes import OPTIONS, with_outcome

ROWS = 300
METRICS = [
    pytest.param(family, metric, id=f"{name} {metric.name}")
    for name, family in FAMILIES.items()
    for metric in family.scoring.metrics + family.scoring.further_metrics
]
each_metric = pytest.mark.parametrize(("family", "metric"), METRICS)


@cache
def predictions(family, strength=1, rows=ROWS):
    """Return an outcome, its predictions, and whole weights that depend on the outcome."""
    table = with_outcome(family.name, rows)
    outcome = dataset(table, **OPTIONS[family.name]).outcome
    effect = strength * (table.dose - 20) / 10
    sums = {"multiclass": [0 * effect, effect, -effect], "ordinal": [effect + 1, effect - 1]}
    predicted = family.likelihood.predicted(outcome, np.array([sums.get(family.name, [effect])]))
    weights = np.random.default_rng(0).integers(1, 4, rows) + 2 * (outcome.values[:, 0] > 0.5)
    return outcome, predicted, weights


def repeated(outcome, predicted, times):
    copies = np.arange(len(outcome)).repeat(times)
    return outcome.take(copies), predicted.take(copies)


@each_metric
def test_the_sign_says_which_way_is_better(family, metric):
    good, bad = (metric.scores(*predictions(family, strength)[:2]) for strength in (1, 0))
    assert metric.sign * (good - bad) > 0


@each_metric
def test_whole_weights_are_repeated_rows(family, metric):
    outcome, predicted, weights = predictions(family)
    expected = metric.scores(*repeated(outcome, predicted, weights))
    weighted, once = outcome.weighted(weights), np.ones((ROWS, 1), np.uint8)
    assert metric.scores(weighted, predicted) == pytest.approx(expected)
    assert metric.resampled(weighted, predicted, once)[metric.name][0] == pytest.approx(expected)


@pytest.mark.parametrize(("family", "metric"), [one for one in METRICS if R2 not in one.values])
def test_a_resample_is_its_rows_repeated(family, metric):
    """R² is left out, since it is resampled only to first order."""
    outcome, predicted, _ = predictions(family)
    counts = np.random.default_rng(1).poisson(1, (ROWS, 3)).astype(np.uint8)
    expected = [metric.scores(*repeated(outcome, predicted, times))[0] for times in counts.T]
    exact = outcome.time is None or metric.name == "c-index"  # Censoring weights stay fixed.
    found = metric.resampled(outcome, predicted, counts)[metric.name][0]
    assert found == pytest.approx(expected, abs=1e-9 if exact else 0.01)


@pytest.mark.parametrize(("family", "metric"), [one for one in METRICS if one.values[1].ranks])
def test_the_folds_intercepts_rank_no_row(family, metric):
    outcome, predicted, _ = predictions(family)
    alone, once = replace(predicted, intercept_only=True), np.ones((ROWS, 1), np.uint8)
    expected = metric.scores(outcome, replace(predicted, linear=0 * predicted.linear))
    assert metric.scores(outcome, alone) == pytest.approx(expected)
    assert metric.resampled(outcome, alone, once)[metric.name][0] == pytest.approx(expected)


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_in_calibration_too_whole_weights_are_repeated_rows(family):
    # With so many rows, repeating them adds no bins of risk.
    outcome, predicted, weights = predictions(family, rows=1000)

    def found(outcome, predicted):
        linear = predicted.linear[0]
        return np.hstack(
            [
                family.calibration.observed_and_expected(outcome, predicted),
                family.calibration.shifts(outcome, predicted)[0],
                *family.calibration.recalibration(outcome, linear, with_slope=False),
            ]
        )

    expected = found(*repeated(outcome, predicted, weights))
    assert found(outcome.weighted(weights), predicted) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("name", ["binary", "regression", "count", "survival"])
def test_a_rows_influence_is_what_more_of_its_weight_would_change(name):
    outcome, predicted, weights = predictions(FAMILIES[name])
    more = np.random.default_rng(2).normal(0, 1e-3, ROWS)
    before, up, down = (
        FAMILIES[name].calibration.slope_and_intercept(
            outcome.weighted(weights * (1 + step)), predicted
        )
        for step in (0, more, -more)
    )
    for own, higher, lower in zip(before, up, down, strict=True):
        expected = own.influence @ (weights * more) / weights.sum()
        assert (higher.estimate - lower.estimate) / 2 == pytest.approx(expected, rel=0.03)


@pytest.mark.parametrize("name", ["binary", "count", "survival"])
def test_rows_with_no_event_have_no_calibration(name):
    outcome, predicted, _ = predictions(FAMILIES[name])
    rows = np.flatnonzero(outcome.values[:, 0] == 0)
    fits = FAMILIES[name].calibration.slope_and_intercept(outcome.take(rows), predicted.take(rows))
    assert np.isnan([fit.estimate for fit in fits]).all()
