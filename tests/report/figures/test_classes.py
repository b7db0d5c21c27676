"""The figures of several classes agree with scikit-learn and with the study's scores."""

import re

import numpy as np
from numpy.testing import assert_allclose
from sklearn.metrics import accuracy_score, balanced_accuracy_score, confusion_matrix

from leanfit.data.outcome import Outcome
from leanfit.report.figures.classes import confusion
from tests.report.figures.looking import held_out, opening_rows, percents


def test_the_confusion_matrix_is_scikit_learns():
    random = np.random.default_rng(0)
    chances, y = random.dirichlet([1, 1, 1], (2, 50)), random.integers(3, size=50)
    weights = random.lognormal(size=50)
    outcome = Outcome(("y",), "multiclass", y[:, None], classes=(*"abc",), score_weights=weights)
    each = [confusion_matrix(y, one.argmax(1), sample_weight=weights) for one in chances]
    assert_allclose(confusion.matrix(chances, outcome), np.mean(each, axis=0) / weights.mean())


def test_each_class_has_its_own_calibration(studies, reports):
    outcome = studies["ordinal"].result.dataset.outcome
    table = opening_rows(reports["ordinal"], "class-calibration")
    events = (table["observed"] * table["rows"]).groupby(table["class"]).sum()
    assert_allclose(events[list(outcome.classes)], np.bincount(outcome.values[:, 0].astype(int)))


def test_the_quoted_accuracies_are_scikit_learns(studies, reports):
    y, chances = held_out(studies["multiclass"])
    expected = [
        score(y, chances[0].argmax(1)) for score in (accuracy_score, balanced_accuracy_score)
    ]
    assert_allclose(percents(reports["multiclass"], "confusion")[:2], expected, atol=0.0051)


def test_the_easiest_and_hardest_classes_are_named(studies, reports):
    result, report = studies["multiclass"].result, reports["multiclass"]
    classes = result.recommended_choice.held_out.per_class
    ranked = sorted(classes, key=lambda name: classes[name].scores["auroc"].mean)
    reading = report.figures["class-scores"].reading.at(report.state)
    assert re.findall("“(.*?)”", reading) == [ranked[-1], ranked[0]]
