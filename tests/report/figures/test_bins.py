"""Bins agree with NumPy and scikit-learn, and none is small enough to give a row away."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.stats import binomtest
from sklearn.calibration import calibration_curve

from leanfit.report.figures import bins
from leanfit.report.figures.methods import rotation
from leanfit.report.figures.values import agreement, residuals


def test_calibration_is_scikit_learns_with_wilson_intervals():
    random = np.random.default_rng(0)
    probabilities = random.random(500)
    y = (random.random(500) < probabilities**2).astype(float)
    table = bins.event_rates(probabilities[None], y, None)
    observed, predicted = calibration_curve(y, probabilities, n_bins=10, strategy="quantile")
    assert_allclose(table["observed"], observed, atol=1e-12)
    assert_allclose(table["predicted"], predicted)
    wilson = [binomtest(round(rate * 50), 50).proportion_ci(method="wilson") for rate in observed]
    assert_allclose(table[["low", "high"]], wilson, atol=1e-4)


def test_agreement_keeps_its_digits_far_from_zero():
    random = np.random.default_rng(1)
    predictions = np.sort(random.normal(size=300))
    y = predictions + random.normal(size=300)
    table = agreement.means(predictions[None] + 1e9, y + 1e9, None)
    assert_allclose(table["observed"] - 1e9, y.reshape(15, 20).mean(axis=1), atol=1e-5)
    assert_allclose(table["high"] - table["observed"], y.reshape(15, 20).std(axis=1), atol=1e-5)


@given(st.integers(0, 10**6), st.integers(5, 400), st.integers(1, 3), st.sampled_from([-2, 0, 9]))
def test_every_row_is_in_a_bin_and_no_bin_is_small(seed, rows, repeats, decimals):
    random = np.random.default_rng(seed)
    y = random.standard_cauchy(rows)
    predictions = (y + random.standard_cauchy((repeats, rows))).round(decimals)
    # Privacy counts rows, however many people one of them stands for.
    in_bins = agreement.means(predictions, y, random.lognormal(0, 3, rows))["rows"]
    in_bars = residuals.bars(predictions, y, None)["share"] * rows
    for counts in (in_bins, in_bars):
        assert counts.sum() == pytest.approx(rows)
        assert counts.min() >= bins.FEWEST_NAMED_ROWS - 1e-9


def test_residual_bars_count_the_errors_between_their_edges():
    random = np.random.default_rng(2)
    y, predictions = random.normal(size=(2, 1000))
    weights = random.lognormal(size=1000)
    table = residuals.bars(predictions[None], y, weights)
    edges = [-np.inf, *table["start"][1:], np.inf]
    assert_allclose(
        table["share"], np.histogram(y - predictions, edges, weights=weights)[0] / weights.sum()
    )
    assert (table["start"] == table["start"].round(1)).all()
    area = table["height"] * (table["end"] - table["start"])
    assert_allclose(area / area.sum(), table["share"])


def test_weights_enter_each_bins_means():
    random = np.random.default_rng(3)
    predictions, weights = np.sort(random.random(120)), random.lognormal(size=120)
    y = (random.random(120) < predictions).astype(float)
    table = bins.event_rates(predictions[None], y, weights)
    for name, values in {"observed": y, "predicted": predictions}.items():
        expected = np.average(values.reshape(10, 12), 1, weights.reshape(10, 12))
        assert_allclose(table[name], expected, atol=1e-12)


def test_density_leaves_out_a_lone_row():
    x = np.append(np.full(50, 0.1), 2.9)
    table = rotation.density(x, x)
    assert table["rows"].tolist() == [50]
    assert (table["x"] <= 0.1).all() and (table["x2"] > 0.1).all()
