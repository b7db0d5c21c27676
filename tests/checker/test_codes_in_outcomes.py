"""Codes for no answer in an outcome are found by how far they lie from its other values."""

import numpy as np
import pytest

from leanfit.checker.strays import strays


@pytest.mark.parametrize(
    ("answers", "codes"),
    [
        ([1, 2], [8, 9]),
        ([1, 2], [-1]),
        ([0, 1], [-9]),
        (range(1, 6), [7, 9]),
        (range(20, 80), [999]),
    ],
)
def test_codes_are_found_however_many_rows_hold_them(answers, codes):
    y = np.r_[np.resize(codes, 90), np.resize(answers, 210)].astype(float)
    assert np.unique(y[strays(y)]).tolist() == codes


@pytest.mark.parametrize("scale", [[-1, 0, 1], [-2, -1, 1, 2], [6, 7, 9], range(1, 10), [1, 2, 4]])
def test_a_scale_is_no_code(scale):
    assert not strays(np.resize(scale, 300).astype(float)).any()


def test_counts_are_judged_against_their_exposure():
    asked = 0
    for seed in range(50):
        random = np.random.default_rng(seed)
        people = random.lognormal(10, 1.8, 300)
        cases = random.poisson(0.002 * people * random.gamma(5, 0.2, 300)).astype(float)
        asked += strays(cases, people).any()
        cases[:4] = 999
        assert strays(cases, people)[:4].all()
    assert asked <= 1
