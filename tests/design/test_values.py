"""Which numbers of a column are special, and where the others are clipped."""

import numpy as np
import pytest

from leanfit.design.values import MOST_SPECIALS, Values

RANDOM = np.random.default_rng(0)
BMI = RANDOM.normal(27, 4, 500).round(1)
CHOLESTEROL = np.append(RANDOM.normal(240, 45, 500).round(), [490, 560])
SCALE = RANDOM.integers(1, 6, 300)


def surveyed(*parts, codes_only=False):
    numbers = np.concatenate(parts).astype(float)[None]
    room, only = np.array([MOST_SPECIALS]), np.array([codes_only])
    return Values.of(numbers, np.arange(numbers.size), room, only)


@pytest.mark.parametrize(
    ("body", "codes"),
    [
        (BMI, [-9] * 9 + [-7] * 3 + [88] * 12),
        (CHOLESTEROL, [0] * 90),
        (SCALE, [9] * 10),
        (SCALE % 2 + 1, [9] * 10),
        (RANDOM.integers(0, 25, 100), [999] * 2000),
        (RANDOM.integers(1, 400, 300), [-1] * 500),
    ],
)
def test_a_repeated_number_that_stands_apart_is_special(body, codes):
    values = surveyed(body, codes)
    assert set(values.special) == set(codes)
    assert values.low <= body.min() and body.max() <= values.high


@pytest.mark.parametrize(
    "draw",
    [
        lambda random: random.normal(size=30),
        lambda random: random.normal(size=2000),
        lambda random: random.poisson(0.7, 500),
        lambda random: random.normal(0, 3, 500).round(),
        lambda random: random.exponential(size=300),
        lambda random: random.normal(size=80) + 40 * (np.arange(80) < 10),
    ],
)
def test_ordinary_columns_are_left_alone(draw):
    columns = [draw(np.random.default_rng(seed)) for seed in range(40)]
    found = [(surveyed(column), column) for column in columns]
    touched = [len(v.special) or v.low > x.min() or v.high < x.max() for v, x in found]
    assert np.count_nonzero(touched) <= 1


def test_far_values_on_both_sides_are_clipped_just_outside_the_rest():
    heights = np.random.default_rng(0).uniform(151, 193, 300)
    values = surveyed(heights, [1.7, 1700, 1800])
    assert (*values.low, *values.high, *values.special) == (148, 196)


@pytest.mark.parametrize(("least", "most"), [(2003, 2009), (1, 17), (0, 8), (-6, -1), (2, 400)])
def test_whole_numbers_are_clipped_at_whole_numbers_of_their_sign(least, most):
    values = surveyed(np.resize(np.arange(least, most + 1), 400))
    (low,), (high,) = values.low, values.high
    assert (low % 1, high % 1) == (0, 0)
    assert low <= least and high >= most
    assert (np.sign(low), np.sign(high)) == (np.sign(least), np.sign(most))


def test_only_a_code_is_special_where_the_order_matters():
    assert not len(surveyed(CHOLESTEROL, [0] * 90, codes_only=True).special)
    assert surveyed(CHOLESTEROL, [-9] * 90, codes_only=True).special == [-9]
