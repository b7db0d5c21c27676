"""Shapes, pairs and directions that contradict each other or the table."""

import numpy as np
import pandas as pd
import pytest

from tests.checker.case import Case

SPEED = {"repeats": 1, "folds": 2, "inner_folds": 2, "jobs": 1, "rule": "best"}


def visits(_):
    random = np.random.default_rng(0)
    change, dose, stage = *random.normal(size=(2, 600)), random.integers(1, 4, 600)
    linear = 2 * np.abs(change) + 2 * dose + stage - 3 + 1.2 * change * dose
    event = (linear + random.logistic(size=600) > 0).astype(int)
    return pd.DataFrame({"change": change, "dose": dose, "stage": stage, "y": event})


def is_a_card(study):
    assert study.model().per_point and not study.model().pairs


def has_the_pair(study):
    assert [set(pair.names) for pair in study.model().pairs] == [{"change", "dose"}]


def bends(study):
    assert study.model().shapes["change"] == "curve"


def rises_with_dose(study):
    grid = pd.DataFrame({"change": -2.0, "dose": np.linspace(-2, 2, 9), "stage": 2})
    assert (np.diff(np.ravel(study.model().predict(grid))) >= 0).all()


def stages(_):
    """The outcome rises by 2 with each stage, which the frame stores as a category."""
    random = np.random.default_rng(1)
    stage = random.integers(1, 5, 120)
    return pd.DataFrame({"stage": pd.Categorical(stage), "y": random.normal(2 * stage, 0.5)})


def is_a_line_in_stage(study):
    predicted = study.model().predict(pd.DataFrame({"stage": [1, 2.5, 4]}))
    assert np.ravel(predicted) == pytest.approx([2, 5, 8], abs=0.3)


def case(kind, right, **options):
    return Case(kind, kind, visits, {"target": "y", **options}, right, speed=SPEED)


CASES = [
    case("card-with-pairs", (is_a_card, has_the_pair), points=5, pairs="change:dose"),
    case("card-with-shape", (is_a_card, bends), points=5, shape="change=curve"),
    case(
        "direction-in-pair",
        (rises_with_dose, has_the_pair),
        monotone="dose=up",
        pairs="change:dose",
    ),
    case("no-logarithm", (bends,), shape="change=log"),
    Case(
        "a line through categories",
        "not-a-number",
        stages,
        {"target": "y", "shape": "stage=line"},
        (is_a_line_in_stage,),
        speed=SPEED,
    ),
]
