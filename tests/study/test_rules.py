"""Each rule picks its model from a validation curve."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leanfit.design.sizing import Sizing
from leanfit.study.rules import BEST, NONE, ONE_SE, Rule, ValidationCurve, frontier


def curve(floor):
    score = np.array([0.50, 0.80, 0.865, 0.885, 0.90, 0.90, 0.89])
    return ValidationCurve(np.arange(7) * 10, score, np.full(7, 0.02), np.arange(7.0), floor)


@pytest.mark.parametrize(
    ("rule", "floor", "pick"),
    [
        (BEST, 0.5, 40),
        (Rule("within", 0.05), 0.5, 30),  # 5% of the gain is 0.02
        (Rule("within", 0.05), 0.0, 20),  # 5% of the score is 0.045
        (Rule("within", 0.25), 0.5, 10),  # exactly on the threshold
        (ONE_SE, 0.5, 30),
        (Rule("max-size", 2), 0.5, 20),
        (Rule("max-size", 6), 0.5, 40),
        (Rule("max-size", 0.5), 0.5, 0),
        (NONE, 0.5, 0),
    ],
)
def test_each_rule_takes_the_smallest_that_qualifies(rule, floor, pick):
    assert rule.pick(curve(floor)) == pick


def test_a_negated_loss_is_allowed_to_grow():
    losses = ValidationCurve(
        np.arange(3), -np.array([2.0, 1.04, 1.0]), np.zeros(3), np.arange(3.0), 0.0
    )
    assert Rule("within", 0.05).pick(losses) == 1
    assert Rule("within", 0.03).pick(losses) == 2


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 9)), max_size=25))
def test_the_frontier_is_what_nothing_as_small_beats(others):
    size, loss = np.array([(0, 8), *others], float).T
    everyone = range(len(size))
    expected = [
        i
        for i in everyone
        if not any(
            size[j] <= size[i] and (loss[j], size[j], j) < (loss[i], size[i], i) for j in everyone
        )
    ]
    assert frontier(loss, size, np.array(everyone)).tolist() == sorted(expected, key=size.item)


def test_sizes_run_to_30_and_then_grow():
    assert Sizing(np.ones(100)).steps(np.zeros(100, bool), 1000, None).tolist() == [
        *range(1, 31),
        39,
        51,
        66,
        86,
        100,
    ]


def test_sizes_include_the_kept_variables_and_the_size_asked_for():
    found = Sizing(np.ones(500)).steps(np.arange(500) < 2, rows=120, asked=35.5)
    assert found.tolist() == [*range(3, 33), 35, 41, 53, 60]


def test_few_costs_give_every_total_that_they_can_make():
    found = Sizing(np.array([0.1, 0.2, 5.0])).steps(np.zeros(3, bool), rows=100, asked=None)
    assert found.tolist() == [0.1, 0.2, 0.3, 5.0, 5.1, 5.2, 5.3]


def test_a_budget_of_equal_fractions_is_not_rounded_down():
    assert 3.5 in Sizing(np.full(100, 0.1)).steps(np.zeros(100, bool), rows=200, asked=3.5)


def test_one_se_uses_the_error_of_the_best():
    uneven = replace(curve(0.5), error=np.array([0.2, 0.2, 0.0, 0.0, 0.04, 0.04, 0.0]))
    assert ONE_SE.pick(uneven) == 20


def test_a_budget_is_met_despite_rounding():
    costed = replace(curve(0.5), size=np.arange(7) * 0.1)  # 3 × 0.1 is a little over 0.3
    assert Rule("max-size", 0.3).pick(costed) == 30


def test_the_plainer_of_two_solutions_of_one_model_is_on_the_frontier():
    loss = np.array([1.0, 0.5, 0.5 - 1e-8, 0.5 - 2e-8])
    assert frontier(loss, np.array([0.0, 1, 1, 2]), np.arange(4)).tolist() == [0, 1]
