"""The answer and the verdicts claim no more than their numbers show."""

import re
from dataclasses import replace

import pytest

from leanfit.metrics.errors import RMSE
from leanfit.metrics.performance import Estimate, Performance
from leanfit.report.text import verdicts
from leanfit.report.text.answer import answer


@pytest.mark.parametrize(
    ("slope", "words"),
    [
        (Estimate(0.9, (0.85, 0.95)), "are a little too extreme"),
        (Estimate(1.5, (1.2, 1.8)), "are too cautious"),
        (Estimate(0.75, (0.4, 1.1)), "may be too extreme"),
        (Estimate(1.0, (0.2, 1.8)), "too little data"),
        (Estimate(-0.7, (-1.1, -0.3)), "are the wrong way round"),
        (Estimate(0.84, (0.67, 1.01)), "not clearly too extreme"),
        (Estimate(0.95, (0.8, 1.1)), "neither too extreme nor too cautious"),
    ],
)
def test_a_slope_is_called_right_only_if_its_interval_holds_one(slope, words):
    assert words in verdicts.calibration_verdict(Performance({}, slope, None, {}), "risks")


@pytest.mark.parametrize(
    ("tested", "words"),
    [
        (Estimate(2.1, (1.9, 2.3)), "within the study's"),
        (Estimate(2.5, (1.9, 3.1)), "worse than all of .* by chance"),
        (Estimate(1.5, (1.4, 1.6)), "better than all of .* may differ"),
    ],
)
def test_a_test_score_is_set_against_the_studys_interval(tested, words):
    assert re.search(words, verdicts.against_the_study(RMSE, tested, Estimate(2.0, (1.8, 2.2))))


def test_classes_whose_faults_cancel_out_are_not_called_calibrated():
    slopes = {"a": (0.7, 0.5, 0.95), "b": (-0.8, -1.4, -0.2), "c": (1.8, 1.5, 2.1)}
    classes = {n: Performance({}, Estimate(s[0], s[1:]), None, {}) for n, s in slopes.items()}
    whole = Performance({}, Estimate(0.9, (0.7, 1.1)), None, {}, classes)
    assert "clearly off for “b” (−0.80) and “c” (1.80)." in verdicts.calibration_verdict(whole, "")


def test_a_card_is_set_against_the_best_card(studies):
    result = studies["card"].result
    said = str(answer(result, result.recommended_choice))
    assert "the best card" in said and "steps" not in said


def test_a_method_that_scored_higher_alone_is_named(studies):
    result = studies["binary"].result
    choice, none = (result.choices[name] for name in (result.recommended, "none"))
    own, floor = (one.held_out.scores["auprc"].mean for one in (choice, none))
    twice = replace(choice.held_out, scores={"auprc": Estimate(2 * own - floor, None)})
    said = answer(replace(result, methods={"ridge": twice}), choice)
    assert said.remarks.startswith("That is 50% of the gain of the ridge method")
    assert "That is" not in str(answer(replace(result, methods={"ridge": choice.held_out}), choice))
