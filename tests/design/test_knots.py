"""The steps, curves and logarithms that a number is offered, at round numbers."""

import numpy as np
import pytest

from leanfit.design import knots
from leanfit.design.blocks import Number
from leanfit.design.rounding import roundest


def column(seed, rows=500):
    rising = np.sort(np.random.default_rng(seed).lognormal(size=rows).round(seed % 3))
    return Number(0, 0, 0.0, 1.0, 0.0, rising[-1] + 1, 1.0), rising


@pytest.mark.parametrize("seed", range(6))
def test_every_step_holds_a_fair_share_of_the_rows(seed):
    number, rising = column(seed)
    cuts = knots.stairs(number, rising).cuts
    rows = np.bincount(np.digitize(rising, cuts))
    assert len(rows) == len(cuts) + 1 > 2 and rows.min() >= 0.04 * len(rising)


def test_under_a_direction_each_function_rises_on_one_piece_alone():
    rises = np.diff(knots.pieces(*column(2), monotone=True).values)
    np.testing.assert_array_equal(rises != 0, np.eye(len(rises)))
    assert rises.min() >= 0


def test_a_number_that_can_be_negative_has_no_logarithm():
    number, rising = column(2)
    assert knots.logarithm(number, rising + 1)
    assert knots.logarithm(Number(0, 0, 0.0, 1.0, -0.5, 30.0, 1.0), rising + 1) is None


@pytest.mark.parametrize(
    ("low", "high", "expected"), [(43, 57, 50), (0.31, 0.37, 0.35), (-1, 3, 0), (880, 1200, 1000)]
)
def test_the_roundest_number_is_found(low, high, expected):
    assert roundest((low + high) / 2, low, high) == pytest.approx(expected)
