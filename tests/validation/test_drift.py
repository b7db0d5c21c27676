"""The population stability index names what has moved, and seldom what has not."""

import numpy as np
import pytest

import leanfit
from tests.validation.examples import MODEL, labelled


def test_the_stability_index_follows_its_definition_and_names_the_shifted_variable():
    frame = labelled(shift=1.0)
    validated = leanfit.validate(MODEL, frame)
    x, g = validated.drift
    new = np.array([(frame["x"] <= 0).mean(), (frame["x"] > 0).mean()])
    assert x.index == pytest.approx(((new - 0.5) * np.log(new / 0.5)).sum())
    assert (x.variable, x.shift, g.variable, g.shift) == ("x", "large", "g", "none")
    assert validated.findings[0].variables == ("x",)


def test_blanks_and_unseen_levels_count_as_shift():
    frame = labelled()
    frame.loc[:99, "x"], frame.loc[:199, "g"] = None, "r"
    g, x = leanfit.validate(MODEL, frame).drift
    assert (g.shift, g.bins[-1], g.new[-1]) == ("large", "(unseen level)", pytest.approx(1 / 3))
    assert (x.shift, x.bins[-1], x.new[-1]) == ("large", "(blank)", pytest.approx(1 / 6))


def test_a_small_file_is_seldom_called_shifted_by_chance():
    drifts = [
        one for seed in range(40) for one in leanfit.validate(MODEL, labelled(12, seed)).drift
    ]
    assert sum(one.index > 0.1 for one in drifts) > 10
    assert sum(one.shift != "none" for one in drifts) <= 4
